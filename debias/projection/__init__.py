"""Carrying tags from one side of parallel text to the other."""
