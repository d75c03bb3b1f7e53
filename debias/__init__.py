"""A part-of-speech tagger that learns from few gold tags and many projected ones."""

import lazy_loader

# The names are listed in __init__.pyi, and imported on first use, so that JAX is loaded only then.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
