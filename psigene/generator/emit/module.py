"""Assembling the source of the whole generated module, before black formats it."""

import re
import symtable
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator

from ...runtime import CODE_FORMAT
from ..binder.model import Model
from ..binder.reflection.spelling import Import
from .pruning import prune
from .twins import Twins

_CONSTANT = re.compile(r"\b_[A-Z]\w*")


def module_source(model: Model, is_local: Callable[[str], bool]) -> str:
    """`is_local` tells whether a top-level package is the project's own."""
    prune(model)
    twins = Twins(model)
    classes = _with_constants(model, list(map(twins.source, twins.classes)))
    body = "\n\n".join([f"psigene.require_format({CODE_FORMAT})", *classes])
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
    disabled = ", ".join(sorted(model.mypy_disabled))
    flags = model.mypy_flags | (
        {f'disable-error-code="{disabled}"'} if disabled else set()
    )
    blocks = [
        "\n".join(f"# mypy: {flag}" for flag in sorted(flags)),
        f'"""The classes of {homes or "no module"}, with their patterns."""',
        "from __future__ import annotations",
        *_import_sections(imports, is_local),
        f"__all__ = {sorted(public, key=_isort_order)!r}" if public else "",
        body,
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _with_constants(model: Model, classes: list[str]) -> Iterator[str]:
    """The classes, each below the module's statements that it is the first to need."""
    ordered = sorted(model.statements, key=lambda each: each.order)
    statements = list(dict.fromkeys(each.text for each in ordered))
    first_use: dict[str, int] = {}
    for at, source in enumerate(classes):
        for name in _CONSTANT.findall(source):
            first_use.setdefault(name, at)
    places = [first_use.get(_name_of(each), 0) for each in statements]
    # Statements keep their order if any of them might need another.
    if any(_CONSTANT.findall(each) != [_name_of(each)] for each in statements):
        places = [0] * len(statements)
    above = defaultdict(list)
    for place, statement in zip(places, statements, strict=True):
        above[place].append(statement)
    for at, source in enumerate(classes or [""]):
        yield from filter(None, ["\n".join(above[at]), source])


def _name_of(statement: str) -> str:
    found = re.match(rf"({_CONSTANT.pattern}) ?[:=]", statement)
    return found[1] if found else ""


def _names_in(code: str) -> set[str]:
    """The global names that it uses."""
    scopes, names = [symtable.symtable(code, "", "exec")], set()
    for scope in scopes:
        scopes += scope.get_children()
        # A class body may read a global name before it defines its own.
        is_class = scope.get_type() == "class"
        symbols = (s for s in scope.get_symbols() if is_class or s.is_global())
        names |= {each.get_name() for each in symbols if each.is_referenced()}
    return names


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
