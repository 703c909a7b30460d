"""Look for mistakes in bindings, pattern descriptions or scenarios, and write nothing."""

import argparse
from pathlib import Path

from ..support.diagnostics import Mistake, Report, shown
from .common import add_files, conclude


def configure(parser: argparse.ArgumentParser) -> None:
    add_files(parser, ".bind, .pedit or .toml files")


def run(options: argparse.Namespace) -> int:
    from ..generator import pipeline

    files = options.files or pipeline.binding_files(Path.cwd())
    report, bindings = Report(), []
    for path in files:
        with report.collecting():
            if path.suffix.lower() == ".pedit":
                pipeline.check_description(path, report)
            elif path.suffix.lower() == ".toml":
                from ..study.scenarios.scenario import check_scenario

                check_scenario(path, checked=set())
            elif path.suffix.lower() == ".bind" or not options.files:
                bindings.append(path)
            else:
                raise Mistake(f"{shown(path)} is no .bind, .pedit or .toml file")
    pipeline.drafts(bindings, report)
    conclude(report)
    for path in files:
        print(f"{shown(path)} has no mistakes")
    return 0
