"""Files: paths, bytes, text, rows of cells, and the interface that every format has."""
