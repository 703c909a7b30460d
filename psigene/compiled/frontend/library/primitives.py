"""What the library can do that Python cannot. The front end has a translation for each.

Positions count from the start of all the items of a collection's table.
"""

from collections.abc import Callable
from typing import Any, TypeVar

_Function = TypeVar("_Function", bound=Callable[..., Any])

forms: dict[int, Callable[..., Any]] = {}
"""By the id of a function's code, or of a C function, what a kernel runs in its place."""


def replaces(*originals: Any) -> Callable[[_Function], _Function]:
    def register(form: _Function) -> _Function:
        for each in originals:
            forms[id(getattr(each, "__code__", each))] = form
        return form

    return register


def extent(collection: Any, part: str) -> Any:
    """Its `start`, `length` or `capacity`, or the number of a dict's `holes`."""


def set_extent(collection: Any, part: str, value: int) -> None:
    """Change one of those."""


def claim(collection: Any, count: int) -> Any:
    """Take room for some items, and return its position."""


def put(collection: Any, position: int, value: Any, is_key: bool = False) -> None:
    """Store an item, or a key."""


def item_at(collection: Any, position: int, is_key: bool = False) -> Any:
    """Load an item, or a key."""


def cell(keys: Any, part: str, position: int | None = None) -> Any:
    """A word of the index of a dict or a set: that of an entry, or else its own."""


def set_cell(keys: Any, part: str, word: int, position: int | None = None) -> None:
    """Change one of those."""


def hash_of(key: Any) -> Any:
    """A word that equal keys share, until the collector runs."""


def is_changed(keys: Any) -> Any:
    """Whether the program changes such collections, which is a constant."""


def may_be_large(keys: Any) -> Any:
    """Whether such collections are worth an index, which is a constant."""


def are_fields_equal(a: Any, b: Any) -> Any:
    """Those of two objects of one dataclass."""


def address_of_twister(generator: Any) -> Any:
    """Where a `random.Random` has its index and its words."""


def halves(obj: Any, slot: str) -> Any:
    """The low and the high word of a slot's wide int."""


def set_halves(obj: Any, slot: str, low: int, high: int) -> None:
    """Change those."""


def high_product(a: int, b: int) -> Any:
    """The upper word of the product of two words without signs."""


def new(cls: type, **attributes: Any) -> Any:
    """An object that is given these attributes in place of a call of its constructor."""


def the(cls: type) -> Any:
    """The kernel's one object of this class."""


def note(topic: str, value: Any) -> None:
    """Tell the engine of a constant that the code uses, or of the classes of a value."""


def give_up(status: int) -> None:
    """End the call as a side exit does, with a status of the engine's."""


def for_each_variant(function: Any, value: Any) -> Any:
    """Call a function with a value, in a branch of its own for each variant."""
