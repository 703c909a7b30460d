"""Builds docs/reference.md from the docstrings, and refuses an API that lacks some.

The API is the `__all__` of MODULES, and these members of its classes:

- each method and property without an underscore, unless its docstring starts `Internal:`;
- the constructor, unless the class's docstring says what an object is `Made by` instead;
- the attributes that have a docstring, or that the class's docstring describes.

A ready part has a table instead, which is read from its twin.
"""

import dataclasses
import inspect
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import griffe
from psigene.parts import generated
from psigene.runtime import DEFAULT_STEP, plan_of
from psigene.study.attributes import (
    attributes_of,
    is_read_only,
    split,
)
from psigene.study.attributes import parameters_of as keywords_of

CHECKOUT = Path(__file__).parents[1]
PAGE = CHECKOUT / "docs" / "reference.md"
MODULES = [
    "psigene",
    "psigene.study",
    "psigene.building",
    "psigene.parts",
    "psigene.gym",
    "psigene.live",
    "psigene.live.bacnet",
    "psigene.live.mqtt",
    "psigene.live.remote",
    "psigene.compiled.report",
    "psigene.runtime.dates",
    "psigene.runtime.overrides",
    "psigene.runtime.offers",
    "psigene.testing",
]
PREFACE = """\
# Reference

This is the public API. A name that is not on this page may change without notice, even if
it has no underscore. `make reference` builds the page from the docstrings.
"""
_WIDEST = 88
_STARS = {"variadic positional": "*", "variadic keyword": "**"}


def public_names(module: griffe.Module) -> dict[str, griffe.Object]:
    # Going by the import finds a function that has the name of a submodule.
    names = sorted(map(str, module.exports), key=str.lower)
    paths = {name: module.imports.get(name, f"{module.path}.{name}") for name in names}
    found = {name: module.modules_collection[path] for name, path in paths.items()}
    return {
        n: each.final_target if each.is_alias else each for n, each in found.items()
    }


def public_members(owner: griffe.Object) -> Iterator[griffe.Object]:
    for name, member in owner.members.items() if owner.is_class else ():
        is_code = member.is_function or "property" in member.labels
        is_internal = name.startswith("_") or text_of(member).startswith("Internal:")
        if not is_internal and (is_code or text_of(member)):
            yield member


def text_of(item: griffe.Object) -> str:
    return item.docstring.value if item.docstring else ""


def parameters_of(item: griffe.Object) -> list[griffe.Parameter] | None:
    """None for what users do not call."""
    if item.is_attribute or re.search(r"Made\s+by", text_of(item)):
        return None
    if item.is_class and "NamedTuple" in map(str, item.bases):
        fields = (
            each for each in item.attributes.values() if "property" not in each.labels
        )
        kind = griffe.ParameterKind.positional_or_keyword
        return [
            griffe.Parameter(
                f.name, annotation=f.annotation, kind=kind, default=f.value
            )
            for f in fields
        ]
    if item.is_class and "__init__" not in item.members:
        return None
    is_method = item.parent.is_class and "staticmethod" not in item.labels
    return list(item.parameters)[1 if item.is_class or is_method else 0 :]


def is_part(item: griffe.Object) -> bool:
    return item.is_class and item.path.startswith("psigene.parts.")


def gaps_in(item: griffe.Object) -> Iterator[str]:
    if not text_of(item):
        yield f"{item.path} has no docstring"
        return
    if is_part(item):
        return
    members = list(public_members(item))
    quoted = " ".join(re.findall(r"`([^`]+)`", text_of(item)))
    known = {*re.findall(r"\w+", quoted), *(m.name for m in members if m.is_attribute)}
    for parameter in parameters_of(item) or ():
        if parameter.name not in known:
            yield f"{item.path} does not mention `{parameter.name}`"
    for member in members:
        yield from gaps_in(member)


def gaps(modules: list[griffe.Module]) -> list[str]:
    items = (item for module in modules for item in public_names(module).values())
    return [gap for item in items for gap in gaps_in(item)]


def value_of(default: str | griffe.Expr) -> str | griffe.Expr:
    """A constant is looked up, since its name need not be public."""
    if isinstance(default, griffe.ExprName):
        return default.parent.modules_collection[default.canonical_path].value
    return default


def spelled(parameters: list[griffe.Parameter]) -> Iterator[str]:
    kinds = [each.kind.value for each in parameters]
    for at, each in enumerate(parameters):
        star = _STARS.get(kinds[at], "")
        if kinds[at] == "keyword-only" and not {kinds[at], *_STARS} & {*kinds[:at]}:
            yield "*"
        default = "" if each.default is None or star else f" = {value_of(each.default)}"
        yield f"{star}{each.name}: {each.annotation}{default}"
        if kinds[at] == "positional-only" and kinds[at] not in kinds[at + 1 :]:
            yield "/"


def signature(name: str, item: griffe.Object) -> str:
    if item.is_attribute:
        return f"{name}: {item.annotation}" if item.annotation else name
    if (parameters := parameters_of(item)) is None:
        return f"class {name}"
    start = f"class {name}(" if item.is_class else f"{name}("
    end = ")" if item.is_class else f") -> {item.returns}"
    if any(each.callable_path.endswith("contextmanager") for each in item.decorators):
        end = end.replace("Iterator", "AbstractContextManager")
    parts = list(spelled(parameters))
    line = start + ", ".join(parts) + end
    lines = [start, *(f"    {part}," for part in parts), end]
    return line if len(line) <= _WIDEST else "\n".join(lines)


def table_of(part: type) -> Iterator[str]:
    yield "| attribute | type | unit | default |\n| --- | --- | --- | --- |"
    units = plan.units if (plan := plan_of(part)) else {}
    for name, annotated in attributes_of(part).items():
        hint, notes = split(annotated)
        unit = next((n for n in notes if isinstance(n, str)), units.get(name, ""))
        kind = re.sub(r"\b(\w+\.)+", "", inspect.formatannotation(hint))
        kind = re.sub(r"Annotated\[(\w+), \w+\([^)]*\)\]", r"\1", kind)
        kind = "Duration" if "timedelta" in kind else kind.replace("|", "\\|")
        if not kind.startswith(("ActiveObject", "SimEvent")):
            yield f"| `{name}` | `{kind}` | {unit} | {default_of(part, name)} |"


def default_of(part: type, name: str) -> str:
    if is_read_only(part, name) or name not in keywords_of(part):
        return "computed"
    default = keywords_of(part)[name].default
    field = getattr(part, "__dataclass_fields__", {}).get(name)
    if field and field.default_factory is not dataclasses.MISSING:
        default = field.default_factory()
    if default is inspect.Parameter.empty:
        return "required"
    return "1 step" if default is DEFAULT_STEP else f"`{default!r}`"


def paragraphs(heading: str, name: str, item: griffe.Object) -> Iterator[str]:
    yield heading
    if is_part(item):
        yield from (text_of(item), "\n".join(table_of(getattr(generated, name))))
        return
    if (shown := signature(name, item)) != name:
        yield f"```py\n{shown}\n```"
    yield text_of(item)
    for member in public_members(item):
        path = f"{name}.{member.name}"
        yield from paragraphs(f"#### `{path}`", path, member)


def link(text: str, heading: str) -> str:
    return f"[`{text}`](#{heading.lower().replace('.', '')})"


def page(modules: list[griffe.Module]) -> str:
    rows, parts = ["| module | names |", "| --- | --- |"], []
    for module in modules:
        home, names = module.path, public_names(module)
        links = (link(name, f"{home}.{name}") for name in names)
        rows.append(f"| {link(home, home)} | {', '.join(links)} |")
        parts += [f"## `{home}`", text_of(module)]
        for name, item in names.items():
            parts += paragraphs(f"### `{home}.{name}`", name, item)
    return "\n\n".join([PREFACE.strip(), "\n".join(rows), *parts]) + "\n"


def load() -> list[griffe.Module]:
    package = griffe.load("psigene", search_paths=[CHECKOUT])
    return [package.modules_collection[name] for name in MODULES]


if __name__ == "__main__":
    modules = load()
    if found := gaps(modules):
        sys.exit("\n".join(found))
    PAGE.write_text(page(modules), "utf-8")
