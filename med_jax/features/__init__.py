"""Strings to arrays and back, for each kind of decoder."""
