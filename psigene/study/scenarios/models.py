"""Importing a scenario's code, once it is certain that none of it is out of date."""

import ast
import importlib
import sys
from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path
from types import ModuleType

from ...generator.project import Project
from ...support.diagnostics import Mistake, Report, Source, shown


def activate(project: Project) -> None:
    from ...generator.binder.reflection.importing import ProjectImporter

    ProjectImporter(project.import_paths).activate()


def current_code(project: Project, near: Path) -> AbstractContextManager[None]:
    """A block that imports anew what has changed in the project, or beside a script."""
    from ...generator import reloading

    return reloading.current_code([*project.import_paths, near])


def with_helpers(modules: set[str], project: Project, near: Path) -> set[str]:
    """These modules, and those of the project or beside a script that they lead to."""
    from ...generator.binder.reflection.importing import ProjectImporter

    ours = ProjectImporter([*project.import_paths, near]).loaded()
    found, waiting = set(modules), list(modules & sys.modules.keys())
    while waiting:
        variables = vars(sys.modules[waiting.pop()]).values()
        new = (set(map(_module_behind, variables)) & ours.keys()) - found
        found |= new
        waiting += new
    return found


def _module_behind(value: object) -> str:
    if isinstance(value, ModuleType):
        return value.__name__
    return str(getattr(value, "__module__", ""))


def bindings_behind(modules: Iterable[str], project: Project, near: Path) -> list[Path]:
    """The binding files of those modules that are generated, or have yet to be."""
    package = project.module_name(project.output / "any.py").rpartition(".")[0]
    loose = [*project.bindings, *near.glob("*.bind"), *project.root.glob("*.bind")]
    placed = {project.module_name(file): binding for binding, file in project.outputs}
    found = []
    for module in modules:
        home, _, name = module.rpartition(".")
        if module in placed:
            found += [placed[module]] if project.owns(module.partition(".")[0]) else []
        elif home == package and (origin := _origin(name, project)):
            found.append(origin)
        elif home == package:
            found += [b for b in loose if b.stem.replace("-", "_") == name][:1]
    return list(dict.fromkeys(found))


def _origin(name: str, project: Project) -> Path | None:
    from ...generator.emit.files import origin_of

    file = project.output / f"{name}.py"
    if not (origin := origin_of(file)):
        return None
    if not (project.root / origin).is_file():
        message = f"{shown(file)} is left over, since {origin} is gone"
        raise Mistake(message, help="use the module that has taken its place")
    return project.root / origin


def refuse_stale(bindings: list[Path]) -> None:
    if bindings:
        from ...generator.pipeline import check_current

        check_current(bindings, Report())


def class_modules(bindings: list[Path]) -> list[str]:
    """What the binding files list under `Classes`."""
    if not bindings:
        return []
    from ...generator.pedit import read_bindings

    files = [read_bindings(path, Report()) for path in bindings]
    return [name.text for file in files for name in file.modules]


def classes_in(modules: Iterable[str]) -> dict[str, type]:
    """Their public classes by name. Those of later modules win."""
    return {
        name: value
        for module in modules
        for name, value in vars(importlib.import_module(module)).items()
        if isinstance(value, type) and not name.startswith("_")
        if value.__module__.partition(".")[0] not in sys.stdlib_module_names
    }


def imports_of(source: Source) -> list[str]:
    """Every name that a script imports, and that may be a module's."""
    names = []
    for node in ast.walk(ast.parse(source.text, source.path)):
        if isinstance(node, ast.Import):
            names += [each.name for each in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            names += [node.module, *(f"{node.module}.{n.name}" for n in node.names)]
    return names


def run_script(source: Source, name: str) -> ModuleType:
    """Run a script as the module `name`. It can import its neighbours."""
    if str(source.path.parent) not in sys.path:
        sys.path.append(str(source.path.parent))
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(source.path)
    code = compile(source.text, source.path, "exec", dont_inherit=True)
    try:
        exec(code, vars(module))  # noqa: S102 - it is the user's program
    except BaseException:
        del sys.modules[name]
        raise
    return module
