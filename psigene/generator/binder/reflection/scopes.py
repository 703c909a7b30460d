"""A user's module as its source shows it: class bodies, imports, annotations."""

import ast
import importlib.util
import inspect
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from types import ModuleType, NoneType
from typing import Any, get_type_hints

from ....support.diagnostics import Place, Source

# Most annotations are one of these, and `typing` is slow to evaluate them.
_PLAIN = {"float": float, "int": int, "bool": bool, "str": str, "None": NoneType}
# A class that uses one of these can have attributes of any name.
_DYNAMIC = {
    "setattr",
    "vars",
    "__dict__",
    "__getattr__",
    "__getattribute__",
    "__setattr__",
}


class Scope:
    """One of the user's modules: its source, and the names that annotations can use."""

    def __init__(self, module: ModuleType, classes: Mapping[str, type]) -> None:
        self.module = module
        self._classes = classes
        self._hints: dict[str, Any] = {}

    @cached_property
    def source(self) -> Source:
        path = Path(getattr(self.module, "__file__", None) or self.module.__name__)
        is_readable = path.suffix == ".py" and path.is_file()
        text = importlib.util.decode_source(path.read_bytes()) if is_readable else ""
        return Source(path, text)

    @cached_property
    def _statements(self) -> list[ast.stmt]:
        return list(unconditional(_parsed(self.source.text).body))

    @cached_property
    def class_nodes(self) -> dict[str, ast.ClassDef]:
        return {n.name: n for n in self._statements if isinstance(n, ast.ClassDef)}

    @cached_property
    def imported(self) -> dict[str, tuple[str, str]]:
        """Where each name of a `from ... import` comes from: module and name."""
        origins: dict[str, tuple[str, str]] = {}
        for node in self._statements:
            if isinstance(node, ast.ImportFrom):
                relative = "." * node.level + (node.module or "")
                with suppress(ImportError):
                    module = importlib.util.resolve_name(
                        relative, self.module.__package__
                    )
                    origins |= {
                        a.asname or a.name: (module, a.name) for a in node.names
                    }
        return origins

    @cached_property
    def names(self) -> dict[str, Any]:
        """The module's names, and those that it imports for type checkers only."""
        names = {**self._classes, **vars(self.module)}
        for node in self._statements:
            if isinstance(node, ast.Import | ast.ImportFrom):
                bound = [(a.asname or a.name).partition(".")[0] for a in node.names]
                if any(name not in vars(self.module) for name in bound if name != "*"):
                    with suppress(Exception):
                        code = compile(ast.Module([node], []), "<annotations>", "exec")
                        exec(code, names)  # noqa: S102
        return names

    @cached_property
    def assigned_from_outside(self) -> set[str]:
        """The attributes that this module sets on other objects than `self`."""
        return {
            node.attr
            for statement in self._statements
            for node in ast.walk(statement)
            if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
            if getattr(node.value, "id", None) != "self"
        }

    def may_create(self, class_name: str, attribute: str) -> bool:
        """Whether a class statement may give its objects this attribute, in any way."""
        if class_name not in self.class_nodes:
            return True
        for node in ast.walk(self.class_nodes[class_name]):
            match node:
                case ast.Attribute(_, name, ast.Store()) if name == attribute:
                    return True
                case ast.Attribute(_, name) | ast.Name(name) | ast.FunctionDef(name):
                    if name in _DYNAMIC:
                        return True
        return False

    def hint(self, annotation: object) -> Any:
        if isinstance(annotation, ast.expr):
            annotation = ast.unparse(annotation)
        if not isinstance(annotation, str):
            return evaluate_hint(annotation, self.names)
        if annotation not in self._hints:
            self._hints[annotation] = evaluate_hint(annotation, self.names)
        return self._hints[annotation]

    def place(self, node: ast.stmt | ast.expr) -> Place:
        return self.source.whole_line(node.lineno)


@lru_cache(maxsize=128)
def _parsed(text: str) -> ast.Module:
    """An editor reads the same modules after every keystroke. Nothing alters the tree."""
    return ast.parse(text)


def evaluate_hint(annotation: object, names: dict[str, Any]) -> Any:
    """The type that an annotation stands for; Any if it cannot be found out."""
    if annotation is inspect.Parameter.empty:
        return Any
    if isinstance(annotation, ast.expr):
        annotation = ast.unparse(annotation)
    if isinstance(annotation, str) and annotation not in names and annotation in _PLAIN:
        return _PLAIN[annotation]

    class Holder:
        __annotations__ = {"it": annotation}

    try:
        # The locals must differ from the globals, or `typing` would cache what a
        # forward reference once meant.
        return get_type_hints(Holder, names, {"Holder": Holder})["it"]
    except Exception:  # noqa: BLE001 - an annotation is arbitrary code
        return Any


def unconditional(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """The statements of a body, with those under `if` and `try` in line."""
    for node in body:
        if isinstance(node, ast.If | ast.Try):
            yield from unconditional(node.body + node.orelse)
        else:
            yield node
