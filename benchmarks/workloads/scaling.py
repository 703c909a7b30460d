"""How time and memory grow when a model is ten times the size; and starting up."""

import gc
import json
import time
import tracemalloc
from collections.abc import Callable, Iterator
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from timeit import timeit

from psigene import Simulation, live
from psigene.study import Recorder, Scenario

from ..commands import Cost, psigene, python
from ..factory import write_factory
from ..harness import Figure

MOST_GROWTH = 12
OBJECTS = 300  # not fewer: Python keeps the integers up to 256 for free

_CLASSES = """\
from dataclasses import dataclass


@dataclass
class Crate:
    period: float = 60.0
    ripeness: float = 0.0

    def ripen(self, dt: float) -> None:
        self.ripeness += 1e-6 * dt


@dataclass
class Cell(Crate):
    neighbour: "Cell | None" = None
"""

_BINDINGS = """\
Classes cold_store

Bind ContinuousComputation
    target   = Crate
    compute  = ripen
    interval = period
End

Bind DisplayAttribute
    target    = Crate
    attribute = ripeness
End

Bind ThermalMass
    target          = Cell
    getHeatCapacity = 5e4
End

Bind ThermalJunction
    target      = Cell
    b           = neighbour
    conductance = 3
End
"""

Work = Callable[[], object]


class Store:
    """A ring of cold cells, or loose crates. Each case prepares and returns its work."""

    def __init__(self, folder: Path, kind: str, count: int) -> None:
        self.folder, self.count, self.listed = folder, count, 0
        self.file = folder / "store.toml"
        tables = [
            f"[{kind}.n{n}]\nperiod = {60 + n / count}\n"
            + f'neighbour = "n{(n + 1) % count}"\n' * (kind == "Cell")
            for n in range(count)
        ]
        heading = 'model = "stored.store"\nbackend = "python"\n'
        self.file.write_text(heading + "".join(tables))

    def load(self) -> Work:
        return self._running

    def add(self) -> Work:
        cls = type(self._running()["n0"])
        objects = [cls(period=60 + n / self.count) for n in range(self.count)]
        if hasattr(objects[0], "neighbour"):
            for obj, following in zip(objects, objects[1:] + objects[:1], strict=True):
                obj.neighbour = following
        sim = Simulation(backend="python")
        return lambda: (list(map(sim.add, objects)), sim.advance(90))

    def remove(self) -> Work:
        sim = self._running()
        objects = list(sim)
        return lambda: (list(map(sim.remove, objects)), sim.advance(90))

    def record(self) -> Work:
        sim = self._running()
        names = [f"n{n}.ripeness" for n in range(self.count)]

        def work() -> None:
            with Recorder(sim, names, every=30, out=self.folder / "ripeness.csv"):
                sim.advance(300)

        return work

    def plot(self) -> Work:
        from psigene.study import running

        scenario, picture = Scenario.load(self.file), self.folder / "store.png"
        sim = self._running()
        return lambda: running.run(scenario, sim, 400, None, picture)

    def fork(self) -> Work:
        return self._running().fork

    def serve(self) -> Work:
        sim = self._running()

        def work() -> None:
            with live.serve(sim) as server:
                sim.pause()
                listing = Thread(target=self._list_points, args=(sim, server.port))
                listing.start()
                sim.run()
                listing.join()
            if self.listed != self.count:
                raise AssertionError(f"{self.listed} of {self.count} points are listed")

        return work

    def _list_points(self, sim: Simulation, port: int) -> None:
        self.listed = 0
        try:
            with closing(HTTPConnection("127.0.0.1", port, timeout=30)) as connection:
                connection.request("GET", "/api/points")
                self.listed = len(json.load(connection.getresponse())["points"])
        finally:
            sim.post(sim.stop)

    def _running(self) -> Simulation:
        sim = Scenario.load(self.file).build()
        sim.advance(90)
        return sim


def measure(quick: bool) -> Iterator[Figure]:
    with TemporaryDirectory() as name:
        yield from _starting(Path(name, "empty"))
        yield from _commands(Path(name), 20 if quick else 40)
        yield from _calls(Path(name, "store"), OBJECTS)


def _starting(folder: Path) -> Iterator[Figure]:
    folder.mkdir()

    def best(*arguments: str) -> float:
        return min(python(folder, *arguments).seconds for _ in range(3))

    bare = best("-c", "pass")
    for label, seconds in {
        "import psigene": best("-c", "import psigene"),
        "psigene --help": best("-m", "psigene", "--help"),
    }.items():
        detail = f"bare {bare * 1e3:.0f} ms, psigene {seconds * 1e3:.0f} ms"
        yield Figure(label, seconds / bare, "x", detail)


def _commands(root: Path, classes: int) -> Iterator[Figure]:
    folders = {root / f"factory{n}": n for n in (classes, 10 * classes)}
    for folder, count in folders.items():
        write_factory(folder, count)
    for command in "generate", "check", "explain":
        costs = [psigene(folder, command, "factory.bind") for folder in folders]
        yield from _growth(command, *costs)


def _calls(folder: Path, count: int) -> Iterator[Figure]:
    folder.mkdir()
    (folder / "pyproject.toml").write_text('[tool.psigene]\noutput = "stored"\n')
    (folder / "cold_store.py").write_text(_CLASSES)
    (folder / "store.bind").write_text(_BINDINGS)
    psigene(folder, "generate")
    cases = [(case, "Crate") for case in (Store.add, Store.remove)]
    cases += [(case, "Cell") for case in (Store.add, Store.remove, Store.load)]
    cases += [(case, "Cell") for case in (Store.record, Store.plot, Store.fork)]
    for case, kind in [*cases, (Store.serve, "Cell")]:
        case(Store(folder, kind, 3))()  # imports are not growth
        costs = [_cost(case, Store(folder, kind, n)) for n in (count, 10 * count)]
        yield from _growth(f"{case.__name__} {kind.lower()}s", *costs)


def _cost(case: Callable[[Store], Work], store: Store) -> Cost:
    seconds = min(
        timeit(case(store), timer=time.process_time, number=1) for _ in range(3)
    )
    tracemalloc.start()  # the model counts too, but not the making of it
    try:
        work = case(store)
        gc.collect()
        tracemalloc.reset_peak()
        work()
        return Cost(seconds, tracemalloc.get_traced_memory()[1])
    finally:
        tracemalloc.stop()


def _growth(label: str, small: Cost, large: Cost) -> Iterator[Figure]:
    detail = f"{small.seconds * 1e3:,.1f} ms, then {large.seconds * 1e3:,.1f} ms"
    slower, larger = large.seconds / small.seconds, large.memory / small.memory
    yield Figure(f"{label}, time", slower, "x", detail, at_most=MOST_GROWTH)
    yield Figure(f"{label}, memory", larger, "x", at_most=MOST_GROWTH)
