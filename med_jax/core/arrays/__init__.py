"""Model-independent array helpers: batching, ragged arrays and vocabularies."""
