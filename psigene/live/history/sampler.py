"""When the points are sampled: between instants, and as often as is cheap.

A sample is no event, so the model, its copies and the end of its run know nothing of it.
But it makes a kernel hand its results back, so samples are rationed by the wall clock.
"""

from contextlib import suppress
from itertools import takewhile
from time import perf_counter

from ...runtime import Simulation, to_seconds
from ...runtime.backend import NEVER, Solver
from ..points import Points
from ..reader import Reader
from .samples import Record, Samples

# The wall time between samples, for the least model and for each point or object in it.
# That is about 50 times what a sample takes.
_PERIOD, _PERIOD_FOR_EACH = 1.5e-3, 1.5e-6
_FEWEST = 200  # The whole history has about so many samples, however fast it was made.
_THRIFT = 32  # An advance spends about four times this part of the reserve.
# Previews may take this many seconds, and this share of the wall time beyond.
_PREVIEW_SECONDS, _PREVIEW_SHARE = 1.0, 0.02


class Sampler:
    """Keeps the history of a simulation's points. Its times are nanoseconds."""

    def __init__(self, sim: Simulation) -> None:
        self._sim, self._points = sim, sim.service(Points)
        self._samples, self._reader = Samples(), Reader({})
        self._latest = NEVER  # the time of the latest sample
        self._stride = 0.0  # the time that the run covers in one period
        self._period = _PERIOD
        # An advance may take so many samples beyond its ration. Waiting refills it.
        self._reserve = float(self._samples.capacity)
        self._began = self._sampled = perf_counter()
        self._previewing = 0.0  # seconds so far

    def record(self) -> Record:
        """Return the history up to the latest sample."""
        return self._samples.record()

    def look(self, upcoming: int, end: int) -> int:
        """Take part in the run, as one of `Onlookers.on_progress`."""
        now = self._sim.agenda.time
        if upcoming <= now:  # The instant is not over.
            return now
        is_due = now < self._latest or perf_counter() - self._sampled > self._period
        if is_due or upcoming > (stop := self._next(end)):
            self.sample()
            stop = self._next(end)
        if solver := self._sim.services.get(Solver):
            spacing = self._widest_gap(end if end < NEVER else upcoming)
            if upcoming - now > 2 * spacing:
                self._preview(solver, range(now + spacing, upcoming, spacing))
        return stop

    def sample(self) -> None:
        """Read the points now, in the simulation's thread."""
        now, wall, points = self._sim.agenda.time, perf_counter(), self._points.by_name
        if is_renewed := points is not self._reader.points:
            self._reader = Reader(points)
            size = len(points) + len(self._sim.registry)
            self._period = _PERIOD + _PERIOD_FOR_EACH * size
        if is_renewed or now < self._latest:
            self._samples.lay_out(self._reader.numeric, to_seconds(now))
        self._read(to_seconds(now))
        periods = (wall - self._sampled) / self._period
        if now != self._latest:
            # Growing by steps limits the harm if the run was unusually fast just now.
            self._stride = max(now - self._latest, 0) / max(periods, 0.5)
        self._reserve = min(
            max(self._reserve + 2 * periods - 1, 0), self._samples.capacity
        )
        self._latest, self._sampled = now, wall

    def _next(self, end: int) -> int:
        """When the next sample is due, in a run that goes flat out to `end`."""
        spacing = self._stride
        if end < NEVER:
            # Samples come closer towards the end, since the older ones are thinned first.
            affordable = (end - self._latest) * _THRIFT / (self._reserve + 1)
            spacing = min(spacing, affordable, self._widest_gap(end))
        return self._latest + int(spacing)

    def _widest_gap(self, end: int) -> int:
        return max(int(end - self._samples.start * 1e9) // _FEWEST, 1)

    def _read(self, seconds: float) -> None:
        self._samples.add(seconds, self._reader.numbers())

    def _preview(self, solver: Solver, times: range) -> None:
        """Equations change their states between two instants, which may be far apart."""
        began = perf_counter()
        allowed = _PREVIEW_SECONDS + _PREVIEW_SHARE * (began - self._began)
        deadline = began + allowed - self._previewing
        timely = takewhile(lambda _: perf_counter() < deadline, times)
        self.sample()
        with suppress(Exception):  # It is the run's to raise what the equations do.
            solver.preview(map(to_seconds, timely), self._read)
        self._previewing += (spent := perf_counter() - began)
        if self._sim.agenda.watch:
            self._sim.pacer.excuse(spent)
