"""The source of each twin, which is the generated subclass of one of the user's classes."""

import ast
import re
from collections import defaultdict
from functools import cache

from ..binder.model import Addition, Model, Part, UserClass
from ..binder.reflection.hints import type_variables
from .constructors import declare, style_of

# Triple quotes or a final backslash, other than in a docstring of one line.
_UNCLOSED_STRING = re.compile(
    r"""^(?! *"{3}[^"\n]*[^"\\\n]"{3}$).*(?:"{3}|'{3}|\\$)""", re.MULTILINE
)


class Twins:
    """Decides which classes need a twin, and writes the source of each."""

    def __init__(self, model: Model) -> None:
        self.model = model
        wanted = [c for c in model.classes if c.additions or c.excepted]
        wanted = [c for c in wanted if model.exported.get(c.name) is c.cls]
        self._by_class = {each.cls: each for each in wanted}
        self._parents = cache(self._find_parents)
        self.classes: dict[UserClass, None] = {}  # an ordered set, parents first
        for each in wanted:
            self._place(each)

    def source(self, cls: UserClass) -> str:
        parents = self._parents(cls)
        additions = sorted(cls.additions, key=lambda each: each.binding.order)
        fields = [each for each in additions if each.part is Part.FIELD]
        alike = [
            p
            for p in parents
            if style_of(p) == style_of(cls) or style_of(cls) == "plain"
        ]
        inherited = [each for each in fields if any(each in p.additions for p in alike)]
        with self.model.speller.inside(cls.cls):
            declared = declare(self.model, cls, fields, inherited)
            bases = [self.model.speller.type(cls.cls), *map(_as_base, parents)]
        if cls.frozen_by and style_of(cls) == "pydantic":
            # The twin inherits this anyway, but type checkers need to see it.
            bases.append("frozen=True")
        decorators = [
            _plan(additions),
            *_names(additions, Part.DECORATOR),
            *declared.decorators,
        ]
        patterns = ", ".join(dict.fromkeys(_origin(each) for each in additions))
        blocks = [
            f'"""{cls.name} with {patterns or "no patterns"}."""',
            "\n".join(declared.attributes),
            *declared.methods,
            *_code(cls, additions, parents),
        ]
        header = [
            *(f"@{each}" for each in decorators),
            f"class {cls.name}({', '.join(bases)}):",
        ]
        return "\n".join([*header, _indented("\n\n".join(filter(None, blocks)))])

    def _place(self, cls: UserClass) -> None:
        if cls not in self.classes:
            for parent in self._parents(cls):
                self._place(parent)
            self.classes[cls] = None

    def _find_parents(self, cls: UserClass) -> list[UserClass]:
        """The nearest twins of its bases whose every member suits it."""
        parents: list[UserClass] = []
        for base in cls.cls.__mro__[1:]:
            twin = self._by_class.get(base)
            is_implied = any(issubclass(parent.cls, base) for parent in parents)
            if twin and twin.additions and not is_implied and _can_inherit(cls, twin):
                parents.append(twin)
        return parents


def _as_base(parent: UserClass) -> str:
    arguments = ", ".join("Any" for _ in type_variables(parent.cls))
    return f"{parent.name}[{arguments}]" if arguments else parent.name


def _can_inherit(cls: UserClass, twin: UserClass) -> bool:
    # A declaration in the subclass would hide what it inherits from the twin.
    hidden = any(
        (own := cls.members.get(each.name))
        and own.declared
        and own is not twin.members.get(each.name)
        for each in twin.additions
    )
    return set(twin.additions) <= set(cls.additions) and not hidden


def _origin(addition: Addition) -> str:
    *_, outermost = addition.binding.lineage()
    return outermost.pattern.name


def _names(additions: list[Addition], part: Part) -> list[str]:
    return list(dict.fromkeys(each.name for each in additions if each.part is part))


def _plan(additions: list[Addition]) -> str:
    plan = {
        "init": _names(additions, Part.INIT),
        "links": _names(additions, Part.LINK),
        "units": {each.name: each.text for each in additions if each.part is Part.UNIT},
    }
    arguments = [f"{key}={value!r}" for key, value in plan.items() if value]
    return f"psigene.twin({', '.join(arguments if additions else ['required=False'])})"


def _code(
    cls: UserClass, additions: list[Addition], parents: list[UserClass]
) -> list[str]:
    pieces: dict[str, list[Addition]] = defaultdict(list)
    for each in additions:
        if each.part is Part.CODE and cls.find(each.name) is cls.generated[each.name]:
            pieces[each.name].append(each)
    return [
        _merged([piece.text for piece in parts])
        for parts in pieces.values()
        if not any(
            all(piece in parent.additions for piece in parts) for parent in parents
        )
    ]


def _merged(methods: list[str]) -> str:
    """One method with the bodies of all, for those that bindings share."""
    if len(methods) == 1:
        return methods[0]
    first, *others = [ast.parse(text).body[0] for text in methods]
    assert isinstance(first, ast.FunctionDef)
    for other in others:
        assert isinstance(other, ast.FunctionDef)
        first.body += other.body[1:] if ast.get_docstring(other) else other.body
    return ast.unparse(first)


def _indented(code: str) -> str:
    """Indent code, but not the text inside its multi-line strings, docstrings apart."""
    inside: set[int] = set()
    if _UNCLOSED_STRING.search(code):
        tree = ast.parse(code)
        docstrings = {id(n.value) for n in ast.walk(tree) if isinstance(n, ast.Expr)}
        for node in ast.walk(tree):
            if (
                isinstance(node, ast.Constant | ast.JoinedStr)
                and id(node) not in docstrings
            ):
                inside.update(range(node.lineno + 1, (node.end_lineno or 0) + 1))
    lines = enumerate(code.split("\n"), 1)
    return "\n".join(line if at in inside else f"    {line}" for at, line in lines)
