"""Training a tagger: its streams of text, and their batches."""
