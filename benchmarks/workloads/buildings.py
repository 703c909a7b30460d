"""Case 900 of ASHRAE 140 against EnergyPlus, and the office; times are the processor's."""

import re
import resource
import subprocess
import sys
import time
import tomllib
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from psigene import Simulation
from psigene.compiled.report import explain
from psigene.study import Scenario

from examples.ashrae140.results import load_scenario, solve

from ..commands import python
from ..harness import Figure, ratio

CHECKOUT = Path(__file__).parents[2]
REFERENCE = CHECKOUT.parent / "shared" / "ashrae140"
WEATHER = REFERENCE / "725650TYCST.epw"
OFFICE = CHECKOUT / "examples" / "office" / "office.toml"
_SHARED = (
    "Outdoors",
    "Ground",
    "Calendar",
    "Layer",
    "PV",
    "Battery",
    "Tariff",
    "Meter",
)


def measure(quick: bool) -> Iterator[Figure]:
    if REFERENCE.is_dir():
        yield from _against_energyplus()
    yield _office()
    yield from _growth(20 if quick else 1000)


def _seconds(action: Callable[[], object]) -> float:
    start = time.process_time()
    action()
    return time.process_time() - start


def _energyplus() -> float:
    command = [sys.executable, REFERENCE / "energyplus.py", "900"]
    return float(subprocess.check_output(command, text=True).split()[0].split(",")[2])


def _against_energyplus() -> Iterator[Figure]:
    """Each of ours builds the model, warms it up and sums up the year."""
    year = partial(solve, load_scenario(), "900", WEATHER)
    year()
    script = f"import sys, runpy; sys.path.append({str(CHECKOUT)!r}); "
    script += "runpy.run_module('examples.ashrae140', run_name='__main__')"
    with TemporaryDirectory() as scratch:
        (folder := Path(scratch, "work")).mkdir()
        command = partial(
            python, folder, "-c", script, "--weather", str(WEATHER), "900"
        )
        cold = command().seconds
        turns = [(_energyplus(), _seconds(year), command().seconds) for _ in range(3)]
    theirs, again, warm = map(min, zip(*turns, strict=True))
    peer = {"EnergyPlus": theirs}
    yield ratio("a further year", peer | {"psigene": again}, at_least=15)
    yield ratio("the command, warm", peer | {"psigene": warm}, at_least=1)
    yield ratio("the command, cold", peer | {"psigene": cold})


def _office() -> Figure:
    """A week in spring, when it heats and cools."""
    scenario = Scenario.load(OFFICE)
    build = partial(scenario.build, start="2025-04-21", warm_up="1 d")
    sims = build(backend="python"), build(backend="compiled")
    turns = [[_seconds(partial(s.advance, "7 d")) for s in sims] for _ in range(3)]
    if len({sim["meter"].cost for sim in sims}) > 1:
        raise AssertionError("the back ends give different results")
    if any(each.obstacles for each in explain(sims[1]).verdicts):
        raise AssertionError("the office does not compile wholly")
    slow, fast = map(min, zip(*turns, strict=True))
    return ratio("office, compiled", {"Python": slow, "compiled": fast}, at_least=30)


def _growth(many: int) -> Iterator[Figure]:
    """Per zone, in a row of offices that share walls, against one office."""
    with TemporaryDirectory() as scratch:
        scenarios = {n: _row_of(n, Path(scratch)) for n in (1, many)}
        costs = {n: _costs(each, 5 * n) for n, each in scenarios.items()}
    for (name, small), large in zip(
        costs[1].items(), costs[many].values(), strict=True
    ):
        detail = f"{small:,.1f} at 5 zones, {large:,.1f} at {5 * many:,}"
        yield Figure(f"growth of {name}", large / small, "x", detail, at_most=2)


def _started(scenario: Scenario) -> Simulation:
    sim = scenario.build(backend="compiled")
    sim.advance("10 min")
    return sim


def _costs(scenario: Scenario, zones: int) -> dict[str, float]:
    """Tracing would take minutes for many zones, so there the whole process's peak counts."""
    if is_small := zones <= 100:
        _started(scenario)
        tracemalloc.start()
        _started(scenario)
        kilobytes = tracemalloc.get_traced_memory()[1] / 1e3
        tracemalloc.stop()
    began = time.process_time()
    sim = _started(scenario)
    starting, days = time.process_time() - began, max(1, 500 // zones)
    running = _seconds(partial(sim.advance, days * 86400)) / days
    if not is_small:
        kilobytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    costs = {"µs a day": running * 1e6, "µs to start": starting * 1e6, "kB": kilobytes}
    return {name: cost / zones for name, cost in costs.items()}


def _row_of(count: int, folder: Path) -> Scenario:
    """Each office has its own plant, and a wall to the one before it."""
    text = OFFICE.read_text("utf-8")
    tables = {k: v for k, v in tomllib.loads(text).items() if k[0].isupper()}
    own = "|".join(n for k, v in tables.items() if k not in _SHARED for n in v)
    lines = [
        'model = "psigene.parts.generated"',
        "start = 2025-04-22",
        'default_step = "5 min"',
    ]
    for section in re.findall(r"^\[[A-Z].*?(?=^\[|\Z)", text, re.DOTALL | re.MULTILINE):
        heading, _, body = section.partition("\n")
        lines.append(heading)
        if re.split(r"\W", heading)[1] in _SHARED:
            lines.append(body)
        else:
            lines += (
                re.sub(rf'(?m)(^|")({own})\b', rf"\1\2_{n}", body) for n in range(count)
            )
        if heading == "[Wall]":
            party = 'party_{0} = {{ zone = "west_{0}", beyond = "east_{1}", layers = ["brick"], area = 9 }}'
            lines += (party.format(n, n - 1) for n in range(1, count))
    (path := folder / f"row_{count}.toml").write_text("\n".join(lines), "utf-8")
    return Scenario.load(path)
