from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import psigene
import pytest
from psigene import Simulation, Switch, active_object
from psigene.compiled.report import explain
from psigene.runtime.dates import parse_dates
from psigene.runtime.overrides import override

HOUR, DAY = 3600, 86400
MODEL = """
from dataclasses import dataclass, field
from datetime import time

@dataclass
class Site:
    holidays: list[str] = field(default_factory=list)

@dataclass
class Room:
    level: float = 0.0
    count: int = 0
    site: Site | None = None
    opens: float | str | time = 6.0
    comfort: float = 21.0
    rise: float = 0.0
    days: str = "daily"
    total: float = 0.0

    def steer(self, now: float) -> None:
        self.total += self.level * now
        self.opens = 5.0 + now / 7000 % 3
        self.comfort = 20.0 + now / 9000 % 2
"""
FLEXIBLE = "self.opens | self.comfort | self.days | | self.rise", "22:00 | 16"


def schedule(*rows, more="", attribute="level"):
    table = "\n".join(f"| {row} |" for row in rows)
    roles = f"target = Room\nattribute = {attribute}\n{more}\ntimetable =\n{table}"
    return f"Bind Schedule\n{roles}\nEnd\n"


def started(folder, bindings, start=datetime(2025, 1, 6), **values):
    sim = Simulation(backend="python", start=start, default_step="10 min")
    return sim, sim.add(folder.load(MODEL, bindings).Room(**values), "den")


def levels(sim, *hours):
    return [sim.run(until=hour * HOUR) or sim["den"].level for hour in hours]


class Plain:
    pass


def test_a_ramp_is_straight_and_is_the_only_time_awake(folder):
    sim, room = started(folder, schedule("23:00 | 10", "7:05 | 20 | | | 50 min"))
    seen = [(sim.now / 60, room.level) for _ in range(9) if sim.step()]
    ramp = [(minute, 10 + (minute - 425) / 5) for minute in range(430, 480, 10)]
    assert seen == [(0, 10), (425, 10), *ramp, (475, 20), (1380, 10)]


@pytest.mark.parametrize("year", [2023, 2099])
def test_seasons_and_holidays_agree_with_the_calendar(year):
    start = datetime(year, 11, 8, 13, tzinfo=ZoneInfo("Europe/Berlin"))
    sim = Simulation(start=start)
    rows = [
        Switch("6:00", 3, "Mon-Fri", "15 Oct - 29 Feb"),
        Switch("6:00", 2, "Mon-Fri"),
        Switch("6:00", 1, "weekend"),
        Switch("18:00", 0),
    ]
    once = date(year + 1, 7, 14)
    plan = psigene.Schedule(sim.add(Plain()), rows, ["24 Dec - 2 Jan", once])
    for number in range(1, 800):
        day = start.date() + timedelta(number)
        of_year = day.month, day.day
        is_free = day.weekday() > 4 or day == once or not (1, 2) < of_year < (12, 24)
        expected = 1 if is_free else 2 if (3, 1) <= of_year < (10, 15) else 3
        morning = sim.time_of(datetime.combine(day, time(6)))
        assert (plan.at(morning - 1), plan.at(morning)) == (0, expected), day


def test_a_season_is_slept_through_across_both_jumps_of_the_clock(folder):
    start = datetime(2025, 1, 6, tzinfo=ZoneInfo("Europe/Berlin"))
    rows = "6:00 | 1 | | 1 Dec", "6:00 | 2 | | 1 Feb"
    sim, room = started(folder, schedule(*rows), start)
    seen = [(f"{sim.date:%d %b %H:%M}", room.level) for _ in range(3) if sim.step()]
    assert seen == [("06 Jan 00:00", 1), ("01 Feb 06:00", 2), ("01 Dec 06:00", 1)]


def test_named_holidays_are_days_of_their_own(folder):
    rows = "0:00 | 1 | Mon-Sat", "0:00 | 2 | Sun", "0:00 | 3 | holidays"
    sim, _ = started(folder, schedule(*rows, more="holidays = 7 Jan"))
    assert levels(sim, 0, 24, 48, 144) == [1, 3, 1, 2]


def test_changed_attributes_take_effect_within_a_step(folder):
    sim, room = started(folder, schedule(*FLEXIBLE), opens="7:05")
    assert levels(sim, 7.08, 7.09) == [16, 21]
    override(room, "comfort", 24.0)
    assert levels(sim, 7.2) == [24]
    room.opens, room.rise = time(8), 2.0
    assert levels(sim, 7.4, 8.5, 10) == [16, 18, 24]
    room.days = "weekend"
    assert levels(sim, 10.2) == [16]
    room.opens = 28800
    with pytest.raises(ValueError, match="give the hours since midnight"):
        sim.advance(600)


def test_a_value_set_by_hand_outlasts_the_change_of_another_row(folder):
    sim, room = started(folder, schedule(*FLEXIBLE))
    sim.run(HOUR)
    room.level, room.comfort = 5.0, 23.0
    assert levels(sim, 2) == [5]
    active_object(room).suspend()
    active_object(room).resume()
    assert levels(sim, 2, 6) == [16, 23]


def test_holidays_follow_a_link(folder):
    rows = "0:00 | 1 | Mon-Fri", "0:00 | 0 | weekend"
    app = folder.load(MODEL, schedule(*rows, more="holidays = self.site.holidays"))
    sim = Simulation(backend="python", start=datetime(2025, 1, 6))
    room = sim.add(app.Room(site=sim.add(app.Site(["6 Jan"]))), "den")
    assert levels(sim, 1) == [0]
    room.site = sim.add(app.Site())
    assert levels(sim, 2) == [1]
    room.site.holidays = [date(2025, 1, 6)]
    assert levels(sim, 3) == [0]
    with pytest.raises(ValueError, match="the schedule of den: `Easter` is not a date"):
        room.site.holidays = ["Easter"]


def test_a_controller_steers_a_schedule_in_machine_code(folder):
    steering = "Bind ContinuousComputation\ntarget = Room\ncompute = steer\nEnd"
    bindings = schedule(*FLEXIBLE, "12:00 | 3 | Sun | Mar", more="holidays = 28 Mar")
    app, totals = folder.load(MODEL, bindings + steering), []
    for backend in "python", "compiled":
        start = datetime(2025, 3, 27, tzinfo=ZoneInfo("Europe/Berlin"))
        sim = Simulation(backend=backend, start=start, default_step=600)
        room = sim.add(app.Room(rise=0.5))
        sim.run(6 * DAY)
        totals.append(room.total)
    assert totals[0] == totals[1]
    assert sim.is_compiled
    assert "exit" not in str(explain(sim)) and "but for" not in str(explain(sim))


@pytest.mark.parametrize(
    ("texts", "first", "last"),
    [
        ("25 Dec|dec 25|25th of December|25.12.|25/12|12/25|25-Dec", "12-25", "12-25"),
        (
            "2025-12-25|Thursday, December 25, 2025|25.12.2025|25-Dec-2025|12/25/2025",
            "2025-12-25",
            "2025-12-25",
        ),
        ("24-26 Dec|Dec 24\u201326|24.12.-26.12.|24.-26.12.", "12-24", "12-26"),
        ("Oct-Feb|October to February|1 Oct .. Feb. 29", "10-01", "02-29"),
        (
            "24 Dec - 2 Jan 2026|2025-12-24/2026-01-02|Dec 24, 2025 until Jan 2",
            "2025-12-24",
            "2026-01-02",
        ),
        ("Feb 2025", "2025-02-01", "2025-02-28"),
    ],
)
def test_dates_are_read_as_people_write_them(texts, first, last):
    for text in texts.split("|"):
        (span,) = parse_dates(text)
        ends = [str(day)[5 * span.is_yearly :] for day in (span.first, span.last)]
        assert ends == [first, last], text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("01/02", "day or the month first"),
        ("1-Jan-25", "not a date"),
        ("24, 25 Dec", "`24` is not a date"),
        ("summer", "not a date"),
        ("2025-01-00", "not a date"),
        ("Dec 9999", "no day of the calendar"),
        ("29 Feb 2025", "no day of the calendar"),
        ("26-24 Dec", "ends before it begins"),
        ("2025-03-01 - 2025-02-01", "ends before it begins"),
    ],
)
def test_what_is_no_clear_date_is_refused(text, message):
    with pytest.raises(ValueError, match=message):
        parse_dates(text)


@pytest.mark.parametrize(
    ("bindings", "message"),
    [
        (schedule("6:00 | 1 | | 31 Apr"), "`31 Apr` is no day of the calendar"),
        (schedule("6:00 | 1 | | | 2"), "has no unit"),
        (schedule("6:00 | 1 | | | 1 h", attribute="count"), "only a float"),
        (schedule("6:00 | 1 | | May", "6 am | 2 | | may"), "an earlier row"),
        (schedule("self.opnes | 1"), "did you mean `opens`"),
        (schedule("6:00 | 1", more="holidays = days"), "write `self.days`"),
        ("Bind Schedule\ntarget = Room\nattribute = level\nEnd", "needs either"),
    ],
)
def test_refusals(folder, bindings, message):
    assert message in folder.refusal(MODEL, bindings)


def test_dates_need_a_start_and_a_first_value(folder):
    app = folder.load(MODEL, schedule("0:00 | 1 | | 2025-02-01"))
    with pytest.raises(ValueError, match="of den: it has dates; give the simulation"):
        Simulation().add(app.Room(), "den")
    sim = Simulation(start=datetime(2025, 1, 1))
    sim.add(app.Room(), "den")
    with pytest.raises(ValueError, match="of den has no value yet"):
        sim.run(0)
