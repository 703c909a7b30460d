"""What an environment observes: attributes, figures of a class, the time and forecasts."""

import calendar
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

from ..live.domains import domain_of
from ..runtime import Duration, Simulation, WallClock, forecast, formulas, to_seconds
from ..study.aggregates import is_aggregate
from ..study.columns import Column
from ..study.times import spelled
from ..study.values import Unfit
from ..support.diagnostics import suggest
from .options import columns_of, nanoseconds_in
from .probe import Reading

MOST_LEADS = 10_000

_DAY = 86_400
# These are the clock's readings, each with its limits and the length of its cycle.
_CYCLES = {"hour": (0, 24, 24), "weekday": (0, 6, 7), "day_of_year": (1, 366, 365.25)}
_TIMES = ("time", *_CYCLES)
_WAVE = re.compile(rf"(sin|cos)\(\s*({'|'.join(_CYCLES)})\s*\)")


@dataclass(frozen=True)
class Forecast:
    """An observation of what `attribute`, such as `"outside.temperature"`, is expected to be.

    It has a number for each multiple of the duration `every` up to the `horizon`, or else
    only one for the horizon. These have the error that the binding states, unless `exact`.
    """

    attribute: str
    horizon: Duration
    every: Duration | None = None
    exact: bool = False


class Clock:
    """The time as an agent sees it. Without a start, time 0 is a Monday's midnight."""

    def __init__(self, sim: Simulation) -> None:
        self._wall, self._beginning = WallClock(sim.start), sim.now
        first = sim.start.timetuple() if sim.start else None
        self._year = first.tm_year if first else 1
        self._monday = first.tm_yday - first.tm_wday if first else 1

    def time(self, now: float) -> float:
        return now - self._beginning

    def hour(self, now: float) -> float:
        return self._wall.read(now) % _DAY / 3600

    def weekday(self, now: float) -> float:
        return self._wall.read(now) // _DAY % 7

    def day_of_year(self, now: float) -> float:
        day, year = self._monday + self._wall.read(now) // _DAY, self._year
        while day > 365 + calendar.isleap(year):
            day, year = day - 365 - calendar.isleap(year), year + 1
        return day


def readings_of(sim: Simulation, entry: object) -> Iterator[Reading]:
    """The numbers that one entry of the option `observe` stands for."""
    if isinstance(entry, Forecast):
        yield from _forecasts(sim, entry)
    elif isinstance(entry, str) and (entry in _TIMES or _WAVE.fullmatch(entry)):
        yield _time(sim, entry)
    elif isinstance(entry, str) and entry.isidentifier():
        help = (
            suggest(entry, _TIMES) or f"write OBJECT.ATTRIBUTE, or {', '.join(_TIMES)}"
        )
        raise Unfit(f"`{entry}` names no attribute and no time", help)
    else:
        yield from map(_attribute, columns_of(sim, entry))


def flags_of(sim: Simulation, entry: object) -> Iterator[Reading]:
    """The attributes that one entry of the option `terminate` stands for."""
    help = 'for a condition, pass a function such as lambda sim: sim["tank"].level < 1'
    if re.search("[<=>]", str(entry)) and not is_aggregate(str(entry)):
        raise Unfit(f"`{entry}` is no attribute", help)
    for column in columns_of(sim, entry):
        is_flag = domain_of(column.obj, column.attribute).type in ("bool", "int")
        if not (is_flag or column.label == "count"):
            raise Unfit(f"`{column.name}` is no bool and no count", help)
        yield _attribute(column)


def _attribute(column: Column) -> Reading:
    """An enum or a machine's state is read as its place among all."""
    name, obj, attribute = column[:3]
    plain = Reading.of(name, obj, attribute)
    domain = domain_of(obj, attribute)
    if domain.choices:
        choices = tuple(domain.choices.values())
        expression = f"given.index({formulas.spell(attribute)})"
        return Reading(name, expression, obj, choices, 0, len(choices) - 1)
    if not column.is_number:
        raise Unfit(f"`{name}` is not a number, a bool or an enum")
    return plain._replace(low=0, high=1) if domain.type == "bool" else plain


def _time(sim: Simulation, name: str) -> Reading:
    if "day_of_year" in name and sim.start is None:
        help = "give the scenario one, such as start = 2025-01-01"
        raise Unfit(f"`{name}` needs a `start`", help)
    if wave := _WAVE.fullmatch(name):
        expression = f"math.{wave[1]}(given * obj.{wave[2]}(now))"
        pace = math.tau / _CYCLES[wave[2]][2]
        return Reading(name, expression, Clock(sim), pace, -1, 1)
    low, high = _CYCLES.get(name, (0, math.inf))[:2]
    return Reading(name, f"obj.{name}(now)", Clock(sim), 0, low, high)


def _forecasts(sim: Simulation, wanted: Forecast) -> Iterator[Reading]:
    horizon = nanoseconds_in(wanted.horizon)
    every = horizon if wanted.every is None else nanoseconds_in(wanted.every)
    if not 1 <= horizon // every <= MOST_LEADS:
        raise Unfit(f"a forecast's horizon is from 1 to {MOST_LEADS} times its `every`")
    for name, obj, attribute, *_ in columns_of(sim, wanted.attribute):
        try:
            forecast(obj, attribute, 0, exact=True)
        except (LookupError, ValueError) as error:
            raise Unfit(str(error)) from None
        expression = f"forecast(obj, {attribute!r}, given, {bool(wanted.exact)})"
        for lead in map(to_seconds, range(every, horizon + 1, every)):
            yield Reading(f"{name} in {spelled(lead)}", expression, obj, lead)
