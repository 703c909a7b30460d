"""Write the Python module of each binding file."""

import argparse
import sys
from pathlib import Path

from ..diagnostics import Report, shown


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="*",
        type=Path,
        metavar="FILE",
        help="binding files (default: those in [tool.psigene], or else *.bind)",
    )
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument(
        "--check",
        action="store_true",
        help="write nothing; fail if the output is stale",
    )
    mode.add_argument(
        "--force", action="store_true", help="overwrite a hand-edited or foreign file"
    )


def run(options: argparse.Namespace) -> int:
    from .. import generator
    from ..emit.files import State

    files = options.files or generator.binding_files(Path.cwd())
    report = Report()
    if options.check:
        outputs = generator.check_current(files, report)
    else:
        outputs = generator.generate(files, report, options.force)
    for warning in report.diagnostics:
        print(warning, file=sys.stderr)
    for output in outputs:
        path = shown(output.path)
        print(
            f"{path} is up to date"
            if output.state is State.CURRENT
            else f"wrote {path}"
        )
    return 0
