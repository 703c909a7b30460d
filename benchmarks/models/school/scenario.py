"""Two storeys, each of six classrooms along a corridor, in January."""

from itertools import pairwise

from psigene import Simulation

from generated.school import (
    Boiler,
    Damper,
    Glazing,
    HeatedFloor,
    Masonry,
    Outdoors,
    Room,
    Timetable,
)

UNTIL = 2 * 86_400


def build(sim: Simulation, modulating: bool = True) -> None:
    """Unless it is `modulating`, conductances are constant while all controllers run."""
    outdoors, timetable = sim.add(Outdoors()), sim.add(Timetable())
    boiler = sim.add(Boiler(outdoors))
    lower, upper = (_storey(sim, timetable, outdoors) for _ in range(2))
    for below, above in zip(lower, upper, strict=True):
        sim.add(Masonry(below, above, below.area, 0.8))
        sim.add(Masonry(above, outdoors, above.area, 0.25))
    for room in lower + upper:
        sim.add(HeatedFloor(room, boiler, modulating))
        sim.add(Damper(room, outdoors, modulating))


def _storey(sim: Simulation, timetable: Timetable, outdoors: Outdoors) -> list[Room]:
    corridor = sim.add(Room(timetable, 80.0))
    rooms = [corridor]
    for azimuth in 20.0, 200.0:
        row = [sim.add(Room(timetable, 56.0 + 4 * n, 22 + 3 * n)) for n in range(3)]
        for room in row:
            sim.add(Masonry(room, outdoors, 18.0, 0.4))
            sim.add(Masonry(room, corridor, 26.0, 1.5))
            sim.add(Glazing(room, outdoors, 9.0, azimuth))
        for room, neighbour in pairwise(row):
            sim.add(Masonry(room, neighbour, 21.0, 1.5))
        rooms += row
    return rooms
