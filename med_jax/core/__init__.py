"""Model-independent code that the inflector and the tagger share. It imports neither of them."""
