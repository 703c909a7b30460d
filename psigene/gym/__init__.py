"""Scenarios as Gymnasium environments, for controllers that learn."""

from ..support.extras import require

require("gymnasium", "an environment", extra="gym").register(
    "psigene/Scenario-v0",
    entry_point=f"{__name__}:Env",
    vector_entry_point=f"{__name__}:VectorEnv",
)

from .env import Env
from .observations import Forecast
from .vector import VectorEnv

__all__ = ["Env", "Forecast", "VectorEnv"]
