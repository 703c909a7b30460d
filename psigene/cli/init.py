"""Start a project: a small model that generates, runs, plots and passes its test."""

import argparse
import shlex
from pathlib import Path

from ..support.diagnostics import shown


def configure(parser: argparse.ArgumentParser) -> None:
    help = "a new folder, or one with no file in the way, such as ."
    parser.add_argument("folder", type=Path, metavar="FOLDER", help=help)


def run(options: argparse.Namespace) -> int:
    from ..generator.scaffold import create_project

    folder = options.folder.resolve()
    files, commands = create_project(folder)
    for path in files:
        print(f"wrote {shown(path)}")
    if folder != Path.cwd():
        # `cd` would take a leading hyphen for an option.
        place = "./" * shown(folder).startswith("-") + shown(folder)
        commands = [f"cd {shlex.quote(place)}", *commands]
    print("\nNext:", *commands, sep="\n  ")
    return 0
