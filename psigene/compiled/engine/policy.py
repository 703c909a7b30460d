"""The compile policy: when a simulation runs compiled. That changes its time, never a result.

A policy is written as a generator, which the run loop resumes between events. It yields
for how long it wants to be left alone. This module loads nothing of the compiler, so a short
run never pays for that.
"""

import logging
import math
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import cached_property
from importlib.util import find_spec
from time import perf_counter
from typing import Any, NamedTuple

from ...runtime import Simulation
from ...runtime.backend import NEVER, EventSource, Progress
from ...support.collector import collector_paused
from .usage import Usage

_log = logging.getLogger("psigene")


class Pause(NamedTuple):
    """Let events run for about this many seconds, or until a kernel run ends."""

    seconds: float


_AT_ONCE = 1e-12  # Any event takes longer than this.

NEXT_INSTANT, FOR_GOOD = Pause(0.0), Pause(math.inf)
BUSY = None
"""Yielded in place of a pause: answer what other threads ask, but run no event."""

Plan = Iterator[Pause | None]


class Policy(ABC):
    """An engine, as the scheduler sees it. Its subclasses decide what to do."""

    def __init__(self, simulation: Simulation) -> None:
        self.alarm, self.span = 0.0, 1
        self.experience: Any = None
        self.usage = Usage()
        self._simulation = simulation
        self._end = NEVER
        self._run: Any = None
        self._plan: Plan | None = None
        self._pace, self._longest_span = 0.0, 1

    @abstractmethod
    def plan(self) -> Plan:
        """What to do, from the first run on."""

    @property
    def is_compiled(self) -> bool:
        return self._simulation.is_compiled

    def prepare(self, end: int, is_needed: Callable[[], bool]) -> bool:
        self._end, self._plan, started = end, self._plan or self.plan(), perf_counter()
        overhead = self._overhead()
        try:
            while (pause := next(self._plan, FOR_GOOD)) is BUSY:
                if is_needed():
                    return False
        except Exception as error:  # noqa: BLE001 - Python can always take over.
            self._give_up(error)
        except BaseException:
            self._plan = None  # An interrupt has ended the generator.
            raise
        else:
            self.alarm = self._simulation.progress.seconds + pause.seconds
            if pause.seconds in (0.0, math.inf):
                self.span = NEVER if pause.seconds else 1
        finally:
            if self._simulation.speed and self._overhead() > overhead:
                self._simulation.pacer.excuse(perf_counter() - started)
        return True

    # What the plans are made of

    @cached_property
    def _launcher(self) -> Any:
        from .launcher import Launcher

        return Launcher(self._simulation, self.usage, self._note_end)

    def _window(self, seconds: float) -> Generator[Pause, None, Progress]:
        """Let events run for about that long, or until the kernel run ends.

        The run loop looks up only after each `span`, so this also fits that to the pace.
        """
        progress, was_compiled = self._simulation.progress, self.is_compiled
        start = replace(progress)
        self.span = 1 if self.span == NEVER else self.span
        while (
            left := start.seconds + seconds - progress.seconds
        ) > 0 and self.is_compiled == was_compiled:
            before = replace(progress)
            if self._pace:
                self.span = max(1, min(self._longest_span, int(left / self._pace)))
            yield Pause(left if self.span < self._longest_span else _AT_ONCE)
            if simulated := progress.simulated - before.simulated:
                self._pace = (progress.seconds - before.seconds) / simulated
                # Growing by steps limits the harm if the work so far was unusually light.
                self._longest_span = max(self._longest_span, 4 * simulated)
        return Progress(
            progress.seconds - start.seconds, progress.simulated - start.simulated
        )

    def _between_instants(self) -> Plan:
        """Wait until a kernel could start. What starts at time 0 is then part of it."""
        agenda = self._simulation.agenda
        unfinished, self._run = self._run.python_until if self._run else -1, None
        while not (
            agenda.time < agenda.next_time() <= self._end
            and agenda.next_time() != unfinished
        ):
            yield NEXT_INSTANT

    def _launch(self, excluded: frozenset[EventSource] = frozenset()) -> bool:
        self._run = self._launcher.launch(excluded)
        if self._run:
            self._simulation.agenda.probe = self.usage.python
            self.usage.why_python = ""
        return self._run is not None

    def _worker_ahead(self) -> AbstractContextManager[None]:
        """A model that has left a footprint is likely in the cache, and needs no worker."""
        from ..llvm.workers import standing_by
        from .footprints import read_footprint

        is_new = read_footprint(self._simulation) is None
        return standing_by() if is_new else nullcontext()

    def _stepwise(self, steps: Iterator[None], pause: Pause | None = BUSY) -> Plan:
        """Do the steps of compiling, with a pause after each."""
        while True:
            started = perf_counter()
            with collector_paused():
                has_ended = next(steps, self) is self
            self.usage.compiling.add(perf_counter() - started, 0)
            if has_ended:
                return
            yield pause

    def _program(self, analysis: Any) -> Generator[None, None, Any]:
        from .program import Program

        yield BUSY
        started = perf_counter()
        with collector_paused():
            program = Program(analysis)
        self.usage.compiling.add(perf_counter() - started)
        yield BUSY
        return program

    def _overhead(self) -> float:
        """The seconds for which starting kernels has held up the run."""
        return self.usage.compiling.seconds + self.usage.linking.seconds

    def _note_end(self, error: Exception | None) -> None:
        self.alarm, self._simulation.agenda.probe = 0.0, None
        if error:
            self._give_up(error)

    def _give_up(self, error: Exception) -> None:
        _log.warning(
            "the compiled back end failed, so this runs in Python", exc_info=error
        )
        self._plan, self.usage.why_python = iter(()), "the compiled back end has failed"
        self._simulation.periodic.recall()
        self.alarm, self.span, self._simulation.agenda.probe = math.inf, NEVER, None


def has_llvmlite() -> bool:
    if "llvmlite" in sys.modules:
        return sys.modules["llvmlite"] is not None
    try:
        return find_spec("llvmlite") is not None
    except ImportError:
        return False
