"""What several commands do alike."""

import argparse
import sys
from pathlib import Path

from ..diagnostics import Report


def add_files(parser: argparse.ArgumentParser, what: str) -> None:
    parser.add_argument(
        "files",
        nargs="*",
        type=Path,
        metavar="FILE",
        help=f"{what} (default: the bindings in [tool.psigene], or else *.bind)",
    )


def conclude(report: Report) -> None:
    """Raise if there were mistakes, or else print the warnings."""
    report.raise_if_failed()
    for warning in report.diagnostics:
        print(warning, file=sys.stderr)
