"""Write the Python module of each binding file."""

import argparse
import gc
import sys
from collections.abc import Sequence
from pathlib import Path

from ..support.collector import collector_paused
from ..support.diagnostics import Mistake, Report, shown
from .common import add_files, conclude


def configure(parser: argparse.ArgumentParser) -> None:
    add_files(parser, "binding files")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument(
        "--check",
        action="store_true",
        help="write nothing; fail if the output is stale",
    )
    mode.add_argument(
        "--force", action="store_true", help="overwrite a hand-edited or foreign file"
    )
    mode.add_argument(
        "--watch", action="store_true", help="generate again after each change"
    )


def run(options: argparse.Namespace) -> int:
    return _watch(options.files) if options.watch else _generate(options)


def _watch(files: Sequence[Path]) -> int:
    import subprocess

    from ..generator.watching import changes

    print("watching for changes; Ctrl-C stops", flush=True)
    # A process for each round: nothing that the user's code does outlives it.
    command = [sys.executable, "-P", "-m", "psigene", "generate", "--"]
    for _ in changes(files):
        subprocess.run([*command, *files], check=False)
    return 0


def _generate(options: argparse.Namespace) -> int:
    from ..generator import pipeline
    from ..generator.emit.files import State

    files = options.files or pipeline.binding_files(Path.cwd())
    report = Report()
    if options.check:
        for orphan in pipeline.orphans(files):
            report.add(Mistake(orphan))
        outputs = pipeline.check_current(files, report)
    else:
        with collector_paused():
            outputs = pipeline.generate(files, report, options.force)
            # The process is about to end, and freeing all this would add a fifth to its time.
            gc.freeze()
        for orphan in pipeline.orphans(files):
            report.warn(orphan, None)
    conclude(report)
    for output in outputs:
        path = shown(output.path)
        print(
            f"{path} is up to date"
            if output.state is State.CURRENT
            else f"wrote {path}"
        )
    return 0
