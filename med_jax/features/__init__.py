"""Converts strings to the network's arrays and back, for each kind of decoder."""
