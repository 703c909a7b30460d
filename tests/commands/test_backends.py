import subprocess
import sys
from pathlib import Path

import pytest

HOUSE = Path(__file__).parents[2] / "examples/house"
CLASSES = """
from dataclasses import dataclass, field

@dataclass
class Tank:
    width: float
    level: float = 0.0
    spare: "Tank | None" = None
    feeds: list["Tank"] = field(default_factory=list)

    def fill(self, dt: float) -> None:
        self.level += dt / self.width

    def spill(self) -> None:
        if self.spare:
            print(self.level)

    def feed(self) -> None:
        for tank in self.feeds:
            print(tank.level)

class Probe:
    def __init__(self, port): self.port = port
    def poll(self) -> None: pass
"""
CALLS = ("Tank", "fill"), ("Tank", "spill"), ("Tank", "feed"), ("Probe", "poll")
BINDINGS = "".join(
    f"Bind ContinuousComputation\ntarget = {cls}\ncompute = {call}\nEnd\n"
    for cls, call in CALLS
)
SCENARIO = 'model = "generated.app"\nuntil = "1 h"\n{}\n[Tank.a]\nwidth = 2\n'


def words(outcome):
    assert (outcome.status, outcome.err) == (0, "")
    return " ".join(outcome.out.split())


@pytest.fixture
def plant(folder):
    folder.load(CLASSES, BINDINGS)
    folder.write("plant.toml", SCENARIO.format(""))
    return folder


def test_samples_reach_every_branch_and_nothing_is_written(folder):
    folder.write("model.py", CLASSES)
    folder.write("app.bind", "Classes model\n" + BINDINGS)
    told = words(folder.psigene("explain", "app.bind"))
    assert "for sample objects" in told
    assert "compiled Tank.fill(dt)" in told
    assert "Tank.spill(), but for the calls that reach: model.py:15: this calls" in told
    assert "Tank.feed(), but for the calls that reach: model.py:19: this calls" in told
    assert "unknown Probe.poll() no sample could be made" in told and "`port`" in told
    assert {each.name for each in folder.root.iterdir()} == {"model.py", "app.bind"}


def test_a_run_says_where_its_time_went(plant):
    told = words(plant.psigene("run", "plant.toml", "--backend=compiled", "--explain"))
    assert "compiled Tank.fill(dt)" in told
    assert " 360 calls in machine code" in told and " 1 compiling" in told


@pytest.mark.parametrize("name", ["house.bind", "house.toml"])
def test_the_whole_house_compiles(folder, name):
    told = words(folder.psigene("explain", HOUSE / name))
    assert "compiled ThermalNetwork.step(dt)" in told
    assert "Python" not in told and "unknown" not in told
    assert ("compiled Sampler.sample(now)" in told) == (name == "house.toml")


@pytest.mark.parametrize("name", ["app.bind", "plant.toml"])
def test_the_kernel_is_printed_without_llvmlite(plant, name, monkeypatch):
    monkeypatch.setitem(sys.modules, "llvmlite", None)
    kernel = plant.psigene("explain", name, "--kernel").out
    assert "inline call_0" in kernel and "number of .level" in kernel


def test_explaining_spares_the_file_that_a_script_records_to(plant):
    script = """
    from generated.app import Tank
    from psigene.study import Recorder

    def build(sim):
        sim.add(Tank(1.0))
        Recorder(sim, out="x.csv")
    """
    plant.write("script.py", script)
    plant.write("x.csv", "old")
    command = [sys.executable, "-m", "psigene", "explain", "script.py"]
    subprocess.run(command, cwd=plant.root, check=True)
    assert plant.read("x.csv") == "old"


@pytest.mark.parametrize(
    ("key", "options", "is_compiled"),
    [
        ("", [], False),
        ("", ["--backend=compiled"], True),
        ('backend = "compiled"', [], True),
        ('backend = "compiled"', ["--backend=python"], False),
    ],
)
def test_the_summary_tells_the_back_end(plant, key, options, is_compiled):
    plant.write("plant.toml", SCENARIO.format(key))
    told = words(plant.psigene("run", "plant.toml", *options))
    assert told.endswith(", compiled") == is_compiled


def test_a_wrong_back_end_is_refused_at_its_line(plant):
    plant.write("plant.toml", SCENARIO.format('backend = "compield"'))
    status, _, err = plant.psigene("run", "plant.toml")
    assert status == 1 and "plant.toml:3" in err and "compiled" in err


def test_a_missing_llvmlite_gives_one_line(plant, monkeypatch):
    monkeypatch.setitem(sys.modules, "llvmlite", None)
    status, _, err = plant.psigene("run", "plant.toml", "--backend=compiled")
    assert (status, err.count("\n")) == (1, 1) and "pip install llvmlite" in err
