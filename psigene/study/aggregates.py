"""Columns such as `mean(Person.age where sick)`, over objects that come and go."""

import math
import re
import sys
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from enum import Enum
from functools import cache
from types import ModuleType
from typing import Any, Literal, NamedTuple, get_args, get_origin

from ..generator.binder.reflection.hints import alternatives
from ..runtime import Simulation, count_of, define, objects_of, plan_of
from ..support.diagnostics import suggest
from .attributes import attributes_of, split
from .values import Unfit

_NAME = r"[^\W\d]\w*"
_FORM = re.compile(
    rf"(?P<kind>\w+)\(\s*(?P<cls>{_NAME})(?:\.\*)?(?:\.(?P<attribute>{_NAME}))?"
    rf"(?:\s+where\s+(?P<negation>not\s+)?(?P<subject>{_NAME})"
    r"(?:\s*(?P<operator>[=!<>]=|[<>])\s*(?P<operand>[^\s=<>]+|'[^']*'|\"[^\"]*\"))?)?\s*\)"
)
_EXAMPLES = (
    "write count(Person), sum(Person.age) or mean(Person.age where state == ill)"
)
_RESULTS = {
    "count": "count",
    "sum": "total",
    "mean": "total / count if count else nan",
    "min": "least if count else nan",
    "max": "most if count else nan",
}
_READ = """\
def read(sim, cls, operand):
    count, total, least, most = 0, 0.0, inf, -inf
    for each in objects_of(sim, cls):
        if {test}:
            value = {value}
            if value is not None:
                count += 1
                total += value
                {extreme}
    return {result}
"""
_EXTREMES = {"min": "least = min(least, value)", "max": "most = max(most, value)"}
_CONSTANTS = {"true": True, "false": False, "none": None}


class _Question(NamedTuple):
    kind: str
    attribute: str | None
    test: str | None  # Python about `each` and `operand`


class Aggregate:
    """Its `value` is a figure of the objects of one class that are present."""

    transient = ("_read",)

    def __init__(self, sim: Simulation, text: str) -> None:
        if not (form := _FORM.fullmatch(text)):
            raise Unfit(f"`{text}` is not a figure of a class", _EXAMPLES)
        kind, attribute, subject = form["kind"], form["attribute"], form["subject"]
        if kind not in _RESULTS:
            raise Unfit(f"`{kind}` is not one of {', '.join(_RESULTS)}", _EXAMPLES)
        if (kind == "count") == bool(attribute):
            needs = "takes no" if attribute else "needs an"
            raise Unfit(f"`{kind}` {needs} attribute after the class", _EXAMPLES)
        self._sim, self._cls = sim, _class_named(form["cls"], sim)
        self.label = attribute or "count"
        self.hint = self._hint_of(attribute) if attribute else int
        if _is_no_number(self.hint):
            raise Unfit(f"`{form['cls']}.{attribute}` is not a number", _EXAMPLES)
        self._operand, test = None, None
        if subject:
            hint, test = self._hint_of(subject), f"each.{subject}"
            if operator := form["operator"]:
                self._operand = _operand(form["operand"], subject, hint)
                test += f" {operator} operand"
            test = f"not {test}" if form["negation"] else test
        self._question = _Question(kind, attribute, test)
        self._read = _reader(self._question)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_read": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._read = _reader(self._question)

    @property
    def value(self) -> float:
        return self._read(self._sim, self._cls, self._operand)

    def _hint_of(self, attribute: str) -> Any:
        cls: type[object] = self._cls
        hints = {name: Any for obj in objects_of(self._sim, cls) for name in dir(obj)}
        family: list[type] = [cls, *cls.__subclasses__()]
        for each in family:
            if _own_class(each) is cls:
                hints |= attributes_of(each)
        if attribute not in hints or _is_method(cls, attribute):
            known = [name for name in hints if not _is_method(cls, name)]
            help = suggest(attribute, (n for n in known if n[0] != "_"), "attributes")
            raise Unfit(f"{cls.__name__} declares no attribute `{attribute}`", help)
        return hints[attribute]


def is_aggregate(pattern: str) -> bool:
    # An object may be named `pump(2)`, but a column of its own ends in an attribute.
    return pattern.endswith(")") and "(" in pattern


@cache
def _reader(question: _Question) -> Callable[..., float]:
    """A function that is written out for the question, so that it compiles."""
    kind, attribute, test = question
    source = _READ.format(
        test=test or "True",
        value=f"each.{attribute}" if attribute else "1",
        extreme=_EXTREMES.get(kind, ""),
        result=_RESULTS[kind],
    )
    if not attribute and not test:
        source = "def read(sim, cls, operand):\n    return count_of(sim, cls)\n"
    names = {"count_of": count_of, "objects_of": objects_of}
    return define(source, names | {"inf": math.inf, "nan": math.nan})


def _operand(word: str, subject: str, hint: Any) -> object:
    """The value that a word stands for, given what it is compared with."""
    options = list(alternatives(split(hint)[0]))
    choices: dict[str, object] = {}
    for option in options:
        if isinstance(option, type) and issubclass(option, Enum):
            choices |= option.__members__
        elif get_origin(option) is Literal:
            choices |= {str(each): each for each in get_args(option)}
    text = word.strip("'\"")
    if text in choices:
        return choices[text]
    if word.lower() in _CONSTANTS and options != [str]:
        return _CONSTANTS[word.lower()]
    if str not in options and not choices:
        with suppress(ValueError):
            return float(word)
    if str in options or Any in options or not options:
        return text
    raise Unfit(f"`{subject}` is never `{text}`", suggest(text, choices, "values"))


def _is_no_number(hint: Any) -> bool:
    options = list(alternatives(split(hint)[0]))
    classes = [each for each in options if isinstance(each, type) and each is not Any]
    return any(not hasattr(each, "__float__") for each in classes)


def _is_method(cls: type, name: str) -> bool:
    return callable(getattr(cls, name, None))


def _class_named(name: str, sim: Simulation) -> type:
    """No object of it need exist yet. The modules of those that do are asked first."""
    kinds = dict.fromkeys(map(type, sim))
    homes = dict.fromkeys(base.__module__ for cls in kinds for base in cls.__mro__[:-1])
    near = [sys.modules[home] for home in homes if home in sys.modules]
    present = [base for cls in kinds for base in cls.__mro__ if base.__name__ == name]
    found = present or _held(name, near) or _held(name, list(sys.modules.values()))
    classes = list(dict.fromkeys(map(_own_class, found)))
    if not classes:
        known = (n for module in near for n in vars(module) if _held(n, [module]))
        raise Unfit(f"there is no class `{name}`", suggest(name, known, "classes"))
    if len(classes) > 1:
        modules = " and ".join(cls.__module__ for cls in classes)
        raise Unfit(f"{modules} each have a class `{name}`", "bind Population to one")
    return classes[0]


def _held(name: str, modules: Iterable[ModuleType]) -> list[type]:
    spaces: Iterable[Mapping[str, Any]] = (getattr(m, "__dict__", {}) for m in modules)
    return [each for space in spaces if isinstance(each := space.get(name), type)]


def _own_class(cls: type) -> type:
    """The user's class in place of its twin, which not all subclasses derive from."""
    is_twin = plan_of(cls) is not None and "__psigene__" in vars(cls)
    is_namesake = is_twin and cls.__bases__[0].__name__ == cls.__name__
    return cls.__bases__[0] if is_namesake else cls
