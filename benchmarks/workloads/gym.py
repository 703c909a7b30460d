"""Episodes of Gymnasium environments against undisturbed runs, and 64 copies on two cores."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
from psigene.gym import Env, Forecast, VectorEnv
from psigene.study import Scenario

from ..harness import Figure

EXAMPLES = Path(__file__).parents[2] / "examples"
HOUSE, OFFICE = EXAMPLES / "house/house.toml", EXAMPLES / "office/office.toml"
DAY, STEPS = 86_400, 96
KITCHEN = {
    "observe": ["Room.*.temperature"],
    "act": {"kitchen.setpoint": (15, 25)},
    "cost": "meter.energy",
    "step": "15 min",
    "episode": "1 d",
}
VALVES = KITCHEN | {
    "observe": ["Zone.*.temperature", "hour", Forecast("tariff.price", "6 h", "1 h")],
    "act": {"Radiator.*.valve": (0, 1)},
    "cost": {"cost": 1, "too_cold_kh": 2},
}
WINTER = {"start": ("2025-01-01", "2025-02-28")}
EPISODES = {
    "house": (HOUSE, KITCHEN),
    "house, nine switches": (HOUSE, KITCHEN | {"act": {"Radiator.*.power": [0, 1500]}}),
    "house, reward function": (
        HOUSE,
        KITCHEN | {"reward": lambda sim: -abs(sim["kitchen"].temperature - 20)},
    ),
    "house, drawn start": (HOUSE, KITCHEN | WINTER),
    "office": (OFFICE, VALVES),
    "office, drawn start": (OFFICE, VALVES | WINTER),
}


def _seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def _play(env: Env | VectorEnv, actions: list[object]) -> object:
    env.reset()
    for action in actions:
        result = env.step(action)
    return result


def _actions(env: Env | VectorEnv) -> list[object]:
    env.action_space.seed(0)
    return [env.action_space.sample() for _ in range(STEPS)]


def _medians(pairs: list[tuple[float, float]]) -> tuple[float, float, float]:
    """Those of the ratio, and of each side."""
    first, second = map(median, zip(*pairs, strict=True))
    return median(a / b for a, b in pairs), first, second


def _episode(label: str, rounds: int) -> Figure:
    """The undisturbed run is timed within a kernel that is under way, on its first days."""
    path, options = EPISODES[label]
    env, sim = Env(path, **options), Scenario.load(path).build(backend="compiled")
    play, snapshot = partial(_play, env, _actions(env)), sim.snapshot()
    pairs = []
    for _ in range(rounds + 3):
        sim.restore(snapshot)
        sim.advance(900)
        pairs.append((_seconds(play), _seconds(partial(sim.advance, DAY))))
    ratio, episode, day = _medians(pairs[3:])
    detail = f"episode {episode * 1e3:.2f} ms, day {day * 1e3:.2f} ms, {STEPS / episode:,.0f} steps/s"
    figure = Figure(label, ratio, "x", detail)
    return figure._replace(at_most=1.5) if label == "house" else figure


def _copies(count: int, rounds: int) -> Figure:
    one, two = (VectorEnv(HOUSE, count, workers=n, **KITCHEN) for n in (1, 2))
    actions = _actions(one)
    if not np.array_equal(*(_play(each, actions)[0] for each in (one, two))):
        raise AssertionError("one worker and two give different observations")
    plays = [partial(_play, each, actions) for each in (one, two)]
    pairs = [tuple(map(_seconds, plays)) for _ in range(rounds + 2)]
    two.close()
    ratio, *seconds = _medians(pairs[2:])
    slow, fast = (count * STEPS / each for each in seconds)
    detail = f"one worker {slow:,.0f} steps/s, two {fast:,.0f}"
    figure = Figure(f"{count} copies, two workers", ratio, "x", detail)
    return figure._replace(at_least=1.7) if count == 64 else figure


def measure(quick: bool) -> Iterator[Figure]:
    for label in list(EPISODES)[:1] if quick else EPISODES:
        yield _episode(label, 20 if quick else 100)
    for count in (64,) if quick else (4, 64, 512):
        yield _copies(count, 3 if quick else max(5, 1280 // count))
