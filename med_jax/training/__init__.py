"""Trains an inflector: batches, held-out words, calibration, and runs over many languages."""
