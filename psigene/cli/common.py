"""What several commands do alike."""

import argparse
import sys
from datetime import datetime
from pathlib import Path

from ..support.diagnostics import Report


def add_files(parser: argparse.ArgumentParser, what: str) -> None:
    parser.add_argument(
        "files",
        nargs="*",
        type=Path,
        metavar="FILE",
        help=f"{what} (default: the bindings in [tool.psigene], or else *.bind)",
    )


def add_scenario(parser: argparse.ArgumentParser) -> None:
    help = "a .toml file, or a .py file with build(sim)"
    parser.add_argument("scenario", type=Path, help=help)


def add_span(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--until",
        type=_time,
        metavar="TIME",
        help="when to end, such as 7d or 2025-01-20",
    )
    parser.add_argument(
        "--warm-up",
        metavar="DURATION",
        help="how long to run before the start, without results",
    )
    parser.add_argument(
        "--monthly", action="store_true", help="give the summary by month too"
    )


def add_bacnet_numbers(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--bacnet-numbers",
        type=Path,
        metavar="FILE",
        help="a list from `psigene points`, whose instance numbers are kept",
    )


def conclude(report: Report) -> None:
    """Raise if there were mistakes, or else print the warnings."""
    report.raise_if_failed()
    for warning in report.diagnostics:
        print(warning, file=sys.stderr)


def _time(text: str) -> float | datetime:
    from ..study.times import read_time
    from ..study.values import Unfit

    try:
        return read_time(text)
    except Unfit as unfit:
        help = f"; {unfit.help}" if unfit.help else ""
        raise argparse.ArgumentTypeError(f"{unfit}{help}") from None
