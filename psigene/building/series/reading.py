"""A column of a CSV file as values over a simulation's time."""

import math
import re
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from ...runtime import Duration, Timeline, WallClock, describe, seconds, simulation_of
from .dates import DAY, Yearless
from .samples import Notation, Samples, read_samples
from .track import Setting, Track, track_of
from .years import first_year
from .zones import UNIX_EPOCH

_LONGEST_RAMP = 10  # Up to so many rows without dates are a ramp, whose ends hold.


@dataclass(frozen=True)
class Playback:
    """A series, placed in one simulation. Made by `Series.load`."""

    timeline: Timeline[float]
    offset: float = 0.0
    clock: WallClock | None = None  # This is set if the series follows summer time.
    last: float = math.inf
    too_late: str = ""

    def __deepcopy__(self, memo: object) -> "Playback":
        return self  # It is immutable, so copies share it.

    def at(self, now: float) -> float:
        """Return the value at `now`, in simulated seconds. Raises ValueError after the end."""
        time = (now if self.clock is None else self.clock.read(now)) + self.offset
        if time > self.last:
            raise ValueError(self.too_late)
        return self.timeline.at(time)

    def floor(self) -> float:
        """Return the least that a forecast may be: 0, unless the series has negative values."""
        return 0.0 if min(self.timeline.values) >= 0 else -math.inf


UNREAD = Playback(Timeline((0.0,), (0.0,)))
"""A Playback of zero, which an input holds until its file is read."""


class Series(NamedTuple):
    """How to read a CSV file. What is None is found out from the file.

    - `time_column`: the heading of the times, or several as in `"Day + Clock"`.
    - `time_format`: a format of `strptime`.
    - `time_zone`: that of times which state none; by default the heading's, or the start's.
    - `date_order`: `"DMY"`, `"MDY"` or `"YMD"`.
    - `decimal`: `"."` or `","`.
    - `missing`: what the file writes for a missing value, such as `"-999"`.
    - `interpolate`: whether values run straight from row to row, rather than hold.
    - `repeat`: the duration after which the series starts again; 0 for never.
    - `hold`: whether the first and last values hold outside the series.
    - `max_gap`: for how long missing values or rows are bridged.
    """

    time_column: str | None = None
    time_format: str | None = None
    time_zone: str | None = None
    date_order: str | None = None
    decimal: str | None = None
    missing: str | None = None
    interpolate: bool | None = None
    repeat: Duration = 0.0
    hold: bool = False
    max_gap: Duration = DAY

    def load(
        self, obj: object, file: Path | str | None, column: str
    ) -> tuple[Playback, float]:
        """Return `play(obj, file, column)` with an offset, as stored templates expect it."""
        return self.play(obj, file, column), 0.0

    def play(self, obj: object, file: Path | str | None, column: str) -> Playback:
        """Return the values under the heading `column` in `file`, for the simulation of `obj`.

        Raises OSError if the file cannot be read, and ValueError for bad data or a series
        that has not begun yet.
        """
        path = Path(file or "")
        if path == Path():
            raise ValueError(f"{describe(obj)} names no file to read `{column}` from")
        notation = Notation(*(getattr(self, role) for role in Notation._fields))
        samples = read_samples(path, path.read_bytes(), column, notation)
        simulation = simulation_of(obj)
        start = simulation.start
        if start and not start.tzinfo and (samples.zone or any(samples.times.zones)):
            raise ValueError(f"{path} has a time zone, so the start needs one too")
        track = track_of(samples, self._setting(samples, start))
        playback = self._placed(samples, track, start)
        is_ramp = not samples.times.days and len(samples.lines) <= _LONGEST_RAMP
        if self._period or self.hold or is_ramp:
            return playback
        name = f"{describe(obj)} reads `{column}` from {path}"
        ends = track.timeline.times[0], track.timeline.times[-1]
        first, last = (_shown(samples, track, time) for time in ends)
        fix = "or set `hold = True` to keep the nearest value, or `repeat`"
        now = playback.clock.read(simulation.now) if playback.clock else simulation.now
        if now + playback.offset < track.covered[0]:
            raise ValueError(
                f"{name}, which only begins at {first}; start later, {fix}"
            )
        too_late = f"{name}, which ended at {last}; stay within it, {fix}"
        return replace(playback, last=track.covered[1], too_late=too_late)

    @property
    def _period(self) -> float:
        return seconds(self.repeat)

    def _setting(self, samples: Samples, start: datetime | None) -> Setting:
        times, zone = samples.times, (start and start.tzinfo) or UTC
        is_yearless = times.days and isinstance(times.days[0], Yearless)
        return Setting(
            not times.are_ranges if self.interpolate is None else self.interpolate,
            self._period,
            seconds(self.max_gap),
            first_year(samples, start) if is_yearless else None,
            zone,
        )

    def _placed(
        self, samples: Samples, track: Track, start: datetime | None
    ) -> Playback:
        timeline = track.timeline
        if start is None or not (samples.times.days or self._is_profile(samples)):
            return Playback(timeline)
        start = start if start.tzinfo else start.replace(tzinfo=UTC)
        start = start.astimezone(UTC).astimezone(track.zone)
        wall = (start.replace(tzinfo=None) - UNIX_EPOCH).total_seconds()
        if not samples.times.days:
            return _by_clock(timeline, start, wall % DAY)
        if self._period and not self._period % DAY and track.utc_offset is not None:
            return _by_clock(timeline, start, wall - track.utc_offset - track.origin)
        return Playback(timeline, start.timestamp() - track.origin)

    def _is_profile(self, samples: Samples) -> bool:
        """Whether times without dates are times of day, rather than since the start."""
        heading = samples.heading.lower()
        if samples.times.by_clock:
            is_too_long = not self._period and max(samples.times.seconds) > DAY
            return not is_too_long and not re.search("elapsed|duration", heading)
        return self._period == DAY and heading in ("hour", "hour of day")


def _by_clock(timeline: Timeline[float], start: datetime, position: float) -> Playback:
    """The timeline follows the local clock, and is at `position` at the start."""
    if start.tzinfo and start.tzinfo.utcoffset(None) is not None:
        return Playback(timeline, position)  # The zone has a fixed offset.
    clock = WallClock(start)
    return Playback(timeline, position - clock.read(0.0), clock)


def _shown(samples: Samples, track: Track, time: float) -> str:
    if not samples.times.days:
        return str(timedelta(seconds=time))
    moment = UNIX_EPOCH.replace(tzinfo=UTC) + timedelta(seconds=track.origin + time)
    local = str(moment.astimezone(track.zone).replace(tzinfo=None))
    return (
        f"{local} {track.zone}" if samples.zone or any(samples.times.zones) else local
    )
