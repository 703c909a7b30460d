"""Times as a scenario, a command line or a caller gives them, and as they are shown."""

import re
from datetime import date, datetime
from pathlib import Path
from typing import Any

from ..runtime import Simulation
from ..runtime.durations import UNITS
from .values import Converter, Unfit, duration
from .warm_up import start_of_results, warm_up_of


def read_date(value: Any) -> datetime:
    """A day without a time is its midnight. Text is in the ISO format."""
    found: datetime = Converter(Path(), {}).convert(value, datetime)
    return found


def read_time(value: Any) -> float | datetime:
    """A date, or the seconds of a duration."""
    is_date = isinstance(value, date) or re.match(r"\d{4}-\d", str(value))
    return read_date(value) if is_date else duration(value)


def seconds_until(time: float | datetime, sim: Simulation) -> float:
    """The time of `sim` at a date, or at a duration after its warm-up."""
    if not isinstance(time, datetime):
        return warm_up_of(sim) + time
    if sim.start is None:
        help = "give the scenario one, such as start = 2025-01-13T00:00:00"
        raise Unfit("a date needs a `start`", help)
    if (seconds := sim.time_of(time)) < warm_up_of(sim):
        raise Unfit(f"{time} is before the start, {start_of_results(sim)}")
    return seconds


def spelled(seconds: float) -> str:
    unit = next((u for u in ("d", "h", "min") if seconds >= UNITS[u]), "s")
    return f"{seconds / UNITS[unit]:.4g} {unit}"
