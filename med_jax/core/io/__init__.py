"""Reading and writing files: paths, bytes, text, tables, and the interface of file formats."""
