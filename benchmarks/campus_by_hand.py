"""The campus example as psigene runs it, and as people would write it by hand.

Each function builds a Trial whose result is the rooms' temperatures.
"""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import simpy
from psigene import Simulation
from scipy.sparse import coo_array, diags_array, tril
from scipy.sparse.linalg import splu

from examples.campus.scenario import build
from generated.campus import Radiator, Room, Wall

from .harness import Trial

DT = 30.0  # s
HALF_BAND = 0.5  # K
EULER_TOLERANCE = 0.1  # K: under explicit Euler, a thermostat may switch a step apart


class Roughly:
    """Temperatures that equal others within a tolerance."""

    def __init__(self, temperatures: object, tolerance: float) -> None:
        self.values, self.tolerance = np.array(temperatures), tolerance

    def __eq__(self, other: object) -> bool:
        return bool(np.abs(self.values - other).max() <= self.tolerance)


def roughly(tolerance: float, build: Callable[..., Trial], *arguments: int) -> Trial:
    run, result = build(*arguments)
    return Trial(run, lambda: Roughly(result(), tolerance))


def campus(houses: int, backend: Any = "python") -> Simulation:
    sim = Simulation(backend=backend)
    build(sim, houses)
    return sim


def all_of(sim: Simulation, kind: type) -> list[Any]:
    return [each for each in sim if isinstance(each, kind)]


def with_psigene(houses: int, steps: int, backend: Any = "python") -> Trial:
    sim = campus(houses, backend)
    sim.run(until=0)
    return Trial(
        lambda: sim.run(until=steps * DT),
        lambda: [room.temperature for room in all_of(sim, Room)],
    )


class SimPyRoom:
    """One process a room: a thermostat, and an explicit Euler step."""

    def __init__(self, env: simpy.Environment, radiator: Radiator) -> None:
        self.temperature = radiator.room.temperature
        self.capacity = radiator.room.capacity
        self.setpoint, self.rating = radiator.setpoint, radiator.rating
        self.heating = False
        self.walls: list[tuple[Any, float]] = []
        env.process(self.live(env))

    def live(self, env: simpy.Environment) -> Iterator[simpy.Event]:
        while True:
            if self.temperature < self.setpoint - HALF_BAND:
                self.heating = True
            elif self.temperature > self.setpoint + HALF_BAND:
                self.heating = False
            yield env.timeout(DT)
            flow = self.rating if self.heating else 0.0
            for neighbour, conductance in self.walls:
                flow += conductance * (neighbour.temperature - self.temperature)
            self.temperature += flow * DT / self.capacity


def with_simpy(houses: int, steps: int) -> Trial:
    sim, env = campus(houses), simpy.Environment()
    rooms = {id(each.room): SimPyRoom(env, each) for each in all_of(sim, Radiator)}
    for wall in all_of(sim, Wall):
        a, b = rooms[id(wall.a)], rooms.get(id(wall.b), wall.b)
        a.walls.append((b, wall.conductance))
        if isinstance(b, SimPyRoom):
            b.walls.append((a, wall.conductance))
    env.run(until=1)
    return Trial(
        lambda: env.run(until=steps * DT + 1),
        lambda: [room.temperature for room in rooms.values()],
    )


class Rooms(NamedTuple):
    """Arrays with an item for each room."""

    temperature: Any
    inertia: Any  # capacity / DT
    from_outside: Any
    low: Any
    high: Any
    rating: Any
    power: Any


def as_arrays(houses: int) -> tuple[Rooms, Any]:
    """The rooms, and the factors of an implicit step's matrix."""
    sim = campus(houses)
    radiators, walls = all_of(sim, Radiator), all_of(sim, Wall)
    count = len(radiators)
    number = {id(each.room): at for at, each in enumerate(radiators)}
    temperature, capacity, setpoint, rating = np.array(
        [(r.room.temperature, r.room.capacity, r.setpoint, r.rating) for r in radiators]
    ).T.copy()
    a = [number[id(wall.a)] for wall in walls]
    b = [number.get(id(wall.b), count) for wall in walls]  # the outside is last
    links = coo_array(([w.conductance for w in walls], (a, b)), shape=(count + 1,) * 2)
    links = (links + links.T).tocsr()[:count]
    matrix = diags_array(capacity / DT + links.sum(axis=1)) - links[:, :count]
    factors = splu(
        matrix.tocsc(),
        permc_spec="MMD_AT_PLUS_A",
        diag_pivot_thresh=0.0,
        relax=1,
        options={"SymmetricMode": True},
    )
    gain = links[:, [count]].toarray().ravel() * sim["outside"].temperature
    band = setpoint - HALF_BAND, setpoint + HALF_BAND
    rooms = Rooms(temperature, capacity / DT, gain, *band, rating, np.zeros(count))
    return rooms, factors


def with_scipy(houses: int, steps: int) -> Trial:
    (temperature, inertia, gain, low, high, rating, power), factors = as_arrays(houses)

    def run() -> None:
        for _ in range(steps):
            np.copyto(power, rating, where=temperature < low)
            power[temperature > high] = 0.0
            temperature[:] = factors.solve(inertia * temperature + gain + power)

    return Trial(run, temperature.tolist)


def with_numba(houses: int, steps: int) -> Trial:
    rooms, factors = as_arrays(houses)
    # Numbered as the factors number them, the rooms need no shuffling in a step.
    order = np.argsort(factors.perm_c)
    rooms = Rooms(*(column[order] for column in rooms))
    arrays = *rooms, *by_level(factors.L), 1 / factors.U.diagonal()
    kernel = compiled()
    kernel(0, *arrays)
    return Trial(
        lambda: kernel(steps, *arrays),
        lambda: rooms.temperature[factors.perm_c].tolist(),
    )


def by_level(lower: Any) -> tuple[Any, Any, Any]:
    """The entries below the diagonal, sorted so that neighbours are independent."""
    entries = tril(lower, -1).tocsc().tocoo()
    level = [0] * lower.shape[0]
    for row, column in zip(entries.row.tolist(), entries.col.tolist(), strict=True):
        level[row] = max(level[row], level[column] + 1)
    order = np.argsort(np.array(level)[entries.col], kind="stable")
    rows, columns = (each[order].astype(np.uint32) for each in entries.coords)
    return rows, columns, entries.data[order]


@cache
def compiled() -> Callable[..., None]:
    import numba

    @numba.njit(error_model="numpy")
    def run(steps, t, inertia, gain, low, high, rating, power, rows, cols, ls, pivots):
        last = len(ls) - 1
        for _ in range(steps):
            for at in range(len(t)):
                watts = rating[at] if t[at] < low[at] else power[at]
                watts = 0.0 if t[at] > high[at] else watts
                power[at] = watts
                t[at] = inertia[at] * t[at] + gain[at] + watts
            # The matrix is L D L', so one list of entries serves both ways.
            for entry in range(len(ls)):
                t[rows[entry]] -= ls[entry] * t[cols[entry]]
            for at in range(len(t)):
                t[at] *= pivots[at]
            for turn in range(len(ls)):
                entry = np.uint64(last - turn)
                t[cols[entry]] -= ls[entry] * t[rows[entry]]

    return run
