"""Trains a tagger: its streams of text, their batches, and the task for the training loop."""
