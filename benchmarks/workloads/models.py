"""Whole models. A "time" is a share of the other's time; any other ratio is a speed."""

from collections.abc import Iterator

from ..harness import Figure, ratio
from ..model_race import (
    COLD,
    COMPILED,
    PEER,
    PYTHON,
    WARM,
    Entrant,
    Timings,
    best_of,
    compiled_speed,
    default_time,
)

EVERY_SETTING = [PYTHON, COMPILED, COLD, WARM]
CONSTANT = (("modulating", False),)


def measure(quick: bool) -> Iterator[Figure]:
    yield from _school(quick)
    yield from _settings("hoist", best_of("hoist", EVERY_SETTING, quick), at_least=30)
    yield from _with_peer("harbour", "SimPy", quick)
    yield from _with_peer("market", "by hand", quick)


def _settings(model: str, best: Timings, **target: float) -> Iterator[Figure]:
    yield compiled_speed(model, best, **target)
    yield default_time(model, best, COLD)
    yield default_time(model, best, WARM)


def _school(quick: bool) -> Iterator[Figure]:
    constant, its_check = Entrant("compiled", CONSTANT), Entrant("python", CONSTANT)
    best = best_of("school", [*EVERY_SETTING, constant, its_check], quick)
    yield from _settings("school", best, at_least=30)
    paces = {"modulating": best[COMPILED].pace, "constant": best[constant].pace}
    yield ratio("school, time modulating", paces, at_most=2)


def _with_peer(model: str, peer: str, quick: bool) -> Iterator[Figure]:
    best = best_of(model, [*EVERY_SETTING, PEER], quick)
    yield from _settings(model, best)
    for name, entrant in ("Python", PYTHON), ("compiled", COMPILED):
        paces = {peer: best[PEER].pace, name: best[entrant].pace}
        yield ratio(f"{model}, {name} to peer", paces)
