"""Which objects are in a simulation, and under which names.

The Simulation class is built on this module, so `simulation` has no static type here.
`simulation_of`, beside that class, gives it one.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import suppress
from operator import attrgetter
from typing import Any

from .marks import compilable, python_only
from .parts import Part
from .turns import Turns

RESERVED = "_psigene"
"""The one attribute that psigene puts on an object."""

_FIELDS = ("obj", "serial", "name", "number", "parts", "extras", "computations")
_CARRIED = [attrgetter(name) for name in _FIELDS]
_SLACK = 128  # So many of those who have left may stay listed in any case.


class Member:
    """The record of one object's stay in a simulation. `obj` is None once it has left.

    With a `number` above zero it has a default name such as `Tank#3`, which is spelled
    out only on request. Otherwise `-number` objects have had its name before it.
    """

    __slots__ = (*_FIELDS, "simulation")
    transient = ("serial", "simulation")  # These never change.

    @compilable
    def __init__(self, simulation: Any, obj: object, serial: int) -> None:
        self.simulation = simulation
        self.obj: Any = obj
        self.serial = serial  # the order of adding
        self.name: str | None = None
        self.number = 0
        self.parts: Part | None = None
        self.extras: dict[Any, Any] | None = None  # see `extras_of`
        self.computations = 0  # a bit for each that was ever started for it

    def __reduce__(self) -> tuple[Any, ...]:
        # A copy of an object belongs to no simulation, unless a copy of that claims it.
        return Member, (None, None, 0)

    def __deepcopy__(self, memo: object) -> "Member":
        return Member(None, None, 0)

    def __repr__(self) -> str:
        return f"<member {self.name or self.serial}>"


@compilable
def find_member(obj: object) -> Member | None:
    """The record of `obj`, or None if it is in no simulation."""
    member = getattr(obj, RESERVED, None)
    # A shallow copy carries the original's record.
    return member if type(member) is Member and member.obj is obj else None


@compilable
def member_of(obj: object) -> Member:
    """The record of `obj`. Raises LookupError if it is in no simulation."""
    member = getattr(obj, RESERVED, None)
    if type(member) is Member and member.obj is obj:
        return member
    raise _no_member(obj)


def _no_member(obj: object) -> LookupError:
    kind = type(obj).__name__
    if not hasattr(obj, "__dict__"):
        return LookupError(f"a {kind} has no __dict__ to note its simulation in")
    return LookupError(f"this {kind} is in no simulation; pass it to sim.add() first")


def name_of(obj: object) -> str:
    """Return the name that `obj` was added under, or else one such as `Tank#3`.

    Raises LookupError if it is in no simulation.
    """
    member = member_of(obj)
    return member.name or str(member.simulation.registry.name_of(member))


class Piece:
    """A part of an `owner` that is not added itself, such as a node within a wall.

    Messages call it by its `label`, as in "the inner face of north_wall". It counts as
    present until it is discarded, or its owner leaves. Raises LookupError if the owner is in no simulation.
    """

    def __init__(self, owner: object, label: str) -> None:
        self.owner, self.label = owner, label
        self._stay = member_of(owner).serial  # An owner that comes back has new pieces.

    def discard(self) -> None:
        """Be present no longer."""
        self._stay = -1

    @property
    def is_present(self) -> bool:
        """Whether it is kept, and its owner has stayed in the simulation since it was made."""
        member = find_member(self.owner)
        return member is not None and member.serial == self._stay


def describe(obj: object) -> str:
    """Name an object in a message, whether or not it is in a simulation."""
    if isinstance(obj, Piece):
        return f"{obj.label} of {describe(obj.owner)}"
    return name_of(obj) if find_member(obj) else f"a {type(obj).__name__}"


@compilable
class Headcount:
    """How many instances of a class are present."""

    __slots__ = ("cls", "count")

    def __init__(self, cls: type, count: int) -> None:
        self.cls, self.count = cls, count


class Registry:
    """The members of one simulation, in the order of their adding."""

    transient = ("changes",)  # It only ever grows, so that a count is never seen twice.

    def __init__(self, simulation: Any) -> None:
        self.simulation = simulation
        self.members: list[Member] = []
        self.headcounts: list[Headcount] = []  # of the classes that were asked about
        # Each of these is called with every object of a minded class that is removed.
        self.on_departure: list[Callable[[Any], None]] = []
        self.changes = 0  # how often a service or such an object has come or gone
        # In a fork, these are the copies that nothing else keeps alive.
        self.outsiders: list[Any] = []
        self._unlisted: list[Member] = []
        self._unmarked: dict[int, Member] = {}  # by id: objects without a __dict__
        self._has_unmarked = False
        self._serial = 0
        self._departed = 0  # members still listed whose object has left
        self._named: dict[str, Member] = {}  # Some of them may have left.
        self._indexed = 0  # Default names up to this serial number are in there too.
        self._is_numbering = False  # It begins when a default name is first needed.
        self._counts: dict[str, int] = {}
        self._has_lookalikes = False  # whether a given name looks like a default one
        self._turns = Turns()

    def __iter__(self) -> Iterator[Any]:
        return iter([each.obj for each in self.members if each.obj is not None])

    def __len__(self) -> int:
        return len(self.members) - self._departed

    @compilable
    def find(self, obj: object) -> Member | None:
        if (member := find_member(obj)) is None:
            return self._find_unmarked(obj) if self._has_unmarked else None
        return member if member.simulation is self.simulation else None

    def _find_unmarked(self, obj: object) -> Member | None:
        return self._unmarked.get(id(obj))

    def serial_of(self, obj: object) -> int:
        """The place of a member in the order of adding, whatever became of its record."""
        member = getattr(obj, RESERVED, None)
        if member is None or member.obj is not obj:
            member = self.search_for(obj)
        return member.serial

    def search_for(self, obj: object) -> Member:
        """The record of a member that shares its `__dict__`, or has a copy of another's."""
        return next(each for each in self.everyone() if each.obj is obj)

    def everyone(self) -> list[Member]:
        """The members that are present, listed or not."""
        return [each for each in self.members + self._unlisted if each.obj is not None]

    # Coming and going

    def mark(self, obj: object, name: str | None) -> None:
        """Give `obj` its bookkeeping, without listing it."""
        self._serial += 1
        self._unlisted.append(member := Member(self.simulation, obj, self._serial))
        member.name = name
        self.attach(obj, member)

    @compilable
    def enrol(self, obj: object, name: str | None) -> Member:
        if find_member(obj) is not None or self._has_unmarked:
            self._refuse_if_known(obj)
        member = Member(self.simulation, obj, self._serial + 1)
        if name is not None:
            self._give_name(member, name)
        elif self._is_numbering:
            self._give_number(member)
        self._serial += 1
        self.attach(obj, member)
        self.members.append(member)
        if self.headcounts:
            self._count(obj, 1)
        return member

    @compilable
    def attach(self, obj: object, member: Member) -> None:
        try:
            object.__setattr__(obj, RESERVED, member)  # frozen classes too
        except AttributeError:
            self._unmarked[id(obj)], self._has_unmarked = member, True

    @compilable
    def strike(self, member: Member) -> None:
        # Numbers come first, so that a name never depends on when it was asked for.
        if not self._is_numbering:
            self._begin_numbering()
        if self.headcounts:
            self._count(member.obj, -1)
        member.obj = member.parts = member.extras = None
        self._departed += 1
        if 2 * self._departed > len(self.members) + _SLACK:
            self.members = [each for each in self.members if each.obj is not None]
            self._departed = 0

    @compilable
    def _count(self, obj: object, change: int) -> None:
        for each in self.headcounts:
            if isinstance(obj, each.cls):
                each.count += change

    def see_off(self, member: Member) -> None:
        """Tell the listeners of a member that is about to be struck."""
        for listener in self.on_departure:
            listener(member.obj)
        self._unmarked.pop(id(member.obj), None)

    def detach(self, member: Member) -> None:
        """Take a member's record away, when the lists are replaced anyway."""
        self._unmarked.pop(id(member.obj), None)
        with suppress(AttributeError):
            object.__delattr__(member.obj, RESERVED)
        member.obj = member.parts = member.extras = None

    def _refuse_if_known(self, obj: object) -> None:
        if known := find_member(obj) or self._unmarked.get(id(obj)):
            where = "this" if known.simulation is self.simulation else "another"
            name = known.simulation.name_of(obj)
            raise ValueError(f"{name} is in {where} simulation already")

    # Names

    def name_of(self, member: Member) -> str:
        if member.name is None:
            self.number_everyone()
            member.name = f"{member.obj.__class__.__name__}#{member.number}"
        return member.name

    def names(self) -> list[str]:
        return [self.name_of(each) for each in self.members if each.obj is not None]

    def find_named(self, name: str) -> Member | None:
        if "#" in name:
            self._index_default_names()
        member = self._named.get(name)
        return member if member and member.obj is not None else None

    @compilable
    def number_everyone(self) -> None:
        if not self._is_numbering:
            self._begin_numbering()

    def _begin_numbering(self) -> None:
        self._is_numbering = True
        for member in self.members:
            if member.name is None:
                self._give_number(member)

    @compilable
    def _give_number(self, member: Member) -> None:
        kind = member.obj.__class__.__name__
        number = self._counts.get(kind, 0) + 1
        if self._has_lookalikes:
            number = self._next_free(kind, number)
        self._counts[kind] = member.number = number

    def _next_free(self, kind: str, number: int) -> int:
        while (
            holder := self._named.get(f"{kind}#{number}")
        ) and holder.obj is not None:
            number += 1
        return number

    @python_only("this gives an object a name")
    def _give_name(self, member: Member, name: str) -> None:
        if not isinstance(name, str) or not name:
            raise ValueError(f"a name must be some text, not {name!r}")
        if self.find_named(name):
            raise ValueError(f"the name {name!r} is taken in this simulation")
        self._has_lookalikes |= "#" in name
        self._index(member, name)
        member.name, member.number = name, -self._turns.count(name)

    def _index_default_names(self) -> None:
        first = bisect_right(self.members, self._indexed, key=attrgetter("serial"))
        self.number_everyone()
        for member in self.members[first:]:
            if member.obj is not None and member.number > 0:
                self._index(member, self.name_of(member))
        self._indexed = self._serial

    def _index(self, member: Member, name: str) -> None:
        if len(self._named) > 2 * len(self.members) + _SLACK:
            self._release_names()
        if name in self._named:
            self._release(name)
        self._named[name] = member

    def _release_names(self) -> None:
        for name in [name for name, each in self._named.items() if each.obj is None]:
            self._release(name)

    def _release(self, name: str) -> None:
        if self._named.pop(name).number <= 0:
            self._turns.add(name)

    # Copying

    def __getstate__(self) -> Any:
        self._release_names()
        members = self.everyone()
        fields = [list(map(each, members)) for each in _CARRIED]
        unmarked = list(self._unmarked.values())
        return vars(self) | {"_unmarked": unmarked}, members, fields

    def __setstate__(self, state: Any) -> None:
        attributes, members, fields = state
        vars(self).update(attributes)
        for member, *values in zip(members, *fields, strict=True):
            member.simulation = self.simulation
            member.obj, member.serial, member.name, member.number = values[:4]
            member.parts, member.extras, member.computations = values[4:]
        self._unmarked = {id(each.obj): each for each in attributes["_unmarked"]}
        # A class's own way of copying may have left the member out of its object.
        for member in members:
            if getattr(member.obj, RESERVED, None) is not member:
                if find_member(member.obj):
                    raise TypeError(
                        f"cannot fork: {describe(member.obj)} is its own copy"
                    )
                self.attach(member.obj, member)
