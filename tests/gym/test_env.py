import copy
import math
import pickle
import random
import sys
from datetime import datetime
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env
from psigene import forecast
from psigene.gym import Env, Forecast, race
from psigene.runtime.overrides import override
from psigene.study import Mistake, Scenario, Summary

HOUSE = Path(__file__).parents[2] / "examples/house/house.toml"
# These advise an action space from -1 to 1, and finite observations.
pytestmark = pytest.mark.filterwarnings("ignore:.*(Box|render modes)")


def plain(scenario, **options):
    return Env(scenario, **{"observe": "a.level", "backend": "python"} | options)


def episode(env, actions, **reset):
    observation, drawn = env.reset(**reset)
    steps = [env.step(action) for action in actions]
    return drawn, [observation.tolist(), *([*s[0].tolist(), s[1]] for s in steps)]


def by_hand(path, drawn, observe, act, cost, step, actions):
    """The same episode with overrides and plain runs, in Python."""
    sim = Scenario.load(path).build(backend="python", **drawn)
    sim.run(sim.now)

    def look():
        return np.float32(observe(sim)).tolist()

    rows = [look()]
    for action in actions:
        before = cost(sim)
        for (name, attribute), value in act(action).items():
            override(sim[name], attribute, value)
        sim.advance(step)
        rows.append([*look(), before - cost(sim)])
    return rows


def samples(env, count, seed):
    env.action_space.seed(seed)
    return [env.action_space.sample() for _ in range(count)]


def test_the_house_is_the_same_as_by_hand_in_every_episode():
    env = Env(
        HOUSE,
        observe=["Room.*.temperature", "hour", Forecast("outside.temperature", "2 h")],
        act={"kitchen.setpoint": (15, 25)},
        cost="meter.energy",
        step="15 min",
        episode="3 h",
    )
    rooms = [name.partition(".")[0] for name in env.observation_names[:9]]

    def observe(sim):
        ahead = forecast(sim["outside"], "temperature", "2 h")
        return [*(sim[name].temperature for name in rooms), sim.now / 3600, ahead]

    def assert_agrees(seed):
        actions = samples(env, 12, seed)
        drawn, rows = episode(env, actions, seed=seed)
        act = lambda action: {("kitchen", "setpoint"): float(action[0])}
        cost = lambda sim: sim["meter"].energy
        assert rows == by_hand(HOUSE, drawn, observe, act, cost, 900, actions)

    for seed in range(4):
        assert_agrees(seed)
    check_env(env)
    assert env.sim.is_compiled
    env.sim["kitchen"].gains = 5000
    assert_agrees(4)
    assert env.observation_names[-1] == "outside.temperature in 2 h"


@pytest.mark.parametrize(
    ("act", "space"),
    [
        (None, spaces.Box(0, 0, (0,))),
        (["Tank.*.inflow"], spaces.Box(0, 2, (2,))),
        (["a.is_open"], spaces.Discrete(2)),
        ({"a.mode": None}, spaces.Discrete(3)),
        ({"a.pumps": (1, 4)}, spaces.Discrete(4, start=1)),
        ({"a.inflow": [0, 1], "a.mode": None}, spaces.MultiDiscrete([2, 3])),
        (
            {"a.inflow": (0, 1), "a.is_open": None},
            spaces.Dict(
                {"a.inflow": spaces.Box(0, 1), "a.is_open": spaces.Discrete(2)}
            ),
        ),
    ],
)
def test_the_attributes_give_the_action_space(tanks, act, space):
    env = plain(tanks, act=act, observe=["a.level", "a.mode", "a.is_open", "time"])
    assert env.action_space == space
    check_env(env)


def test_discrete_actions_give_the_models_own_values(tanks):
    act = {"a.mode": None, "a.is_open": None, "a.pumps": (2, 4), "b.mode": ["HIGH"]}
    env = plain(tanks, act=act, observe=["a.mode", "b.mode", "a.is_open"])
    env.reset()
    assert env.step([1, 1, 3, 0])[0].tolist() == [1, 2, 1]
    tank = env.sim["a"]
    assert (tank.mode.name, repr(tank.is_open), repr(tank.pumps)) == (
        "LOW",
        "True",
        "3",
    )


def test_whole_choices_stay_whole_without_an_annotation(folder):
    script = (
        "class Gear:\n    number = 1\ndef build(sim):\n    sim.add(Gear(), 'gear')\n"
    )
    act = {"gear.number": [1, 2]}
    env = plain(folder.write("gear.py", script), observe="time", act=act, episode=30)
    episode(env, [1])
    assert repr(env.sim["gear"].number) == "2"


def test_an_action_holds_against_the_model(tanks):
    env = plain(tanks, act=["a.inflow"], cost={"a.spent": 2, lambda sim: sim.now: 10})
    env.reset()
    assert env.step([1.5])[1] == -(2 * 1.5 * 2 + 10 * 2)


@pytest.mark.parametrize(
    ("act", "action", "message"),
    [
        (["Tank.*.inflow"], np.array([1, math.nan]), "for b.inflow is nan"),
        (["a.inflow"], [math.inf], "for a.inflow is inf"),
        (
            ["a.inflow"],
            np.ones(2),
            r"a.inflow is numbers in the shape \(1,\), not \(2,",
        ),
        (["a.inflow"], np.ones((1, 1)), r"shape \(1,\), not \(1, 1\)"),
        (["a.inflow"], 1.0, r"shape \(1,\), not a lone number"),
        (["a.inflow"], ["1"], r"not \['1'\]"),
        (["a.inflow"], None, "not None"),
        (["a.mode"], 3, "a.mode is a whole number from 0 to 2, not 3"),
        (["a.mode"], -1, "from 0 to 2, not -1"),
        (["a.mode"], 0.5, "from 0 to 2, not 0.5"),
        (["a.mode", "a.inflow"], [1, 1], "a dict with the keys a.mode, a.inflow"),
    ],
)
def test_a_wrong_action_is_refused_and_changes_nothing(tanks, act, action, message):
    env = plain(tanks, act=act, observe="time")
    env.reset()
    with pytest.raises(ValueError, match=message):
        env.step(action)
    assert env.step(env.action_space.sample())[0] == [2]


def test_an_action_beyond_its_range_is_clipped_with_a_warning(tanks):
    env = plain(tanks, act={"a.inflow": (0, 0.1)}, observe="a.inflow")
    env.reset()
    with pytest.warns(UserWarning, match="a.inflow was outside its range of 0 to 0.1"):
        env.step(np.array([7.0]))
    assert env.sim["a"].inflow == 0.1


@pytest.mark.filterwarnings("error")
def test_the_limits_of_the_space_itself_give_no_warning(tanks):
    env = plain(tanks, act={"a.inflow": (0, 0.1)})
    env.reset()
    env.step(env.action_space.high)
    assert env.sim["a"].inflow == 0.1


def test_what_is_not_finite_is_named(tanks):
    env = plain(tanks, observe=["b.level", "a.litres"])
    env.reset()
    env.sim["a"].leak = math.nan
    with pytest.raises(ValueError, match=r"`a.litres` is nan at 2 s into the episode"):
        env.step([])

    def comfort(sim):
        return math.nan

    env = plain(tanks, reward=comfort)
    env.reset()
    with pytest.raises(ValueError, match="`comfort` is nan"):
        env.step([])


def test_an_episode_ends_by_time_by_attribute_by_function_or_by_stop(tanks):
    def ends(action, **options):
        env = plain(tanks, act={"a.is_open": None, "a.pumps": [1, 70]}, **options)
        env.reset()
        flags = [env.step(action)[2:4]]
        while not any(flags[-1]):
            flags.append(env.step(action)[2:4])
        with pytest.raises(ResetNeeded):
            env.step(action)
        return env.sim.now, flags[-1]

    assert ends([1, 0]) == (10, (False, True))
    assert ends([1, 0], terminate="Tank.*.is_empty") == (2, (True, False))
    assert ends([0, 0], terminate=lambda sim: sim.now > 5) == (6, (True, False))
    assert ends([0, 1], overrides={"a.inflow": 2}) == (1, (True, False))


def test_a_model_that_raises_needs_only_a_reset(tanks):
    env = plain(tanks, act={"a.pumps": [1, 13]})
    with pytest.raises(ResetNeeded):
        env.step(0)
    first = episode(env, [0], seed=1)
    with pytest.raises(OSError, match="burst"):
        env.step(1)
    with pytest.raises(ResetNeeded):
        env.step(0)
    assert episode(env, [0], seed=1) == first


def test_running_the_simulation_behind_its_back_is_refused(tanks):
    env = plain(tanks)
    env.reset()
    env.sim.advance(1)
    with pytest.raises(RuntimeError, match="is at 1 s, but the episode at 0 s"):
        env.step([])


def test_the_clock_follows_the_calendar_and_summer_time(scenario_of):
    path = scenario_of('start = 2024-12-31T23:00:00\ntimezone = "Europe/Berlin"\n')
    times = ["hour", "weekday", "day_of_year", "time", "sin(hour)"]
    env = plain(path, observe=[*times, lambda sim: sim.now], step="2 h", episode="1 d")
    assert env.reset()[0][:4].tolist() == [23, 1, 366, 0]
    assert env.step([])[0] == pytest.approx([1, 2, 1, 7200, 0.258819, 7200])
    env.reset(options={"start": "2025-03-30T01:00"})
    assert env.step([])[0][:3].tolist() == [4, 6, 89]


def test_figures_of_the_scenario_are_costs(scenario_of):
    path = scenario_of(
        'warm_up = "4 s"\n[Tank.a]\n[Tank.b]\nlevel = 3\n[summary]\n'
        'low = { integral = "Tank.*.level", below = 2, across = "mean", unit = "min" }\n'
        'spent = { increase = "a.spent" }\n'
    )
    env = plain(path, act=["a.inflow"], cost={"low": 3, "spent": 0.5})
    env.reset()
    summary = Summary(Scenario.load(path), env.sim)
    env.sim.run(env.sim.now)
    total = sum(env.step([0.1])[1] for _ in range(5))
    figures = summary.figures
    assert min(figures.values()) > 0
    assert -total == pytest.approx(3 * figures["low"] + 0.5 * figures["spent"])


def test_draws_are_repeatable_and_told(tanks):
    vary = {"Tank.*.leak": (0, 1), "a.pumps": (1, 3), "a.mode": ["LOW", "HIGH"]}
    vary["a.is_open"] = (False, True)
    vary["b.level"] = lambda generator: generator.normal(5)
    env = plain(tanks, start=("2025-01-01T06:00", "2025-01-03"), vary=vary)
    drawn = [env.reset(seed=7)[1], *(env.reset()[1] for _ in range(20))]
    assert [env.reset(seed=7)[1], env.reset()[1]] == drawn[:2]
    assert {each["start"] for each in drawn} == {
        datetime(2025, 1, day, 6) for day in (1, 2, 3)
    }
    assert {each["overrides"]["a.pumps"] for each in drawn} == {1, 2, 3}
    assert len({each["overrides"]["Tank.*.leak"] for each in drawn}) == 21
    assert env.sim.start == drawn[1]["start"]
    assert env.sim["b"].leak == drawn[1]["overrides"]["Tank.*.leak"]
    assert env.reset(options=drawn[5])[1] == drawn[5]
    assert env.sim["b"].level == drawn[5]["overrides"]["b.level"]


@pytest.mark.parametrize("warm_up", ["0 s", "2 s"])
def test_each_episode_has_the_chance_of_its_own_seed(scenario_of, warm_up):
    path = scenario_of(f'warm_up = "{warm_up}"\n[Rain.rain]\n')
    env = plain(path, observe="rain.fallen")
    played = [episode(env, [[]], seed=1), episode(env, [[]]), episode(env, [[]])]
    assert len({str(rows) for _, rows in played}) == 3
    for drawn, rows in played:
        observe, act, cost = lambda sim: [sim["rain"].fallen], dict, lambda sim: 0
        assert rows == by_hand(path, drawn, observe, act, cost, 2, [[]])


SHARED_CHANCE = """
import random
from dataclasses import dataclass

import numpy as np

until = "2 s"

@dataclass
class Dice:
    first: float
    latest: float = 0.0

    def throw(self):
        self.latest = random.random() + np.random.rand()

def build(sim):
    sim.every(1, sim.add(Dice(random.random()), "dice").throw)
"""


def test_a_model_that_uses_the_shared_generators_gets_its_own(folder):
    env = plain(folder.write("dice.py", SHARED_CHANCE), observe="dice.*", step=1)
    state = random.getstate(), np.random.get_state()[1].tolist()
    first = episode(env, [[], []], seed=1)
    assert state == (random.getstate(), np.random.get_state()[1].tolist())
    assert episode(env, [[], []])[1] != first[1]
    assert episode(env, [[], []], seed=1) == first


GUSTY = """
from dataclasses import dataclass

{imports}

until = "2 s"

@dataclass
class Kite:
    height: float = 0.0

    def fly(self):
        self.height += {draw}

def build(sim):
    sim.every(1, sim.add(Kite(), "kite").fly)
"""


@pytest.mark.parametrize(
    ("imports", "draw"),
    [
        ("from gusts import gust", "gust()"),
        ("import gusts", "gusts.gust()"),
        ("from winds import WIND", "WIND.blow()"),
        ("from scipy.stats import norm", "norm.rvs()"),
    ],
)
def test_a_draw_outside_the_classes_modules_is_repeatable(folder, imports, draw):
    folder.write("gusts.py", "import random\ndef gust(): return random.gauss(0, 1)\n")
    folder.write(
        "winds.py",
        "import gusts\nclass Wind:\n def blow(self): return gusts.gust()\nWIND = Wind()\n",
    )
    path = folder.write("kite.py", GUSTY.format(imports=imports, draw=draw))
    env = plain(path, observe="kite.height", step=1)
    first = episode(env, [[], []], seed=1)
    assert episode(env, [[], []])[1] != first[1]
    assert episode(env, [[], []], seed=1) == first


def test_a_compiled_episode_leaves_nothing_to_the_next(tanks):
    options = {"observe": ["Tank.*.level", "a.spent"], "act": ["a.inflow", "a.is_open"]}
    env, reference = Env(tanks, backend="compiled", **options), plain(tanks, **options)
    works = sys.modules["works"]
    for seed in range(5):
        actions = samples(env, 5 - seed % 2, seed)
        assert episode(env, actions, seed=0) == episode(reference, actions, seed=0)
    env.reset()
    env.step({"a.inflow": [0], "a.is_open": 0})
    # Even a variable of the module is seen at once.
    works.PRICE = 10.0
    spent = env.step({"a.inflow": [1], "a.is_open": 0})[0][-1]
    works.PRICE = 1.0
    assert spent == 20
    env.reset()
    assert env.sim.is_compiled
    assert (env.sim.now, env.sim["a"].recent, env.sim["a"].inflow) == (0, [], 0)


def test_environments_of_one_scenario_may_observe_different_things(scenario_of, caplog):
    path = scenario_of("[Diary.diary]\n")
    for observe in ["time", "hour"], ["time"]:
        env = Env(path, observe=observe, backend="compiled")
        reference = plain(path, observe=observe)
        assert episode(env, [[]] * 3, seed=0) == episode(reference, [[]] * 3, seed=0)
        assert env.sim.is_compiled
    assert not caplog.records


def test_a_choice_counts_even_if_the_last_episode_ended_with_it(tanks):
    act = {"a.inflow": [1.5], "a.is_open": None}
    env = Env(tanks, observe=["Tank.*.level", "a.spent"], act=act, backend="compiled")
    assert [episode(env, [[0, 0]])[1][1][2] for _ in range(6)] == [3] * 6


def test_a_kernel_that_runs_ahead_of_events_gives_pythons_results(scenario_of):
    path = scenario_of("[Gate.gate]\n")
    options = {
        "observe": ["gate.load", "gate.state"],
        "act": {"gate.limit": (0, 2), "gate.leak": (0, 1)},
        "cost": "gate.openings",
        "episode": "40 s",
    }
    env, reference = Env(path, backend="compiled", **options), plain(path, **options)
    for seed in range(6):
        actions = samples(env, 20 - seed, seed)
        assert episode(env, actions, seed=seed) == episode(
            reference, actions, seed=seed
        )
    assert env.sim.is_compiled
    assert env.sim.engine.usage.exchange.count < 50  # 105 plain runs have one each.
    for each in env, reference:
        each.sim["gate"].load += 1
        each.step(actions[0])
    assert env.sim["gate"] == reference.sim["gate"]


def test_python_gets_a_turn_where_machine_code_has_little_to_do(tanks, monkeypatch):
    monkeypatch.setattr(race, "_IDLE", 1.0)
    env = Env(tanks, observe=["Tank.*.level", "a.spent"], act=["a.inflow", "a.is_open"])
    actions, played, backends = samples(env, 5, 0), [], []
    for _ in range(4):
        played.append(episode(env, actions, seed=0))
        backends.append(env.sim.backend)
    assert backends == ["compiled"] * 3 + ["python"]
    assert played == played[:1] * 4


def test_objects_that_a_module_holds_never_lag(tanks, monkeypatch):
    works = sys.modules["works"]
    monkeypatch.setattr(works, "MADE", [])
    options = {"observe": ["Tank.*.level", "a.spent"], "act": ["a.inflow", "a.is_open"]}
    env = Env(tanks, backend="compiled", **options)
    for seed in range(3):
        rows = episode(env, samples(env, 4, seed))[1]
        assert works.MADE[-1].level == pytest.approx(rows[-1][1])
    assert env.sim.is_compiled


def test_a_reset_leaves_the_variables_of_a_module_alone(scenario_of):
    env = Env(scenario_of("[Diary.diary]\n"), observe="time", backend="compiled")
    log = sys.modules["works"].LOG
    log[:] = [0.0] * 100
    del log[1:]
    for _ in range(5):
        episode(env, [[]])
    assert env.sim.is_compiled
    assert len(log) == 11


def test_observers_machines_and_equations_hear_of_an_action(scenario_of):
    act = {"cart.force": [-1, 1], "cart.state": None}
    observe = ["cart.position", "cart.changes", "cart.openings", "cart.state"]
    env = plain(scenario_of("[Cart.cart]\n"), observe=observe, act=act)
    for _ in range(2):
        rows = episode(env, [[1, 1], [1, 1], [0, 0], [0, 1]])[1]
        assert rows[-1] == pytest.approx([16, 2, 2, 1, 0])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"observe": "a.levle"}, "observe: `a.levle` names nothing.*mean `level`"),
        ({"observe": "a.label"}, "`a.label` is not a number"),
        ({"observe": "hours"}, "did you mean `hour`"),
        ({"observe": []}, "observe: it is empty"),
        ({"observe": "day_of_year"}, "needs a `start`"),
        ({"observe": Forecast("a.level", "1 h")}, "a has no forecast of `level`"),
        ({"observe": Forecast("a.level", "1 d", 1)}, "from 1 to 10000 times"),
        ({"act": ["a.leak"]}, "act: nothing says which values `a.leak` may take"),
        ({"act": {"a.inflow": (0, 3)}}, "`a.inflow` takes at most 2, not 3"),
        ({"act": {"a.inflow": (1, 0)}}, "is no range"),
        ({"act": {"a.litres": (0, 1)}}, "`a.litres` is worked out"),
        ({"act": {"a.mode": ["HOT"]}}, "takes one of OFF, LOW, HIGH, not 'HOT'"),
        ({"act": ["a.inflow", "*.inflow"]}, "`a.inflow` is named twice"),
        ({"cost": "energy"}, "cost: `energy` names no attribute and no figure"),
        ({"cost": {"a.spent": "1"}}, "weight of `a.spent` is a number"),
        ({"cost": "a.power"}, "`a.power` is a rate.*integral"),
        ({"terminate": "a.level < 1"}, "terminate: .*lambda sim"),
        ({"terminate": "a.level"}, "`a.level` is no bool"),
        ({"act": {"a.inflow": spaces.Box(0, 1)}}, "cannot take its values from Box"),
        ({"reward": "a.spent"}, "reward: it is a function"),
        ({"step": "3 s"}, "episode: 10 s is not a whole number of steps of 3 s"),
        ({"step": 0}, "step: it must be longer than zero"),
        ({"step": "15 minuets"}, "step: "),
        ({"start": ("2025-02-01", "2025-01-01")}, "start: .* is no range"),
        ({"vary": {"a.leek": (0, 1)}}, "vary: .*mean `leak`"),
        ({"vary": {"a.leak": 3}}, "vary: `a.leak` cannot be drawn from 3"),
        ({"vary": {"a.inflow": (0, 2.001)}}, "vary: .*at most 2"),
    ],
)
def test_a_wrong_option_is_named(tanks, options, message):
    with pytest.raises(Mistake, match=f"(?s){message}"):
        plain(tanks, **options)


def test_gymnasium_makes_it_and_a_copy_is_a_new_one(tanks):
    options = {"observe": "a.level", "backend": "python"}
    env = gymnasium.make("psigene.gym:psigene/Scenario-v0", scenario=tanks, **options)
    first = episode(env, [np.zeros(0, np.float32)], seed=1)
    for other in copy.deepcopy(env.unwrapped), pickle.loads(
        pickle.dumps(env.unwrapped)
    ):
        with pytest.raises(ResetNeeded):
            other.step([])
        assert episode(other, [[]], seed=1) == first
