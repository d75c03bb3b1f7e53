"""The training loop that both tools share."""
