"""Pickling objects empty at first, and their contents afterwards, side by side.

Links between them then need no recursion, however long their chains. The caller's own
pickler does the work, so that an object beside the simulation is the one inside it.
"""

import copyreg
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import repeat
from typing import Any

from .copier import set_state

NEW = copyreg.__newobj__  # type: ignore[attr-defined]
_IMMUTABLE_TYPE = 1 << 8  # This is a flag of classes that are written in C.
_LOOKAHEAD = 1000  # A pickler takes up to so many items before it writes the first.
_lock = threading.RLock()


def can_be_emptied(cls: type) -> bool:
    return not cls.__flags__ & _IMMUTABLE_TYPE and cls not in copyreg.dispatch_table


class Flat:
    """Loads as `state`. `contents` has the objects in that, each with its own state."""

    def __init__(self, state: object, contents: list[tuple[object, object]]) -> None:
        self._state, self._contents = state, contents

    def __reduce__(self) -> tuple[Any, ...]:
        shells = _Shells(self._contents)
        return _filled, (shells, shells.emptied, self._state)


class _Shells:
    """Has the objects pickled empty, except for those that the pickler has met before."""

    def __init__(self, contents: list[tuple[object, object]]) -> None:
        self.emptied: list[tuple[object, object]] = []
        self._waiting = {id(pair[0]): pair for pair in contents}
        self._thread = threading.get_ident()

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (), None, self._items()

    def _items(self) -> Iterator[object]:
        """A generator, since that is closed even if the pickler fails."""
        objects = [obj for obj, _ in self._waiting.values()]
        classes = list(dict.fromkeys(map(type, objects)))
        # The classes go first, as they are, since some picklers send them by value.
        yield classes
        yield from repeat(None, _LOOKAHEAD)
        with _lock, ExitStack() as stack:
            for cls in classes:
                stack.enter_context(self._emptying(cls))
            yield objects
            yield from repeat(None, _LOOKAHEAD)

    @contextmanager
    def _emptying(self, cls: Any) -> Iterator[None]:
        """Only the class has a say in what every kind of pickler does with an object."""
        own, usual = vars(cls).get("__reduce_ex__"), cls.__reduce_ex__

        def reduce(obj: object, protocol: int) -> Any:
            if id(obj) not in self._waiting or threading.get_ident() != self._thread:
                return usual(obj, protocol)
            self.emptied.append(self._waiting.pop(id(obj)))
            return NEW, (type(obj),)

        cls.__reduce_ex__ = reduce
        try:
            yield
        finally:
            del cls.__reduce_ex__
            if own:
                cls.__reduce_ex__ = own


def _filled(shells: object, contents: list[tuple[object, object]], state: Any) -> Any:
    # A `__setstate__` may look into its parts: those go last, the inner ones first.
    contents.reverse()
    contents.sort(key=lambda pair: hasattr(type(pair[0]), "__setstate__"))
    for obj, content in contents:
        set_state(obj, content)
    return state
