"""Analysis: translating a simulation's routines and events, and choosing what a kernel runs.

What stays in Python must leave no trace in the schema. So whenever that choice changes, or
two sites of lists turn out to be one, the translation starts anew.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from operator import getitem
from typing import Any

from ...runtime import Computation, Simulation, seconds
from ..frontend import arithmetic, comparisons, sequences, storage
from ..frontend.context import Context, Unit
from ..frontend.exits import Exit, Obstacle
from ..frontend.procedures import Procedure, Procedures
from ..frontend.values import Scalar, Value
from ..ir.builder import literal
from ..ir.nodes import F64, I64, Operand
from ..state.census import Census
from ..state.schema import Schema, TypeProfile
from ..state.sources import Place, Source
from ..state.types import Kind, Variant
from .backlog import Backlog
from .kinds import EventKind, kinds_in, pending_kinds
from .native import events, periodic
from .native.control import Status
from .routines import Routine

SIMULATION = Variant(Kind.OBJECT, Simulation)
EVENTS = Variant(Kind.OBJECT, events.Events)
EVENT_PROCEDURES = ("fire", "tidy")

_NO_OFFER = "remove that cause, and the service offers its step again"


@dataclass(eq=False)
class Translation:
    """One routine's procedures: its call, its interval, and its readings."""

    routine: Routine
    root: Variant
    """The table whose only row is the routine's root."""

    number: int = 0
    procedures: dict[str, Procedure] = field(default_factory=dict)

    @property
    def obstacles(self) -> list[Exit]:
        if excuse := self.routine.excuse:
            return [Exit(None, Obstacle(excuse, _NO_OFFER))]
        every = (each for one in self.procedures.values() for each in one.obstacles)
        return list(dict.fromkeys(every))

    @property
    def is_blocked(self) -> bool:
        """Whether every call meets an obstacle."""
        stuck = (
            each for each in self.procedures.values() if not each.effects.completes
        )
        return bool(self.routine.excuse) or any(each.obstacles for each in stuck)


class Analysis:
    """Go through `steps` to make it. Without `has_timers` it leaves the pending ones aside."""

    def __init__(
        self,
        simulation: Simulation,
        routines: list[Routine],
        profile: TypeProfile,
        *,
        has_timers: bool = True,
        is_thorough: bool = False,
    ) -> None:
        self.simulation, self._routines = simulation, routines
        self.translations = [
            Translation(each, Variant(Kind.OBJECT, tuple, at))
            for at, each in enumerate(routines)
            if each.objects
        ]
        """One for each routine whose objects stay. The others' calls are events."""

        self.dynamic: set[Computation[Any]] = set()
        """The computations of objects that come and go."""

        self.has_timers = has_timers
        self._frequent = pending_kinds(simulation) if has_timers else {}
        self.candidates = set(self._frequent)
        """The variants of the pending callbacks that a kernel is to take over."""

        self.kinds: dict[Variant, EventKind] = {}
        """The events that the program has code for."""

        self.left_out: dict[Variant, EventKind] = {}
        self.roots: list[str] = []
        self._profile, self._is_thorough = profile, is_thorough
        self.procedures = self._new_procedures()

    @property
    def unit(self) -> Unit:
        return self.procedures.unit

    @property
    def compiled(self) -> list[Translation]:
        """Those that a kernel is to run. It takes a source whole, or not at all."""
        blocked = {each.routine.source for each in self.translations if each.is_blocked}
        return [
            each for each in self.translations if each.routine.source not in blocked
        ]

    @property
    def moving(self) -> list[Routine]:
        """The routines whose objects come and go."""
        return [each for each in self._routines if each.computation in self.dynamic]

    @property
    def has_events(self) -> bool:
        return "fire" in self.roots

    @property
    def obstacles(self) -> list[Exit]:
        kinds = (each.procedure for each in self.kinds.values())
        every: list[Any] = [*self.compiled, *kinds]
        return list(dict.fromkeys(exit for each in every for exit in each.obstacles))

    def steps(self) -> Iterator[None]:
        """Each step is short."""
        choice = None
        while choice != (choice := self._choice()):
            self.procedures = self._new_procedures()
            yield from self._translate()
            self._choose()

    def is_frequent(self, variant: Variant) -> bool:
        return self._frequent.get(variant, False) or variant in self._profile.frequent

    def _choice(self) -> tuple[Any, ...]:
        merged = self._profile.merged
        return self.compiled, len(self.dynamic), len(self.candidates), len(merged)

    def _new_procedures(self) -> Procedures:
        census = Census(Schema(self._profile))
        census.admit(SIMULATION, [self.simulation])
        return Procedures(Unit(census, is_thorough=self._is_thorough))

    def _translate(self) -> Iterator[None]:
        unit, compiled, names = self.unit, self.compiled, {}
        moving = self.moving
        unit.census.admit(
            EVENTS, [Backlog(self.simulation, self.candidates, moving).root]
        )
        for number, translation in enumerate(self.translations):
            translation.number = number
        for each in compiled:
            unit.census.admit(each.root, [each.routine.root])
            for role, body in _bodies(each).items():
                names[name := f"{role}_{each.number}"] = each, role
                unit.bodies[name] = (I64, I64 if role == "interval" else F64, F64), body
        self.roots = list(names)
        yield from self.procedures.settle(self.roots)
        if self.candidates or moving or self._noted("roots"):
            unit.bodies.update(_EVENT_BODIES)
            self.roots += EVENT_PROCEDURES
            yield from self.procedures.settle(self.roots)
        for name, (translation, role) in names.items():
            translation.procedures[role] = self.procedures[name]
        self.kinds = kinds_in(self.procedures) if self.has_events else {}

    def _choose(self) -> None:
        """A callback that runs once is not worth its code, or the columns that it writes."""
        for variant in self.candidates & self.kinds.keys():
            kind = self.kinds[variant]
            recurs = self.is_frequent(variant) or "roots" in kind.procedure.notes
            if not (kind.compiles and recurs):
                self.candidates.remove(variant)
                self.left_out[variant] = kind
        removed = self._noted(events.REMOVED)
        self.dynamic |= self._noted(events.STARTED)
        self.dynamic.update(
            each.computation
            for each in self._routines
            if not removed.isdisjoint(each.classes)
        )
        self.translations = [
            each
            for each in self.translations
            if each.routine.computation not in self.dynamic
        ]

    def _noted(self, topic: str) -> set[Any]:
        return set().union(
            *(self.procedures[n].notes.get(topic, ()) for n in self.roots)
        )


def _fire(cx: Context, leaf: Scalar, now: Scalar) -> None:
    cx.call(events.fire, leaf)


def _tidy(cx: Context) -> None:
    cx.call(events.tidy)


_EVENT_BODIES: dict[str, Any] = {"fire": ((I64, F64), _fire), "tidy": ((), _tidy)}


def _bodies(translation: Translation) -> dict[str, Callable[..., Operand | None]]:
    source, offer = translation.routine.source, translation.routine.offer
    root = partial(_root_item, translation.root)

    def obj(cx: Context, index: Scalar) -> Value:
        return sequences.series_of(cx, root(cx, 0)).item(index.number)

    def call(cx: Context, index: Scalar, dt: Scalar, now: Scalar) -> None:
        cx.call(events.caller_of(source.call), obj(cx, index), dt, now)

    def interval(cx: Context, index: Scalar, entry: Scalar, now: Scalar) -> None:
        span = cx.call(
            seconds, cx.call(events.reader_of(source.interval), obj(cx, index))
        )
        cx.call(periodic.retime, entry, cx.call(float, arithmetic.as_number(cx, span)))

    def step(cx: Context, index: Scalar, dt: Scalar, now: Scalar) -> Operand:
        cx.is_service = cx.frame.is_trusted = True
        is_done = comparisons.truth(cx, cx.call(root(cx, 1), dt, now))
        return cx.ir.select(is_done, literal(0), literal(Status.ATTEND))

    def reading(at: int, cx: Context, *_: Scalar) -> None:
        cx.is_service = cx.frame.is_trusted = True
        cx.call(root(cx, 2 + at))

    readings = {
        f"reading_{at}": partial(reading, at)
        for at in range(len(offer.readings) if offer else 0)
    }
    return {"call": step if offer else call, "interval": interval, **readings}


def _root_item(variant: Variant, cx: Context, index: int) -> Any:
    return storage.read(cx, cx.single(variant), Source(Place.FIXED, index, getitem))
