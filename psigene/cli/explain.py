"""Tell which role went where, and in what order things run in one instant."""

import argparse
from pathlib import Path

from ..diagnostics import Report
from .common import conclude


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a binding file")
    parser.add_argument(
        "--mermaid", action="store_true", help="draw the classes and their bindings"
    )


def run(options: argparse.Namespace) -> int:
    from ..explain import class_diagram, explanation
    from ..generator import bound_model
    from ..project import Project

    report, project = Report(), Project.around(options.file)
    with report.collecting(), bound_model(options.file, project, report) as model:
        if not report.failures:
            print(class_diagram(model) if options.mermaid else explanation(model))
    conclude(report)
    return 0
