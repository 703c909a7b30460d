"""List the patterns that this project can bind."""

import argparse
from collections import defaultdict
from pathlib import Path

from ..support.diagnostics import Report, shown


def configure(parser: argparse.ArgumentParser) -> None:
    pass


def run(options: argparse.Namespace) -> int:
    from ..generator.catalog import BUNDLED, Catalog
    from ..generator.pages import home_of, intent_of
    from ..generator.pedit import Text
    from ..generator.project import Project

    report = Report()
    catalog = Catalog(Project.around(Path.cwd()).catalogs, report)
    names = catalog.names()
    width = max(map(len, names))
    categories = defaultdict(list)
    for name in names:
        with report.collecting():  # one broken pattern does not hide the others
            pattern = catalog.pattern(Text(name))
            home = home_of(pattern)
            is_bundled = home.is_relative_to(BUNDLED / "patterns")
            notes = intent_of(pattern), "" if is_bundled else f"({shown(home)})"
            line = f"  {name:{width}}  {' '.join(filter(None, notes))}"
            categories[pattern.category].append(line.rstrip())
    for category, lines in sorted(categories.items()):
        print(category, *lines, sep="\n")
    report.raise_if_failed()
    return 0
