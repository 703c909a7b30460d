"""Plans each night, on a forecast, the latest time at which to start heating.

    python -m examples.house.predictive

A fork runs on the evening's forecast, whose error `Outside` states. A snapshot takes it
back for each start that is tried. The house itself then meets the true weather.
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


def by_thermostat(house: Simulation, midnight: float) -> float:
    """The set points hold all night."""
    return house.now


def by_timetable(hour: int) -> Planner:
    return lambda house, midnight: midnight + hour * HOUR


def by_prediction(house: Simulation, midnight: float) -> float:
    return latest_start(house.fork(forecast=True), midnight + MORNING)


def by_foresight(house: Simulation, midnight: float) -> float:
    """A plain fork knows the true weather, as no real controller does."""
    return latest_start(house.fork(), midnight + MORNING)


def latest_start(trial: Simulation, morning: float) -> float:
    """Wait for as long as a start that is one step later is still warm in time."""
    start = trial.now
    while start < morning:
        trial.run(until=start + STEP)
        unheated = trial.snapshot()
        shift_setpoints(trial, SETBACK)
        trial.run(until=morning)
        if cold_rooms(trial):
            break
        trial.restore(unheated)
        start += STEP
    return start


def live(preheating_time: Planner, nights: int = NIGHTS) -> Outcome:
    house = Scenario.load(Path(__file__).with_name("house.toml")).build()
    too_cold = 0.0
    house.run(until=DAY + BEDTIME)
    before = house["meter"].energy
    for midnight in range(DAY, (nights + 1) * DAY, DAY):
        shift_setpoints(house, -SETBACK)
        house.run(until=preheating_time(house, midnight))
        shift_setpoints(house, SETBACK)
        house.run(until=midnight + MORNING)
        while house.now < midnight + DAY + BEDTIME:
            too_cold += cold_rooms(house) * 300 / HOUR
            house.advance(300)
    return Outcome(house["meter"].energy - before, too_cold)


def main() -> None:
    planners = {
        "thermostat": by_thermostat,
        "from 3:00": by_timetable(3),
        "from 6:00": by_timetable(6),
        "forecast": by_prediction,
        "foresight": by_foresight,
    }
    for label, planner in planners.items():
        energy, too_cold = live(planner, nights=14)
        print(f"{label:<11}{energy:6.1f} kWh {too_cold:5.2f} room-hours too cold")


if __name__ == "__main__":
    main()
