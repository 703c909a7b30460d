"""The example on each pattern's page, and the house, go on alike when copied."""

import copy
import pickle
import re
from contextlib import chdir
from pathlib import Path
from threading import Thread

import psigene
import pytest
from psigene.compiled.engine.analysis import Analysis
from psigene.live import serve
from psigene.live.remote import Remotes
from psigene.study import Scenario
from psigene.testing import generate_and_import

from examples.house import predictive

CHECKOUT = Path(__file__).parents[2]
PAGES = sorted(CHECKOUT.glob("patterns/*/*.md"))
BLOCK = re.compile(r"^```(\w+)\n(?:# (\S+\.\w+)\n)?(.*?)^```", re.DOTALL | re.MULTILINE)
# For the examples that keep no object.
UNNAMED = {
    "MethodAlias": "[Pump()]",
    "FollowRelationAndSum": "[lamp := Lamp(40), Room([lamp])]",
    "Traversal": "[room := Room([shared]), House([room])]",
}


def values(sim):
    return [
        (sim.name_of(obj), name, repr(value))
        for obj in sim
        for name in dir(obj)
        if not name.startswith("_")
        if isinstance(value := getattr(obj, name, None), float | int | str)
    ]


def assert_copies_go_on_alike(sim):
    sim.speed = None
    copies = [sim.fork(), copy.deepcopy(sim), pickle.loads(pickle.dumps(sim))]
    before = values(sim)
    for each in copies:
        each.advance(7200)
    assert values(sim) == before
    sim.advance(7200)
    assert [values(each) for each in copies] == [values(sim)] * 3


def test_the_pages_cover_the_catalog(folder):
    listed = re.findall(r"^  (\w+)", folder.psigene("list").out, re.MULTILINE)
    bound = [p.stem for p in PAGES if f"Bind {p.stem}" in p.read_text("utf-8")]
    assert sorted(bound) == sorted(listed)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_pattern(page, folder, make_sim, monkeypatch):
    script, sims = "", []
    for language, name, text in BLOCK.findall(page.read_text("utf-8")):
        if name:
            folder.write(name, text)
        elif language == "python":
            script += text
    for bindings in folder.root.glob("*.bind"):
        module = generate_and_import(bindings)

    def simulation(**options):
        sims.append(make_sim(**options))
        return sims[-1]

    monkeypatch.setattr(psigene, "Simulation", simulation)
    names = {}
    with chdir(folder.root):
        exec(script, names)  # noqa: S102 - the page's own example
    if not sims:
        sim = simulation()
        for value in [*names.values(), *eval(UNNAMED.get(page.stem, "[]"), names)]:
            if type(value).__module__ == module.__name__:
                sim.add(value)
    assert any(map(list, sims))
    for sim in sims:
        while sim.is_running:  # in a thread of the example's
            sim.stop()
        assert_copies_go_on_alike(sim)


def test_forks_restores_and_variants_of_the_house_compile_nothing(monkeypatch):
    scenario = Scenario.load(CHECKOUT / "examples/house/house.toml")
    sim = scenario.build(backend="compiled")
    sim.run(until=3600)
    snapshot, translated = sim.snapshot(), []
    steps = Analysis.steps
    monkeypatch.setattr(Analysis, "steps", lambda *a: translated.append(a) or steps(*a))
    fork, variant = sim.fork(), scenario.build(backend="compiled")
    variant["kitchen"].setpoint = 23.0
    sim.restore(snapshot)
    for each in fork, variant, sim:
        each.advance(60)
        assert each.is_compiled
    assert_copies_go_on_alike(sim)
    assert translated == []
    fork["kitchen"].gains = 7  # No program so far has had an int there.
    fork.advance(60)
    assert len(translated) == 1


def test_prediction_is_cheaper_than_an_early_start_and_warmer_than_a_late_one():
    early, late = (predictive.live(predictive.by_timetable(hour)) for hour in (3, 6))
    planned = predictive.live(predictive.by_foresight)
    assert planned.energy < early.energy * 0.98
    assert planned.too_cold < late.too_cold / 2
    guessed = predictive.live(predictive.by_prediction)
    assert guessed != planned and guessed.energy < early.energy * 0.98


def test_a_copy_of_a_connected_proxy_writes_nothing(folder, sim):
    app = folder.load(
        "class Room:\n    setpoint: float = 20.0\nclass Dial:\n    position: float = 0.0",
        """
        Bind SensuatorServer; target = Room; attribute = setpoint; End
        Bind AttributeProxy; target = Dial; attribute = position
            name = "den.setpoint"; connected = is_linked
        End
        """.replace("; ", "\n        "),
    )
    house = psigene.Simulation(speed=1)
    den = house.add(app.Room(), "den")
    with serve(house) as server:
        runner = Thread(target=house.run, args=[20], daemon=True)
        runner.start()
        dial = sim.add(app.Dial(address=f"http://127.0.0.1:{server.port}"), "dial")
        sim.speed = 1
        while not dial.is_linked and sim.now < 10:
            sim.run(until=sim.now + 0.02)
        for each in sim.fork(), copy.deepcopy(sim), pickle.loads(pickle.dumps(sim)):
            assert each["dial"].position == 20
            each["dial"].position = 30
            each.advance(1)
            each.service(Remotes).close()
        assert dial.is_linked
        sim.service(Remotes).close()
        house.post(house.stop)
        runner.join()
    assert (den.setpoint, dial.position) == (20, 20)
