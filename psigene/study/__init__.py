"""Scenarios, recording, summaries, plots and sweeps."""

from .recorder import Recorder, Recorders
from .scenarios.scenario import Scenario
from .summaries import Summary, summarise
from .sweeps import Results, sweep

__all__ = [
    "Recorder",
    "Recorders",
    "Results",
    "Scenario",
    "Summary",
    "summarise",
    "sweep",
]
