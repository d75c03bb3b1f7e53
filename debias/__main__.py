"""Runs the `debias` command, as `python -m debias`."""

import sys

from debias.cli import main

if __name__ == "__main__":
    sys.exit(main())
