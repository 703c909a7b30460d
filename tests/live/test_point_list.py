import csv
import io
import os
import subprocess
import sys

import pytest

SCENARIO = """
from enum import Enum
from typing import Annotated
from psigene.live import Publication, publish

class Mode(Enum):
    ECO = 1
    FULL = 2

class Fan:
    flow: Annotated[float, "m³/s"] = 1.0
    mode: Mode = Mode.ECO

def build(sim):
    print("building")
    for name in NAMES:
        fan = sim.add(Fan(), name)
        publish(fan, Publication("flow", writable=True, minimum=-1, maximum=5))
        publish(fan, Publication("mode", readable=True))
"""


@pytest.fixture
def listed(folder):
    def run(names, *options):
        folder.write("fans.py", f"{SCENARIO}\nNAMES = {names!r}\n")
        return folder.psigene("points", "fans.py", *options)

    return run


def numbers(outcome):
    assert outcome.status == 0, outcome.err
    rows = csv.DictReader(io.StringIO(outcome.out))
    return {row["name"]: int(row["instance"]) for row in rows}


def test_the_list_has_what_a_controller_needs(listed):
    assert listed(["fan7"]).out.splitlines() == [
        "name,type,instance,writable,units,minimum,maximum,states,description",
        "fan7.flow,analog-output,3930960,yes,cubic-meters-per-second,-1,5,,fan7.flow in m³/s",
        "fan7.mode,multi-state-input,1264133,no,,,,1: ECO | 2: FULL,fan7.mode",
    ]


def test_numbers_stay_when_objects_are_added_and_follow_those_in_names(listed, caplog):
    few = numbers(listed(["fan7", "attic"]))
    many = numbers(listed(["attic", *(f"fan{n}" for n in range(3000))]))
    assert few.items() < many.items()
    assert many["fan2999.flow"] - many["fan0.flow"] == 2999
    assert not caplog.records


def test_a_saved_list_keeps_its_numbers_and_reserves_those_of_absent_points(
    listed, folder
):
    # These two names get one number.
    before = listed(["gez", "=cmd"])
    assert "\n'=cmd.flow," in before.out
    folder.write("saved.csv", before.out.replace(",", ";"))
    after = numbers(listed(["ctc", "=cmd"], "--bacnet-numbers", "saved.csv"))
    assert numbers(before).items() < after.items()
    assert after["ctc.flow"] != after["gez.flow"]


@pytest.mark.parametrize(
    ("rows", "problem"),
    [
        ("a.flow,analog-output,4194303", "line 2: an instance is from 0 to 4194302"),
        ("a.flow,analog-output,1.5", "not `1.5`"),
        ("a.flow,AO,1", "line 2: `AO` is none of analog-input"),
        ("a.flow,analog-input,1", "but its type is analog-output"),
        ("x,binary-input,1\ny,binary-input,1", "line 3: binary-input 1 is on line 2"),
        ("x,binary-input,1\nx,binary-input,2", "line 3: x is on line 2"),
        (None, "cannot read pins.csv: No such file"),
    ],
)
def test_wrong_pins_are_refused(listed, folder, rows, problem):
    if rows:
        folder.write("pins.csv", f"name,type,instance\n{rows}")
    outcome = listed(["a"], "--bacnet-numbers", "pins.csv")
    assert (outcome.status, outcome.out) == (1, "")
    assert problem in outcome.err


def test_the_list_is_utf_8_in_any_locale_and_takes_numbers_saved_as_floats(
    listed, folder
):
    listed(["fan"])
    folder.write("pins.csv", "name,type,instance\nfan.flow,analog-output,7.0\n")
    command = ["psigene", "points", "fans.py", "--bacnet-numbers", "pins.csv"]
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    shown = subprocess.check_output(
        [sys.executable, "-m", *command], cwd=folder.root, env=environment
    )
    assert b"fan.flow,analog-output,7," in shown
    assert "m³/s".encode() in shown


def test_a_run_does_not_record_over_its_list(listed, folder):
    saved = listed(["a"]).out
    folder.write("saved.csv", saved)
    command = "run fans.py --until 1s --bacnet-numbers saved.csv --out saved.csv"
    assert "needs --bacnet" in folder.psigene(*command.split()).err
    outcome = folder.psigene(*command.split(), "--bacnet", "127.0.0.1:0")
    assert (outcome.status, folder.read("saved.csv")) == (1, saved)
    assert "input" in outcome.err
