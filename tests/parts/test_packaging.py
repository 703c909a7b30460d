"""Ready parts, psigene's and another package's, in a folder that has none of their files."""

import subprocess
import sys

import pytest
from psigene import Simulation
from psigene.study import sweep
from psigene.testing import generate_and_import

SHED = """
model = "psigene.parts.generated"
until = "2 h"
summary.cost = { increase = "meter.cost" }
Load.lamp = { electricity = 1000 }
Meter.meter = {}
"""
PUMP = """
class Pump:
    flow: float = 1.0

    def turn(self) -> None:
        self.flow += 1
"""
TURNING = """
Bind ContinuousComputation
    target = Pump
    compute = turn
    first = 1 / self.flow
End
"""
SETTINGS = '[tool.psigene]\noutputs = { "works/parts.bind" = "works/generated.py" }\n'


@pytest.fixture
def works(folder, monkeypatch):
    """The package `works` is installed, and the project in `home` includes its parts."""
    folder.write("site/works/__init__.py", PUMP)
    folder.write("site/works/parts.bind", "Classes works\nInclude more/pumps.bind\n")
    folder.write("site/works/more/pumps.bind", TURNING)
    folder.write("home/pyproject.toml", '[tool.psigene]\nbindings = ["*/app.bind"]')
    folder.write("home/models/app.bind", "Include works/parts.bind\n")
    monkeypatch.syspath_prepend(folder.root / "site")
    return type(folder)(folder.root / "home")


def test_a_scenario_alone_runs_without_the_generator_and_is_swept(folder):
    path = folder.write("shed.toml", SHED)
    script = "import sys; from psigene.cli import main; main(['run', 'shed.toml'])"
    command = [sys.executable, "-c", f"{script}; print(*sys.modules)"]
    words = subprocess.check_output(command, cwd=folder.root, text=True).split()
    assert "simulated" in words
    assert not {"lark", "jinja2", "black", "psigene.generator.pipeline"} & {*words}
    rows = sweep(path, {"meter.import_price": [0.5, 1]}, workers=1).rows
    assert [row["cost"] for row in rows] == pytest.approx([1, 2])


def test_a_subclass_of_a_part_gets_its_patterns(folder):
    classes = "from psigene.parts import Meter\nclass Submeter(Meter): pass"
    app = folder.load(classes, "Include psigene/parts/parts.bind")
    sim = Simulation(backend="python")
    meter, _ = sim.add(app.Submeter()), sim.add(app.Load(1000))
    sim.run(until=3600)
    assert meter.imported == pytest.approx(1)


def test_a_package_s_bindings_are_named_alike_everywhere(works):
    app = generate_and_import(works.root / "models/app.bind")
    assert "(in works/more/pumps.bind)" in works.read("generated/app.py")
    pump = app.Pump()
    pump.flow = 0
    with pytest.raises(ZeroDivisionError) as caught:
        Simulation().add(pump)
    assert "from works/more/pumps.bind:4: first" in " ".join(caught.value.__notes__)


def test_a_package_s_bindings_can_go_stale_but_are_not_formatted(works, folder):
    assert works.psigene("generate").status == 0
    assert works.psigene("format").out == "nothing to format\n"
    folder.write("site/works/more/pumps.bind", TURNING.replace("1 /", "2 /"))
    assert "out of date" in works.psigene("generate", "--check").err


def test_a_file_beside_the_including_one_wins(works):
    works.write("models/works/parts.bind", "Classes works\n")
    assert works.psigene("generate").status == 0
    assert "turn" not in works.read("generated/app.py")


def test_a_package_generates_into_itself(folder):
    folder.write("pyproject.toml", SETTINGS)
    folder.write("works/__init__.py", PUMP)
    folder.write("works/parts.bind", "Classes works" + TURNING)
    folder.write("a.toml", 'model = "works.generated"\nuntil = "1 h"\n[Pump.a]')
    assert "works/generated.py is missing" in folder.psigene("run", "a.toml").err
    outcome = folder.psigene("generate", "works/parts.bind")
    assert outcome.out == "wrote works/generated.py\n"
    assert folder.psigene("run", "a.toml").status == 0
    folder.write("pyproject.toml", SETTINGS.replace("generated.py", ""))
    assert "must give a .py file" in folder.psigene("generate").err
