"""The `psigene` command. Each subcommand imports what it needs only when it runs."""

import argparse
import io
import os
import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path
from types import TracebackType

from ..support.diagnostics import Mistake
from ..support.extras import MissingExtra
from ..support.processes import is_closed_pipe
from . import (
    check,
    explain,
    format_,
    generate,
    init,
    list_,
    lsp,
    new,
    points,
    run,
    show,
    sweep,
)

_COMMANDS = (
    init,
    generate,
    run,
    sweep,
    points,
    check,
    format_,
    explain,
    list_,
    show,
    new,
    lsp,
)
_OURS = (f"{Path(__file__).parents[1]}{os.sep}", "<")
_LIBRARIES = tuple(map(sysconfig.get_path, ("stdlib", "purelib")))


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Users' text must be printable in any locale.
            stream.reconfigure(errors="backslashreplace")
    try:
        try:
            return _run(_parser().parse_args(arguments))
        finally:
            sys.stdout.flush()  # so that a closed pipe shows here, not at exit
    except OSError as error:
        if not is_closed_pipe(error):
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141


def _run(options: argparse.Namespace) -> int:
    try:
        status: int = options.run(options)
    except Mistake as mistake:
        print(mistake, file=sys.stderr)
        return 1
    except MissingExtra as missing:
        print(Mistake(str(missing)), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        error.__traceback__ = _from_users_code(error.__traceback__)
        raise
    return status


def _from_users_code(whole: TracebackType | None) -> TracebackType | None:
    """Less the frames that led to it. A fault of psigene's own keeps them all."""
    rest = whole
    while rest and rest.tb_frame.f_code.co_filename.startswith(_OURS):
        rest = rest.tb_next
    in_library = rest and rest.tb_frame.f_code.co_filename.startswith(_LIBRARIES)
    return rest if rest and not in_library else whole


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="psigene",
        description="Bind patterns to your own classes, generate Python, and simulate.",
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for command in _COMMANDS:
        name = command.__name__.rpartition(".")[2].rstrip("_")
        summary = (command.__doc__ or "").splitlines()[0]
        subparser = commands.add_parser(name, help=summary, description=command.__doc__)
        command.configure(subparser)
        subparser.set_defaults(run=command.run)
    return parser
