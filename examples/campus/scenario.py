"""Houses of three by three heated rooms, which share one outside."""

import random

from psigene import Simulation

from generated.campus import Outside, Radiator, Room, Wall

INNER_WALL, OUTER_WALL = 25.0, 30.0  # W/K


def build(sim: Simulation, houses: int = 1) -> None:
    rng = random.Random(sim.seed)
    outside = sim.add(Outside(), "outside")
    for _ in range(houses):
        rooms = [sim.add(Room(rng.uniform(18, 22))) for _ in range(9)]
        for at, room in enumerate(rooms):
            sim.add(Radiator(room, setpoint=rng.uniform(19, 22)))
            sim.add(Wall(room, outside, OUTER_WALL))  # the middle room's is its roof
            if at % 3:
                sim.add(Wall(room, rooms[at - 1], INNER_WALL))
            if at >= 3:
                sim.add(Wall(room, rooms[at - 3], INNER_WALL))
