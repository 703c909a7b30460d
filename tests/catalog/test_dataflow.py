import math

import pytest
from psigene.runtime.overrides import override, release

MODEL = "class Line:\n    a: float = 1.0\n    b: float = 0.0"
PIPE = "Bind Pipe\ntarget = Line\nsource = a\nsink = b\ninterval = 10 s\n{}\nEnd"
FILTER = "Bind Filter\ntarget = Line\ninput = a\noutput = b\n{}\nEnd"


def test_a_pipe_runs_before_the_user_at_time_zero(folder, sim):
    seen = []
    line = sim.add(folder.load(MODEL, PIPE.format("")).Line())
    sim.at(0, lambda: seen.append(line.b))
    sim.step()
    assert seen == [1]


def test_samples_arrive_in_turn_until_the_object_is_removed(folder, sim):
    seen = []
    line = sim.add(folder.load(MODEL, PIPE.format("delay = 25 s")).Line())
    sim.every(10, lambda: setattr(line, "a", sim.now), priority=1)
    for time in 24, 25, 35, 45:
        sim.run(until=time)
        seen.append(line.b)
    sim.remove(line)
    sim.run(until=100)
    assert [*seen, line.b] == [0, 1, 10, 20, 20]


@pytest.mark.parametrize("interval", ["1 s", "2 min"])
def test_the_low_pass_is_exact_at_any_interval(folder, interval, sim):
    roles = f"timeConstant = 1 min\ninterval = {interval}"
    line = sim.add(folder.load(MODEL, FILTER.format(roles)).Line())
    sim.run(until=0)
    line.a = 0.0
    sim.run(until=120)
    assert line.b == pytest.approx(math.exp(-2))


def test_a_filter_must_do_something(folder):
    assert "would change nothing" in folder.refusal(MODEL, FILTER.format(""))


@pytest.mark.parametrize(
    ("samples", "expected"),
    [([8, math.nan, math.inf, 0], [8, 8, 8, 4]), ([math.nan, 8, 0], [math.nan, 8, 4])],
)
def test_the_low_pass_recovers_from_bad_samples(folder, sim, samples, expected):
    roles = "timeConstant = 1 / math.log(2)\ninterval = 1 s"
    app = folder.load("import math\n" + MODEL, FILTER.format(roles))
    line, seen = sim.add(app.Line()), []
    for time, line.a in enumerate(samples):
        sim.run(until=time)
        seen.append(line.b)
    assert seen == pytest.approx(expected, nan_ok=True)


def test_the_low_pass_goes_on_from_the_value_of_an_override(folder, sim):
    line = sim.add(folder.load(MODEL, FILTER.format("timeConstant = 1 h")).Line())
    sim.run(until=0)
    override(line, "b", 5.0)
    sim.run(until=86400)
    release(line, "b")
    assert line.b == pytest.approx(5, abs=0.04)


def test_a_controller_finds_a_sample_at_its_first_call(folder, sim):
    control = "\nBind GenericControl\ntarget = Line\nsensor = b\nactuator = c\nlaw = value\nEnd"
    bindings = FILTER.format("timeConstant = 1 h") + control
    line = sim.add(folder.load(MODEL + "\n    c: float = 0.0", bindings).Line())
    sim.run(until=0)
    assert line.c == 1
