"""Reports for users: the checks on a table, and the web page about a model."""
