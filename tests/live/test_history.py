"""The server's history, and the end of a run as its streams tell it."""

import json
import math
import pickle
import signal
import tracemalloc
from dataclasses import dataclass
from enum import Enum
from functools import partial
from itertools import pairwise
from typing import Literal

import httpx
import pytest
from psigene import Simulation, live
from psigene.live import Publication

READ = partial(Publication, readable=True)

SWING = """
    from dataclasses import dataclass

    @dataclass
    class Swing:
        x: float = 1.0
        v: float = 0.0
"""
SWINGING = """
    Bind DifferentialEquations
        target = Swing
        equations =
            | state | rate    |
            | x     | self.v  |
            | v     | -self.x |
    End
    Bind SensorServer
        target    = Swing
        attribute = x
    End
"""


@dataclass
class Counter:
    count: int = 0
    is_odd: bool = False
    note: str = ""

    def tick(self):
        self.count += 1
        self.is_odd = not self.is_odd

    def inverse(self) -> float:
        return 1 / self.count


def counting(period=1.0):
    sim = Simulation(speed=1, backend="python")
    counter = sim.add(Counter(), "c")
    for member in "count", "is_odd", "note", "inverse()":
        live.publish(counter, READ(member))
    sim.every(period, counter.tick)
    sim.pause()
    return sim


def advance(client, seconds):
    assert client.post("/api/advance", json={"seconds": seconds}).is_success


def history(client, *names, **query):
    answer = client.get("/api/history", params={"name": names, **query}).json()
    return answer["times"], *(answer["values"][name] for name in names)


def gaps(times):
    return [later - earlier for earlier, later in pairwise(times)]


def events(response):
    return (json.loads(line[5:]) for line in response.iter_lines() if line)


@pytest.mark.parametrize("period", [1e-6, 30, 86_400 * 365])
def test_an_advance_is_sampled_on_the_time_scale_of_the_model(client_of, period):
    sim = counting(period)
    client = client_of(sim)
    sim.post(lambda: sim.advance(3000 * period))
    while (times := history(client)[0])[-1] < 2999 * period:
        pass
    times, counts = history(client, "c.count")
    assert counts == [round(time / period) for time in times]
    assert (counts[0], counts[-1]) == (0, 3000)
    assert max(gaps(counts)) <= 15


def test_values_have_their_types_and_text_has_no_history(client_of):
    client = client_of(counting())
    advance(client, 2)
    assert client.get("/api/history").text == (
        '{"times":[0.0,1.0,2.0],"values":{"c.count":[0,1,2],'
        '"c.is_odd":[false,true,false],"c.inverse":[null,1.0,0.5]}}'
    )
    for query, status, reason in (
        ("name=c.note", 422, "c.note has no history"),
        ("name=c.cont", 404, "did you mean `c.count`?"),
        ("samples=1", 422, "samples"),
        ("since=nan", 422, "since"),
        ("since=1h", 422, "the simulated time in seconds"),
        ("names=c.count", 422, "names"),
    ):
        answer = client.get(f"/api/history?{query}")
        assert answer.status_code == status and reason in answer.json()["detail"]


def test_the_past_of_a_choice_has_its_names(client_of):
    class Pump:
        gear: Enum("Gear", {"LOW": 10, "HIGH": 20})

    class Fan:
        gear: Literal["idle", "HIGH"] = "HIGH"

    sim, low, high = counting(), *Pump.__annotations__["gear"]
    pump, fan = sim.add(Pump(), "pump"), sim.add(Fan(), "fan")
    pump.gear = low
    sim.after(1, lambda: setattr(pump, "gear", high))
    sim.after(2, lambda: setattr(pump, "gear", "no gear"))
    for each in pump, fan:
        live.publish(each, READ("gear"))
    client = client_of(sim)
    advance(client, 2)
    _, *gears = history(client, "pump.gear", "fan.gear")
    assert gears == [["LOW", "HIGH", None], ["HIGH"] * 3]

    def replace_pump():
        sim.remove(pump)
        live.publish(sim.add(Fan(), "pump"), READ("gear"))

    sim.post(replace_pump)
    advance(client, 1)
    assert history(client, "pump.gear")[1] == [None, None, "HIGH", "HIGH"]


def test_a_part_of_the_history_is_asked_for(client_of):
    client = client_of(counting())
    advance(client, 100)
    assert history(client, since=59.5, samples=3) == ([59, 80, 100],)


def test_the_history_is_bounded_and_thinned_with_age():
    sim = counting()
    sim.speed = None
    sim.resume()
    with live.serve(sim) as server, httpx.Client(base_url=server.url) as client:
        for second in range(20_000):  # The end of each run is a sample.
            sim.run(second)
        times, counts = history(client, "c.count")
    assert times == counts
    assert (times[0], times[-1]) == (0, 19_999)
    assert 1500 <= len(times) <= 2000
    for time, gap in zip(times, gaps(times), strict=False):
        assert gap <= max(1, (times[-1] - time) / 100)


def test_ten_thousand_points_keep_to_the_bound_on_memory():
    sim = Simulation(backend="python")
    for number in range(10_000):
        live.publish(sim.add(Counter(), f"c{number}"), READ("count"))
    with live.serve(sim):
        sim.run(0)
        tracemalloc.start()
        try:
            for second in range(700):
                sim.run(second)
            _, peak = tracemalloc.get_traced_memory()
        finally:
            tracemalloc.stop()
    assert 20e6 < peak < 35e6


def test_points_come_and_go(client_of):
    sim = counting()

    def add(name, count):
        live.publish(sim.add(Counter(count), name), READ("count"))

    add("gone", 7)
    sim.at(2, lambda: sim.remove(sim["gone"]))
    sim.at(3, partial(add, "new", 9))
    client = client_of(sim)
    advance(client, 4)
    times, own, new = history(client, "c.count", "new.count")
    assert times == own == [0, 1, 2, 3, 4]
    assert new == [None, None, None, 9, 9]
    assert client.get("/api/history?name=gone.count").status_code == 404


def test_a_restore_takes_the_history_back(client_of):
    sim = counting()
    sim.advance(1)
    snapshot = sim.snapshot()
    client = client_of(sim)
    advance(client, 4)
    sim.post(partial(sim.restore, snapshot))
    sim.post(lambda: setattr(sim["c"], "count", 10))
    advance(client, 2)
    assert history(client, "c.count") == ([1, 2, 3], [10, 11, 12])


def test_copies_and_the_end_of_the_run_know_nothing_of_it():
    def build():
        sim = Simulation()
        live.publish(counter := sim.add(Counter(), "c"), READ("count"))
        for time in 1, 500:
            sim.at(time, counter.tick)
        return sim

    sim, alone = build(), build()
    with live.serve(sim) as server, httpx.Client(base_url=server.url) as client:
        for each in sim, alone:
            each.run(1)
        assert len(pickle.dumps(sim)) == len(pickle.dumps(alone))
        sim.fork().run(9000)
        sim.run()
        assert sim.now == 500
        assert history(client, "c.count") == ([0, 1, 500], [0, 1, 2])


@pytest.mark.parametrize("backend", ["python", "compiled"])
def test_equations_give_a_curve_and_the_same_results(swing, backend):
    sim, alone = Simulation(backend=backend), Simulation(backend=backend)
    for each in sim, alone:
        each.add(swing(), "swing")
    with live.serve(sim) as server, httpx.Client(base_url=server.url) as client:
        for each in sim, alone:
            each.run(10)
            each.run(20)
        times, xs = history(client, "swing.x")
    assert (sim["swing"].x, sim["swing"].v) == (alone["swing"].x, alone["swing"].v)
    assert max(gaps(times)) < 0.25
    assert xs == pytest.approx([math.cos(time) for time in times], abs=1e-4)


@pytest.fixture(scope="module")
def swing(module_folder):
    return module_folder.load(SWING, SWINGING).Swing


def test_a_compiled_day_of_the_house_has_curves(house_process):
    _, url = house_process("--paused", "--backend", "compiled")
    with httpx.Client(base_url=url, timeout=60) as client:
        advance(client, "1 d")
        times, energy, heated = history(client, "meter.energy", "kitchen.heated")
    assert times[-1] == 86_400 and max(gaps(times)) <= 450
    assert energy == sorted(energy) and len(set(energy)) > 100
    assert set(heated) == {True, False}


def test_a_quiet_stream_has_a_heartbeat_and_tells_the_end(client_of):
    client = client_of(counting(), until=2)
    with client.stream("GET", "/api/stream?history=true") as response:
        stream = events(response)
        assert next(stream)["complete"]
        assert next(stream)["values"] == {}
        advance(client, 5)
        last = next(event for event in stream if "history" in event)
    assert last["ending"] == {"reason": "finished", "message": None}
    assert last["history"] == client.get("/api/history").json()
    assert last["history"]["values"]["c.count"] == [0, 1, 2]


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_is_told_as_a_stop(house_process, sent):
    process, url = house_process()
    with httpx.stream("GET", f"{url}/api/stream", timeout=20) as response:
        stream = events(response)
        next(stream)
        process.send_signal(sent)
        *_, last = stream
    assert last["ending"]["reason"] == "stopped" and "history" not in last
