"""Assigning to attributes, with all that Python and the runtime would do around that."""

from collections.abc import Hashable
from functools import partial
from types import FunctionType, MemberDescriptorType
from typing import Any

from ...runtime.backend import has_other_hooks, observers_of, override_of
from ..state.cpython import slot_offset
from ..state.layout import Count
from ..state.sources import Place, Source, class_member, is_data_descriptor
from ..state.types import MISSING, NONE, Kind, Variant
from . import heap, storage
from .comparisons import is_ordinary, special
from .context import Context
from .exits import RARE_BRANCH
from .flow import by_variant
from .library import objects
from .members import Unsupported
from .values import Scalar, Value

_PLAIN_SETTERS = ("object", "SimpleNamespace", "BaseException")


def assign(cx: Context, owner: Value, name: str, value: Value) -> None:
    if not isinstance(owner, Scalar):
        cx.refuse(f"this assigns to `{name}` of {owner}")
    if _may_be_hooked(cx, owner, name):
        cx.call(objects.assign, owner, cx.text(name), value)
    else:
        store(cx, owner, name, value)


def force(cx: Context, owner: Scalar, name: str, value: Value) -> None:
    """Assign as `object.__setattr__` does."""
    if _may_be_hooked(cx, owner, name):
        cx.call(objects.require_no_hooks, owner, cx.text(name))
    store(cx, owner, name, value, is_forced=True)


def _may_be_hooked(cx: Context, owner: Scalar, name: str) -> bool:
    sources = [
        Source(Place.ASSOCIATED, name, each) for each in (override_of, observers_of)
    ]
    tables = [
        each
        for each in cx.schema.ordered(owner.type)
        if each.kind is Kind.OBJECT and each.site is None and not _is_runtimes(each)
    ]
    return any(
        storage.type_of(cx, table, source) != {NONE}
        for table in tables
        for source in sources
    )


def _is_runtimes(variant: Variant) -> bool:
    """Nothing overrides or observes the runtime's own objects."""
    return bool(variant.subject.__module__.startswith("psigene.runtime"))


def store(
    cx: Context, owner: Scalar, name: str, value: Value, *, is_forced: bool = False
) -> None:
    """The assignment itself, where no override diverts it.

    One that `is_forced` goes past the class's own `__setattr__`.
    """

    def act(alike: Scalar, meaning: Any) -> None:
        target, is_pydantics = meaning
        if isinstance(target, Unsupported):
            cx.refuse(*target)
        if type(target) is property and target.fset:
            cx.call(target.fset, alike, value)
            return
        if not isinstance(target, Source):
            cx.exit()
        if is_pydantics:
            cx.call(objects.require_set_field, alike, cx.text(name))
        _write(cx, alike, target, value)

    by_variant(cx, owner, lambda variant: _meaning(cx, variant, name, is_forced), act)


def _write(cx: Context, owner: Scalar, source: Source, value: Value) -> None:
    heap.refuse_in_readings(cx, f"assigns to `{source}`")
    scalar = heap.ready_for(cx, owner, source, value)
    storage.widen(cx, owner, source, scalar.type)
    if not note_store(cx, owner, source) and source.place is Place.ENTRY:
        by_variant(
            cx,
            owner,
            lambda each: each if MISSING in storage.type_of(cx, each, source) else None,
            partial(_shun_first_assignment, cx, source),
        )
    storage.write(cx, owner, source, scalar)


def note_store(cx: Context, owner: Scalar, source: Source) -> bool:
    """Return whether the owner is an object that is being made."""
    for birth in cx.births:
        if birth.obj.row is owner.row:
            cx.schema.assigned[owner.only].setdefault(source)
            if source not in birth.exposed:
                birth.stores.setdefault(source, []).append(cx.ir.block)
            return True
    return False


def _shun_first_assignment(
    cx: Context, source: Source, owner: Scalar, table: Variant | None
) -> None:
    """Python makes that to its own objects, since it decides the order of the `__dict__`."""
    if table:
        is_old = cx.ir.op("lt", owner.row, storage.count(cx, table, Count.OLD))
        lacks = cx.is_any_of(storage.read(cx, owner, source), [MISSING])
        cx.exit_if(cx.ir.op("and", lacks, is_old))


def _meaning(
    cx: Context, variant: Variant, name: str, is_forced: bool
) -> tuple[Hashable, bool]:
    if variant is NONE or variant.kind in (Kind.NUMBER, Kind.COLLECTION):
        return None, False
    if variant.kind is not Kind.OBJECT:
        return (
            Unsupported(
                f"this assigns to `{name}` of {variant}",
                "keep it in an attribute of an object",
            ),
            False,
        )
    setter = object.__setattr__ if is_forced else special(cx, variant, "__setattr__")
    is_pydantics = type(setter) is FunctionType and setter.__module__ == "pydantic.main"
    if is_pydantics:
        is_plain = _assigns_plainly(variant.subject, name)
    else:
        is_plain = (
            getattr(getattr(setter, "__objclass__", None), "__name__", "")
            in _PLAIN_SETTERS
        )
    if not is_plain or not is_ordinary(cx, variant):
        return (
            Unsupported(
                f"{variant} is frozen, or checks what is assigned to it",
                "keep what changes in a plain class",
            ),
            False,
        )
    return _target(cx, variant, name), is_pydantics


def _target(cx: Context, variant: Variant, name: str) -> Hashable:
    label, found = f"`{variant.subject.__name__}.{name}`", special(cx, variant, name)
    if has_other_hooks(variant.subject, name):
        return Unsupported(
            f"assigning {label} updates an inverse relation", RARE_BRANCH
        )
    if type(found) is property:
        return found
    if type(found) is MemberDescriptorType and slot_offset(found):
        return Source(Place.SLOT, found)
    if is_data_descriptor(found):
        return Unsupported(f"{label} is a {type(found).__name__.replace('_', ' ')}")
    if variant in cx.schema.profile.aliased:
        return Unsupported(
            f"{variant} shares its `__dict__`",
            "let the objects refer to one that holds what they share",
        )
    return Source(Place.ENTRY, name) if variant.subject.__dictoffset__ else None


def _assigns_plainly(model: Any, name: str) -> bool:
    field, config = model.model_fields.get(name), model.model_config
    is_checked = config.get("frozen") or config.get("validate_assignment")
    is_property = type(class_member(model, name)) is property and name[0] != "_"
    return not is_checked and (not field.frozen if field else is_property)
