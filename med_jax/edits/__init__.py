"""Forms as edits of their source word: all that `--output_symbols=edits` needs on the host."""
