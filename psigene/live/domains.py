"""Which values an attribute can have, going by its annotation."""

import math
from collections.abc import Mapping
from contextlib import suppress
from datetime import timedelta
from enum import Enum
from functools import cache
from numbers import Real
from typing import Any, Literal, NamedTuple, get_args, get_origin

from ..runtime import seconds, unit_of
from ..runtime.backend import states_of

LONGEST_TEXT = 10_000
# Beyond this, many readers of JSON lose digits.
_LARGEST_INT = 2**53


class Refused(ValueError):
    """A value that a point does not take. The text is the reason."""


class Domain(NamedTuple):
    """The type, limits and choices of a point, against which writes are checked."""

    type: str
    low: float | None = None
    high: float | None = None
    choices: Mapping[str, Any] | None = None
    unit: str | None = None
    is_exact: bool = True  # False for other types, which are only shown, as text
    is_duration: bool = False  # It is read as seconds, and also takes "15 min".

    def within(self, low: float | None, high: float | None) -> "Domain":
        return self._replace(
            low=max(_finite(low, self.low), default=None),
            high=min(_finite(high, self.high), default=None),
        )

    def convert(self, value: Any) -> Any:
        """A converted value passes again. Refused says what is wanted instead."""
        if self.choices is not None:
            for name, choice in self.choices.items():
                if value is choice or (type(value) is str and value == name):
                    return choice
            raise Refused(f"one of {', '.join(self.choices)}")
        if self.type == "bool":
            if type(value) is not bool:
                raise Refused("true or false")
            return value
        if self.is_duration and type(value) is str:
            value = _seconds(value)
        return _text(value) if self.type == "str" else self._number(value)

    def _number(self, value: Any) -> float:
        if isinstance(value, bool) or not isinstance(value, int | float):
            raise Refused("a whole number" if self.type == "int" else "a number")
        if not abs(value) <= math.nextafter(math.inf, 0):
            raise Refused("a finite number")
        if self.type == "int" and (value % 1 or abs(value) > _LARGEST_INT):
            raise Refused("a whole number, within 2**53 of zero")
        if self.low is not None and value < self.low:
            raise Refused(f"at least {self.low}")
        if self.high is not None and value > self.high:
            raise Refused(f"at most {self.high}")
        return int(value) if self.type == "int" else float(value)


def domain_of(obj: object, attribute: str) -> Domain:
    if states := states_of(obj, attribute):
        return Domain("str", choices={each: each for each in states})
    cls: type = obj.__class__
    domain = _declared(cls, attribute)
    if domain is None:
        value = None
        # A failure is ignored here, and reported when the point is read.
        with suppress(Exception):
            value = getattr(obj, attribute)
            value = value() if callable(value) else value
        # Without an annotation, `power = 0` does not mean whole watts.
        is_number = isinstance(value, Real) and not isinstance(value, bool | Enum)
        domain = _of_type(float if is_number or value is None else type(value))
    return domain._replace(unit=domain.unit or unit_of(obj, attribute))


@cache
def _declared(cls: type, attribute: str) -> Domain | None:
    # These bring in the generator, which a run that is not served does without.
    from ..generator.binder.reflection.hints import alternatives
    from ..study.attributes import attributes_of, result_of, split

    hint = attributes_of(cls).get(attribute, Any)
    if callable(method := getattr(cls, attribute, None)):
        hint = result_of(method)
    hint, notes = split(hint)
    options = list(alternatives(hint))
    # The notes may be inside an optional type, as in `Annotated[...] | None`.
    if len(options) == 1:
        options[0], inner = split(options[0])
        notes += inner
    if options == [Any] and not notes:
        return None
    is_number = float in options or Any in options
    domain = _of_type(float if is_number else options[0] if len(options) == 1 else hint)
    if is_number and timedelta in options:
        domain = domain._replace(is_duration=True, low=0, unit="s")
    for note in notes:
        domain = domain.within(getattr(note, "ge", None), getattr(note, "le", None))
        above, below = getattr(note, "gt", None), getattr(note, "lt", None)
        domain = domain.within(_next(above, 1, domain), _next(below, -1, domain))
    units = (note for note in notes if isinstance(note, str))
    return domain._replace(unit=next(units, domain.unit))


def _of_type(hint: Any) -> Domain:
    if hint in (float, int, bool, str):
        return Domain(hint.__name__)
    if get_origin(hint) is Literal:
        return Domain("str", choices={str(each): each for each in get_args(hint)})
    if isinstance(hint, type) and issubclass(hint, Enum):
        return Domain("str", choices=dict(hint.__members__))
    return Domain("str", is_exact=False)


def _next(bound: float | None, direction: int, domain: Domain) -> float | None:
    """The nearest value that an open bound allows."""
    if bound is None or not math.isfinite(bound):
        return None
    near = math.nextafter(bound, direction * math.inf)
    if domain.type == "int":
        return math.ceil(near) if direction > 0 else math.floor(near)
    return near


def _finite(*bounds: float | None) -> list[float]:
    return [each for each in bounds if each is not None and math.isfinite(each)]


def _seconds(text: str) -> float:
    try:
        return seconds(text)
    except ValueError:
        raise Refused('seconds, or text such as "15 min"') from None


def _text(value: Any) -> str:
    if type(value) is not str or len(value) > LONGEST_TEXT:
        raise Refused(f"text of at most {LONGEST_TEXT} characters")
    try:
        value.encode()
    except UnicodeEncodeError:
        raise Refused("text without lone surrogates") from None
    return value
