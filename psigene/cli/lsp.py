"""Serve an editor with mistakes, completion and more, over the Language Server Protocol."""

import argparse
from contextlib import suppress

from ..support.extras import require


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--time-limit",
        type=_seconds,
        default=20.0,
        metavar="SECONDS",
        help="how long a check may take, with your imports (default: 20)",
    )
    # Many editors pass this, although there is no other transport.
    parser.add_argument("--stdio", action="store_true", help=argparse.SUPPRESS)


def run(options: argparse.Namespace) -> int:
    require("pygls", "psigene lsp", extra="lsp")
    from ..editor.server import serve

    serve(options.time_limit)
    return 0


def _seconds(text: str) -> float:
    with suppress(ValueError):
        if 0 < float(text) <= 86_400:
            return float(text)
    raise argparse.ArgumentTypeError(f"`{text}` is not a number from above 0 to 86400")
