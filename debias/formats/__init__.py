"""The file formats of texts, projections and tag maps."""
