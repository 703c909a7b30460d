"""Sample objects, made up from annotations, on which to try what compiles.

Their links are filled, so that no branch is skipped.
"""

import inspect
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import timedelta
from enum import Enum
from itertools import chain, zip_longest
from typing import Any, Literal, get_args, get_origin

from ..generator.binder.reflection.hints import alternatives, is_optional, shape_of
from ..runtime import Simulation
from ..study.attributes import attributes_of, parameters_of, split

# Three objects of a class let the two ends of a link differ from each other and from
# its owner.
_EACH = 3
_NUMBERS = {float: 1.0, int: 1, bool: True}
_PLAIN = {**_NUMBERS, str: "sample", timedelta: timedelta(seconds=30)}


class NoSample(Exception):
    """No sample can be made of a class. The message gives the reason."""


class Samples:
    """A simulation with a few objects of each class that allows it, at time 0."""

    def __init__(self, classes: Iterable[type]) -> None:
        self.failures: dict[type, str] = {}
        self.obstacle: str | None = None  # what kept time 0 from running to its end
        self.simulation = Simulation(backend="python")
        self._classes = [cls for cls in classes if _can_have_objects(cls)]
        while not self._make():
            pass
        for obj in self._objects:
            with self._blaming(type(obj)):
                self.simulation.add(obj)
        # One object of a class is enough, and a singleton allows no more.
        for obj in self.simulation:
            self.failures.pop(type(obj), None)
        self._start()

    def _make(self) -> bool:
        """False if one more class has failed, to which others may have links."""
        known = len(self.failures)
        self._objects: list[Any] = []
        # Allocated first, so that constructors can be handed each other's objects.
        for cls in [cls for cls in self._classes if cls not in self.failures]:
            with self._blaming(cls):
                self._objects += [object.__new__(cls) for _ in range(_EACH)]
        for number, obj in enumerate(self._objects):
            with self._blaming(type(obj)):
                _Filler(self._objects, number, self._classes).fill()
        return len(self.failures) == known

    def _start(self) -> None:
        """A failed call counts as made, so go on until the same error comes twice."""
        previous = None
        for _ in range(100 * len(self._objects)):
            try:
                return self.simulation.run(0)
            except Exception as error:  # noqa: BLE001 - users' code on made-up values
                failure = str(error), getattr(error, "__notes__", None)
                if failure == previous:
                    self.obstacle = _told(error)
                    return
                previous = failure

    @contextmanager
    def _blaming(self, cls: type) -> Iterator[None]:
        try:
            yield
        except (Exception, SystemExit) as error:  # noqa: BLE001 - as above
            self.failures.setdefault(cls, _told(error))


class _Filler:
    """Initialises one of the objects."""

    def __init__(self, objects: list[Any], number: int, classes: list[type]) -> None:
        self._objects, self._number, self._classes = objects, number, classes
        self._obj = objects[number]
        self._taken = {id(self._obj)}

    def fill(self) -> None:
        obj = self._obj
        cls: type = type(obj)
        hints = attributes_of(cls)
        obj.__init__(
            **{
                name: self._value(name, hints.get(name, Any))
                for name, parameter in parameters_of(cls).items()
                if parameter.default is parameter.empty
            }
        )
        for name, hint in hints.items():
            if self._is_blank(name, split(hint)[0]):
                with suppress(NoSample):
                    object.__setattr__(obj, name, self._value(name, hint))

    def _is_blank(self, name: str, hint: Any) -> bool:
        if isinstance(getattr(type(self._obj), name, None), property):
            return False
        if not hasattr(self._obj, name):
            return True
        value, shape = getattr(self._obj, name), shape_of(hint)
        is_empty = value is None or (shape.many and not value)
        wanted = (*self._classes, *_NUMBERS)
        return is_empty and any(issubclass(c, shape.classes) for c in wanted)

    def _value(self, name: str, hint: Any) -> Any:
        hint = split(hint)[0]
        if found := self._linkable(hint):
            free = [each for each in found if id(each) not in self._taken]
            chosen = (free or found)[self._number % len(free or found)]
            self._taken.add(id(chosen))
            return chosen
        for option in alternatives(hint):
            with suppress(NoSample):
                return self._plain(name, split(option)[0])
        if is_optional(hint):
            return None
        raise NoSample(f"there is no sample for `{name}`")

    def _plain(self, name: str, hint: Any) -> Any:
        origin, arguments = get_origin(hint), get_args(hint)
        if origin is Literal:
            return arguments[0]
        if origin is tuple and ... not in arguments:
            return tuple(self._value(name, each) for each in arguments)
        if arguments and origin and shape_of(hint).many:
            is_keyed = issubclass(origin, Mapping)
            items = self._items(name, arguments[-1 if is_keyed else 0])
            if is_keyed:
                return {str(key): item for key, item in enumerate(items)}
            return items if inspect.isabstract(origin) else origin(items)
        if isinstance(hint, type) and issubclass(hint, Enum):
            return next(iter(hint))
        if isinstance(hint, type) and hint in _PLAIN:
            return _PLAIN[hint]
        raise NoSample

    def _items(self, name: str, hint: Any) -> list[Any]:
        found = self._linkable(hint, acyclic=True)
        if found or isinstance(self._obj, shape_of(hint).classes):
            return found
        return [self._value(name, hint) for _ in range(2)]

    def _linkable(self, hint: Any, acyclic: bool = False) -> list[Any]:
        """The fitting objects, one of each class in turn."""
        shape, objects = shape_of(hint), self._objects
        if shape.many:
            return []
        # Code that follows a chain of its own kind must come to an end.
        if (acyclic or shape.optional) and isinstance(self._obj, shape.classes):
            objects = objects[: self._number]
        groups: dict[type, list[Any]] = {}
        for each in objects:
            if isinstance(each, shape.classes):
                groups.setdefault(type(each), []).append(each)
        return [
            each for each in chain(*zip_longest(*groups.values())) if each is not None
        ]


def _can_have_objects(cls: type) -> bool:
    is_protocol = getattr(cls, "_is_protocol", False)
    return not (inspect.isabstract(cls) or is_protocol or issubclass(cls, Enum))


def _told(error: BaseException) -> str:
    text = str(error).partition("\n")[0]
    return text if isinstance(error, NoSample) else f"{type(error).__name__}: {text}"
