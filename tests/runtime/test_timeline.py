import math

import pytest
from psigene import Simulation, Timeline


def test_the_ends_hold_without_a_period():
    line = Timeline((10, 20), (1.0, 3.0), linear=True)
    assert [line.at(time) for time in (0, 15, 20, 99)] == [1, 2, 3, 3]
    assert [line.until_next(time) for time in (0, 10, 20)] == [10, 10, math.inf]


def test_a_period_joins_the_last_point_to_the_first():
    line = Timeline((10, 20), (1.0, 3.0), period=30, linear=True)
    assert (line.at(0), line.at(45), line.until_next(0)) == (2, 2, 10)


@pytest.mark.parametrize("error", [-4e-9, 0, 4e-9])
def test_a_rounding_error_does_not_miss_a_point(error):
    line = Timeline((0, 20), ("a", "b"), period=30)
    assert (line.at(30 + error), line.until_next(30 + error)) == ("a", 20)
    assert (line.at(50 + error), line.until_next(50 + error)) == ("b", 10)


@pytest.mark.parametrize("times", [(1,), (2, 1), (0, 30), (0, math.nan)])
def test_bad_times_are_refused(times):
    with pytest.raises(ValueError, match="time"):
        Timeline(times, (1, 2), period=30)


class Nurse:
    pass


def test_a_timeline_of_objects_leads_to_the_forks_own():
    sim = Simulation()
    day, night = sim.add(Nurse(), "day"), sim.add(Nurse(), "night")
    day.rota = Timeline((0, 12), (day, night))
    fork = sim.fork()
    assert fork["day"].rota.at(13) is fork["night"]
    sim.restore(sim.snapshot())
    assert day.rota.at(13) is night


def test_times_may_be_any_durations():
    tariff = Timeline([0, "1 h"], [0.2, 0.3], period="2 h")
    assert tariff == Timeline((0, 3600), (0.2, 0.3), 7200)
