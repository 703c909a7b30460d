"""The clock on the wall, which jumps where a time zone has summer time."""

from bisect import bisect_left
from datetime import datetime, tzinfo

from ..objects.marks import compilable, typed_by_site
from .timeline import Timeline, time_of_week

_WEEK = 604_800
_ERA = 400 * 365 * 86_400  # A zone's offsets are tabulated for so many seconds at once.
_FIRST_ERA = -100 * 365 * 86_400  # This Unix time puts the years 1870 to 2269 in one.

_NO_CHANGES = Timeline((0.0,), (0.0,))
_tables: dict[tuple[str, float], tuple[tzinfo, Timeline[float]]] = {}


@typed_by_site
class WallClock:
    """The local time of a simulation that began at `start`.

    It counts seconds from Monday 00:00 of the first week, or from 0 without a start.
    Simulated seconds are real ones, so only this clock skips or repeats an hour.
    """

    def __init__(self, start: datetime | None) -> None:
        offset = start.utcoffset() if start else None
        self._zone = start.tzinfo if start and offset is not None else None
        self._epoch = start.timestamp() if start and self._zone else 0.0
        self._era_end = self._epoch + _ERA - (self._epoch - _FIRST_ERA) % _ERA
        self._offsets = _offsets_around(self._zone, self._epoch)
        if start and self._zone:
            # The zone's clock may skip the time that was given.
            start = datetime.fromtimestamp(self._epoch, self._zone)
        self._lead = time_of_week(start) - self._offsets.at(self._epoch)

    def __deepcopy__(self, memo: object) -> "WallClock":
        return self  # It is immutable, so copies share it.

    @compilable
    def read(self, now: float) -> float:
        """Return what the clock shows at `now`, in simulated seconds."""
        moment = self._epoch + now
        return now + self._lead + self._offsets_at(moment).at(moment)

    @compilable
    def until_outside(self, start: float, end: float, now: float) -> float:
        """Return the wait from `now` until the clock shows `end`, or jumps to before `start`."""
        waited, shown, beyond = 0.0, self.read(now), 0.0
        while start - 0.001 <= shown < end - 0.001 * beyond:
            moment = self._epoch + now + waited + beyond
            until_jump = self._offsets_at(moment).until_next(moment) + beyond
            if end - shown < until_jump:
                return waited + end - shown
            # A Unix time is too coarse to hit the jump, so look a second past it.
            waited, beyond = waited + until_jump, 1.0
            shown = self.read(now + waited + beyond) - beyond
        return waited

    @compilable
    def _offsets_at(self, moment: float) -> Timeline[float]:
        if moment < self._era_end:
            return self._offsets
        return _offsets_around(self._zone, moment)


def _offsets_around(zone: tzinfo | None, moment: float) -> Timeline[float]:
    """A zone's offsets from UTC by Unix time, for the era that holds `moment`."""
    if zone is None or zone.utcoffset(None) is not None:  # It has a fixed offset.
        return _NO_CHANGES
    first = round(moment - (moment - _FIRST_ERA) % _ERA)
    # Not every zone can be hashed. The table keeps it alive, in case its address is here.
    key = repr(zone), first
    if key not in _tables:
        _tables[key] = zone, _tabulate(zone, first)
    return _tables[key][1]


def _tabulate(zone: tzinfo, first: int) -> Timeline[float]:
    """A zone does not list its changes, so each week is searched for one."""

    def offset(moment: int) -> float:
        span = datetime.fromtimestamp(moment, zone).utcoffset()
        return span.total_seconds() if span else 0.0

    times, offsets = [float(first)], [offset(first)]
    for end in range(first + _WEEK, first + _ERA + 3 * _WEEK, _WEEK):
        if offset(end) != offsets[-1]:
            week = range(end - _WEEK, end + 1)
            change = week[
                bisect_left(week, True, key=lambda t: offset(t) != offsets[-1])
            ]
            times.append(float(change))
            offsets.append(offset(end))
    return Timeline(tuple(times), tuple(offsets))
