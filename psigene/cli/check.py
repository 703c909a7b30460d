"""Look for mistakes in bindings or pattern descriptions, and write nothing."""

import argparse
from pathlib import Path

from ..diagnostics import Report, Source, shown
from .common import add_files, conclude


def configure(parser: argparse.ArgumentParser) -> None:
    add_files(parser, ".bind or .pedit files")


def run(options: argparse.Namespace) -> int:
    from .. import generator
    from ..pedit import parse_pattern

    files = options.files or generator.binding_files(Path.cwd())
    descriptions = [path for path in files if path.suffix.lower() == ".pedit"]
    report = Report()
    for path in descriptions:
        with report.collecting():
            parse_pattern(Source.read(path), report)
    generator.drafts([path for path in files if path not in descriptions], report)
    conclude(report)
    for path in files:
        print(f"{shown(path)} has no mistakes")
    return 0
