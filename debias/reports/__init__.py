"""What is shown about a text or a model."""
