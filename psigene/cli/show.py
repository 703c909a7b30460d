"""Print a pattern's page, and a binding to paste."""

import argparse
from pathlib import Path

from ..support.diagnostics import Report


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("pattern", metavar="PATTERN", help="a name from `psigene list`")


def run(options: argparse.Namespace) -> int:
    from ..generator.catalog import Catalog
    from ..generator.pages import binding_to_paste, page_of
    from ..generator.pedit import Text
    from ..generator.project import Project

    report = Report()
    catalog = Catalog(Project.around(Path.cwd()).catalogs, report)
    with report.collecting():
        pattern = catalog.pattern(Text(options.pattern))
        print(page_of(pattern) or f"# {pattern.name}")
        print(f"\n## Binding to paste\n\n```pedit\n{binding_to_paste(pattern)}\n```")
    report.raise_if_failed()
    return 0
