"""The general patterns, each bound twice, on each kind of class."""

import pytest

HEADS = {
    "plain": "class Box:",
    "slots": "import dataclasses\n@dataclasses.dataclass(slots=True)\nclass Box:",
    "attrs": "import attrs\n@attrs.define\nclass Box:",
    "pydantic": "import pydantic\nclass Box(pydantic.BaseModel):",
}
BODY = "".join(
    f"\n    {name}: float = 0.0" for name in ["a", "b", "a_out", "b_out", "total"]
)
BINDINGS = """
Bind Schedule
    target = Box
    attribute = X
    timetable =
        | 0:00 | 1 |
        | 0:01 | 2 | Mon |
End
Bind Observer
    target = Box
    attribute = X
    code = self.total += new
End
Bind StateMachine
    target = Box
    state = X_state
    transitions =
        | idle | busy | go |
        | busy | done |    | 5 s | self.X > 0 or self.X < -1 |
    states =
        | idle | | self.total += 0 |
        | busy |
        | done | self.total += 10 |
End
Bind VariableValue
    target = Box
    variable = X_piped
End
Bind ConstantValue
    target = Box
    constant = X_gain
    value = 3
End
Bind Filter
    target = Box
    input = X
    output = X_out
    transform = value * self.X_gain
End
Bind Pipe
    target = Box
    source = X_out
    sink = X_piped
    delay = 1 s
End
Bind BufferedValue
    target = Box
    compute = X_piped
    value = X_kept
End
Bind Singleton
    target = Box
End
"""


def load(folder, kind):
    bindings = BINDINGS.replace("X", "a") + BINDINGS.replace("X", "b")
    return folder.load(HEADS[kind] + BODY, bindings)


@pytest.mark.parametrize("kind", HEADS)
def test_patterns_work_together(folder, kind, sim):
    box = load(folder, kind).Box.instance(sim)
    sim.send(box, "go")
    sim.run(until=61)
    assert (box.a_kept, box.b_kept, box.total) == (6, 6, 26)
    assert (box.a_state, box.b_state) == ("done", "done")
    assert folder.psigene("generate").status == 0


@pytest.mark.parametrize("kind", HEADS)
def test_their_code_passes_the_linters(folder, kind):
    load(folder, kind)
    folder.lint()
