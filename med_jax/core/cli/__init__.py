"""Command lines: flags, help and exit statuses."""
