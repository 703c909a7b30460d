"""Start a pattern: its description, template and page, an example and a test."""

import argparse
from pathlib import Path

from ..support.diagnostics import shown


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="its name, such as SlowDecay")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--package", help="write into this package of the project, such as src/works")
    add(
        "--catalog",
        type=Path,
        metavar="FOLDER",
        help="write into this catalog; a new one can be installed and shared",
    )


def run(options: argparse.Namespace) -> int:
    from ..generator import scaffold
    from ..generator.project import Project

    if options.catalog:
        files = scaffold.add_to_catalog(options.name, options.catalog.resolve())
    elif options.package:
        project = Project.around(Path.cwd())
        files = scaffold.add_to_package(options.name, project, options.package)
    else:
        files = scaffold.add_to_project(options.name, Project.around(Path.cwd()))
    for path in files:
        print(f"wrote {shown(path)}")
    return 0
