import pytest

MODEL = """
class Box:
    count: int
    calls = 0

    def names(self) -> list[int]:
        self.calls += 1
        return [self.calls]
"""


def bind(pattern, *lines):
    return "\n".join([f"Bind {pattern}", "target = Box", *lines, "End\n"])


def test_variables_start_at_zero_or_with_their_own_value(folder):
    app = folder.load(
        MODEL,
        bind("VariableValue", "variable = mass")
        + bind("VariableValue", "variable = count")
        + bind("VariableValue", "variable = tags", "value = []", "type = list[str]"),
    )
    app.Box().tags.append("x")
    box = app.Box()
    assert repr((box.mass, box.count, box.tags)) == "(0.0, 0, [])"
    assert app.Box(mass=2).mass == 2


def test_a_value_must_fit_the_declared_type(folder):
    bindings = bind("VariableValue", "variable = count", "value = 1.5")
    assert "not of type int" in folder.refusal(MODEL, bindings)


def test_a_constant_cannot_be_assigned(folder):
    box = folder.load(MODEL, bind("ConstantValue", "constant = g", "value = 9.8")).Box()
    with pytest.raises(AttributeError):
        box.g = 1
    assert box.g == 9.8


def test_a_buffer_expires_on_time_and_on_request(folder, sim):
    roles = "compute = names", "value = kept", "lifetime = 200 ms", "invalidate = drop"
    box, seen = sim.add(folder.load(MODEL, bind("BufferedValue", *roles)).Box()), []
    for time in 0.1, 0.29, 0.3:
        sim.run(until=time)
        seen += box.kept
    box.drop()
    assert seen + box.kept == [1, 1, 2, 3]
