from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from psigene import Simulation, active_object
from psigene.runtime.overrides import override, release

HOUR, DAY = 3600, 86400
BERLIN = ZoneInfo("Europe/Berlin")
MODEL = """
from dataclasses import dataclass, field
from enum import Enum

class Mode(Enum):
    ECO = 1
    COMFORT = 2

@dataclass
class Room:
    level: float = 0.0
    mode: Mode = Mode.ECO
    log: list[object] = field(default_factory=list)

class Cellar(Room):
    pass

@dataclass
class Lamp:
    room: Room | None = None
    log: list[object] = field(default_factory=list)

    def note(self, new: float, old: float) -> None:
        self.log.append((old, new))
"""
WATCH = """
Bind Observer
    target = Lamp
    source = room
    attribute = level
    action = note
End
Bind Observer
    target = Room
    attribute = level
    code = self.log.append(new)
End
"""


def schedule(*rows, attribute="level"):
    table = "\n".join(f"| {row} |" for row in rows)
    return f"Bind Schedule\ntarget = Room\nattribute = {attribute}\ntimetable =\n{table}\nEnd\n"


def machine(*rows, more=""):
    table = "\n".join(f"| {row} |" for row in rows)
    return f"Bind StateMachine\ntarget = Room\ntransitions =\n{table}\n{more}\nEnd\n"


@pytest.mark.parametrize("kind", ["Room", "Cellar"])
def test_observers_see_each_real_change_once(folder, kind):
    app, sim = folder.load(MODEL, WATCH), Simulation()
    room = getattr(app, kind)()
    lamps = [sim.add(app.Lamp(room)) for _ in range(2)]
    sim.add(room)
    for value in 1.0, 1, 2.0:
        room.level = value
    assert room.log == [1, 2]
    assert [lamp.log for lamp in lamps] == [[(0, 1), (1, 2)]] * 2
    assert type(room).__setattr__ is object.__setattr__


def test_an_observer_follows_its_relation_until_removed(folder):
    app, sim = folder.load(MODEL, WATCH), Simulation()
    lamp, first, second = map(sim.add, [app.Lamp(), app.Room(), app.Room()])
    lamp.room = first
    lamp.room = second  # equal, but another object
    first.level, second.level = 1, 2
    sim.remove(lamp)
    second.level = 3
    sim.add(lamp)
    second.level = 4
    assert lamp.log == [(0, 2), (3, 4)]


def test_nan_after_nan_is_no_change(folder):
    room = Simulation().add(folder.load(MODEL, WATCH).Room())
    room.level = float("nan")
    room.level = float("nan")
    assert len(room.log) == 1


def test_a_transition_completes_before_the_next_event(folder):
    bindings = machine(
        "a | b | go | | data > 1 | self.fire('back'); self.log.append('action')",
        "* | a | back",
        more="states =\n| a | | self.log.append('exit') |\n| b | self.log.append('entry') |",
    )
    room = Simulation().add(folder.load(MODEL, bindings).Room())
    room.fire("go", 1)
    assert room.log == []
    room.fire("go", 2)
    assert (room.state, room.log) == ("a", ["exit", "action", "entry"])
    with pytest.raises(ValueError, match="no event 'og'"):
        room.fire("og")


@pytest.mark.parametrize("copy", ["fork", "snapshot"])
def test_a_simulation_is_not_copied_within_a_transition(folder, sim, copy):
    app = folder.load(MODEL, machine("a | b | go | | | data()"))
    room = sim.add(app.Room(), "hall")
    with pytest.raises(RuntimeError, match=r"hall.* is within a transition"):
        room.fire("go", getattr(sim, copy))
    assert getattr(sim, copy)()


def test_timeouts_end_with_the_state_and_with_the_object(folder, sim):
    app = folder.load(MODEL, machine("a | b | | 10 s", "a | a | again"))
    kept, removed = sim.add(app.Room()), sim.add(app.Room())
    sim.send(kept, "again", delay=5)
    sim.remove(removed)
    sim.run(until=14)
    assert kept.state == "a"
    sim.run(until=15)
    assert (kept.state, removed.state) == ("b", "a")
    with pytest.raises(ValueError, match="no state 'c'"):
        sim.add(app.Room(state="c"))


def test_a_manual_value_holds_until_the_next_switch(folder, sim):
    app = folder.load(MODEL, schedule("22:00 | 16", "06:30 | 21"))
    room = sim.add(app.Room())
    sim.run(until=7 * HOUR)
    room.level = 25
    sim.run(until=22 * HOUR - 1)
    assert room.level == 25
    sim.run(until=22 * HOUR)
    assert room.level == 16


def test_a_weekly_timetable_honours_the_start(folder, make_sim):
    rows = "0:00 | Mode.COMFORT | SAT - mon, Wednesday", "0:00 | Mode.ECO | tue thu-Fri"
    app = folder.load(MODEL, schedule(*rows, attribute="mode"))
    sim = make_sim(start=datetime.fromisoformat("2025-01-03 23:00"))  # a Friday
    room, modes = sim.add(app.Room()), []
    for time in 0, *range(HOUR, 7 * DAY, DAY):
        sim.run(until=time)
        modes.append(room.mode.value)
    assert modes == [1, 2, 2, 2, 1, 2, 1, 1]


def test_switch_points_do_not_drift_in_a_year(folder, make_sim):
    app = folder.load(MODEL, schedule("6:00 | 1", "18:00 | 2") + WATCH)
    sim = make_sim(start=datetime.fromisoformat("2025-01-01 00:00:00.123457"))
    sim.run(until=1 / 3)
    room = sim.add(app.Room())
    sim.run(until=1)
    for count in range(730):
        assert sim.step()
        assert sim.now == pytest.approx((6 + 12 * count) * HOUR - 0.123457, abs=1e-8)
        assert room.level == 1 + count % 2


@pytest.mark.parametrize(
    ("bindings", "message"),
    [
        (schedule("24:00 | 1"), "`24:00` is not a time of day"),
        (schedule("6 | 1"), "`6` is not a time of day"),
        (schedule("6:00 | 1 | Mon-Fry"), "`mon-fry` is not a day"),
        (schedule("6:00 | 1", "06:00 | 2 | weekend"), "this time on Saturday"),
        (schedule("6:00 | 'warm'"), "is not of type float"),
        (schedule("6:00 | self.level"), "cannot refer to it"),
        (machine("a | c | go", more="states =\n| a |\n| b |"), "no state `c`"),
        (machine("a | b | go", more="initial = c"), "no state `c`"),
        (machine("a | b | go", "bb | a | go"), "leads to the state `bb`"),
        (
            machine("on | Off | go", "off | on | go", "on | off | x"),
            "did you mean `off`",
        ),
        (machine("a | b | go | | self.state != 'c'"), "`state` is never `c`"),
        (machine("a | b | go | | self.state in ('a', 'c')"), "`state` is never `c`"),
        (machine("a | b"), "neither an `event`"),
        (machine("a | b | go | 1 s"), "not both"),
        (machine("a | b | go | | | | self.level"), "make it the `guard`"),
        (machine("a | b | | | | | self.levle"), "did you mean `level`"),
        (machine("a | b | | | | | self.level", "a | a | | | | | self.level"), "never"),
        (machine("a | b | go", "a | a | go"), "never taken"),
        (WATCH.replace("= level", "= levle"), "did you mean `level`"),
        (WATCH.replace("action = note", ""), "nothing is to happen"),
    ],
)
def test_refusals(folder, bindings, message):
    assert message in folder.refusal(MODEL, bindings)


def test_a_resumed_schedule_writes_the_value_of_the_moment(folder, sim):
    app = folder.load(MODEL, schedule("6:00 | 21", "22:00 | 16"))
    room = sim.add(app.Room())
    sim.run(until=HOUR)
    active_object(room).suspend()
    sim.run(until=7 * HOUR)
    assert room.level == 16
    active_object(room).resume()
    writes = [(sim.now / HOUR, room.level) for _ in range(3) if sim.step()]
    assert writes == [(7, 21), (22, 16), (30, 21)]


def levels_seen(folder, make_sim, start, *rows):
    """The local time and the scheduled value, every half hour."""
    sim = make_sim(start=datetime.fromisoformat(start).replace(tzinfo=BERLIN))
    room, seen = sim.add(folder.load(MODEL, schedule(*rows)).Room()), []
    for half in range(6):
        sim.run(until=half * 1800)
        seen.append(f"{sim.date:%H:%M}={room.level:g}")
    return " ".join(seen)


def test_a_switch_in_the_skipped_hour_comes_when_the_clock_jumps(folder, make_sim):
    rows = "0:00 | 1", "2:30 | 2", "4:00 | 3"
    seen = levels_seen(folder, make_sim, "2025-03-30 01:00", *rows)
    assert seen == "01:00=1 01:30=1 03:00=2 03:30=2 04:00=3 04:30=3"


def test_the_repeated_hour_is_scheduled_twice(folder, make_sim):
    rows = "0:00 | 1", "2:30 | 2", "3:00 | 3"
    seen = levels_seen(folder, make_sim, "2025-10-26 01:30", *rows)
    assert seen == "01:30=1 02:00=1 02:30=2 02:00=1 02:30=2 03:00=3"


@pytest.mark.parametrize("year", [2025, 2269])
@pytest.mark.parametrize("zone", ["Europe/Berlin", "Australia/Lord_Howe"])
def test_switches_keep_to_the_local_clock_for_years(folder, make_sim, zone, year):
    app = folder.load(MODEL, schedule("6:00 | 1", "18:00 | 2"))
    sim = make_sim(start=datetime(year, 7, 1, 0, 0, 0, 123457, ZoneInfo(zone)))
    room = sim.add(app.Room())
    sim.step()
    for count in range(1500):
        room.level = 0  # A jump of the clock must not undo this.
        sim.step()
        shown = f"{sim.date + timedelta(milliseconds=1):%H:%M:%S}"
        assert (shown, room.level) == [("06:00:00", 1), ("18:00:00", 2)][count % 2]


def test_an_event_that_the_machine_lacks_is_refused_on_arrival(folder, sim):
    room = sim.add(folder.load(MODEL, machine("a | b | go")).Room(), "den")
    sim.send(room, "own", delay=1)
    sim.send(room, "og", delay=2)
    active_object(room).on("own", room.log.append)
    with pytest.raises(
        ValueError, match="den has no event 'og'; its events are: go, own"
    ):
        sim.run(until=2)
    assert len(room.log) == 1


def test_the_note_on_a_failing_timeout_names_the_object(folder, sim):
    app = folder.load(MODEL, machine("a | b | | 1 s | | self.level /= 0"))
    sim.add(app.Room(), "den")
    with pytest.raises(ZeroDivisionError) as caught:
        sim.run(until=2)
    assert caught.value.__notes__ == [
        "in the timeout 'after 1 s' of den at t = 1 s",
        "generated from app.bind:5: | a | b | | 1 s | | self.level /= 0 |",
    ]


def test_a_timeout_does_not_end_a_state_that_was_assigned_since(folder, sim):
    rows = "a | b | | 5 s", "b | c | | 5 s"
    room = sim.add(folder.load(MODEL, machine(*rows)).Room())
    sim.run(until=4)
    room.state = "b"
    sim.run(until=6)
    assert room.state == "b"


@pytest.mark.parametrize(
    ("held", "log"), [("a", "+a -a +a -a +b"), ("b", "+a -a +b -b +a -a +b")]
)
def test_a_machine_rests_while_its_state_is_overridden(folder, sim, held, log):
    states = [
        f"| {s} | self.log.append('+{s}') | self.log.append('-{s}') |" for s in "ab"
    ]
    rows = "a | b | | 6 s", "b | a | | 6 s"
    app = folder.load(MODEL, machine(*rows, more="\n".join(["states =", *states])))
    room = sim.add(app.Room())
    sim.run(until=1)
    with pytest.raises(ValueError, match="no state 'c'"):
        override(room, "state", "c")
    override(room, "state", held)
    sim.run(until=100)
    assert room.state == held
    release(room, "state")
    sim.run(until=106)
    assert (room.state, room.log) == ("b", log.split())
