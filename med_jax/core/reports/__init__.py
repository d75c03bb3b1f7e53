"""Report code that both tools share: warnings about a file, text tables and web pages."""
