import sys

from med_jax.cli import main

if __name__ == "__main__":
    sys.exit(main())
