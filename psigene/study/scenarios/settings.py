"""What a scenario says besides its objects."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime, tzinfo
from pathlib import Path
from typing import Any, Literal

from ...runtime import Backend, Simulation
from ...support.diagnostics import suggest
from ..times import read_date, read_time, seconds_until
from ..values import Converter, Unfit, duration, with_unit
from .figures import Figure, read_figure
from .places import Places
from .zones import in_zone, read_zone

EVERY_INSTANT = 0.0
"""As the period of a summary."""


@dataclass(frozen=True)
class Settings:
    """A scenario's span, seed and back end, and what it records and sums up."""

    model: str | None = None
    until: float | datetime | None = None
    start: datetime | None = None
    timezone: tzinfo | None = None
    seed: int = 0
    backend: Backend = "auto"
    columns: tuple[str, ...] = ("*.*",)
    every: float | None = None
    mode: Literal["samples", "means"] = "samples"
    default_step: float = 30.0
    interval: float | None = None  # of the thermal network
    figures: tuple[Figure, ...] = ()
    summary_every: float | None = None
    summary_monthly: bool = False
    warm_up: float = 0.0


def _typed(hint: Any) -> Callable[[Any], Any]:
    return lambda value: Converter(Path(), {}).convert(value, hint)


def _period(value: Any) -> float:
    if (seconds := duration(value)) < 1e-9:
        raise Unfit("it must be longer than zero")
    return seconds


def _period_or_instant(value: Any) -> float:
    return EVERY_INSTANT if value == "instant" else _period(value)


KEYS: dict[str, Any] = {
    "model": _typed(str),
    "until": read_time,
    "start": read_date,
    "timezone": read_zone,
    "warm_up": duration,
    "default_step": _period,
    "seed": _typed(int),
    "backend": _typed(Backend),
    "record": {
        "columns": _typed(tuple[str, ...]),
        "every": _period,
        "mode": _typed(Literal["samples", "means"]),
    },
    "network": {"interval": _period},
    # Its other keys are the names of figures.
    "summary": {"every": _period_or_instant, "monthly": _typed(bool)},
}
_DURATIONS = (read_time, duration, _period, _period_or_instant)


def read_settings(table: Mapping[str, Any], places: Places) -> Settings:
    found: dict[str, Any] = {"figures": ()}

    def read(table: Mapping[str, Any], known: Mapping[str, Any], *above: str) -> None:
        for key, value in table.items():
            with places.at(*above, key):
                is_figure = key not in known or isinstance(value, Mapping)
                if above == ("summary",) and is_figure:
                    found["figures"] += (read_figure(key, value),)
                    continue
                if key not in known:
                    raise Unfit("there is no such key", suggest(key, known, "keys"))
                if callable(reader := known[key]):
                    is_python = places.source.path.suffix == ".py"
                    if is_python and reader in _DURATIONS:
                        value = with_unit(value)
                    prefix = "summary_" if above == ("summary",) else ""
                    found[prefix + key] = reader(value)
                elif isinstance(value, Mapping):
                    read(value, reader, key)
                else:
                    raise Unfit("this must be a table", f"it takes {', '.join(reader)}")

    read(table, KEYS)
    if zone := found.get("timezone"):
        if "start" not in table:
            help = "add one, such as start = 2025-01-13T00:00:00"
            places.refuse(("timezone",), "it needs a `start`", help)
        elif "start" in found:
            with places.at("start"):
                found["start"] = in_zone(found["start"], zone)
    is_start_refused = "start" in table and "start" not in found
    if isinstance(found.get("until"), datetime) and not is_start_refused:
        with places.at("until"):
            sim = Simulation(backend="python", start=found.get("start"))
            seconds_until(found["until"], sim)
    return Settings(**found)
