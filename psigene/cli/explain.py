"""Tell which role went where, in what order things run, and what compiles."""

import argparse
from pathlib import Path

from ..support.diagnostics import Mistake, Report
from .common import conclude

_NO_KERNEL = "# Nothing compiles, so there is no kernel."


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", type=Path, metavar="FILE", help="a binding file, or a scenario"
    )
    add = parser.add_mutually_exclusive_group().add_argument
    add("--mermaid", action="store_true", help="draw the classes and their bindings")
    add("--kernel", action="store_true", help="print the IR that would be compiled")


def run(options: argparse.Namespace) -> int:
    is_scenario = options.file.suffix.lower() in (".toml", ".py")
    (_explain_scenario if is_scenario else _explain_bindings)(options)
    return 0


def _explain_scenario(options: argparse.Namespace) -> None:
    from ..explain.compiling import of_scenario

    if options.mermaid:
        raise Mistake("--mermaid draws a binding file, not a scenario")
    section = of_scenario(options.file)
    print((section.kernel or _NO_KERNEL) if options.kernel else section.text)


def _explain_bindings(options: argparse.Namespace) -> None:
    from ..explain import class_diagram, explanation
    from ..explain.compiling import of_bindings
    from ..generator.pipeline import bound_model
    from ..generator.project import Project

    report, project = Report(), Project.around(options.file)
    with report.collecting(), bound_model(options.file, project, report) as model:
        if not report.failures and options.mermaid:
            print(class_diagram(model))
        elif not report.failures:
            section = of_bindings(model, project, options.file)
            text = f"{explanation(model)}\n\n{section.text}".rstrip()
            print((section.kernel or _NO_KERNEL) if options.kernel else text)
    conclude(report)
