"""Training an inflector: its batches, held-out words, and many languages at once."""
