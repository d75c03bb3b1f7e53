"""Reports on a text or a model: checks, the bias matrix and the web page."""
