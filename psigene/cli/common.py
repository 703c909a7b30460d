"""What several commands do alike."""

import argparse
import sys
from pathlib import Path

from ..runtime.durations import UNITS_HELP, parse_duration
from ..support.diagnostics import Report


def add_files(parser: argparse.ArgumentParser, what: str) -> None:
    parser.add_argument(
        "files",
        nargs="*",
        type=Path,
        metavar="FILE",
        help=f"{what} (default: the bindings in [tool.psigene], or else *.bind)",
    )


def add_until(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--until", type=_duration, metavar="DURATION", help="when to end, such as 7d"
    )


def conclude(report: Report) -> None:
    """Raise if there were mistakes, or else print the warnings."""
    report.raise_if_failed()
    for warning in report.diagnostics:
        print(warning, file=sys.stderr)


def _duration(text: str) -> float:
    try:
        return parse_duration(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(f"{error}; {UNITS_HELP}") from None
