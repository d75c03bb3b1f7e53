"""Words, tags and tables in memory. Nothing here reads a file or imports JAX."""
