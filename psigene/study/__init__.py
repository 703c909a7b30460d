"""Scenarios, recording, summaries, plots and sweeps."""

from ..support.diagnostics import Mistake
from .recorder import Recorder, Recorders
from .scenarios.scenario import Scenario
from .summaries import Summary, summarise
from .sweeps import Results, sweep

__all__ = [
    "Mistake",
    "Recorder",
    "Recorders",
    "Results",
    "Scenario",
    "Summary",
    "summarise",
    "sweep",
]
