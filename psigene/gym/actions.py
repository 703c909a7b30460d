"""Actions: their space, and the values that one of them gives the model's attributes."""

import math
import reprlib
import warnings
from collections.abc import Iterator, Mapping, Sequence
from numbers import Real
from operator import le
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from ..live.domains import Domain, domain_of
from ..runtime import Simulation, find_member
from ..study.attributes import is_read_only
from ..study.columns import Column
from ..study.values import Unfit
from .options import checked, columns_of

_ROUNDING = 1e-6  # A space's limits have only 32 bits, and so are off by this share.


class Actuator(NamedTuple):
    """An attribute that takes any number from `low` to `high`, or else one of `choices`.

    The choices are numbered from `low` to `high`.
    """

    name: str
    low: float
    high: float
    choices: Sequence[Any] | None = None

    @property
    def space(self) -> spaces.Space[Any]:
        if self.choices is None:
            return _box([self])
        return spaces.Discrete(len(self.choices), start=int(self.low))

    def value_for(self, number: float) -> Any:
        if not math.isfinite(number):
            raise ValueError(f"the action for {self.name} is {number}")
        if self.choices is None:
            return self._clipped(number)
        if number % 1 or not self.low <= number <= self.high:
            raise ValueError(
                f"the action for {self.name} is a whole number from {self.low} to "
                f"{self.high}, not {number:g}"
            )
        return self.choices[int(number - self.low)]

    def _clipped(self, number: float) -> float:
        value = min(max(float(number), self.low), self.high)
        if abs(value - number) > _ROUNDING * max(abs(self.low), abs(self.high)):
            # The text is the same each time, so Python shows it only once.
            warnings.warn(
                f"an action for {self.name} was outside its range of {self.low:g} to "
                f"{self.high:g}, and is clipped",
                stacklevel=1,
            )
        return value


class Actions:
    """The actuators of an environment, in the order of an action's numbers."""

    def __init__(self, actuators: list[Actuator]) -> None:
        self._actuators = actuators
        self.names = [each.name for each in actuators]
        self.space = _space_of(actuators)
        self._is_box = isinstance(self.space, spaces.Box)
        self._shape = self.space.shape
        self._lows = [each.low for each in actuators]
        self._highs = [each.high for each in actuators]

    def values(self, action: Any) -> list[Any]:
        """A value for each actuator. Raises ValueError for what is no action."""
        if self._is_box and type(action) is np.ndarray:
            # This is the usual case, in which the numbers need nothing done to them.
            numbers: Any = action.tolist()
            if (
                action.shape == self._shape
                and action.dtype.kind == "f"
                and all(map(le, self._lows, numbers))
                and all(map(le, numbers, self._highs))
            ):
                return numbers  # type: ignore[no-any-return]
        return list(map(Actuator.value_for, self._actuators, self._numbers(action)))

    def batch(self, actions: Any, count: int) -> Any:
        """The actions of so many copies, as arrays. Raises ValueError if one is wrong."""
        parts = self._parts(actions, (count,))
        table = np.column_stack(parts)
        is_fit = (table >= self._lows) & (table <= self._highs)
        if not self._is_box:
            is_fit &= table == np.floor(table)
        for copy, at in np.argwhere(~is_fit).tolist() if not is_fit.all() else ():
            try:
                self._actuators[at].value_for(table[copy, at].item())
            except ValueError as error:
                raise ValueError(f"copy {copy}: {error}") from None
        return dict(zip(self.names, parts, strict=True)) if self._is_dict else parts[0]

    @property
    def _is_dict(self) -> bool:
        return self._shape is None

    def _numbers(self, action: Any) -> list[float]:
        if type(action) is int and self._shape == ():
            return [action]
        parts = self._parts(action, ())
        return [number for part in parts for number in part.ravel().tolist()]

    def _parts(self, action: Any, batch: tuple[int, ...]) -> list[Any]:
        if self._shape is not None:
            return [_array(action, batch + self._shape, self.names)]
        if not isinstance(action, Mapping) or action.keys() != set(self.names):
            raise ValueError(
                f"an action is a dict with the keys {_listing(self.names)}, "
                f"not {reprlib.repr(action)}"
            )
        return [
            _array(action[name], batch + ((1,) if choices is None else ()), [name])
            for name, _, _, choices in self._actuators
        ]


def actuators_in(
    sim: Simulation, act: Mapping[str, Any]
) -> Iterator[tuple[Column, Actuator]]:
    """The attributes that the option `act` names, each with what it may be given."""
    seen = set()
    for pattern, given in act.items():
        for column in columns_of(sim, pattern):
            name, obj, attribute = column[:3]
            if not find_member(obj) or is_read_only(type(obj), attribute):
                raise Unfit(f"`{name}` is worked out, and cannot be set")
            if not (domain := domain_of(obj, attribute)).is_exact:
                raise Unfit(f"`{name}` is no number, bool, enum or text")
            if name in seen:
                raise Unfit(f"`{name}` is named twice")
            seen.add(name)
            if _are_whole(getattr(obj, attribute), given):
                domain = domain._replace(type="int")
            yield column, _actuator(name, domain, given)


def _are_whole(present: object, given: Any) -> bool:
    """Whole choices stay whole for an attribute that holds an int, even without an annotation."""
    is_listed = isinstance(given, list | range)
    return is_listed and all(type(each) is int for each in (present, *given))


def _actuator(name: str, domain: Domain, given: Any) -> Actuator:
    if given is None and domain.type == "bool":
        given = [False, True]
    elif given is None and domain.choices:
        given = list(domain.choices)
    elif given is None and domain.low is not None and domain.high is not None:
        given = domain.low, domain.high
    if isinstance(given, tuple) and domain.type in ("float", "int"):
        return _ranging(name, domain, given)
    if not isinstance(given, list | tuple | range | np.ndarray) or not len(given):
        help = "give a range such as (15, 25), or choices such as [16, 19, 22]"
        if given is not None:
            raise Unfit(f"`{name}` cannot take its values from {given!r}", help)
        raise Unfit(f"nothing says which values `{name}` may take", help)
    choices = [checked(name, domain, each) for each in given]
    return Actuator(name, 0, len(choices) - 1, choices)


def _ranging(name: str, domain: Domain, limits: tuple[Any, ...]) -> Actuator:
    ends = [checked(name, domain, each) for each in limits]
    if len(ends) != 2 or not ends[0] < ends[1]:
        help = "write (low, high) for a range, or a list for choices"
        raise Unfit(f"{limits} is no range for `{name}`", help)
    low, high = ends
    choices = range(low, high + 1) if domain.type == "int" else None
    return Actuator(name, low, high, choices)


def _space_of(actuators: list[Actuator]) -> spaces.Space[Any]:
    sizes = [len(each.choices) for each in actuators if each.choices is not None]
    if not sizes:
        return _box(actuators)
    if len(sizes) < len(actuators):
        return spaces.Dict([(each.name, each.space) for each in actuators])
    if len(sizes) == 1:
        return actuators[0].space
    return spaces.MultiDiscrete(sizes, start=[int(each.low) for each in actuators])


def _box(actuators: list[Actuator]) -> spaces.Box:
    lows = np.array([each.low for each in actuators], np.float32)
    return spaces.Box(lows, np.array([each.high for each in actuators], np.float32))


def _array(action: Any, shape: tuple[int, ...], names: list[str]) -> Any:
    try:
        numbers = np.asarray(action)
    except ValueError:  # Its rows differ in length.
        numbers = np.asarray(None)
    if numbers.dtype.kind not in "fiub":
        found = reprlib.repr(action)
    elif numbers.shape != shape:
        found = "a lone number" if isinstance(action, Real) else f"{numbers.shape}"
    else:
        return numbers
    wanted = f"numbers in the shape {shape}" if shape else "a whole number"
    raise ValueError(f"the action for {_listing(names)} is {wanted}, not {found}")


def _listing(names: list[str]) -> str:
    more = f" and {len(names) - 3} more" if len(names) > 3 else ""
    return ", ".join(names[:3]) + more or "an environment without `act`"
