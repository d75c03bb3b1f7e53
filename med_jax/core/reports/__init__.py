"""What both tools' reports share: warnings about a file, tables and web pages."""
