"""Transitions on a condition."""

import pickle

import pytest
from psigene.runtime.overrides import override, release

MODEL = """
from dataclasses import dataclass

@dataclass
class Pump:
    level: float = 0.0
    powered: bool = True
    starts: int = 0
"""
BINDING = """
Bind StateMachine
    target = Pump
    transitions =
        | from    | to      | event | when           | guard        | action           |
        | *       | flooded |       | self.level > 9 |
        | idle    | running |       | self.level > 5 | self.powered | self.starts += 1 |
        | running | idle    |       | self.level < 1 |
        | running | idle    | halt  |
        | idle    | locked  | lock  |
        | locked  | idle    | free  |
        | flooded | idle    |       | self.level < 0 or self.level == 99 |
End
"""


@pytest.fixture
def pump(folder, sim):
    return sim.add(folder.load(MODEL, BINDING).Pump(), "pump")


def settle(sim, **values):
    for name, value in values.items():
        setattr(sim["pump"], name, value)
    sim.advance(1)
    return sim["pump"].state


def test_a_condition_waits_for_its_guard(sim, pump):
    assert settle(sim, level=6, powered=False) == "idle"
    assert settle(sim, powered=True) == "running"
    assert settle(sim, level=0) == "idle"


def test_conditions_are_tested_on_entry(sim, pump):
    settle(sim, level=6)
    sim.send(pump, "halt", delay=5)
    sim.run(until=6)
    assert (pump.state, pump.starts) == ("running", 2)


def test_leaving_a_state_ends_its_conditions(sim, pump):
    pump.fire("lock")
    assert settle(sim, level=6) == "locked"
    pump.fire("free")
    assert (settle(sim), pump.starts) == ("running", 1)


def test_the_first_row_wins_and_any_state_is_not_the_goal(sim, pump):
    assert (settle(sim, level=10), pump.starts) == ("flooded", 0)


def test_a_circle_of_conditions_is_an_error(sim, pump):
    with pytest.raises(RuntimeError, match="of pump comes true again and again"):
        settle(sim, level=99)


def test_conditions_rest_under_an_override_and_after_an_assignment(sim, pump):
    override(pump, "state", "idle")
    assert settle(sim, level=6) == "idle"
    release(pump, "state")
    assert settle(sim) == "running"
    assert settle(sim, state="locked", level=10) == "locked"


def test_conditions_go_on_in_copies(sim, pump):
    settle(sim, level=6)
    snapshot, copies = sim.snapshot(), [sim.fork(), pickle.loads(pickle.dumps(sim))]
    assert settle(sim, level=10) == "flooded"
    sim.restore(snapshot)
    assert [settle(each, level=0) for each in (*copies, sim)] == ["idle"] * 3


def test_explain_lists_the_conditions(folder, pump):
    rows = [
        line.split() for line in folder.psigene("explain", "app.bind").out.split("\n")
    ]
    assert [
        "after",
        "9",
        "Pump",
        "conditions",
        "every",
        "instant",
        "StateMachine",
    ] in rows
