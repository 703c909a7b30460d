import pytest

MODEL = """
    class Pump:
        on: bool = True

        def fill(self, litres: float, *, times: int = 1) -> float:
            return litres * times

        def rest(self) -> None:
            self.on = False

    class Turbo(Pump):
        def fill(self, litres: float, *, times: int = 1) -> float:
            return 100
"""


def alias(name, real):
    return f"Bind MethodAlias\ntarget = Pump\nalias = {name}\nrealName = {real}\nEnd\n"


def branch(lines):
    return f"Bind MethodBranch\ntarget = Pump\nbranch = act\n{lines}\nEnd\n"


def test_an_alias_passes_everything_on(folder):
    bindings = alias("feed", "supply") + alias("supply", "fill") + alias("runs", "on")
    app = folder.load(MODEL, bindings)
    assert app.Pump().feed(2, times=3) == 6
    assert app.Turbo().feed(2) == 100
    assert app.Pump().runs() is True


def test_each_side_gets_the_parameters_that_it_takes(folder):
    lines = "condition = litres > 0\nmethodOnTrue = fill\nmethodOnFalse = rest"
    pump = folder.load(MODEL, branch(lines)).Pump()
    assert (pump.act(2, times=2), pump.on) == (4, True)
    assert (pump.act(0), pump.on) == (None, False)


def test_one_side_may_be_left_out(folder):
    lines = "condition = x < 0 or x > 9\nmethodOnFalse = fill\nparameter = x"
    pump = folder.load(MODEL, branch(lines)).Pump()
    assert [pump.act(x=x) for x in (-1, 5, 10)] == [None, 5, None]


@pytest.mark.parametrize(
    ("bindings", "reason"),
    [
        (alias("loop", "loop"), "would only call itself"),
        (branch("condition = self.on"), "nothing to call"),
        (
            branch("condition = self.on\nmethodOnTrue = rest\nparameter = 1"),
            "cannot call",
        ),
    ],
)
def test_mistakes_are_explained(folder, bindings, reason):
    assert reason in folder.refusal(MODEL, bindings)
