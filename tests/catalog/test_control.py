import copy
import math

import pytest
from psigene import active_object
from psigene.building import ThermalNetwork
from psigene.runtime.overrides import override, release

MODEL = """
class Plant:
    y: float = 20.0
    setpoint: float = 20.0
    u: float = 0.0
    running: bool = False
    summer: bool = False
    limit: float = 1.0
    total: float = 0.0

    def lag(self, dt: float) -> None:
        self.y += (self.u - self.y) * dt / 100

    def accumulate(self, dt: float, error: float) -> float:
        self.total += error * dt
        return self.total

    def odd(self, gain: float) -> float:
        return gain

class Remote:
    plant: Plant
"""
LAG = "Bind ContinuousComputation as physics\ntarget = Plant\ncompute = lag\ninterval = 0.1 s\npriority = 1\nEnd\n"
WIDE = "minimum = -1000", "maximum = 1000"


def binding(pattern, *roles, actuator="u", interval="1 s"):
    fixed = "target = Plant", "sensor = y", f"actuator = {actuator}"
    lines = f"Bind {pattern}", *fixed, f"interval = {interval}", *roles, "End\n"
    return "\n".join(lines)


@pytest.fixture
def start(folder, sim):
    return lambda bindings: sim.add(folder.load(MODEL, bindings).Plant())


def answers(sim, plant, measurements, actuator="u"):
    """The actuator after each call, the first at time 0, then one a second."""
    seen = []
    for time, plant.y in enumerate(measurements):
        sim.run(until=time)
        seen.append(getattr(plant, actuator))
    return seen


def test_two_point_holds_its_state_within_the_band(sim, start):
    plant = start(binding("TwoPointControl", "onValue = 9", "offValue = 2"))
    measurements = 20, 19.5, 19.4, 20.5, 20.6, 19.6
    assert answers(sim, plant, measurements) == [2, 2, 9, 9, 2, 2]


@pytest.mark.parametrize("cooling", ["True", "not self.summer"])
def test_two_point_cools_with_a_switch(sim, start, cooling):
    roles = f"cooling = {cooling}", "hysteresis = 4"
    plant = start(binding("TwoPointControl", *roles, actuator="running"))
    seen = answers(sim, plant, [23, 18.5, 17, 21.5], "running")
    assert seen == [True, True, False, False]


def test_two_point_follows_paths_and_undoes_an_override(folder, sim):
    app = folder.load(
        MODEL,
        "Bind TwoPointControl\ntarget = Remote\nsensor = plant.y\n"
        "setpoint = plant.setpoint\nactuator = plant.u\nEnd",
    )
    remote = app.Remote()
    remote.plant = plant = sim.add(app.Plant())
    plant.y = 10.0
    sim.add(remote)
    sim.run(until=0)
    plant.y, plant.u = 20.0, 0.0
    sim.run(until=30)
    assert plant.u == 1


def test_proportional_control_leaves_an_offset(sim, start):
    plant = start(LAG + binding("PIDControl", "kp = 4", *WIDE))
    sim.run(until=500)
    assert plant.y == pytest.approx(20 * 4 / (1 + 4))


def test_pi_control_that_cancels_the_lag_gives_a_first_order_response(sim, start):
    roles = "kp = 2", "ki = 0.02", *WIDE
    plant = start(LAG + binding("PIDControl", *roles, interval="0.1 s"))
    plant.y = 0.0
    for time in 25, 50, 200:
        sim.run(until=time)
        assert plant.y == pytest.approx(20 * (1 - math.exp(-time / 50)), abs=0.02)


@pytest.mark.parametrize("sign", [1, -1])
def test_pid_leaves_its_limit_as_soon_as_the_error_turns(sim, start, sign):
    plant = start(binding("PIDControl", f"kp = {sign * 0.1}", f"ki = {sign * 0.01}"))
    seen = answers(sim, plant, [20 - sign * 5] * 100 + [20 + sign])
    assert seen[-2:] == pytest.approx([1, 0.5 - 0.1 - 0.01])


def test_pid_follows_a_lowered_limit_and_refuses_crossed_ones(sim, start):
    plant = start(binding("PIDControl", "kp = 0", "ki = 0.1", "maximum = limit"))
    answers(sim, plant, [15] * 5)
    plant.limit, plant.y = 0.5, 21.0
    sim.run(until=5)
    assert plant.u == pytest.approx(0.4)
    plant.limit = -1.0
    with pytest.raises(ValueError, match="minimum is above its maximum"):
        sim.run(until=6)


def test_neither_the_start_nor_a_new_set_point_kicks(sim, start):
    plant = start(binding("PIDControl", "kp = 1", "kd = 50", *WIDE))
    sim.at(1.5, lambda: setattr(plant, "setpoint", 25.0))
    assert answers(sim, plant, [18] * 3) == [2, 2, 7]


@pytest.mark.parametrize("roles", [["kp = 1"], ["kp = 0", "filterTime = 50 s"]])
def test_the_derivative_of_a_ramp_rises_with_the_filter(sim, start, roles):
    plant = start(binding("PIDControl", "kd = 500", *roles, *WIDE))
    output = answers(sim, plant, [20 + 0.001 * time for time in range(51)])[-1]
    proportional = -0.05 if roles == ["kp = 1"] else 0
    assert output - proportional == pytest.approx(-0.5 * (1 - 1 / math.e), rel=0.01)


PI = "kp = 0.1", "ki = 0.01"


@pytest.mark.parametrize("fault", [math.nan, math.inf])
def test_pid_holds_through_a_bad_reading_and_goes_on_without_a_kick(sim, start, fault):
    plant = start(binding("PIDControl", *PI, "kd = 5"))
    seen = answers(sim, plant, [19, 19, fault, fault, 18, 18])
    assert seen == pytest.approx([0.1, 0.11, 0.11, 0.11, 0.23, 0.25])


def test_two_point_keeps_its_state_through_a_bad_reading(sim, start):
    plant = start(binding("TwoPointControl"))
    seen = answers(sim, plant, [19, math.nan, 20, 21, math.nan, 20])
    assert seen == [1, 1, 1, 0, 0, 0]


@pytest.mark.parametrize(
    ("measurements", "expected"),
    [([19, 19], [30.1, 30.11]), ([math.nan, 19], [30, 30.11]), ([21, 19], [30, 30.11])],
)
def test_pid_starts_within_its_limits(sim, start, measurements, expected):
    plant = start(binding("PIDControl", *PI, "minimum = 30", "maximum = 55"))
    assert answers(sim, plant, measurements) == pytest.approx(expected)


@pytest.mark.parametrize("held", [0.0, 0.4, 0.9])
def test_pid_goes_on_from_the_value_of_an_override(sim, start, held):
    plant = start(binding("PIDControl", *PI))
    plant.y = 15.0
    sim.run(until=3)
    override(plant, "u", held)
    sim.run(until=1000)
    release(plant, "u")
    assert plant.u == pytest.approx(held)
    sim.run(until=1001)
    assert plant.u == pytest.approx(held + 0.05)


def test_pid_sees_an_override_at_the_end_of_a_path(folder, sim):
    roles = "sensor = plant.y", "setpoint = 21", "actuator = plant.u", *PI
    app = folder.load(
        MODEL, "\n".join(["Bind PIDControl\ntarget = Remote", *roles, "End"])
    )
    remote = app.Remote()
    remote.plant = plant = sim.add(app.Plant())
    sim.add(remote)
    override(plant, "u", 0.25)
    sim.run(until=3000)
    release(plant, "u")
    assert plant.u == pytest.approx(0.25)


@pytest.mark.parametrize("gap", [[], [math.nan]])
def test_pid_takes_over_from_a_hand_after_a_suspension(sim, start, gap):
    plant = start(binding("PIDControl", *PI, "kd = 5"))
    sim.run(until=3)
    active_object(plant).suspend()
    sim.run(until=100)
    plant.u = 0.6
    active_object(plant).resume()
    seen = []
    for time, plant.y in enumerate([*gap, 17, 17], 100):
        sim.run(until=time)
        seen.append(plant.u)
    assert seen[-2:] == pytest.approx([0.6, 0.63])


def test_an_override_leaves_the_bias_of_a_controller_without_integral_action(
    sim, start
):
    plant = start(binding("PIDControl", "kp = 0.1", "ki = total", "integral = 0.2"))
    override(plant, "u", 1.0)
    sim.run(until=10)
    release(plant, "u")
    assert plant.u == 0.2


@pytest.mark.parametrize(
    ("law", "expected"),
    [("2 * error + value + now", [22, 22, 25]), ("accumulate", [0, 1, 4])],
)
def test_a_law_is_an_expression_or_a_method(sim, start, law, expected):
    plant = start(binding("GenericControl", f"law = {law}"))
    assert answers(sim, plant, [18, 19, 17]) == expected


@pytest.mark.parametrize(
    ("pattern", "roles", "message"),
    [
        ("GenericControl", ["law = odd"], "takes `gain`"),
        ("PIDControl", ["kp = 1", "filterTime = 1 s"], "no derivative to filter"),
    ],
)
def test_mistakes(folder, pattern, roles, message):
    assert message in folder.refusal(MODEL, binding(pattern, *roles))


def test_one_setting_changes_every_step_that_is_not_given(folder, make_sim):
    mass = "Bind ThermalMass\ntarget = Plant\ngetHeatCapacity = limit\nEnd\n"
    unset = binding("PIDControl", *PI).replace("interval = 1 s\n", "")
    app = folder.load(MODEL, LAG + mass + unset)
    sim = make_sim(default_step="5 min")
    usual, own = sim.add(copy.deepcopy(app.Plant())), sim.add(app.Plant(interval=30.0))
    sim.run(until=1)
    assert (usual.interval, own.interval, usual.physics_interval) == (300, 30, 0.1)
    assert sim.service(ThermalNetwork).time_to_step() == 299
    sim.run(until=600)
    assert sim.is_compiled == (sim.backend == "compiled")
