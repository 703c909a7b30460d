"""Which objects are in a simulation, and under which names.

The Simulation class is built on this module, so `simulation` has no static type here.
`simulation_of`, beside that class, gives it one.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from operator import attrgetter
from typing import Any

from .turns import Turns

RESERVED = "_psigene"
"""The one attribute that psigene puts on an object."""

_CARRIED = [attrgetter(name) for name in ("obj", "serial", "name", "extras")]


class Member:
    """The record of one object's stay in a simulation. `obj` is None once it has left."""

    __slots__ = ("extras", "name", "obj", "serial", "simulation")
    transient = ("serial", "simulation")  # These never change.

    def __init__(
        self, simulation: Any, obj: object, serial: int, name: str | None
    ) -> None:
        self.simulation = simulation
        self.obj: Any = obj
        self.serial = serial  # the order of adding
        self.name = name
        self.extras: dict[Any, Any] | None = None  # see `extras_of`

    def __reduce__(self) -> tuple[Any, ...]:
        # A copy of an object belongs to no simulation, unless a copy of that claims it.
        return Member, (None, None, 0, None)

    def __deepcopy__(self, memo: object) -> "Member":
        return Member(None, None, 0, None)

    def __repr__(self) -> str:
        return f"<member {self.name or self.serial}>"


def find_member(obj: object) -> Member | None:
    """The record of `obj`, or None if it is in no simulation."""
    member = getattr(obj, RESERVED, None)
    # A shallow copy carries the original's record.
    return member if type(member) is Member and member.obj is obj else None


def member_of(obj: object) -> Member:
    """The record of `obj`. Raises LookupError if it is in no simulation."""
    member = find_member(obj)
    if member is not None:
        return member
    kind = type(obj).__name__
    if not hasattr(obj, "__dict__"):
        raise LookupError(f"a {kind} has no __dict__ to note its simulation in")
    raise LookupError(f"this {kind} is in no simulation; pass it to sim.add() first")


def name_of(obj: object) -> str:
    """Return the name that `obj` was added under, or else one such as `Tank#3`.

    Raises LookupError if it is in no simulation.
    """
    member = member_of(obj)
    return member.name or str(member.simulation.name_of(obj))


def describe(obj: object) -> str:
    """Name an object in a message, whether or not it is in a simulation."""
    return name_of(obj) if find_member(obj) else f"a {type(obj).__name__}"


class Registry:
    """The members of one simulation, in the order of their adding."""

    def __init__(self, simulation: Any) -> None:
        self.simulation = simulation
        self.members: list[Member] = []
        self.named: dict[str, Member] = {}
        # Each of these is called with every object that is removed.
        self.on_departure: list[Callable[[Any], None]] = []
        self.changes = 0  # how often an object or a service has come or gone
        self.outsiders: list[Any] = (
            []
        )  # in a fork: copies that nothing else keeps alive
        self._unlisted: list[Member] = []
        self._unmarked: dict[int, Member] = {}  # by id: objects without a __dict__
        self._serial = 0
        self._departed = 0  # members still listed whose object has left
        self._numbered = 0  # the members before this index all have names
        self._counts: dict[str, int] = {}
        self._turns = Turns()

    def __iter__(self) -> Iterator[Any]:
        return iter([each.obj for each in self.members if each.obj is not None])

    def __len__(self) -> int:
        return len(self.members) - self._departed

    def find(self, obj: object) -> Member | None:
        member = find_member(obj) or self._unmarked.get(id(obj))
        return member if member and member.simulation is self.simulation else None

    def serial_of(self, obj: object) -> int:
        """The place of a member in the order of adding, whatever became of its record."""
        member = getattr(obj, RESERVED, None)
        if member is None or member.obj is not obj:
            # The object shares its `__dict__`, or has had another's copied into it.
            member = next(each for each in self.everyone() if each.obj is obj)
        return member.serial

    def find_named(self, name: str) -> Member | None:
        if "#" in name:
            self.name_everyone()
        return self.named.get(name)

    def mark(self, obj: object, name: str | None) -> None:
        """Give `obj` its bookkeeping, without listing it."""
        self._unlisted.append(self._new_member(obj, name))

    def everyone(self) -> list[Member]:
        """The members that are present, listed or not."""
        return [each for each in self.members + self._unlisted if each.obj is not None]

    def __getstate__(self) -> Any:
        members = self.everyone()
        fields = [list(map(each, members)) for each in _CARRIED]
        unmarked = list(self._unmarked.values())
        return vars(self) | {"_unmarked": unmarked}, members, fields

    def __setstate__(self, state: Any) -> None:
        attributes, members, fields = state
        vars(self).update(attributes)
        for member, obj, serial, name, extras in zip(members, *fields, strict=True):
            member.simulation, member.obj, member.extras = self.simulation, obj, extras
            member.serial, member.name = serial, name
        self._unmarked = {id(each.obj): each for each in attributes["_unmarked"]}
        # A class's own way of copying may have left the member out of its object.
        for member in members:
            if getattr(member.obj, RESERVED, None) is not member:
                if find_member(member.obj):
                    raise TypeError(
                        f"cannot fork: {describe(member.obj)} is its own copy"
                    )
                self.attach(member)

    def _new_member(self, obj: object, name: str | None) -> Member:
        self._serial += 1
        member = Member(self.simulation, obj, self._serial, name)
        self.attach(member)
        return member

    def attach(self, member: Member) -> None:
        try:
            object.__setattr__(member.obj, RESERVED, member)  # frozen classes too
        except AttributeError:
            self._unmarked[id(member.obj)] = member

    def enrol(self, obj: object, name: str | None) -> Member:
        if known := find_member(obj) or self._unmarked.get(id(obj)):
            where = "this" if known.simulation is self.simulation else "another"
            name = known.simulation.name_of(obj)
            raise ValueError(f"{name} is in {where} simulation already")
        if name is not None:
            self._check_name(name)
            if "#" in name and self._is_default(name):
                self._turns.add(name)
        member = self._new_member(obj, name)
        self.members.append(member)
        if name is not None:
            self.named[name] = member
        return member

    def strike(self, member: Member) -> None:
        """Remove a member, and tell the listeners."""
        # Naming comes first, so that a name never depends on when it was asked for.
        self.name_everyone()
        del self.named[member.name or ""]
        for listener in self.on_departure:
            listener(member.obj)
        self.detach(member)
        self._departed += 1
        if self._departed > len(self.members) // 2:
            self.members = [each for each in self.members if each.obj is not None]
            self._departed, self._numbered = 0, len(self.members)

    def detach(self, member: Member) -> None:
        self._unmarked.pop(id(member.obj), None)
        with suppress(AttributeError):
            object.__delattr__(member.obj, RESERVED)
        member.obj = member.extras = None

    def name_everyone(self) -> None:
        for member in self.members[self._numbered :]:
            kind = member.obj.__class__.__name__
            while member.name is None:
                self._counts[kind] = self._counts.get(kind, 0) + 1
                name = f"{kind}#{self._counts[kind]}"
                if self.named.setdefault(name, member) is member:
                    member.name = name
        self._numbered = len(self.members)

    def take_turn(self, name: str) -> int:
        """How many holders of `name` have taken a turn before the present one."""
        turn = self._turns.count(name)
        # A default name is given once, so `enrol` counts it only if it is asked for.
        if not self._is_default(name):
            self._turns.add(name)
        return turn

    def _is_default(self, name: str) -> bool:
        """Whether `name` is among those, such as `Tank#3`, that have been given out."""
        kind, _, number = name.rpartition("#")
        return number.isdecimal() and 0 < int(number) <= self._counts.get(kind, 0)

    def _check_name(self, name: str) -> None:
        if not isinstance(name, str) or not name:
            raise ValueError(f"a name must be some text, not {name!r}")
        if self.find_named(name):
            raise ValueError(f"the name {name!r} is taken in this simulation")
