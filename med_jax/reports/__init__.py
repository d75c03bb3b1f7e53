"""What is shown about a table or a model."""
