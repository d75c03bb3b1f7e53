"""Sentences, tags and projections in memory. Nothing here reads a file or imports JAX."""
