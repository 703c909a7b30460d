"""Assembling the source of the whole generated module, before black formats it."""

import ast
import re
import sys
from collections import defaultdict
from collections.abc import Callable

from ..binder.model import Model
from ..binder.reflection.spelling import Import
from .twins import Twins


def module_source(model: Model, is_local: Callable[[str], bool]) -> str:
    """`is_local` tells whether a top-level package is the project's own."""
    twins = Twins(model)
    statements = sorted(model.statements, key=lambda each: each.order)
    constants = "\n".join(dict.fromkeys(each.text for each in statements))
    body = "\n\n".join([constants, *map(twins.source, twins.classes)])
    used = _names_in(body)
    twinned = {each.name for each in twins.classes}
    public = {name for name in model.exported if not name.startswith("_")}
    imports = [
        i for name, i in model.speller.imports.items() if name.partition(".")[0] in used
    ]
    for name, cls in model.exported.items():
        if name not in twinned and (name in public or name in used):
            imports.append(Import(cls.__module__, name))
    homes = ", ".join(dict.fromkeys(each.cls.__module__ for each in model.classes))
    blocks = [
        "\n".join(f"# mypy: {flag}" for flag in sorted(model.mypy_flags)),
        f'"""The classes of {homes or "no module"}, with their patterns."""',
        "from __future__ import annotations",
        *_import_sections(imports, is_local),
        f"__all__ = {sorted(public, key=_isort_order)!r}" if public else "",
        body,
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _names_in(code: str) -> set[str]:
    return {node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)}


def _import_sections(
    imports: list[Import], is_local: Callable[[str], bool]
) -> list[str]:
    """The imports as isort orders them: standard, third party, local."""
    sections: list[list[Import]] = [[], [], []]
    for each in set(imports):
        package = each.module.partition(".")[0]
        sections[
            0 if package in sys.stdlib_module_names else 1 + is_local(package)
        ].append(each)
    return ["\n".join(_import_lines(section)) for section in sections]


def _import_lines(imports: list[Import]) -> list[str]:
    plain, by_module = [], defaultdict(list)
    for module, name, alias in sorted(imports, key=_import_order):
        suffix = f" as {alias}" if alias else ""
        if name is None:
            plain.append(f"import {module}{suffix}")
        else:
            by_module[module, alias].append(name + suffix)
    return plain + [
        f"from {m} import {', '.join(names)}" for (m, _), names in by_module.items()
    ]


def _import_order(each: Import) -> tuple[object, ...]:
    return (
        _natural(each.module.lower()),
        _isort_order((each.name or ""), fold=True),
        each.alias or "",
    )


def _isort_order(name: str, fold: bool = False) -> tuple[object, ...]:
    """Constants, then classes, then the rest."""
    group = 0 if len(name) > 1 and name.isupper() else 1 if name[:1].isupper() else 2
    return group, _natural(name.lower() if fold else name), name


def _natural(name: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), name)
