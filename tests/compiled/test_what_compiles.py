"""What real models need runs in machine code, and only the calls that must use Python do."""

import gc

import numpy as np
import pytest
from psigene import Computation, Simulation, observable, observe
from psigene.compiled.report import explain
from psigene.runtime.overrides import override, release

HEATER = """
class Heater:
    interval = 1.0
    def __init__(self):
        self.turns, self.power, self.heat, self.changes, self.log = 0, 1.0, 0.0, 0, []
    def step(self, dt):
        self.turns += 1
        self.power = float(self.turns // 2)
        self.heat += self.power * dt
    def on_change(self, old, new):
        self.changes += 1

class Reporter(Heater):
    def step(self, dt):
        super().step(dt)
        if self.turns % 10 == 0:
            self.log.append(f"{self.heat} after {self.turns}")
"""


def counts(bench):
    return bench.compiled_calls, bench.exits


def test_a_rare_branch_costs_only_the_calls_that_reach_it(agree):
    def scenario(bench):
        reporters = [bench.start(bench.model.Reporter()) for _ in range(3)]
        reporters[1].turns = 7
        bench.run(25)
        bench.note([(each.heat, each.turns, each.log) for each in reporters])

    bench = agree(HEATER, scenario)
    assert counts(bench) == (75 - 7, 7)
    assert [each.compiles for each in bench.verdicts()] == [True]


def test_a_branch_that_is_not_rare_sends_its_computation_back_to_python(agree):
    def scenario(bench):
        reporter = bench.start(bench.model.Reporter())
        bench.run(100_000)
        bench.note(reporter.heat, len(reporter.log), reporter.log[-1])

    bench = agree(HEATER.replace("% 10", "% 2"), scenario)
    assert not bench.sim.is_compiled
    assert 0 < bench.exits < 40_000


def test_a_kernel_follows_an_object_from_one_simulation_to_the_next(agree):
    source = HEATER + """
class Timer:
    interval = 1.0
    def step(self, dt):
        self.heater.power += 1.0
"""

    def scenario(bench):
        timer, other = bench.model.Timer(), Simulation(backend="python")
        timer.heater = other.add(bench.model.Heater())
        bench.start(timer)
        override(timer.heater, "power", 50.0)
        for act in lambda: other.add(object()), lambda: other.remove(timer.heater):
            bench.run(bench.sim.now + 3)
            act()
        bench.run(bench.sim.now + 3)
        bench.note(timer.heater.power)

    assert agree(source, scenario).compiled_calls > 6


def test_explain_counts_each_exit_at_its_line(make_bench):
    bench = make_bench(HEATER)
    bench.start(bench.model.Reporter())
    assert explain(bench.sim).costs == []
    bench.run(35)
    costs = explain(bench.sim).costs
    (exits,) = (each for each in costs if each.place)
    assert (exits.times, exits.place) == (3, (str(bench.path), 17))
    assert exits.what.startswith("side exits of Reporter.step(dt)")
    assert {each.what: each.times for each in costs}["calls in machine code"] == 32


def test_forks_of_any_size_share_one_program(agree):
    def scenario(bench):
        bench.start(bench.model.Heater())
        for more in 0, 1, 2, 40:
            bench.run(bench.sim.now + 5)
            fork = bench.sim.fork()
            for _ in range(more):
                Computation("step(dt)").start(fork.add(bench.model.Heater()))
            fork.advance(7)
            bench.note([each.heat for each in (*fork, *bench.sim)])
            if fork.backend == "compiled":
                usage = fork.engine.usage
                assert (usage.compiling.count, usage.machine_code.count) == (
                    0,
                    7 + 7 * more,
                )

    assert agree(HEATER, scenario).programs == 1


def test_an_observer_runs_in_machine_code(agree):
    def scenario(bench):
        heater = bench.start(observable("power")(bench.model.Heater)())
        observe(heater.on_change, "power")
        bench.run(10)
        bench.note(heater.heat)
        assert heater.changes == 6

    bench = agree(HEATER, scenario)
    assert (bench.obstacles(), counts(bench)) == ([[]], (10, 0))


def test_an_override_runs_in_machine_code(agree):
    def scenario(bench):
        held, free = (bench.start(bench.model.Heater()) for _ in range(2))
        override(held, "power", 100.0)
        bench.run(10)
        assert (held.heat, free.heat) == (1000.0, 25.0)
        assert bench.obstacles() == [[]]
        release(held, "power")
        bench.note(held.power)
        assert held.power == 5.0

    assert counts(agree(HEATER, scenario)) == (20, 0)


def test_a_released_override_leaves_no_trace(make_bench):
    bench = make_bench(HEATER)
    heater, members = bench.start(bench.model.Heater()), dict(vars(bench.model.Heater))
    override(heater, "power", 100.0)
    bench.run(10)
    release(heater, "power")
    bench.run(20)
    assert (counts(bench), bench.programs) == ((20, 0), 1)
    assert vars(bench.model.Heater) == members


def test_an_override_in_a_fork_leaves_the_original_alone(make_bench):
    bench = make_bench(HEATER)
    heater, members = bench.start(bench.model.Heater()), dict(vars(bench.model.Heater))
    bench.run(10)
    (twin,) = fork = bench.sim.fork()
    override(twin, "power", 100.0)
    fork.run(20)
    bench.run(20)
    assert (heater.heat, twin.heat) == (100.0, 1025.0)
    assert (counts(bench), bench.programs) == ((20, 0), 1)
    assert fork.engine.usage.machine_code.count == 10
    del fork, twin
    gc.collect()
    members["__slotnames__"] = []  # Python's own `copyreg` may note this.
    assert vars(bench.model.Heater) | {"__slotnames__": []} == members


READER = """
import numpy as np

NAMES, SIZES = frozenset(["a", "b"]), {1, 2}

class Reader:
    interval = 1.0
    def step(s, dt):
        s.n += 1
        s.a, s.b, s.c = EXPRESSIONS
"""
EXPRESSIONS = {
    "NumPy's scalars": "s.real * dt + s.n, s.whole // 2 - s.n, s.truth & (s.real > s.n)",
    "arrays": "s.xs[s.n], s.strided[-s.n] + len(s.xs), sum(s.counts)",
    "interp": """(
        np.interp(s.n / 3, s.xs, s.strided), np.interp(s.n, s.strided, s.xs),
        np.interp(s.real, (2, 3), [0.5, 1], left=-1))""",
    "clip": "np.clip(s.n, 2, 3), np.clip(s.real * s.n, 2, 4.5), np.clip(dt, None, 0.5)",
    "roots": "np.sqrt(s.n), np.sqrt(s.real * s.n), np.abs(s.whole) + np.abs(-dt)",
    "extremes": "np.maximum(s.n, 2), np.minimum(s.n, 2.5), np.minimum(s.real, -s.whole)",
    "in": "s.n in (1, 3.0), s.n not in {2, 4} or s.n in SIZES, s.name in NAMES",
    "comprehensions": """(
        sum(kept := [x * s.n for x in s.xs if x > 0.5]), kept[-1] / len(kept),
        max(x - y for x in kept for y in s.counts))""",
}


@pytest.mark.parametrize("expressions", EXPRESSIONS.values(), ids=list(EXPRESSIONS))
def test_every_call_runs_in_machine_code(agree, expressions):
    def scenario(bench):
        s = bench.start(bench.model.Reader())
        s.a = s.b = s.c = None
        s.real, s.whole, s.truth = np.float64(1.7), np.int64(-7), np.True_
        s.n, s.name, s.counts = 0, "b", np.arange(3)
        s.xs, s.strided = np.linspace(0, 2, 6), (np.arange(12) % 5 * 1.1)[::-2]
        bench.sim.every(1, lambda: bench.note(s.a, s.b, s.c))
        bench.sim.at(2.5, lambda: s.xs.__imul__(1.5))
        bench.run(5)

    bench = agree(READER.replace("EXPRESSIONS", expressions), scenario)
    assert (bench.obstacles()[0], counts(bench)) == ([], (5, 0))
