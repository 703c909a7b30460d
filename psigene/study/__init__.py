"""Scenarios, recording, plots and sweeps."""

from .recorder import Recorder, Recorders
from .scenarios.scenario import Scenario
from .sweeps import Results, sweep

__all__ = ["Recorder", "Recorders", "Results", "Scenario", "sweep"]
