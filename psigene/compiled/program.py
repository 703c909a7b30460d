"""From a simulation's lanes to a kernel's text, with a verdict on each computation."""

import re
from collections.abc import Iterator
from typing import Any

from ..runtime.scheduler.batches import SUSPENDED, PeriodicSource
from .abi import HORIZON, Entry
from .refusal import Refusal
from .routines import Routine
from .store import Lessons, Store
from .writer import Module

_HEADER = """\
import math

import numpy

from psigene.compiled.abi import FAILED, NEEDS_ATTENTION
from psigene.compiled.prelude import call1, call2, flags, floats, ints, rows
from psigene.compiled.prelude import routine, scheduler, seconds, select, sqrt"""


class Program:
    def __init__(self, simulation: Any, lessons: Lessons) -> None:
        self.simulation = simulation
        lanes = simulation.periodic.every_source()
        self.every = [routine for lane in lanes for routine in _routines_of(lane)]
        self._lessons = lessons
        while not self._try():
            pass

    @property
    def routines(self) -> list[Routine]:
        """Those that are compiled. A lane is compiled whole or not at all."""
        refused = {routine.lane for routine in self.every if routine.refusal}
        return [routine for routine in self.every if routine.lane not in refused]

    def _try(self) -> bool:
        """Write the routines that are left; False if one more had to be given up."""
        routines = self.routines
        try:
            self._write(routines)
        except Refusal as refusal:
            self._blame(routines, refusal)
            return False
        return True

    def _blame(self, routines: list[Routine], refusal: Refusal) -> None:
        """Objects that one routine brings along may be what another cannot handle."""
        if self._writing:
            self._writing.refusal = refusal
            return
        for count, routine in enumerate(routines, 1):
            try:
                self._write(routines[:count])
            except Refusal as found:
                routine.refusal = found
                return

    def _write(self, routines: list[Routine]) -> None:
        self.store = store = Store(self.simulation, self._lessons)
        self.module = module = Module(store)
        for routine in routines:
            routine.forget()
        store.changed = True
        while store.changed:  # kinds only ever widen, so this ends
            store.changed, module.places, functions = False, {}, {}
            for number, routine in enumerate(routines):
                self._writing: Routine | None = routine
                name = re.sub(
                    r"\W+",
                    "_",
                    f"{routine.lane.call.partition('(')[0]}_{number}",
                    flags=re.ASCII,
                )
                functions[f"run_{name}"] = _checked(routine, module, f"run_{name}")
            self._writing = None
            store.close()
        store.check()
        self.text = "\n\n\n".join(
            [_HEADER, *functions.values(), _dispatcher(list(functions))]
        )


def _checked(routine: Routine, module: Module, name: str) -> str:
    try:
        source = routine.write(module, name)
        if not module.store.changed:
            compile(source, name, "exec")
    except (RecursionError, SyntaxError):
        raise Refusal("this computation nests too deeply") from None
    return source


def _routines_of(lane: PeriodicSource) -> Iterator[Routine]:
    batches = [batch for batch in lane.batches if batch.key != SUSPENDED]
    objects = [obj for batch in batches for obj in batch.objects]
    if any(batch.timing.due + batch.period >= HORIZON for batch in batches):
        yield Routine(
            lane, batches, objects, refusal=Refusal("it is due after 73 years")
        )
    elif objects and hasattr(type(objects[0]), "offer_kernel"):
        for batch in batches:
            for obj in batch.objects:
                offer = obj.offer_kernel()
                refusal = Refusal(offer) if isinstance(offer, str) else None
                yield Routine(lane, [batch], [obj], None if refusal else offer, refusal)
    elif objects:
        yield Routine(lane, batches, objects)


def _dispatcher(names: list[str]) -> str:
    lines = ["@routine", "def dispatch(control, entry, times, due):"]
    for number, name in enumerate(names):
        lines.append(f"    if entry[{Entry.ROUTINE}] == {number}:")
        lines.append(f"        return {name}(control, entry, times, due)")
    return "\n".join(
        [*lines, "    return FAILED", "", "", "run = scheduler(dispatch)", ""]
    )
