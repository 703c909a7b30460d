"""Inverse relations: if a wall refers to a room, the room's list shows the wall."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

from ..objects.hooks import add_hook
from ..objects.registry import Member, describe
from ..objects.twins import linked
from ..simulation import simulation_of

_Class = TypeVar("_Class", bound=type)


@dataclass(frozen=True)
class Inverse:
    """The attribute `name`, which shows a *holder* the *sources* that refer to it.

    They do so through `relations`. Those are `polled` if they can change without being
    assigned, as a list can.
    """

    holder: type
    name: str
    relations: tuple[str, ...]
    many: bool = True
    polled: bool = False

    def join(self, source: object) -> None:
        """Enter an object that was just added, and follow it from now on."""
        simulation = simulation_of(source)
        ledgers = simulation.service(_Ledgers).by_inverse
        if self not in ledgers:
            ledgers[self] = _Ledger(self)
            simulation.registry.on_departure.append(ledgers[self].note_departure)
        ledgers[self].entries.setdefault(id(source), (source, []))
        ledgers[self].refresh([source])

    def watch(self, cls: _Class) -> _Class:
        """A class decorator, by which assigning a relation takes effect at once."""
        for relation in self.relations:
            # It goes first, so that observers of the relation find the other side filled.
            add_hook(cls, relation, self._follow, first=True)
        return cls

    def _follow(self, member: Member, name: str, old: object, new: object) -> None:
        ledger = member.simulation.service(_Ledgers).by_inverse.get(self)
        if ledger and id(member.obj) in ledger.entries:
            ledger.refresh([member.obj])


class _Ledgers:
    """The service, which catches up with what no assignment has announced."""

    def __init__(self) -> None:
        self.by_inverse: dict[Inverse, _Ledger] = {}

    def prepare(self) -> None:
        registry = simulation_of(self).registry
        for inverse, ledger in list(self.by_inverse.items()):
            left, ledger.left = ledger.left, {}
            # One that was added again keeps its place.
            ledger.forget([each for each in left.values() if not registry.find(each)])
            if inverse.polled:
                ledger.refresh([source for source, _ in ledger.entries.values()])
            ledger.check_claims()


class _Ledger:
    """The links of one inverse in one simulation. Objects are keyed by their id."""

    transient = ("_listed",)

    def __init__(self, inverse: Inverse) -> None:
        self.inverse = inverse
        self.entries: dict[int, tuple[Any, list[Any]]] = {}  # a source and its holders
        self.left: dict[int, Any] = {}  # removed sources that are still entered
        self._claims: dict[int, list[Any]] = {}  # the sources of a holder of one
        self._contested: list[Any] = []  # such holders that were claimed twice
        self._listed: dict[int, tuple[list[Any], int, set[int]]] = {}

    def __getstate__(self) -> Any:
        entries, left = list(self.entries.values()), list(self.left.values())
        return self.inverse, entries, left, self._contested

    def __setstate__(self, state: Any) -> None:
        # The tables are keyed anew, because copied objects have other ids.
        self.inverse, entries, left, self._contested = state
        self.left = {id(each): each for each in left}
        self.entries = {id(entry[0]): entry for entry in entries}
        self._claims, self._listed = {}, {}
        for source, holders in () if self.inverse.many else entries:
            for holder in holders:
                self._claims.setdefault(id(holder), []).append(source)

    def __restore__(self, state: None) -> None:
        self._listed.clear()

    def note_departure(self, obj: object) -> None:
        if id(obj) in self.entries:
            self.left[id(obj)] = obj

    def refresh(self, sources: list[Any]) -> None:
        self._move([(each, self._holders_of(each)) for each in sources])

    def forget(self, sources: list[Any]) -> None:
        self._move([(each, {}) for each in sources])
        for each in sources:
            del self.entries[id(each)]

    def check_claims(self) -> None:
        for holder in self._contested:
            if len(sources := self._claims.get(id(holder), [])) > 1:
                raise ValueError(
                    f"{describe(holder)}.{self.inverse.name} holds one object, but "
                    f"{describe(sources[0])} and {describe(sources[1])} both refer to it"
                )
        self._contested.clear()

    def _holders_of(self, source: object) -> dict[int, Any]:
        kind = self.inverse.holder
        values = (getattr(source, name, None) for name in self.inverse.relations)
        others = (
            o for v in values for o in ([v] if isinstance(v, kind) else linked(v))
        )
        return {id(each): each for each in others if isinstance(each, kind)}

    def _move(self, moves: Iterable[tuple[Any, dict[int, Any]]]) -> None:
        """Give each source its new holders. A holder's list is rebuilt once at most."""
        leaving: dict[int, set[int]] = defaultdict(set)
        losers, gains = {}, []
        for source, holders in moves:
            before = {id(each): each for each in self.entries[id(source)][1]}
            self.entries[id(source)] = source, list(holders.values())
            gains += [(h, source) for key, h in holders.items() if key not in before]
            for key, holder in before.items():
                if key not in holders:
                    losers[key] = holder
                    leaving[key].add(id(source))
        for key, holder in losers.items():
            self._unlink(holder, leaving[key])
        for holder, source in gains:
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
