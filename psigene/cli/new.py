"""Start a pattern: its description, template and page, an example and a test."""

import argparse
from pathlib import Path

from ..support.diagnostics import shown


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="its name, such as SlowDecay")


def run(options: argparse.Namespace) -> int:
    from ..generator.project import Project
    from ..generator.scaffold import create_pattern

    for path in create_pattern(options.name, Project.around(Path.cwd())):
        print(f"wrote {shown(path)}")
    return 0
