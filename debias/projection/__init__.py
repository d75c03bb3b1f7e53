"""Projects tags from one side of a parallel text to the other."""
