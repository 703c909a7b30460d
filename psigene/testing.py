"""For the tests of patterns and bindings."""

import importlib
import os
import sys
from pathlib import Path
from types import ModuleType

from .generator.binder.reflection.importing import ProjectImporter
from .generator.pipeline import generate
from .generator.project import Project
from .generator.reloading import current_code
from .support.diagnostics import Mistake, Report

__all__ = ["Mistake", "generate_and_import"]


def generate_and_import(binding_file: str | os.PathLike[str]) -> ModuleType:
    """Generate the module of `binding_file`, import it anew, and return it.

    Raises Mistake, whose text is what `psigene generate` would print.
    """
    __tracebackhide__ = True  # pytest then shows the mistake, not psigene's insides
    path = Path(binding_file)
    project = Project.around(path)
    (output,) = generate([path], Report())
    ProjectImporter(project.import_paths).activate()
    name = project.module_name(output.path)
    with current_code(project.import_paths):
        sys.modules.pop(name, None)
        return importlib.import_module(name)
