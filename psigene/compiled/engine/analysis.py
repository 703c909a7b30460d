"""Analysis: translating a simulation's routines until the types of all columns stand.

A store may widen a column that another procedure has already read. That procedure is then
translated again. Types only ever grow, so this ends.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from operator import getitem
from typing import Any

from ...runtime import Simulation, formulas, seconds
from ..frontend import arithmetic, comparisons, sequences, storage
from ..frontend.context import Context, Unit
from ..frontend.exits import Exit, Obstacle
from ..frontend.procedures import Procedure, translate
from ..frontend.values import Scalar, Value
from ..ir.builder import literal
from ..ir.nodes import F64, I64, Operand
from ..state.census import Census
from ..state.schema import Schema, TypeProfile
from ..state.sources import Place, Source
from ..state.types import Kind, Variant
from .native import queue
from .routines import Routine

SIMULATION = Variant(Kind.OBJECT, Simulation)


def root_variant(number: int) -> Variant:
    """The table whose only row is the root of the nth routine."""
    return Variant(Kind.OBJECT, tuple, number)


@dataclass(eq=False)
class Translation:
    """One routine's procedures: its call, its interval, and its readings."""

    number: int
    routine: Routine
    procedures: dict[str, Procedure] = field(default_factory=dict)

    @property
    def obstacles(self) -> list[Exit]:
        if excuse := self.routine.excuse:
            return [
                Exit(
                    None,
                    Obstacle(
                        excuse,
                        "remove that cause, and the service offers its step again",
                    ),
                )
            ]
        return list(
            dict.fromkeys(
                each
                for procedure in self.procedures.values()
                for each in procedure.obstacles
            )
        )

    @property
    def is_blocked(self) -> bool:
        """Whether every call meets an obstacle."""
        never_complete = (
            each for each in self.procedures.values() if not each.effects.completes
        )
        return bool(self.routine.excuse) or any(
            each.obstacles for each in never_complete
        )


class Analysis:
    """Go through `steps` to make it. `translations` then has one for each routine."""

    def __init__(
        self,
        simulation: Simulation,
        routines: list[Routine],
        profile: TypeProfile,
        *,
        is_thorough: bool = False,
    ) -> None:
        self.translations = [Translation(*each) for each in enumerate(routines)]
        self._simulation = simulation
        self._profile = profile
        self._is_thorough = is_thorough
        self.unit = self._new_unit()

    @property
    def compiled(self) -> list[Translation]:
        """Those that a kernel is to run. It takes a source whole, or not at all."""
        blocked = {each.routine.source for each in self.translations if each.is_blocked}
        return [
            each for each in self.translations if each.routine.source not in blocked
        ]

    def steps(self) -> Iterator[None]:
        """Each step is short."""
        pending = None
        # What stays in Python must leave no trace in the schema, so it starts anew without.
        while pending != self.compiled:
            pending, self.unit = self.compiled, self._new_unit()
            yield from self._settle(pending)

    def _new_unit(self) -> Unit:
        census = Census(Schema(self._profile))
        census.admit(SIMULATION, [self._simulation])
        return Unit(census, is_thorough=self._is_thorough)

    def _settle(self, translations: list[Translation]) -> Iterator[None]:
        census, bodies = self.unit.census, {}
        for translation in translations:
            census.admit(root_variant(translation.number), [translation.routine.root])
            for role, body in _bodies(translation).items():
                bodies[f"{role}_{translation.number}"] = translation, role, body
        outdated = census.schema.outdated
        outdated.update(bodies)
        while outdated:
            for name, (translation, role, body) in bodies.items():
                if name in outdated:
                    outdated.discard(name)
                    words = (I64, I64 if role == "interval" else F64, F64)
                    translation.procedures[role] = translate(
                        self.unit, name, words, body
                    )
                    yield


def _bodies(translation: Translation) -> dict[str, Callable[..., Operand | None]]:
    source, offer = translation.routine.source, translation.routine.offer
    root = partial(_root_item, root_variant(translation.number))

    def obj(cx: Context, index: Scalar) -> Value:
        return sequences.series_of(cx, root(cx, 0)).item(index.number)

    def call(cx: Context, index: Scalar, dt: Scalar, now: Scalar) -> None:
        caller = formulas.loop(f"def call(obj, dt, now):\n    obj.{source.call}\n")
        cx.call(caller, obj(cx, index), dt, now)

    def interval(cx: Context, index: Scalar, entry: Scalar, now: Scalar) -> None:
        reader = formulas.loop(
            f"def interval(obj):\n    return obj.{source.interval}\n"
        )
        span = cx.call(seconds, cx.call(reader, obj(cx, index)))
        cx.call(queue.retime, entry, cx.call(float, arithmetic.as_number(cx, span)))

    def step(cx: Context, index: Scalar, dt: Scalar, now: Scalar) -> Operand:
        cx.is_service = cx.frame.is_trusted = True
        is_done = comparisons.truth(cx, cx.call(root(cx, 1), dt, now))
        return cx.ir.select(is_done, literal(0), literal(queue.Status.ATTEND))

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
