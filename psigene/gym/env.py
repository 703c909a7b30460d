"""The Env: one scenario as an environment."""

import os
from collections.abc import Mapping, Sequence
from datetime import date
from time import perf_counter
from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.utils import EzPickle
from numpy.typing import NDArray

from ..runtime import Backend, Duration, Simulation, to_seconds
from ..study import Mistake, Scenario
from ..study.times import spelled
from ..study.values import Unfit
from ..study.warm_up import warm_up_of
from .actions import Actions
from .chance import OwnChance, draws_from_shared
from .draws import Conditions, Draws
from .functions import Function, result_of
from .observations import Forecast
from .options import keyed, listed, nanoseconds_in, option
from .race import Race
from .stage import Script, Stage

Observation = NDArray[np.float32]
Cost = str | Function
Day = str | date


class Env(gymnasium.Env[Observation, Any], EzPickle):
    """A `scenario`, or the path of one, as a Gymnasium environment.

    - `observe`: attributes as a recorder takes them, times, Forecasts, and functions of
      the simulation.
    - `act`: for each attribute a range `(low, high)`, a list of choices, or None for what
      its annotation allows.
    - `cost`: an attribute, a figure of the scenario or a function of the simulation, a list
      of those, or a dict with their weights. The reward is minus its increase.
    - `reward`: a function of the simulation, whose result is added to each step's reward.
    - `terminate`: attributes or functions. The episode ends when one is true.
    - `step`, `episode`: their durations; by default the scenario's `default_step` and length.
    - `start`: a date, a range of days `(first, last)` or a list of dates, to draw from.
    - `vary`: for each parameter a range, a list of choices or a function of a NumPy
      generator, to draw from.
    - `overrides`: values for all episodes, as for `Scenario.build`.
    - `backend`: it replaces the scenario's. `"auto"` compiles, unless Python proves faster.
    - `render_mode`: it must be None.

    `observation_names` and `action_names` tell what each number is. Raises Mistake for a
    wrong option or scenario.
    """

    def __init__(
        self,
        scenario: Scenario | str | os.PathLike[str],
        *,
        observe: str | Sequence[str | Forecast | Function],
        act: Mapping[str, Any] | Sequence[str] | None = None,
        cost: Cost | Sequence[Cost] | Mapping[Cost, float] | None = None,
        reward: Function | None = None,
        terminate: Cost | Sequence[Cost] | None = None,
        step: Duration | None = None,
        episode: Duration | None = None,
        start: Day | Sequence[Day] | None = None,
        vary: Mapping[str, Any] | None = None,
        overrides: Mapping[str, Any] | None = None,
        backend: Backend | None = None,
        render_mode: None = None,
    ) -> None:
        options = {k: v for k, v in locals().items() if k not in ("self", "__class__")}
        EzPickle.__init__(self, **options)
        _refuse_slips(observe, reward, render_mode)
        if not isinstance(scenario, Scenario):
            scenario = Scenario.load(scenario)
        with OwnChance(0):
            sample = scenario.assemble(overrides, backend="python")
        costs, endings = keyed(cost, 1.0), listed(terminate)
        self._reward, self._endings = reward, list(filter(callable, endings))
        self._race = Race(backend or scenario.settings.backend)
        modules = scenario.modules_of(sample)
        self._script = Script(
            scenario,
            modules,
            draws_from_shared(modules),
            listed(observe),
            keyed(act, None),
            costs,
            [each for each in endings if not callable(each)],
            *_timing(scenario, sample, step, episode),
        )
        self._draws = Draws(sample, start, vary or {}, overrides or {})
        self._stage: Stage | None = None
        self._steps_left = self._steps_taken = 0
        self._cost = self._seconds = 0.0  # both of this episode
        self._describe(self._prepare(self._draws.next(np.random.default_rng(0))))

    @property
    def sim(self) -> Simulation:
        """The simulation of the present episode. A `reset` may replace it."""
        if self._stage is None:
            raise ResetNeeded("the last episode has failed; call reset()")
        return self._stage.show()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Begin an episode, and return its first observation and what was drawn for it.

        That is its `seed`, `start` and `overrides`, as `Scenario.build` takes them.
        `options` with those keys replace the draws. The same `seed` gives the same
        episodes from here on.
        """
        super().reset(seed=seed)
        self._steps_left = 0
        conditions = self._draws.next(self.np_random, options)
        stage = self._prepare(conditions)
        if stage.names != (self.observation_names, self.action_names):
            raise Mistake(
                "this episode has other objects to observe or act on than the first",
                help="name only those that every episode has, or observe a mean(...)",
            )
        observation, self._cost, _ = stage.first_look()
        self._steps_left = self._script.steps
        # The caller gets a copy, since the stage compares its own with the next episode's.
        info = conditions._asdict() | {"overrides": dict(conditions.overrides)}
        return observation, info

    def step(
        self, action: Any
    ) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """Hold the attributes at the `action` for one step.

        Return the observation, the reward, whether the episode has terminated, whether
        its time is up, and an empty dict. Raises ValueError for a wrong action, which
        changes nothing, and for an observation or a reward that is not finite.
        """
        stage, left = self._stage, self._steps_left
        if stage is None or not left:
            raise ResetNeeded("no episode is under way; call reset()")
        values = self.actions.values(action)
        # Whatever interrupts the step leaves a stage that is not used again.
        self._stage, self._steps_left, before = None, 0, self._cost
        started = perf_counter()
        observation, self._cost, is_over = stage.play(values)
        self._seconds += perf_counter() - started
        self._steps_taken += 1
        self._stage, reward = stage, before - self._cost
        if self._reward:
            reward += result_of(self._reward, stage.show())
        if self._endings and not is_over:
            is_over = any(function(stage.show()) for function in self._endings)
        self._steps_left = 0 if is_over else left - 1
        return observation, reward, is_over, left == 1, {}

    def _prepare(self, conditions: Conditions) -> Stage:
        old, self._stage = self._stage, None
        if old and self._steps_taken:
            self._race.note(old.sim, self._seconds, self._steps_taken)
        started, backend = perf_counter(), self._race.choice()
        if old and old.sim.backend == backend and old.rewind(conditions):
            stage = old
        else:
            stage = Stage(self._script, conditions, backend)
            # A snapshot is wasted where each episode has other conditions.
            if old is None or old.is_for(conditions):
                stage.keep()
        self._stage, self._steps_taken = stage, 0
        self._seconds = perf_counter() - started
        return stage

    def _describe(self, stage: Stage) -> None:
        self.actions = Actions(stage.actuators)
        self.observation_names, self.action_names = stage.names
        self.action_space = self.actions.space
        limits = [(each.low, each.high) for each in stage.observed]
        self.observation_space = gymnasium.spaces.Box(*np.array(limits, np.float32).T)


def _refuse_slips(observe: object, reward: object, render_mode: object) -> None:
    if not listed(observe):
        raise Mistake("observe: it is empty", help='name one, as "kitchen.temperature"')
    if reward is not None and not callable(reward):
        help = "for an attribute that grows, write cost={NAME: -1}"
        raise Mistake(f"reward: it is a function, not {reward!r}", help=help)
    if render_mode is not None:
        raise TypeError("render_mode must be None; record or serve `env.sim` instead")


def _timing(
    scenario: Scenario, sim: Simulation, step: Duration | None, episode: Duration | None
) -> tuple[int, int]:
    """The nanoseconds of a step, and the steps of an episode."""
    with option("step"):
        period = nanoseconds_in(sim.default_step if step is None else step)
    with option("episode"):
        if episode is None and scenario.settings.until is None:
            raise Unfit("nothing says how long one is", 'pass episode="1 d"')
        if episode is None:
            episode = scenario.end(sim) - warm_up_of(sim)
        steps, rest = divmod(length := nanoseconds_in(episode), period)
        if rest:
            span, each = (spelled(to_seconds(each)) for each in (length, period))
            raise Unfit(f"{span} is not a whole number of steps of {each}")
    return period, steps
