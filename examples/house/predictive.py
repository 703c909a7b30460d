"""Forks the house each night to find the latest time at which to start heating.

    python -m examples.house.predictive

That takes less energy than an early timetable, and is warmer than a late one.
The forks know the coming weather exactly, which a real controller does not.
"""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from psigene import Simulation
from psigene.study import Scenario

from .house import Room

HOUR = 3600
DAY = 24 * HOUR
STEP = HOUR // 2
NIGHTS = 3
BEDTIME, MORNING = -2 * HOUR, 7 * HOUR  # from midnight
SETBACK = 4.0  # K
TOLERANCE = 0.5  # K below its set point at which a room is too cold

Planner = Callable[[Simulation, float], float]


class Outcome(NamedTuple):
    energy: float  # kWh
    too_cold: float  # hours of the daytime, summed over the rooms


def rooms(house: Simulation) -> list[Room]:
    return [each for each in house if isinstance(each, Room)]


def shift_setpoints(house: Simulation, change: float) -> None:
    for room in rooms(house):
        room.setpoint += change


def cold_rooms(house: Simulation) -> int:
    return sum(room.temperature < room.setpoint - TOLERANCE for room in rooms(house))


def by_timetable(hour: int) -> Planner:
    return lambda house, midnight: midnight + hour * HOUR


def by_prediction(house: Simulation, midnight: float) -> float:
    """Wait for as long as a fork that waits one step more is still warm in time."""
    morning = midnight + MORNING
    while house.now < morning:
        trial = house.fork()
        trial.advance(STEP)
        shift_setpoints(trial, SETBACK)
        trial.run(until=morning)
        if cold_rooms(trial):
            break
        house.advance(STEP)
    return house.now


def live(preheating_time: Planner) -> Outcome:
    house = Scenario.load(Path(__file__).with_name("house.toml")).build()
    too_cold = 0.0
    house.run(until=DAY + BEDTIME)
    before = house["meter"].energy
    for midnight in range(DAY, (NIGHTS + 1) * DAY, DAY):
        shift_setpoints(house, -SETBACK)
        house.run(until=preheating_time(house, midnight))
        shift_setpoints(house, SETBACK)
        house.run(until=midnight + MORNING)
        while house.now < midnight + DAY + BEDTIME:
            too_cold += cold_rooms(house) * 300 / HOUR
            house.advance(300)
    return Outcome(house["meter"].energy - before, too_cold)


def main() -> None:
    planners = {f"from {hour}:00": by_timetable(hour) for hour in (3, 6)}
    for label, planner in (planners | {"predictive": by_prediction}).items():
        energy, too_cold = live(planner)
        print(f"{label:<11}{energy:6.1f} kWh {too_cold:5.2f} room-hours too cold")


if __name__ == "__main__":
    main()
