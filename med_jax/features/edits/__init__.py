"""The default scheme: the network writes a form as edits of its source word."""
