"""A table's heading chooses its columns, and never becomes a row."""

import pytest
from psigene import Simulation

DOOR = "class Door:\n    visits = 0"


def machine(rows):
    rows = "".join(f"| {row} |\n" for row in rows.split("; "))
    return f"Bind StateMachine\ntarget = Door\ntransitions =\n{rows}End"


@pytest.mark.parametrize(
    "rows, state, visits",
    [
        ("EVENT | To | from; --|--|--; go | b | a; back | a | b", "b", 0),
        ("from | action | to | event; a | self.visits += 1 | b | go", "b", 1),
        ("to | from | event; b | a | stop; from | event | to; a | go | c", "c", 0),
        ("a | b | go; --|--|--; b | a | back", "b", 0),
        ("before | after | go", "after", 0),
        ("before | after | go; after | done | event", "after", 0),
    ],
)
def test_the_cells_get_to_their_columns(folder, rows, state, visits):
    door = Simulation().add(folder.load(DOOR, machine(rows)).Door())
    door.fire("go")
    assert (door.state, door.visits) == (state, visits)


@pytest.mark.parametrize(
    "heading, words",
    [
        ("From | To | Trigger", "no column `Trigger`"),
        ("From | Goal | Trigger", "no column `Goal`"),
        ("form | to | event", "did you mean `from`?"),
        ("Source | Goal | Trigger; --|--|--", "no column `Source`"),
        ("Source | Goal | Trigger", "if this row is a heading"),
        ("from | to | to", "named twice"),
        ("from | | event | after", "has no heading"),
        ("to | event | after", "has no `from`"),
    ],
)
def test_a_faulty_heading_is_refused(folder, heading, words):
    refusal = folder.refusal(DOOR, machine(f"{heading}; a | b | go; b | a | back"))
    assert refusal.startswith("app.bind:5:") and words in refusal


def test_a_heading_alone_is_no_machine(folder):
    assert "has no transition" in folder.refusal(DOOR, machine("from | to | event"))
