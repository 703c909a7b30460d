"""Attributes that report their changes, and who is told of them."""

import inspect
from collections.abc import Callable, Iterator
from functools import cache, partial
from types import MethodType
from typing import Any, NamedTuple, TypeVar

from ..objects.failures import refuse_suspending
from ..objects.hooks import UNSET, add_hook, hooked_at
from ..objects.marks import association, compilable, revision
from ..objects.registry import Member, find_member, member_of
from ..scheduler.loops import define
from ..simulation import simulation_of

_Class = TypeVar("_Class", bound=type)


def observable(attribute: str) -> Callable[[_Class], _Class]:
    """Return a class decorator that lets `observe` see the assignments to `attribute`.

    The decorator raises TypeError for a property without a setter.
    """

    def install(cls: _Class) -> _Class:
        inherited = inspect.getattr_static(cls, attribute, UNSET)
        if isinstance(inherited, property) and inherited.fset is None:
            raise TypeError(
                f"{cls.__name__}.{attribute} is a property without a setter, so its "
                "changes cannot be seen; observe what it is computed from"
            )
        add_hook(cls, attribute, _report)
        return cls

    return install


def observe(method: Any, attribute: str, source: str | None = None) -> None:
    """Call the bound `method(old, new)` when the observable `attribute` changes.

    The attribute is that of the method's object, or of whichever object its relation
    `source` refers to at the time. Raises LookupError if the method's object is in no
    simulation, and TypeError for a generator or a coroutine.
    """
    refuse_suspending(method)
    observer = method.__self__
    watch = _Watch(
        observer, member_of(observer).serial, method.__name__, attribute, source
    )
    watches = simulation_of(observer).service(_Watches)
    watches.add(watch.subject(), attribute, watch)
    if source:
        watches.add(observer, source, watch)


class _Watch(NamedTuple):
    observer: Any
    serial: int  # tells this stay in the simulation from a later one
    method: str
    attribute: str
    source: str | None

    def subject(self) -> object:
        return (
            getattr(self.observer, self.source, None) if self.source else self.observer
        )

    def has_ended(self) -> bool:
        member = find_member(self.observer)
        return member is None or member.serial != self.serial


class _Watches:
    """A service: who watches each attribute of each object, in the order of asking."""

    def __init__(self) -> None:
        self._lists: dict[
            tuple[int, str], tuple[object, dict[tuple[int, str], _Watch]]
        ] = {}

    def add(self, obj: object, attribute: str, watch: _Watch) -> None:
        revision.number += 1
        if obj is not None:
            for each in obj, watch.observer:
                simulation_of(self).mind(each)
            _, watches = self._lists.setdefault((id(obj), attribute), (obj, {}))
            watches[watch.serial, watch.method] = watch

    def notify(self, obj: object, attribute: str, old: object, new: object) -> None:
        _, watches = self._lists.get((id(obj), attribute), (obj, {}))
        for key, watch in list(watches.items()):
            if watch.has_ended():
                watches.pop(key, None)
            elif obj is watch.observer and attribute == watch.source:
                self.add(new, watch.attribute, watch)
            elif obj is not watch.subject():
                watches.pop(key, None)
            elif _differ(old, new):
                getattr(watch.observer, watch.method)(old, new)

    def methods(
        self, obj: object, attribute: str
    ) -> Iterator[Callable[[Any, Any], None]]:
        """What `notify` would call for a change."""
        _, watches = self._lists.get((id(obj), attribute), (obj, {}))
        for watch in watches.values():
            if watch.has_ended():
                continue
            if obj is watch.observer and attribute == watch.source:
                yield partial(self.notify, obj, attribute)  # Only Python can call this.
            elif obj is watch.subject():
                yield MethodType(_teller(watch.method), watch.observer)

    def called_methods(self) -> set[str]:
        """The names of the observers' methods, which a fork must check."""
        return {name for _, watches in self._lists.values() for _, name in watches}

    def __setstate__(self, state: dict[str, Any]) -> None:
        # The objects of a copy have other ids.
        vars(self).update(state)
        self._lists = {
            (id(entry[0]), attribute): entry
            for (_, attribute), entry in self._lists.items()
        }


@cache
def _teller(method: str) -> Callable[..., None]:
    """It looks the method up at each call, as `notify` does, in case that is rebound."""
    body = f"getattr(observer, {method!r})(old, new)"
    return define(f"def tell(observer, old, new):\n    {body}\n", {})


def _differ(old: Any, new: Any) -> bool:
    """Whether two values, which are not the same object, count as a change."""
    if old is UNSET:
        return False
    if find_member(old) or find_member(new):
        return True
    try:
        return differs(old, new)
    except ValueError:  # arrays
        return True


@compilable
def differs(old: Any, new: Any) -> bool:
    """Whether two values are unequal. Two NaNs are not."""
    return bool(old != new and (old == old or new == new))  # noqa: PLR0124


@association
def observers_of(obj: object, attribute: str) -> tuple[Any, ...] | None:
    """The methods that take the old and the new value when the attribute changes."""
    member = find_member(obj)
    watches = member and member.simulation.services.get(_Watches)
    hooked = watches and hooked_at(type(obj), attribute)
    if not (watches and hooked and _report in hooked.hooks):
        return None
    return tuple(watches.methods(obj, attribute)) or None


def has_other_hooks(cls: type, attribute: str) -> bool:
    """Whether an assignment sets off more than observers."""
    hooked = hooked_at(cls, attribute)
    return hooked is not None and any(each is not _report for each in hooked.hooks)


def _report(member: Member, attribute: str, old: object, new: object) -> None:
    if new is not old:
        member.simulation.service(_Watches).notify(member.obj, attribute, old, new)
