"""Copying arrays, so that those which share memory share it in the copy too.

The runtime does not import NumPy or pandas. If a model holds such values, they are loaded.
"""

import sys
from array import array
from collections.abc import Iterable, Iterator
from typing import Any

from .classes import ATOMS, package_of, per_class
from .copier import Copier, Uncopyable, Way, recipe_for

_BUFFERS = (bytearray, array)


def way_of(cls: type) -> Way | None:
    """The way for exactly this class and its subclasses, if it is NumPy's or pandas'."""
    return _WAYS.get((package_of(cls), cls.__name__))


def is_array(value: object) -> bool:
    return issubclass(type(value), getattr(sys.modules.get("numpy"), "ndarray", ()))


@per_class
def has_memory(cls: type) -> bool:
    """Whether an array of NumPy's can be a view of such a value."""
    ways = set(map(way_of, cls.__mro__))
    return issubclass(cls, _BUFFERS) or bool(ways & {_copy_array, _copy_record})


@per_class
def is_table(cls: type) -> bool:
    return any(way_of(base) is _copy_table for base in cls.__mro__)


def _copy_array(copier: Copier, value: Any) -> Any:
    numpy, owner = sys.modules["numpy"], _owner_of(value)
    if owner is value:
        result = _copy_elements(copier, value)
    elif (result := _view_like(value, owner, copier.copy(owner))) is None:
        result = _copy_elements(copier, value)
        copier.detached.append(value)
    copier.memo[id(value)] = result
    # The attributes of a memmap describe its file, which the copy does not have.
    if hasattr(value, "__dict__") and not isinstance(value, numpy.memmap):
        copier.fill_last(vars(result).update, vars(value))
    if not value.flags.writeable:  # Views that are made until then may be writeable.
        copier.fill_last(result.setflags, False)
    return result


def _copy_elements(copier: Copier, value: Any) -> Any:
    result = sys.modules["numpy"].ndarray.copy(value, "K")

    def fill() -> None:
        for field in _object_fields(result):
            cells = field.flat
            for at, item in enumerate(copier.copies(list(cells))):
                cells[at] = item

    if value.dtype.hasobject:
        copier.fill_soon(fill)
    return result


def _owner_of(value: Any) -> Any:
    """The last array or buffer in the chain of views that starts with `value`."""
    owner, link = value, value.base
    while link is not None:
        if is_array(link) or isinstance(link, _BUFFERS):
            owner = link
        link = link.obj if type(link) is memoryview else getattr(link, "base", None)
    return owner


def _view_like(view: Any, owner: Any, copy: Any) -> Any:
    """What `view` is to `owner`, for the copy of that. None if NumPy cannot make it."""
    numpy, old, new = sys.modules["numpy"], _flat(owner), _flat(copy)
    if not numpy.may_share_memory(old, view):
        return None
    offset = _address(view) - _address(old)
    if not old.dtype.hasobject:
        return numpy.ndarray.__new__(
            type(view), view.shape, view.dtype, new, offset, view.strides
        )
    if not old.dtype == view.dtype == object:
        return None
    start = new[offset // new.itemsize :]
    bare = numpy.lib.stride_tricks.as_strided(start, view.shape, view.strides)
    return bare.view(type(view))


def _flat(owner: Any) -> Any:
    """The elements in the order of memory. It is a copy if they have gaps between them."""
    numpy = sys.modules["numpy"]
    if is_array(owner):
        return numpy.asarray(owner).ravel("K")
    return numpy.frombuffer(owner, "B")


def _address(value: Any) -> int:
    address: int = value.__array_interface__["data"][0]
    return address


def _object_fields(value: Any) -> Iterator[Any]:
    bare = sys.modules["numpy"].asarray(value)
    if bare.dtype.kind == "O":
        yield bare
    for name in bare.dtype.names or ():
        yield from _object_fields(bare[name])


def objects_in(value: Any) -> list[Any]:
    """The elements of an array that are Python's objects."""
    return [item for field in _object_fields(value) for item in field.flat]


def _copy_record(copier: Copier, record: Any) -> Any:
    """An element of a structured array is a view of that."""
    return copier.copy(record[...])[()]


def _copy_table(copier: Copier, table: Any) -> Any:
    """pandas' deep copy shares the objects in it, but has no views of other tables."""
    result = table.copy(deep=True)
    if ATOMS.issuperset(map(type, objects_in_table(table))):
        return result
    return copier.rebuilt(table, recipe_for(result))


def _copy_columns(copier: Copier, manager: Any) -> Any:
    """Tables share memory until one is changed, which their copies would not know."""
    return copier.rebuilt(manager, recipe_for(manager.copy(deep=True)))


def objects_in_table(table: Any) -> list[Any]:
    """The cells and labels of a pandas object that are Python's objects."""
    columns = [table] if table.ndim == 1 else []
    if table.ndim == 2 and any(each.kind == "O" for each in table.dtypes):
        columns = [column for _, column in table.items()]
    parts = [*columns, *getattr(table, "axes", ())]
    return [item for part in parts if part.dtype.kind == "O" for item in part.tolist()]


def copy_memoryview(copier: Copier, view: Any) -> Any:
    import ctypes  # It is slow to load, and seldom needed.

    if type(view.obj) is bytes:
        return view
    whole = memoryview(view.obj)
    is_part = view.nbytes < whole.nbytes
    if not (view.c_contiguous and whole.c_contiguous) or (is_part and view.readonly):
        raise Uncopyable(view, "whose place in its buffer cannot be told")
    start = 0
    if is_part and view.nbytes:
        first, origin = map(ctypes.c_char.from_buffer, (view, whole))
        start = ctypes.addressof(first) - ctypes.addressof(origin)
    part = memoryview(copier.copy(view.obj)).cast("B")[start : start + view.nbytes]
    result = part.cast(view.format, view.shape) if view.nbytes else part
    return result.toreadonly() if view.readonly else result


def refuse_shared_memory(suspects: list[Any], values: Iterable[Any]) -> None:
    """Raise Uncopyable for a suspect that can change with another of the values."""
    if not (suspects and "numpy" in sys.modules):
        return
    held = {id(each): each for each in values if has_memory(type(each))}
    ids = set(map(id, suspects))
    for pair in _overlaps({key: _as_array(each) for key, each in held.items()}):
        for key in filter(ids.__contains__, pair):
            why = "which shares memory with another; keep one, and slice it at each use"
            raise Uncopyable(held[key], why)


def _as_array(value: Any) -> Any:
    return _flat(value) if isinstance(value, _BUFFERS) else value[...]


def _overlaps(arrays: dict[int, Any]) -> Iterator[tuple[int, int]]:
    """The keys of each two arrays of which one can change the other."""
    begun: list[tuple[int, int]] = []  # the end and the key of those that reach so far
    for start, end, key in sorted((*_bounds(v), key) for key, v in arrays.items()):
        begun = [each for each in begun if each[0] > start]
        for _, other in begun:
            pair = arrays[key], arrays[other]
            can_change = any(each.flags.writeable for each in pair)
            if can_change and sys.modules["numpy"].shares_memory(*pair):
                yield key, other
        begun.append((end, key))


def _bounds(value: Any) -> tuple[int, int]:
    spans = [(n - 1) * step for n, step in zip(value.shape, value.strides, strict=True)]
    start = _address(value) + sum(span for span in spans if span < 0)
    return start, start + sum(map(abs, spans)) + value.itemsize


_WAYS: dict[tuple[str, str], Way] = {
    ("numpy", "ndarray"): _copy_array,
    ("numpy", "MaskedConstant"): Copier.share,
    ("numpy", "generic"): Copier.share,
    ("numpy", "void"): _copy_record,
    ("pandas", "NDFrame"): _copy_table,
    ("pandas", "BaseBlockManager"): _copy_columns,
    ("pandas", "Index"): _copy_table,
}
