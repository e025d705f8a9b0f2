"""`python -m doxa` is the `doxa` command."""

import sys

from doxa.cli import main

if __name__ == "__main__":
    sys.exit(main())
