"""What users have stored with the first release still works."""

import io
import os
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from psigene import Simulation

RELEASE = "2fd5192"
CHECKOUT = Path(__file__).parents[2]
SERIES = """
Classes examples.house.house
Bind TimeSeries
    target = Room
    attribute = gains
    column = "gains"
End
"""
RUN = """
from generated import house, series
from psigene import Simulation

sim = Simulation()
outside, room = sim.add(house.Outside()), sim.add(house.Room())
window = sim.add(house.Window(room, outside, 2.0, 180.0))
sim.add(house.Radiator(room))
other = sim.add(series.Room(file="gains.csv"))
sim.run(until=12 * 3600)
print(abs(room.temperature - room.setpoint) < 2, window.power > 0, other.gains)
"""


@pytest.fixture
def released(folder):
    """The release's own catalog, example and generated code, as a user's project."""
    parts = "patterns", "templates", "examples/house", "generated/house.py"
    command = ["git", "archive", RELEASE, *parts]
    archive = subprocess.run(command, cwd=CHECKOUT, capture_output=True, check=False)
    if archive.returncode:
        pytest.skip("the release is not in this checkout's history")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder.root, filter="data")
    for name in "pyproject.toml", "examples/__init__.py", "generated/__init__.py":
        folder.write(name, "")
    folder.write("series.bind", SERIES)
    folder.write("gains.csv", "time (h),gains\n0,0\n24,100\n")
    return folder


@pytest.mark.parametrize("files", [[], ["examples/house/house.bind"]])
def test_its_templates_generate_and_its_modules_run(released, files):
    assert released.psigene("generate", "series.bind", *files).status == 0
    environment = os.environ | {"PYTHONPATH": str(CHECKOUT)}
    said = subprocess.check_output(
        [sys.executable, "-c", RUN], cwd=released.root, env=environment, text=True
    )
    assert said == "True True 50.0\n"


@pytest.mark.parametrize("dropped", ["patterns", "templates"])
def test_either_half_of_its_state_machine_serves_a_bare_table(released, dropped):
    next((released.root / dropped / "active").glob("StateMachine.p*")).unlink()
    rows = (
        "| shut | open | push | | self.n < 1 | self.n += 1 |\n| open | shut | | 5 s |"
    )
    binding = f"Bind StateMachine\ntarget = Door\ntransitions =\n{rows}\nEnd"
    sim = Simulation()
    door = sim.add(released.load("class Door:\n    n: int = 0", binding).Door())
    for _ in range(2):
        door.fire("push")
        sim.advance(5)
    assert (door.state, door.n) == ("shut", 1)
