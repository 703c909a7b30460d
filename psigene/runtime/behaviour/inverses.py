"""Inverse relations: if a wall refers to a room, the room's list shows the wall."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from typing import Any, TypeVar

from ..objects.containers import Change, Watch, watch
from ..objects.hooks import add_hook
from ..objects.registry import Member, describe, find_member
from ..objects.twins import linked
from ..simulation import simulation_of

_Class = TypeVar("_Class", bound=type)
_Holders = dict[int, list[Any]]
"""By its id, a holder as often as a source refers to it."""


@dataclass(frozen=True)
class Inverse:
    """The attribute `name`, which shows each object of the class `holder` what refers to it.

    Those *sources* do so through `relations`, which are `polled` if they may hold
    containers, since those change without being assigned. The attribute is a list if
    `many`. Otherwise it is one object or None, and a second source makes the run raise
    ValueError.
    """

    holder: type
    name: str
    relations: tuple[str, ...]
    many: bool = True
    polled: bool = False

    def join(self, source: object) -> None:
        """Enter `source`, which was just added, and follow its relations from now on."""
        simulation = simulation_of(source)
        simulation.mind(source)
        ledgers = simulation.service(_Ledgers).by_inverse
        if self not in ledgers:
            ledgers[self] = _Ledger(self)
            simulation.registry.on_departure.append(ledgers[self].note_departure)
        ledger = ledgers[self]
        ledger.refresh(ledger.entries.setdefault(id(source), _Entry(ledger, source)))

    def watch(self, cls: _Class) -> _Class:
        """Decorate and return `cls`, so that assigning one of its relations takes effect
        at once.
        """
        for relation in self.relations:
            # It goes first, so that observers of the relation find the other side filled.
            add_hook(cls, relation, self._follow, first=True)
        return cls

    def _follow(self, member: Member, name: str, old: object, new: object) -> None:
        ledger = member.simulation.service(_Ledgers).by_inverse.get(self)
        if ledger and (entry := ledger.entries.get(id(member.obj))):
            ledger.refresh(entry)


class _Ledgers:
    """The service, which drops the sources that have left."""

    is_selective = True

    def __init__(self) -> None:
        self.by_inverse: dict[Inverse, _Ledger] = {}

    def prepare(self) -> None:
        registry = simulation_of(self).registry
        for ledger in list(self.by_inverse.values()):
            left, ledger.left = ledger.left, {}
            # One that was added again keeps its place.
            ledger.forget([each for each in left.values() if not registry.find(each)])
            ledger.check_claims()


class _Entry:
    """One source, with its holders. It listens to the containers that they are in."""

    __slots__ = ("holders", "ledger", "source", "watches")

    def __init__(self, ledger: "_Ledger", source: object) -> None:
        self.ledger, self.source = ledger, source
        self.holders: _Holders = {}
        self.watches: tuple[Watch, ...] = ()

    def __call__(self, change: Change | None) -> None:
        if change is None:
            self.ledger.refresh(self)
        else:
            self.ledger.apply(self, change)

    def listen_to(self, watches: Iterable[Watch | None]) -> None:
        before, self.watches = self.watches, tuple(filter(None, watches))
        if before != self.watches:
            for each in before:
                each.listeners.remove(self)
            for each in self.watches:
                each.listeners.append(self)


class _Ledger:
    """The links of one inverse in one simulation. Objects are keyed by their id."""

    transient = ("_listed",)

    def __init__(self, inverse: Inverse) -> None:
        self.inverse = inverse
        self.entries: dict[int, _Entry] = {}
        self.left: dict[int, Any] = {}  # removed sources that are still entered
        self._claims: dict[int, list[Any]] = {}  # the sources of a holder of one
        self._contested: list[Any] = []  # such holders that were claimed twice
        self._listed: dict[int, tuple[list[Any], int, set[int]]] = {}

    def __getstate__(self) -> Any:
        entries = [(e, e.source, [*e.holders.values()]) for e in self.entries.values()]
        return self.inverse, entries, list(self.left.values()), self._contested

    def __setstate__(self, state: Any) -> None:
        # The tables are keyed anew, because copied objects have other ids.
        self.inverse, entries, left, self._contested = state
        self.left = {id(each): each for each in left}
        self.entries, self._claims, self._listed = {}, {}, {}
        for entry, source, holders in entries:
            self.entries[id(source)] = entry
            entry.holders = {id(each[0]): each for each in holders}
            for key in () if self.inverse.many else entry.holders:
                self._claims.setdefault(key, []).append(source)

    def __restore__(self, state: None) -> None:
        self._listed.clear()

    def note_departure(self, obj: object) -> None:
        if id(obj) in self.entries:
            self.left[id(obj)] = obj

    def refresh(self, entry: _Entry) -> None:
        """Read a source's relations anew."""
        source, kind = entry.source, self.inverse.holder
        values = {name: getattr(source, name, None) for name in self.inverse.relations}
        if self.inverse.polled:
            entry.listen_to([self._watch(source, *each) for each in values.items()])
        others = chain.from_iterable(
            [value] if isinstance(value, kind) else linked(value)
            for value in values.values()
        )
        holders: _Holders = {}
        for each in others:
            if isinstance(each, kind):
                holders.setdefault(id(each), []).append(each)
        self._move([(entry, holders)])

    def apply(self, entry: _Entry, change: Change) -> None:
        """Follow a change to one of a source's containers, without a look at the rest."""
        holders = entry.holders
        for each in change.added:
            if isinstance(each, self.inverse.holder):
                mentions = holders.setdefault(id(each), [])
                mentions.append(each)
                if len(mentions) == 1:
                    self._link(each, entry.source)
        for each in change.removed:
            if id(each) in holders:
                holders[id(each)].pop()
                if not holders[id(each)]:
                    del holders[id(each)]
                    self._unlink(each, {id(entry.source)})

    def forget(self, sources: list[Any]) -> None:
        entries = [self.entries.pop(id(each)) for each in sources]
        for entry in entries:
            entry.listen_to(())
        self._move([(entry, {}) for entry in entries])

    def check_claims(self) -> None:
        for holder in self._contested:
            if len(sources := self._claims.get(id(holder), [])) > 1:
                raise ValueError(
                    f"{describe(holder)}.{self.inverse.name} holds one object, but "
                    f"{describe(sources[0])} and {describe(sources[1])} both refer to it"
                )
        self._contested.clear()

    def _watch(self, source: object, relation: str, value: object) -> Watch | None:
        try:
            return None if isinstance(value, self.inverse.holder) else watch(value)
        except TypeError as error:
            raise TypeError(
                f"{describe(source)}.{relation} has an inverse, but {error}"
            ) from None

    def _move(self, moves: Iterable[tuple[_Entry, _Holders]]) -> None:
        """Give each source its new holders. A holder's list is rebuilt once at most."""
        leaving: dict[int, set[int]] = defaultdict(set)
        losers, gains = {}, []
        for entry, holders in moves:
            source, before, entry.holders = entry.source, entry.holders, holders
            gains += [(h[0], source) for key, h in holders.items() if key not in before]
            for key, mentions in before.items():
                if key not in holders:
                    losers[key] = mentions[0]
                    leaving[key].add(id(source))
        for key, holder in losers.items():
            self._unlink(holder, leaving[key])
        for holder, source in gains:
            self._link(holder, source)

    def _link(self, holder: object, source: object) -> None:
        (self._append if self.inverse.many else self._claim)(holder, source)

    def _unlink(self, holder: object, leaving: set[int]) -> None:
        name, key = self.inverse.name, id(holder)
        if self.inverse.many:
            # A new list, so that a loop over the old one skips nothing.
            kept = [s for s in getattr(holder, name) or () if id(s) not in leaving]
            self._listed.pop(key, None)
            setattr(holder, name, kept)
        else:
            kept = [s for s in self._claims.pop(key) if id(s) not in leaving]
            if kept:
                self._claims[key] = kept
            setattr(holder, name, kept[-1] if kept else None)

    def _claim(self, holder: object, source: object) -> None:
        claims = self._claims.setdefault(id(holder), [])
        claims.append(source)
        if len(claims) > 1:
            self._contested.append(holder)
            if member := find_member(source):
                member.simulation.prepare_again()  # The other claim may be about to end.
        setattr(holder, self.inverse.name, source)

    def _append(self, holder: object, source: object) -> None:
        if getattr(holder, self.inverse.name, None) is None:
            setattr(holder, self.inverse.name, [])
        sources: list[Any] = getattr(holder, self.inverse.name)
        # The user may have listed some already; look at each entry only once.
        known, count, ids = self._listed.get(id(holder), (sources, 0, set()))
        if known is not sources or count > len(sources):
            count, ids = 0, set()
        ids.update(map(id, sources[count:]))
        if id(source) not in ids:
            sources.append(source)
            ids.add(id(source))
        self._listed[id(holder)] = sources, len(sources), ids
