import math
import pickle
import subprocess
import sys
from datetime import timedelta

import pytest
from psigene import Duration, Simulation
from psigene.live import Feed, Points, Publication, Refused, publish
from psigene.live.points import write_all
from psigene.runtime.overrides import override, release

CLASSES = """
from dataclasses import dataclass
from enum import Enum
from typing import Annotated, NamedTuple

class Above(NamedTuple):
    gt: float

class Mode(Enum):
    ECO = 1
    FULL = 2

@dataclass
class Fan:
    tag: str = "fan"
    flow: Annotated[float, "m³/s", Above(0)] = 1.0
    stage: int = 0
    mode: Mode = Mode.ECO
    _trim: float = 0.0

    def noise(self) -> float:
        return 40 / self.stage

    @property
    def trim(self) -> float:
        return self._trim

    @trim.setter
    def trim(self, value: float) -> None:
        if value > 1:
            raise ValueError("too much")
        self._trim = value
"""
BINDINGS = "".join(
    f"Bind {pattern}\n target = Fan\n attribute = {attribute}\n {more}\nEnd\n"
    for pattern, attribute, more in [
        ("SensorServer", "flow", ""),
        ("DisplaySlider", "flow", "maximum = 5"),
        ("SensorServer", "noise", ""),
        ("BinarySensorServer", "stage", 'name = self.tag + "/on"'),
        ("ActuatorServer", "stage", 'name = self.tag + "/stage"'),
        ("SensuatorServer", "mode", ""),
        ("SensuatorServer", "trim", ""),
    ]
)


class Dial:
    def __init__(self):
        self.angle = self.turns = 0.0

    def turn(self):
        self.turns += 1
        self.angle = self.turns


@pytest.fixture
def fan_class(folder):
    return folder.load(CLASSES, BINDINGS).Fan


@pytest.fixture
def plant(fan_class):
    sim = Simulation()
    sim.add(fan_class(), "a")
    return sim


def points(sim):
    return sim.service(Points).by_name


def test_bindings_merge_and_take_bounds_from_annotations(plant):
    flow = points(plant)["a.flow"]
    assert (flow.unit, flow.maximum, flow.slider, flow.read()) == ("m³/s", 5, True, 1)
    for value in (0, 5.1, True, "1", math.nan):
        with pytest.raises(Refused, match=r"a\.flow takes"):
            flow.check(value)


def test_types(plant):
    found = points(plant)
    assert (found["fan/on"].read(), found["a.noise"].read()) == (False, None)
    with pytest.raises(Refused, match="whole number"):
        found["fan/stage"].write(1.5)
    found["fan/stage"].write(2.0)
    found["a.mode"].write("FULL")
    assert (repr(plant["a"].stage), plant["a"].mode.value) == ("2", 2)
    names = ("fan/on", "fan/stage", "a.noise", "a.mode")
    assert [found[name].read() for name in names] == [True, None, 20, "FULL"]


def test_a_setter_that_refuses_undoes_the_other_writes(plant):
    flow, trim = points(plant)["a.flow"], points(plant)["a.trim"]
    with pytest.raises(Refused, match="too much"):
        write_all([(flow, 2), (trim, 2)])
    assert (flow.read(), flow.overridden, trim.overridden) == (1, False, False)


def test_the_highest_priority_holds_a_point(plant):
    flow = points(plant)["a.flow"]
    flow.write(2, priority=12)
    flow.write(3, priority=5)
    flow.write(4)
    plant["a"].flow = 1.5
    assert flow.priority_array == {5: 3, 8: 4, 12: 2}
    seen = []
    for priority in (1, 5, 12, 8):
        flow.release(priority)
        seen.append((flow.read(), flow.priority))
    assert seen == [(3, 5), (4, 8), (4, 8), (1.5, None)]
    for priority in (0, 17, 8.0, True):
        with pytest.raises(Refused, match="from 1 to 16"):
            flow.write(2, priority)


def test_two_points_of_one_attribute_share_an_array(plant):
    publish(plant["a"], Publication("stage", "again", writable=True))
    points(plant)["fan/stage"].write(1, priority=3)
    points(plant)["again"].write(2)
    assert (plant["a"].stage, points(plant)["again"].priority) == (1, 3)


def test_a_refused_group_of_writes_leaves_the_array_as_it_was(plant):
    flow, mode, trim = (points(plant)[n] for n in ("a.flow", "a.mode", "a.trim"))
    flow.write(2, priority=3)
    flow.write(3)
    mode.write("ECO", priority=12)
    with pytest.raises(Refused, match="too much"):
        write_all([(flow, 4), (mode, "FULL"), (trim, 2)])
    assert (flow.priority_array, mode.priority_array) == ({3: 2, 8: 3}, {12: "ECO"})


def test_a_waiting_write_that_the_setter_refuses_is_dropped(plant, caplog):
    trim = points(plant)["a.trim"]
    for priority, value in {1: 0.1, 2: 7, 3: 0.3}.items():
        trim.write(value, priority)
    trim.release(1)
    assert trim.priority_array == {3: 0.3}
    assert "too much" in caplog.text


def test_code_that_overrides_or_releases_has_the_last_word(plant):
    flow = points(plant)["a.flow"]
    flow.write(2, priority=3)
    flow.write(3, priority=12)
    override(plant["a"], "flow", 4.0)
    assert flow.priority_array == {3: 4, 12: 3}
    release(plant["a"], "flow")
    assert (flow.read(), flow.priority_array) == (1, {})
    override(plant["a"], "flow", 5.0)
    assert flow.priority_array == {8: 5}


def test_the_array_goes_along_with_every_copy(plant):
    flow = points(plant)["a.flow"]
    flow.write(2, priority=3)
    flow.write(3, priority=12)
    copies = [plant.fork(), pickle.loads(pickle.dumps(plant)), plant]
    snapshot = plant.snapshot()
    flow.release(3)
    flow.release(12)
    flow.write(4, priority=1)
    plant.restore(snapshot)
    for copy in copies:
        flow = points(copy)["a.flow"]
        assert flow.priority_array == {3: 2, 12: 3}
        flow.release(3)
        assert copy["a"].flow == 3


def test_the_array_holds_in_a_compiled_run():
    sim = Simulation(backend="compiled")
    dial = sim.add(Dial(), "dial")
    sim.every(1, dial.turn)
    publish(dial, Publication("angle", readable=True, writable=True))
    angle = points(sim)["dial.angle"]
    angle.write(-1, priority=3)
    angle.write(-2)
    seen = []
    for priority in (3, 8):
        sim.advance(10)
        angle.release(priority)
        seen.append(dial.angle)
    assert seen == [-2, dial.turns] and dial.turns >= 20


def test_points_follow_objects_and_names_are_unique(plant, fan_class):
    assert "b.flow" not in points(plant)
    plant.add(fan_class(), "b")
    with pytest.raises(ValueError, match="both published as 'fan/on'"):
        points(plant)
    plant.remove(plant["a"])
    assert {point.object for point in points(plant).values()} == {"b"}


def test_a_feed_leaves_the_service_fit_for_pickling(plant):
    with Feed.of(plant).subscribe():
        plant.run(1)
        assert isinstance(pickle.loads(pickle.dumps(plant.service(Points))), Points)


def test_a_slow_subscriber_keeps_only_the_latest(plant):
    feed = Feed(plant)
    with feed.subscribe() as slow:
        feed.sample()
        assert slow.take().complete
        for plant["a"].flow in (2.0, 3.0, math.inf):
            feed.sample()
        assert b'"values":{"a.flow":null}' in slow.take().json
        feed.sample()
        assert slow.take() is None


def test_importing_is_light():
    code = "import sys, psigene.live; print({'fastapi', 'lark'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_a_duration_is_read_as_seconds_and_takes_text():
    class Oven:
        rest: Duration = timedelta(minutes=5)

    sim = Simulation()
    publish(sim.add(Oven(), "oven"), Publication("rest", readable=True, writable=True))
    point = sim.service(Points).by_name["oven.rest"]
    assert point.read() == 300
    point.write("15 min")
    with pytest.raises(Refused, match="takes seconds, or text"):
        point.write("soon")
    with pytest.raises(Refused, match="takes at least 0"):
        point.write(-5)
    assert point.unit == "s"
    with Feed.of(sim).subscribe() as updates:
        sim.run(0)
        assert updates.take("1 s").values == {"oven.rest": 900}
