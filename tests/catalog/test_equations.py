import math
import pickle
import sys
from datetime import datetime
from functools import partial
from itertools import pairwise

import pytest
from psigene import Simulation
from psigene.runtime.overrides import override, release
from psigene.study import Recorder
from pytest import approx
from scipy.integrate import solve_ivp

FIELDS = """
    x: float = 0.0
    y: float = 0.0
    z: float = 0.0
    k: float = 1.0
    calls: int = 0
    left: "Body | None" = None
    right: "Body | None" = None
    log: list[float] = field(default_factory=list)

    def note(self) -> None:
        self.log.append(simulation_of(self).now)

    def bounce(self) -> None:
        self.note()
        self.y *= -self.k

    def count(self, rate: float) -> float:
        self.calls += 1
        return rate

    def is_below(self) -> bool:
        return self.x < 0

    def control(self) -> None:
        self.k = 1 - self.x
"""
IMPORTS = """
import dataclasses, math
from dataclasses import field
from datetime import datetime
from psigene import simulation_of
"""
MODEL = f"{IMPORTS}@dataclasses.dataclass(eq=False)\nclass Body:{FIELDS}"
FALL = "x | self.y", "y | -9.81"
BOUNCE = "self.x < 0 | self.bounce()"
FIRST_FALL = math.sqrt(2 / 9.81)  # from a height of 1


def binding(*equations, crossings=(), **roles):
    lines = ["Bind DifferentialEquations", "target = Body", "equations ="]
    lines += [f"| {row} |" for row in equations]
    lines += ["crossings ="] * bool(crossings) + [f"| {row} |" for row in crossings]
    lines += [f"{role} = {value}" for role, value in roles.items()]
    return "\n".join([*lines, "End\n"])


@pytest.fixture
def bind(folder):
    """Gives the twin of Body with these equations."""
    return lambda *rows, more="", **roles: folder.load(
        MODEL, binding(*rows, **roles) + more
    ).Body


@pytest.fixture
def sim():
    return Simulation(backend="python")


def bounce_times(k, count):
    return [FIRST_FALL * (1 + 2 * k * (1 - k**n) / (1 - k)) for n in range(count)]


def in_a_row(sim, bodies):
    for at, body in enumerate(bodies):
        body.left, body.right = (
            bodies[max(at - 1, 0)],
            bodies[min(at + 1, len(bodies) - 1)],
        )
    return [sim.add(body) for body in bodies]


def text_of(caught):
    return "\n".join([str(caught.value), *getattr(caught.value, "__notes__", ())])


# Accuracy


@pytest.mark.parametrize("method", ["explicit", "stiff"])
def test_both_methods_are_of_order_five(bind, method):
    rates = "x | self.y * self.y * math.cos(now) - self.x", "y | -self.x * self.y"
    loose = {"tolerance": 0.5, "absoluteTolerance": 1e-5}
    body_class, errors = bind(*rates, method=method, **loose), []
    exact = solve_ivp(
        lambda t, s: [s[1] ** 2 * math.cos(t) - s[0], -s[0] * s[1]],
        *((0, 2), [1, 1], "DOP853"),
        rtol=1e-13,
        atol=1e-14,
    ).y[:, -1]
    for step in 0.2, 0.1:
        sim = Simulation()
        body = sim.add(body_class(1, 1))
        sim.every(step, int)
        sim.run(until=2)
        errors.append(math.dist((body.x, body.y), exact))
    assert 4.6 < math.log2(errors[0] / errors[1]) < 6.2


def test_long_stretches_take_steps_of_order_eight(bind, sim):
    rate = "self.count(self.x * self.x * math.cos(now))"
    body = sim.add(bind(f"x | {rate}", tolerance=1e-12, absoluteTolerance=1e-12)(x=0.5))
    sim.run(until=20)
    assert body.x == approx(1 / (2 - math.sin(20)), abs=1e-10)
    assert body.calls < 3000


@pytest.mark.parametrize("method", ["auto", "stiff"])
def test_robertson(bind, make_sim, method):
    body_class = bind(
        "x | self.count(-0.04 * self.x + 1e4 * self.y * self.z)",
        "y | 0.04 * self.x - 1e4 * self.y * self.z - 3e7 * self.y**2 | 1e-14",
        "z | 3e7 * self.y**2",
        method=method,
    )

    def rates(t, s):
        forth, back = 0.04 * s[0] - 1e4 * s[1] * s[2], 3e7 * s[1] ** 2
        return -forth, forth - back, back

    times, sim = [0.4, 40, 4e4, 4e7], make_sim()
    exact = solve_ivp(
        rates, (0, 4e7), [1, 0, 0], "LSODA", times, rtol=1e-11, atol=1e-18
    )
    body = sim.add(body_class(x=1))
    for time, values in zip(times, exact.y.T, strict=True):
        sim.run(until=time)
        assert [body.x, body.y, body.z] == approx(values, rel=1e-5, abs=0)
    assert body.calls < 4000


@pytest.mark.parametrize(("k", "until"), [(1, 20), (1000, 2000)])
def test_van_der_pol(bind, make_sim, k, until):
    force = "self.count(self.k * (1 - self.x**2) * self.y - self.x)"
    body_class = bind(
        "x | self.y", f"y | {force}", crossings=["self.x < 0 | self.note()"]
    )

    def falls(t, s):
        return s[0]

    falls.direction = -1
    exact = solve_ivp(
        lambda t, s: (s[1], k * (1 - s[0] ** 2) * s[1] - s[0]),
        *((0, until), [2, 0], "LSODA"),
        events=falls,
        rtol=1e-11,
        atol=1e-12,
    )
    body = (sim := make_sim()).add(body_class(x=2, k=k))
    sim.run(until=until)
    assert [body.x, body.y] == approx(exact.y[:, -1], abs=2e-5)
    assert body.log == approx(exact.t_events[0], rel=1e-5)
    assert body.calls < 10_000


def test_the_method_changes_back_when_the_stiffness_ends(bind, sim):
    body = sim.add(bind("x | self.count(self.k * (math.sin(now) - self.x))")(k=1e6))
    sim.run(until=10)
    assert body.x == approx(math.sin(10), abs=1e-5)
    assert body.calls < 3000
    body.k = 1
    sim.every(0.01, int)
    sim.run(until=11)
    body.calls = 0
    sim.run(until=12)
    assert body.calls == 100 * 7


def test_objects_that_read_each_other_are_one_system(bind, sim):
    body_class = bind("x | self.k * self.left.x")
    sine, cosine = sim.add(body_class(x=0, k=1)), sim.add(body_class(x=1, k=-1))
    sine.left, cosine.left = cosine, sine
    sim.run(until=10)
    assert (sine.x, cosine.x) == approx((math.sin(10), math.cos(10)), abs=1e-5)


@pytest.mark.parametrize("closed_at_first", [False, True])
def test_a_stiff_row_takes_few_evaluations(bind, sim, closed_at_first):
    flow = "self.count(self.k * (self.left.x + self.right.x - 2 * self.x))"
    body_class, count = bind(f"x | {flow}", method="stiff"), 200
    slow = [math.cos(math.pi * (at + 0.5) / count) for at in range(count)]
    bodies = in_a_row(sim, [body_class(x=x, k=0) for x in slow])
    sim.run(until=int(closed_at_first))
    for body in bodies:
        body.k = 1e4
    sim.advance(1)
    left = math.exp(-4e4 * math.sin(math.pi / 2 / count) ** 2)
    assert [body.x for body in bodies] == approx([left * x for x in slow], abs=1e-6)
    assert bodies[0].calls < 1000


def test_stiff_objects_around_a_hub(bind, sim):
    body_class = bind("x | self.k * (self.left.x - self.x)")
    hub = sim.add(body_class(x=1, k=1))
    hub.left = body_class()
    spokes = [sim.add(body_class(k=1e6 + at, left=hub)) for at in range(30)]
    sim.run(until=1)
    assert [each.x for each in spokes] == approx([math.exp(-1)] * 30, rel=1e-5)


def test_a_compiled_rate_gets_the_trial_time(bind, sim):
    body = sim.add(bind("x | simulation_of(self).now")())
    sim.every(1, lambda: None)
    sim.run(until=10)
    assert body.x == approx(50)


def test_the_time_is_right_however_a_rate_asks_for_it(bind, make_sim):
    sim = make_sim(start=datetime(2030, 1, 1))
    date = "(simulation_of(self).date - datetime(2030, 1, 1)).total_seconds()"
    rates = "x | now", "y | simulation_of(self).now", f"z | {date}"
    crossings = ["simulation_of(self).now >= 3 | self.log.append(now)"]
    body = sim.add(bind(*rates, crossings=crossings)())
    sim.run(until=10)
    assert (body.x, body.y, body.z) == approx((50, 50, 50))
    assert (body.log, sim.now) == ([3], 10)


def test_the_longest_step_keeps_a_pulse_from_being_missed(bind, sim):
    body = sim.add(bind("x | 1 if 500 < now < 502 else 0", longestStep="1 s")())
    sim.run(until=1000)
    assert body.x == approx(2, rel=1e-3)


def test_steps_may_be_shorter_than_a_nanosecond(bind, sim):
    body = sim.add(bind("x | 1e10 * self.y", "y | -1e10 * self.x")(y=1))
    sim.run(until=2e-9)
    assert body.x == approx(math.sin(20), abs=1e-4)


# Crossings


@pytest.mark.parametrize("method", ["explicit", "stiff"])
def test_a_ball_bounces_at_its_exact_times(bind, make_sim, method):
    ball = (sim := make_sim()).add(
        bind(*FALL, crossings=[BOUNCE], method=method)(1, k=0.8)
    )
    times = bounce_times(0.8, 30)
    sim.run(until=times[-1] + 1e-4)
    assert ball.log == approx(times, abs=1e-6)
    assert ball.log[0] == approx(times[0], abs=1e-9)


@pytest.mark.parametrize(
    ("when", "floor", "factors"),
    [
        ("self.x < 0", 0, [0.95, 0.8, 0.5, 0.1, 1e-3, 1e-6, 0]),
        ("self.x <= 100", 100, [0.95, 0.8, 0.5, 0.1, 1e-3, 1e-6, 0]),
        ("self.is_below()", 0, [0.8, 0.5]),
    ],
)
def test_a_ball_that_never_rests_is_an_error(bind, when, floor, factors):
    ball_class = bind(*FALL, crossings=[f"{when} | self.bounce()"])
    for k in factors:
        ball = (sim := Simulation()).add(ball_class(floor + 1, k=k), "ball")
        with pytest.raises(RuntimeError, match="of ball chatters at t = "):
            sim.run(until=100)
        assert sim.now == approx(FIRST_FALL * (1 + k) / (1 - k), abs=2e-3)
        assert ball.x == approx(floor, abs=1e-7)


def test_a_switch_without_a_gap_is_an_error(bind, sim):
    crossings = ["self.x > 20 | self.k = -0.001", "self.x < 20 | self.k = 1"]
    sim.add(bind("x | self.k", crossings=crossings)(), "room")
    with pytest.raises(RuntimeError, match=r"of room chatters at t = 20\.0000"):
        sim.run(until=100)


def test_a_quick_oscillation_is_no_chatter(bind, sim):
    crossings = ["self.x > 1 | self.k = -1e6", "self.x < 0 | self.k = 1e6; self.note()"]
    body = sim.add(bind("x | self.k", crossings=crossings)(k=1e6))
    sim.run(until=101e-6)
    assert len(body.log) == 50


def test_a_level_that_was_stopped_at_its_limit_is_stopped_again(bind, sim):
    tank = sim.add(bind("x | -self.k", crossings=["self.x < 0 | self.k = 0"])(x=1))
    sim.every(2, partial(setattr, tank, "k", 1.0))
    sim.run(until=101)
    assert tank.x == approx(0, abs=1e-6)


@pytest.mark.parametrize(
    ("rate", "when", "times"),
    [
        ("2 * (500 - now)", "self.x > 249_999.99", [499.9]),
        ("1", "700 < self.x < 700.001", [700]),
        ("1", "abs(self.x - 700) < 0.001", [699.999]),
        ("1", "not (self.x < 700 or self.x > 700.001)", [700]),
        ("1", "self.x > 5 and 1 / (self.x - 5) < 0.5", [7]),
        ("1", "self.left is not None and self.left.x < 1 or self.x >= 9", [9]),
        ("1", "(self.x - 600) * (self.x - 601) * (self.x - 602) > 0", [600, 602]),
        ("1", "int(self.x) > 3", [4]),
        ("1", "self.x > -1", []),
        (
            "0",
            "math.sin(now) > math.cos(0.01)",
            [math.pi * (2 * n + 0.5) - 0.01 for n in range(159)],
        ),
    ],
)
def test_no_crossing_hides_within_a_long_step(bind, sim, rate, when, times):
    body = sim.add(bind(f"x | {rate}", crossings=[f"{when} | self.note()"])())
    sim.run(until=999)
    assert body.log == approx(times, abs=1e-6)


def test_a_condition_may_compare_dates(bind):
    when = "simulation_of(self).date >= datetime(2030, 1, 2)"
    sim = Simulation(start=datetime(2030, 1, 1))
    body = sim.add(bind("x | 1", crossings=[f"{when} | self.note()"])())
    sim.run(until="2 d")
    assert body.log == approx([86400], abs=1e-6)


def test_a_jump_fires_a_crossing_before_it_is_recorded(bind, sim):
    body = sim.add(bind("x | 0", crossings=["self.x > 5 | self.x = 1"])())
    sim.at(2, partial(setattr, body, "x", 9))
    sim.at(2, lambda: body.log.append(body.x), priority=10)
    sim.run(until=2)
    body.x = 7
    sim.run(until=2)
    assert (body.log, body.x) == ([1], 1)


def test_an_action_comes_before_the_other_events(bind, sim):
    body = sim.add(bind("x | 1", crossings=["now >= 2 | self.x = 0"])())
    sim.at(2, lambda: body.log.append(body.x), priority=1)
    sim.run(until=3)
    assert body.log == [0]


def test_actions_that_undo_each_other_are_an_error(bind, sim):
    crossings = ["self.x > 1 | self.x = -2", "self.x < -1 | self.x = 2"]
    sim.add(bind("x | 1", crossings=crossings)())
    with pytest.raises(RuntimeError, match="chatters at t = 1"):
        sim.run(until=3)


def test_an_action_that_raises_loses_no_other(bind, sim):
    body_class = bind("x | 1", crossings=["self.x > 1 | self.y = 1 / self.k"])
    sim.add(body_class(k=0), "first")
    second = sim.add(body_class())
    with pytest.raises(ZeroDivisionError) as caught:
        sim.run(until=3)
    assert "the crossing `self.x > 1` of first" in text_of(caught)
    assert "app.bind:7" in text_of(caught)
    sim.run(until=3)
    assert (second.x, second.y) == approx((3, 1))


# The rest of the simulation


def test_changes_from_outside_are_taken_up(bind, make_sim):
    body = (sim := make_sim()).add(bind("x | self.k")())
    sim.at(1, partial(setattr, body, "k", 2))
    sim.at(2, lambda: sim.post(partial(setattr, body, "x", body.x + 10)))
    sim.run(until=3)
    assert body.x == approx(15)
    body.x = 0
    sim.run(until=4)
    assert body.x == approx(2)


def test_a_periodic_controller_sees_present_values(bind, make_sim):
    more = "Bind ContinuousComputation\ntarget = Body\ncompute = control\ninterval = 0.1 s\nEnd"
    body = (sim := make_sim()).add(bind("x | self.k", more=more)())
    sim.run(until=5)
    assert body.x == approx(1 - 0.9**50, rel=1e-12)


def test_an_override_holds_a_state(bind, sim):
    body = sim.add(bind("x | 1", "y | self.x")())
    sim.at(1, partial(override, body, "x", 5.0))
    sim.at(3, partial(release, body, "x"))
    sim.run(until=2)
    assert (body.x, body.y) == approx((5, 5.5))
    sim.run(until=4)
    assert (body.x, body.y) == approx((6, 16))


def test_an_observer_hears_once_an_instant_and_of_no_trial(bind, sim):
    code = "self.log += [old, new, self.y]"
    more = f"Bind Observer\ntarget = Body\nattribute = x\ncode = {code}\nEnd"
    body = sim.add(bind("x | 1", "y | 2", more=more)())
    sim.every(1, int)
    sim.run(until=2)
    assert body.log == approx([0, 1, 2, 1, 2, 4])


def test_recording(bind, make_sim):
    (sim := make_sim()).add(bind("x | -self.x")(x=1), "body")
    recorder = Recorder(sim, ["body.x"], every=1)
    sim.run(until=3)
    recorded = list(recorder.to_dataframe()["body.x"])
    assert recorded == approx([math.exp(-t) for t in range(4)], rel=1e-5)


def test_a_post_in_a_paced_run_sees_its_time_and_averts_what_lay_ahead(bind):
    class Clock:
        time = 0.0

        def now(self):
            return self.time

        def wait_until(self, moment, wake_ups):
            if self.time < 0.25 < moment:
                self.time = 0.25
                sim.post(catch)
            elif wake_ups.empty():
                self.time = max(self.time, moment)

    def catch():
        seen.append(ball.x)
        ball.x, ball.y = 1, 0

    sim, seen = Simulation(speed=1, clock=Clock()), []
    ball = sim.add(bind(*FALL, crossings=[BOUNCE])(x=1))
    sim.run(until=1)
    assert seen == approx([1 - 9.81 / 32])
    assert ball.log == approx([0.25 + FIRST_FALL])


def test_step_goes_from_crossing_to_crossing(bind, sim):
    ball = sim.add(bind(*FALL, crossings=[BOUNCE])(x=1, k=0.5))
    for time in bounce_times(0.5, 4):
        assert sim.step()
        assert (sim.now, ball.x) == approx((time, 0), abs=1e-7)
    assert len(ball.log) == 4


def test_objects_come_and_go(bind, make_sim):
    born = "simulation_of(self).create(Body, k=2 * self.k)"
    crossings = [
        f"self.x > 1 | self.k < 4 and {born}",
        "self.x > 2 | simulation_of(self).remove(self)",
        "self.x > 2 | self.note()",
    ]
    body = (sim := make_sim()).add(bind("x | self.k", crossings=crossings)())
    sim.run(until=1.75)
    assert [each.x for each in sim] == approx([1.75, 1.5, 1])
    sim.run()
    assert (list(sim), body.log) == ([], [])
    assert (sim.now, body.x) == approx((2, 2))
    sim.add(body)
    sim.advance(1)
    assert body.x == approx(3)


@pytest.mark.parametrize("method", ["auto", "stiff"])
def test_copies_go_on_exactly(bind, make_sim, method):
    spring = "y | self.left.x + self.right.x - 2 * self.x - 9.81"
    body_class = bind(FALL[0], spring, crossings=[BOUNCE], method=method)
    sim, copies = make_sim(), []
    in_a_row(sim, [body_class(x=1 + at, k=0.9) for at in range(4)])

    def outcome(sim):
        sim.run(until=3)
        return [(each.x, each.y, list(each.log)) for each in sim]

    def copy():
        copies.extend([sim.fork(), pickle.loads(pickle.dumps(sim))])
        return sim.snapshot()

    sim.run(until=0.5)
    sim.at(1, sim.stop)
    sim.run()
    snapshot = copy()
    expected = outcome(sim)
    sim.restore(snapshot)
    assert [outcome(each) for each in [*copies, sim]] == [expected] * 3


def test_copies_from_within_an_action_go_on_exactly(folder, sim):
    model = MODEL + (
        "\n    def copy(self) -> None:\n        self.bounce()\n"
        "        for each in COPIERS: each(simulation_of(self))\nCOPIERS = []"
    )
    app = folder.load(model, binding(*FALL, crossings=["self.x < 0 | self.copy()"]))
    balls, copiers = [sim.add(app.Body(x=1)) for _ in range(2)], sys.modules[
        "model"
    ].COPIERS
    made = []
    copiers.append(
        lambda sim: copiers.clear() or made.extend([pickle.dumps(sim), sim.snapshot()])
    )
    sim.run(until=3)
    expected = [(each.x, list(each.log)) for each in balls]
    sim.restore(made[1])
    for each in pickle.loads(made[0]), sim:
        each.run(until=3)
        assert [(ball.x, ball.log) for ball in each] == expected


@pytest.mark.parametrize(
    "head",
    [
        "@dataclasses.dataclass(slots=True)\nclass Body:",
        "import pydantic\nclass Body(pydantic.BaseModel, validate_assignment=True):",
    ],
)
def test_other_kinds_of_class(folder, sim, head):
    model = (
        f"{IMPORTS}{head}\n    x: float = 1.0\n    y: float = 0.0\n    z: float = 0.0"
    )
    observer = "Bind Observer\ntarget = Body\nattribute = x\ncode = self.z += 1\nEnd"
    crossings = ["0 < self.x <= 0.5 or not self.z + 1 | self.y = now"]
    bindings = binding("x | -self.x", crossings=crossings) + binding("y | 1") + observer
    body = sim.add(folder.load(model, bindings).Body())
    sim.run(until=1)
    assert (body.x, body.y, body.z) == approx((math.exp(-1), 1, 2), rel=1e-5)
    if "slots" in head:
        folder.lint()


# Failures


@pytest.mark.parametrize(
    ("rate", "kind", "words"),
    [
        ("self.x * self.x", RuntimeError, "no step is short enough for b.x at t = "),
        ("1 if now < 1 else math.nan", RuntimeError, "for b.x at t = 1 s"),
        ("math.sqrt(1 - now)", ValueError, "app.bind:5"),
        ("(1 - now) ** 0.5", TypeError, "in b._rates"),
        ("-1 if self.x > 0 else 1", RuntimeError, "the steps for b.x at t = 1.0"),
    ],
)
def test_a_step_that_collapses_is_an_error_at_its_time(bind, sim, rate, kind, words):
    body = sim.add(bind(f"x | {rate}")(x=1), "b")
    sim.every(0.3, body.note)
    with pytest.raises(kind) as caught:
        sim.run(until=2)
    assert words in text_of(caught)
    assert sim.now == approx(1, abs=0.01)
    assert len(body.log) == 3
    assert math.isfinite(body.x)


def test_a_rate_that_is_no_number_can_be_mended(bind, sim):
    body = sim.add(bind("x | self.k")(), "b")
    sim.at(1, partial(setattr, body, "k", math.nan))
    with pytest.raises(ValueError, match=r"the rate of b\.x is nan at t = 1 s"):
        sim.run(until=2)
    assert body.x == approx(1)
    body.k = 2
    sim.run(until=2)
    assert body.x == approx(3)


@pytest.mark.parametrize("method", ["explicit", "stiff"])
def test_an_error_in_a_trial_only_shortens_the_step(bind, sim, method):
    crossings = [
        "self.x < 1e-4 | self.x = 1; self.note()",
        "math.sqrt(self.x) > 2 | pass",
    ]
    rates = "x | -math.sqrt(self.x)", "y | math.sqrt(1 - self.y)"
    tank = sim.add(bind(*rates, crossings=crossings, method=method)(x=1, y=1))
    sim.run(until=7)
    assert [b - a for a, b in pairwise([0, *tank.log])] == approx([1.98] * 3, rel=1e-4)


def test_a_state_has_one_equation(bind, sim):
    with pytest.raises(ValueError, match=r"b\.x has two equations"):
        sim.add(bind("x | 1", more=binding("y | 1", "x | 2"))(), "b")
    sim.run()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (binding("w | 1"), "`w`"),
        (binding("x | 1", "x | 2"), "`x` has an equation already"),
        (binding("note | 1"), "`note` is a method"),
        (binding("calls | 1"), "annotate it as `float`"),
        (binding("x | self.w"), "`w`"),
        (binding("x | 1", method="euler"), "choose auto, explicit or stiff"),
        (binding("x | 1 | 0"), "a constant above zero"),
        (binding("x | 1", tolerance="self.k"), "a constant above zero"),
        (binding("x | 1", tolerance=1e-20), "from 1e-13"),
        (binding("x | 1", crossings=["self.x == 1 | pass"]), "compare with"),
        (binding("x | 1", crossings=["self.w < 1 | pass"]), "`w`"),
    ],
)
def test_refusals(folder, text, words):
    assert words in folder.refusal(MODEL, text)


COOLING = """
Bind StateMachine
    target = Body
    transitions =
        | from | to   | when        | action      |
        | hot  | cool | self.x < 50 | self.note() |
End
Bind Process
    target = Body
    run = wait
End
Bind Tally as heat
    target = Body
    level = self.x
End
"""
WAITING = """
    def wait(self):
        yield lambda: self.x < 30
        self.note()
"""


@pytest.mark.parametrize(
    ("backend", "every"), [("python", None), ("python", 700), ("compiled", 700)]
)
def test_conditions_and_levels_follow_a_state_between_instants(folder, backend, every):
    cooling = binding("x | (20 - self.x) / 300") + COOLING
    sim = Simulation(backend=backend)
    cup = sim.add(folder.load(MODEL + WAITING, cooling).Body(x=90.0), "cup")
    means = every and Recorder(sim, "cup.x", every=every, mode="means")
    for end in 100, 3500:
        sim.run(end)

    def mean(start, end):
        return 20 + 21_000 * (math.exp(-start / 300) - math.exp(-end / 300)) / (
            end - start
        )

    assert cup.log == approx([300 * math.log(7 / 3), 300 * math.log(7)], rel=1e-5)
    assert cup.heat_mean == approx(mean(0, 3500), rel=1e-5)
    assert (cup.heat_maximum, cup.heat_minimum) == (90, cup.x)
    if means:
        exact = [mean(start, start + 700) for start in range(0, 3500, 700)]
        assert means.to_dataframe()["cup.x"].tolist() == approx(exact, rel=1e-5)


def test_conditions_that_chatter_are_an_error(folder):
    switch = """
        Bind StateMachine
            target = Body
            transitions =
                | from | to   | when       | action      |
                | up   | down | self.x > 1 | self.k = -1 |
                | down | up   | self.x < 1 | self.k = 1  |
        End
    """
    sim = Simulation()
    sim.add(folder.load(MODEL, binding("x | self.k") + switch).Body(), "slider")
    with pytest.raises(
        RuntimeError, match=r"a condition of slider chatters at t = 1\.0"
    ):
        sim.run(2)
