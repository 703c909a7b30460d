"""A file's samples in the order of time."""

from datetime import tzinfo
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from ...runtime import Timeline
from ...support.tables import error_at
from .dates import DAY
from .samples import Samples, wall_seconds
from .years import with_years
from .zones import SkippedTime, unix_times

_INSTANT = 1e-6  # seconds
_FEWEST_REGULAR = 20  # So many rows show whether a file has a usual step.
_LONGEST_PAUSE = 7  # usual steps; daily rows may skip a week of holidays


Point = tuple[float, int, float | None]
"""A row's time, line and value."""


class Track(NamedTuple):
    """Values by the seconds since `origin`, which is a Unix time if they have dates."""

    timeline: Timeline[float]
    origin: float
    covered: tuple[float, float]
    zone: tzinfo  # of the first row
    utc_offset: float | None  # in seconds, if all rows have the same


class Setting(NamedTuple):
    """What the binding and the simulation add to a file."""

    interpolate: bool
    repeat: float
    max_gap: float
    year: int | None  # for dates without one
    zone: tzinfo  # for local times

    def __hash__(self) -> int:
        return hash(self[:-1])  # Not every zone can be hashed.


@lru_cache(maxsize=256)
def track_of(samples: Samples, setting: Setting) -> Track:
    """Raises ValueError for rows that contradict one another, and for long gaps."""
    if setting.year:
        samples = with_years(samples, setting.year)
    walls = wall_seconds(samples.times)
    if samples.times.by_clock and not samples.times.days and not setting.repeat:
        _require_one_day(samples)
    stated = samples.times.zones or [None] * len(walls)
    zones = [zone or samples.zone or setting.zone for zone in stated]
    instants = _instants(samples, walls, zones) if samples.times.days else walls
    origin = min(instants) if samples.times.days else 0.0
    times = [instant - origin for instant in instants]
    points = sorted(zip(times, samples.lines, samples.values, strict=True))
    _refuse_gaps(samples, points, setting)
    values = _distinct(samples, points)
    step = _step(samples, points, setting.max_gap)
    covered = _covered(points, list(values), step, setting.max_gap)
    if setting.repeat:
        _close_period(samples, points, values, setting)
    timeline = Timeline(
        tuple(values), tuple(values.values()), setting.repeat, setting.interpolate
    )
    offsets = {round(wall - at) for wall, at in zip(walls, instants, strict=True)}
    offset = offsets.pop() if len(offsets) == 1 else None
    return Track(timeline, origin, covered, zones[0], offset)


def _require_one_day(samples: Samples) -> None:
    """A log that passes midnight must not be sorted into one day."""
    pairs = pairwise(samples.times.seconds)
    for line, (earlier, later) in zip(samples.lines[1:], pairs, strict=True):
        if later < earlier:
            problem = "this time is earlier than the one before; add dates, or `repeat`"
            raise error_at(samples.path, line, problem)


def _instants(samples: Samples, walls: list[float], zones: list[tzinfo]) -> list[float]:
    instants = list(walls)
    for zone in {id(zone): zone for zone in zones}.values():
        rows = [i for i, each in enumerate(zones) if each is zone]
        measured = [samples.values[i] is not None for i in rows]
        try:
            times = unix_times([walls[i] for i in rows], measured, zone)
        except SkippedTime as error:
            problem = f"the clocks of {zone} skip this time"
            fix = 'if the file has no summer time, set a `timeZone` such as "UTC+1"'
            line = samples.lines[rows[error.args[0]]]
            raise error_at(samples.path, line, f"{problem}; {fix}") from None
        for index, time in zip(rows, times, strict=True):
            instants[index] = time
    return instants


def _refuse_gaps(samples: Samples, points: list[Point], setting: Setting) -> None:
    """Rows without values at either end only shorten a series that does not repeat."""
    gap: tuple[float, int] | None = None  # its first time and line
    is_inside = bool(setting.repeat)
    for time, line, value in points:
        is_over = value is not None or (setting.repeat and time == points[-1][0])
        if gap and is_inside and is_over and time - gap[0] > setting.max_gap:
            problem = f"values are missing for {(time - gap[0]) / 3600:g} h from here"
            fix = "set `maxGap` to bridge that"
            raise error_at(samples.path, gap[1], f"{problem}; {fix}")
        if value is None:
            gap = gap or (time, line)
        else:
            gap, is_inside = None, True


def _distinct(samples: Samples, points: list[Point]) -> dict[float, float]:
    """The values by their times. Exports that overlap state some twice."""
    values: dict[float, float] = {}
    for time, line, value in points:
        if value is not None and values.setdefault(time, value) != value:
            other = next(p[1] for p in points if p[0] == time and p[2] is not None)
            problem = f"line {other} has another value for the same time"
            if samples.times.days and not (samples.zone or any(samples.times.zones)):
                problem += "; if summer time ends here, give the start its time zone"
            raise error_at(samples.path, line, problem)
    return values


def _step(samples: Samples, points: list[Point], max_gap: float) -> float:
    """The usual step of regular rows, or else the longest. An outage is a ValueError."""
    steps = [later[0] - earlier[0] for earlier, later in pairwise(points)]
    usual = sorted(steps)[len(steps) // 2] if steps else 0.0
    if (
        not usual
        or len(steps) < _FEWEST_REGULAR
        or steps.count(usual) < 0.9 * len(steps)
    ):
        return max(steps, default=0.0) or DAY
    if (longest := max(steps)) > max(max_gap, _LONGEST_PAUSE * usual):
        problem = f"there are no rows for {longest / 3600:g} h after this one"
        line = points[steps.index(longest)][1]
        raise error_at(samples.path, line, f"{problem}; set `maxGap` to bridge that")
    return usual


def _covered(
    points: list[Point], times: list[float], step: float, max_gap: float
) -> tuple[float, float]:
    """A row may be stamped with either end of its interval. A long series may fall short."""
    first = max(points[0][0], times[0] - max_gap)
    last = min(points[-1][0], times[-1] + max_gap)
    return first - step, last + max(step, min(max_gap, (last - first) / 10))


def _close_period(
    samples: Samples, points: list[Point], values: dict[float, float], setting: Setting
) -> None:
    """A profile may end with the moment at which it starts again, such as 24:00."""
    first = next(iter(values))
    end = first + setting.repeat
    for time, line, value in points:
        if time > end and value is not None:
            problem = "this row is not within one `repeat` of the first"
            raise error_at(samples.path, line, problem)
    closing = values.pop(end, values[first])
    if setting.interpolate and closing != values[first]:
        values[end - _INSTANT] = closing
