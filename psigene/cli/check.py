"""Look for mistakes in bindings or pattern descriptions, and write nothing."""

import argparse
from pathlib import Path

from ..support.diagnostics import Mistake, Report, Source, shown
from .common import add_files, conclude


def configure(parser: argparse.ArgumentParser) -> None:
    add_files(parser, ".bind or .pedit files")


def run(options: argparse.Namespace) -> int:
    from ..generator import pipeline
    from ..generator.pedit import parse_pattern

    files = options.files or pipeline.binding_files(Path.cwd())
    report, bindings = Report(), []
    for path in files:
        with report.collecting():
            if path.suffix.lower() == ".pedit":
                parse_pattern(Source.read(path), report)
            elif path.suffix.lower() == ".bind" or not options.files:
                bindings.append(path)
            else:
                raise Mistake(f"{shown(path)} is neither a .bind nor a .pedit file")
    pipeline.drafts(bindings, report)
    conclude(report)
    for path in files:
        print(f"{shown(path)} has no mistakes")
    return 0
