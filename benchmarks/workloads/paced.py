"""A tick every 5 ms in real time."""

import time
from collections.abc import Callable, Generator, Iterator
from statistics import median

import simpy.rt
from psigene import Simulation
from psigene.runtime.scheduler.pacing import MonotonicClock

from ..harness import Figure

PERIOD = 0.005


class Stopwatch:
    """Notes the time at which each tick starts, as lateness against one origin."""

    def __init__(self) -> None:
        self.origin = 0.0
        self.stamps: list[float] = []

    def tick(self) -> None:
        self.stamps.append(time.perf_counter())

    def lateness(self) -> list[float]:
        stamps = enumerate(self.stamps, 1)
        return [stamp - self.origin - n * PERIOD for n, stamp in stamps]


def in_simpy(ticks: int) -> list[float]:
    env, watch = simpy.rt.RealtimeEnvironment(strict=False), Stopwatch()

    def ticker() -> Generator[simpy.Event, None, None]:
        while True:
            yield env.timeout(PERIOD)
            watch.tick()

    env.process(ticker())
    env.sync()
    watch.origin = time.perf_counter()
    env.run(until=(ticks + 0.5) * PERIOD)
    return watch.lateness()


def in_psigene(ticks: int) -> list[float]:
    clock, watch = FirstReading(), Stopwatch()
    sim = Simulation(speed=1, backend="python", clock=clock)
    sim.every(PERIOD, watch.tick)
    sim.run(until=(ticks + 0.5) * PERIOD)
    watch.origin = clock.first
    return watch.lateness()


class FirstReading(MonotonicClock):
    """The usual clock. Its first reading is the moment that the run anchors to."""

    first = 0.0

    def now(self) -> float:  # type: ignore[override]
        self.now = time.perf_counter  # type: ignore[method-assign]
        self.first = self.now()
        return self.first


def core_share(action: Callable[[], object]) -> float:
    wall, cpu = time.perf_counter(), time.process_time()
    action()
    return 100 * (time.process_time() - cpu) / (time.perf_counter() - wall)


def measure(quick: bool) -> Iterator[Figure]:
    ticks = 100 if quick else 300
    rounds = [(in_simpy(ticks), in_psigene(ticks)) for _ in range(2)]
    if any(len(side) != ticks for pair in rounds for side in pair):
        raise AssertionError("a tick was dropped or repeated")
    theirs, ours = (min(side, key=median) for side in zip(*rounds, strict=True))
    detail = f"SimPy {median(theirs) * 1e6:.1f} us, psigene {median(ours) * 1e6:.1f} us"
    yield Figure("median lateness", median(theirs) / median(ours), "x", detail, 5)
    drift = median(ours[-ticks // 4 :]) - median(ours[: ticks // 4])
    yield Figure("drift", abs(drift) * 1e6, "us", at_most=50)
    yield Figure(
        "core, ticking", core_share(lambda: in_psigene(ticks)), "%", at_most=10
    )
    idle = Simulation(speed=1, backend="python")
    yield Figure(
        "core, idle", core_share(lambda: idle.run(ticks * PERIOD)), "%", at_most=0.5
    )
