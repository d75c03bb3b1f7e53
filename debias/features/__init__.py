"""Turns words into the arrays of ids that the network reads."""
