"""The entry point of `python -m psigene`."""

import sys

from .cli import main

sys.exit(main())
