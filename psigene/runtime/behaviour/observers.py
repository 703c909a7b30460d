"""Attributes that report their changes, and who is told of them."""

import inspect
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from ..objects.hooks import UNSET, add_hook
from ..objects.registry import Member, find_member, member_of
from ..simulation import simulation_of

_Class = TypeVar("_Class", bound=type)


def observable(attribute: str) -> Callable[[_Class], _Class]:
    """A class decorator that lets `observe` see the assignments to an attribute."""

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
    """Call the bound `method(old, new)` when an observable attribute changes.

    The attribute is that of the method's object, or of whichever object its relation
    `source` refers to at the time.
    """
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
        if obj is not None:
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

    def __setstate__(self, state: dict[str, Any]) -> None:
        # The objects of a copy have other ids.
        vars(self).update(state)
        self._lists = {
            (id(entry[0]), attribute): entry
            for (_, attribute), entry in self._lists.items()
        }


def _differ(old: Any, new: Any) -> bool:
    """Whether two values, which are not the same object, count as a change."""
    if old is UNSET:
        return False
    if find_member(old) or find_member(new):
        return True
    try:
        return bool(old != new and (old == old or new == new))  # noqa: PLR0124 - NaN
    except ValueError:  # arrays
        return True


def _report(member: Member, attribute: str, old: object, new: object) -> None:
    if new is not old:
        member.simulation.service(_Watches).notify(member.obj, attribute, old, new)
