"""Scenarios, recording and plots."""

from .recorder import Recorder
from .scenario import Scenario

__all__ = ["Recorder", "Scenario"]
