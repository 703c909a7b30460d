"""Scenarios, recording, plots and sweeps."""

from .recorder import Recorder
from .scenarios.scenario import Scenario
from .sweeps import Results, sweep

__all__ = ["Recorder", "Results", "Scenario", "sweep"]
