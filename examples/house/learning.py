"""Trains an agent to run the radiators, and compares it with the thermostats.

    pip install stable-baselines3
    python -m examples.house.learning

Both pay one unit for each kWh, and more for each hour and kelvin that a room is too cold.
The agent learns on days in January and February, and is judged on days in December.
"""

import time
from collections.abc import Callable
from pathlib import Path
from statistics import fmean
from typing import Any

import gymnasium
import numpy as np
from gymnasium.wrappers import RescaleAction
from psigene import Simulation
from psigene.gym import Env, Forecast
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import VecNormalize

from .house import Room

STEPS, COPIES, TRIALS = 1_000_000, 8, 20
HOURS_A_STEP = 0.25
TOLERANCE = 0.5  # K below its set point at which a room is too cold
PENALTY = 2.0  # for each hour and kelvin
LESSONS, EXAMS = ("2025-01-01", "2025-02-28"), ("2025-12-01", "2025-12-29")


def discomfort(house: Simulation) -> float:
    """The kelvin-hours of one step."""
    rooms = (each for each in house if isinstance(each, Room))
    lacks = (room.setpoint - TOLERANCE - room.temperature for room in rooms)
    return HOURS_A_STEP * sum(max(lack, 0.0) for lack in lacks)


def house(days: tuple[str, str], act: dict[str, Any] | None) -> Env:
    """Where nothing acts, the thermostats do their work."""
    return Env(
        Path(__file__).with_name("house.toml"),
        observe=[
            "Room.*.temperature",
            "Radiator.*.temperature",
            "outside.temperature",
            Forecast("outside.temperature", "6 h", every="2 h"),
            "sin(hour)",
            "cos(hour)",
        ],
        act=act,
        cost="meter.energy",
        reward=lambda sim: -PENALTY * discomfort(sim),
        step=HOURS_A_STEP * 3600,
        episode="2 d",
        start=days,
    )


def radiators(days: tuple[str, str]) -> gymnasium.Env[Any, Any]:
    """The house with an action from -1 to 1 for each radiator, which suits the agent."""
    env = house(days, {"Radiator.*.power": (0, 1500)})
    return RescaleAction(env, np.float32(-1), np.float32(1))


def train() -> Callable[[Any], Any]:
    """Return the agent's policy."""
    copies = make_vec_env(lambda: radiators(LESSONS), COPIES)
    scaled = VecNormalize(copies)
    agent = PPO("MlpPolicy", scaled, seed=0).learn(STEPS)
    return lambda seen: agent.predict(scaled.normalize_obs(seen), deterministic=True)[0]


def trial(
    env: gymnasium.Env[Any, Any], policy: Callable[[Any], Any], seed: int
) -> tuple[float, float]:
    """The cost and the energy of one episode."""
    (seen, _), cost, is_over = env.reset(seed=seed), 0.0, False
    while not is_over:
        seen, reward, _, is_over, _ = env.step(policy(seen))
        cost -= float(reward)
    return cost, env.get_wrapper_attr("sim")["meter"].energy


def judge(
    name: str, env: gymnasium.Env[Any, Any], policy: Callable[[Any], Any]
) -> None:
    trials = [trial(env, policy, seed) for seed in range(TRIALS)]
    cost, energy = map(fmean, zip(*trials, strict=True))
    cold = (cost - energy) / PENALTY
    print(f"{name:12} cost {cost:6.1f}, {energy:6.1f} kWh, {cold:5.1f} K h too cold")


def main() -> None:
    judge("thermostats", house(EXAMS, None), lambda seen: [])
    started = time.perf_counter()
    policy = train()
    print(f"trained for {STEPS:,} steps in {time.perf_counter() - started:.0f} s")
    judge("agent", radiators(EXAMS), policy)


if __name__ == "__main__":
    main()
