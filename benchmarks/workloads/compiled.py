"""The compiled back end, once it is under way; times are per event, or per room and step."""

import random
from collections.abc import Generator, Iterator
from functools import partial
from typing import Any

import simpy
from psigene import Simulation
from psigene.study import Recorder, Scenario

from generated import herd_model, tanks_model
from generated.campus import Radiator, Room

from .. import campus_by_hand as campus
from ..harness import Figure, Trial, event_count, sizes
from ..herd import Walker
from ..long_runs import LongRun, Runner, outrun
from ..tank_farm import in_simpy

HOUSE = "examples/house/house.toml"


def measure(quick: bool) -> Iterator[Figure]:
    draw = random.Random(0).randint
    for count in sizes(quick):
        yield _tanks("aligned", [30.0] * count, quick, 100 if count == 10 else 300)
    for count in sizes(quick):
        intervals = [draw(20_000, 40_000) / 1000 for _ in range(count)]
        yield _tanks("scattered", intervals, quick, 30)
    for houses, steps in [(1, 2000), (111, 200), (11_111, 10)][: 2 if quick else 3]:
        yield from _campus(houses, steps)
    yield _controlled_campus(111, 200)
    yield _herd(1000, 100)
    yield _house(days=2 if quick else 7)


def _tanks(kind: str, intervals: list[float], quick: bool, target: float) -> Figure:
    rate = sum(1 / interval for interval in intervals)
    end = round(event_count(len(intervals), quick) / rate) + 0.0005
    sim = Simulation(backend="compiled")
    tanks = [sim.add(tanks_model.Tank(interval=each)) for each in intervals]
    ours = LongRun(Runner(sim.run, lambda: [tank.level for tank in tanks]), end)
    rival = partial(in_simpy, intervals, [end])
    return outrun(
        f"{kind}, {len(tanks):,}", "SimPy", rival, ours, round(end * rate), target
    )


def _campus_run(sim: Simulation, steps: int) -> LongRun:
    rooms = campus.all_of(sim, Room)
    runner = Runner(sim.run, lambda: [room.temperature for room in rooms])
    return LongRun(runner, steps * campus.DT)


def _campus(houses: int, steps: int) -> Iterator[Figure]:
    ours, rooms = _campus_run(campus.campus(houses, "compiled"), steps), 9 * houses

    def against(name: str, build: Any, tolerance: float, **target: float) -> Figure:
        rival = partial(campus.roughly, tolerance, build, houses, steps)
        label = f"campus, {rooms:,}, {name}"
        return outrun(label, name, rival, ours, rooms * steps, **target)

    target = 100 if houses == 1 else 150
    yield against("SimPy", campus.with_simpy, campus.EULER_TOLERANCE, at_least=target)
    yield against("SciPy", campus.with_scipy, 1e-9, at_least=3)
    speed = against("Numba", campus.with_numba, 1e-9)
    yield Figure(
        f"{speed.label}, time", 1 / speed.value, "x", speed.detail, at_most=1.5
    )


def _controlled_campus(houses: int, steps: int) -> Figure:
    """A Python callback reads ten rooms, and writes their radiators, after every step."""
    sim = campus.campus(houses, "compiled")
    radiators = campus.all_of(sim, Radiator)[::100]

    def control() -> None:
        for radiator in radiators:
            radiator.rating = 1500.0 if radiator.room.temperature < 30.0 else 0.0

    sim.every(campus.DT, control)
    rival = partial(
        campus.roughly, campus.EULER_TOLERANCE, campus.with_simpy, houses, steps
    )
    ours = _campus_run(sim, steps)
    return outrun(
        "campus, 999, controller", "SimPy", rival, ours, 9 * houses * steps, 25
    )


def _herd(count: int, steps: int) -> Figure:
    def herd(kind: Any) -> list[Any]:
        draw = random.Random(1)
        walkers = [kind(3.0 * at, draw.uniform(0.5, 1.5)) for at in range(count)]
        for at, walker in enumerate(walkers):
            walker.leader = walkers[at + 1] if at + 1 < count else None
            walker.neighbours = draw.sample(walkers, 3)
        return walkers

    def walk(
        env: simpy.Environment, walker: Walker
    ) -> Generator[simpy.Event, None, None]:
        while True:
            yield env.timeout(1.0)
            walker.walk(1.0)

    def rival() -> Trial:
        env, walkers = simpy.Environment(), herd(Walker)
        for walker in walkers:
            env.process(walk(env, walker))
        env.run(until=1e-6)
        return Trial(
            lambda: env.run(steps + 0.5), lambda: [w.position for w in walkers]
        )

    sim = Simulation(backend="compiled")
    twins = [sim.add(walker) for walker in herd(herd_model.Walker)]
    ours = LongRun(Runner(sim.run, lambda: [each.position for each in twins]), steps)
    return outrun(f"herd, {count:,}", "SimPy", rival, ours, count * steps, 100)


def _house(days: int) -> Figure:
    scenario, span = Scenario.load(HOUSE), days * 86400

    def house(backend: Any) -> Runner:
        sim = scenario.build(backend=backend)
        recorder = Recorder(sim, "*.temperature", every=3600)
        sim.run(until=0)
        return Runner(sim.run, lambda: recorder.to_dataframe().to_numpy().tolist())

    def rival() -> Trial:
        run_until, result = house("python")
        return Trial(partial(run_until, span), result)

    ours = LongRun(house("compiled"), span)
    return outrun("house, recorded hourly", "Python", rival, ours, span // 30, 50)
