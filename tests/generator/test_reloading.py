"""A process that lives on, as a notebook's does, runs what the files now say."""

import importlib
import sys

import pytest
from psigene.study import Scenario
from psigene.testing import generate_and_import

TANKS = """
class Tank:
    calls = 0
    def update(self): self.calls += 1
"""
PLANT = """
Classes tanks
Bind ContinuousComputation
    target = Tank
    compute = update
    interval = 30 s
End
"""


@pytest.fixture(params=["with bytecode", "without"])
def plant(folder, request, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", request.param == "without")
    folder.write("pyproject.toml", "")
    folder.write("tanks.py", TANKS)
    folder.write("plant.bind", PLANT)
    folder.write("plant.toml", 'model = "generated.plant"\n[Tank.tank]')
    folder.write("runs/plant.py", "from parts import build")
    build = "def build(sim): sim.add(Tank(), 'tank')"
    folder.write("runs/parts.py", f"from generated.plant import Tank\n{build}")
    folder.psigene("generate")
    return folder


def tank(folder, scenario="plant.toml", backend="python"):
    sim = Scenario.load(folder.root / scenario).build(backend=backend)
    sim.run(until=60)
    return sim["tank"]


def regenerate(folder):
    folder.write("plant.bind", PLANT.replace("30 s", "10 s"))
    folder.psigene("generate")


@pytest.mark.parametrize(
    "scenario, backend", [("plant.toml", "compiled"), ("runs/plant.py", "python")]
)
def test_a_scenario_follows_the_binding_and_the_classes(plant, scenario, backend):
    assert tank(plant, scenario, backend).calls == 2
    regenerate(plant)
    assert tank(plant, scenario, backend).calls == 6
    plant.write("tanks.py", TANKS.replace("+= 1", "+= 2"))
    assert tank(plant, scenario, backend).calls == 12


def test_a_module_that_the_user_has_imported_is_renewed_too(plant):
    sys.path.insert(0, str(plant.root))
    for name in ("generated", "generated.plant"):
        sys.modules.pop(name, None)
    importlib.import_module("generated.plant")
    regenerate(plant)
    assert tank(plant).calls == 6


def test_the_classes_stay_the_same_while_nothing_changes(plant):
    model = generate_and_import(plant.root / "plant.bind")
    assert type(tank(plant)) is type(tank(plant)) is model.Tank


def test_generate_and_import_follows_the_classes(plant):
    generate_and_import(plant.root / "plant.bind")
    plant.write("tanks.py", TANKS.replace("= 0", "= 7"))
    assert generate_and_import(plant.root / "plant.bind").Tank.calls == 7
