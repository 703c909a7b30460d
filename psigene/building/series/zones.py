"""Time zones as files name them, and local times within them."""

import math
import re
from collections import Counter
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import lru_cache
from itertools import compress

# Each region has a name for its standard time and for its summer time.
_REGIONS = {
    "WET/WEST": ("Europe/Lisbon", 0),
    "GMT/BST": ("Europe/London", 0),
    "CET/CEST": ("Europe/Brussels", 1),
    "MEZ/MESZ": ("Europe/Berlin", 1),
    "EET/EEST": ("Europe/Athens", 2),
    "EST/EDT": ("America/New_York", -5),
    "CST/CDT": ("America/Chicago", -6),
    "MST/MDT": ("America/Denver", -7),
    "PST/PDT": ("America/Los_Angeles", -8),
}
_HOURS = {
    name: hours + is_summer
    for names, (_, hours) in _REGIONS.items()
    for is_summer, name in enumerate(names.split("/"))
    if name != "CST"  # China's time has this name too.
}
_OFFSET = r"(?:UTC|GMT)? ?([-+])(\d\d?):?([0-5]\d)?"
_IN_HEADING = (
    rf"(?:(?<![^\W_])|(?<=[a-z])(?=UTC|GMT))(?:(?i:(?:UTC|GMT)(?:{_OFFSET})?(?!/))|{'|'.join([*_REGIONS, *_HOURS])}"
    r"|(?:Africa|America|Asia|Atlantic|Australia|Europe|Pacific|US)/[\w/-]+"
    r"|(?<=[(\[])(?:(?!LST)[A-Z]{1,2}[SD]T|[-+]\d\d:\d\d)(?=[)\]]))(?![^\W_])"
)
_HOUR, _SECOND = timedelta(hours=1), timedelta(seconds=1)

UNIX_EPOCH = datetime(1970, 1, 1)
ZONE_LABEL = r"(?i)time[ _]?zone|\btz\b|zeitzone"


class SkippedTime(ValueError):
    """A local time within the hour that summer time skips. The argument is its index."""


@lru_cache(maxsize=256)
def zone_named(name: str) -> tzinfo:
    """`UTC`, `+01:00`, `CEST`, `CET/CEST` or `Europe/Berlin`; or else ValueError."""
    if name.upper() in ("Z", "UTC"):
        return UTC
    if found := re.fullmatch(_OFFSET, name.upper()):
        offset = timedelta(hours=int(found[2]), minutes=int(found[3] or 0))
        return timezone(-offset if found[1] == "-" else offset)
    if name.upper() in _HOURS:
        return timezone(_HOURS[name.upper()] * _HOUR)
    from zoneinfo import ZoneInfo  # Most files need no database, and it loads slowly.

    try:
        return ZoneInfo(_REGIONS[name][0] if name in _REGIONS else name)
    except (KeyError, OSError):
        raise ValueError(f"`{name}` is no known time zone") from None


def zone_in(heading: str, days: set[datetime]) -> tzinfo | None:
    """The zone that a heading names. Raises ValueError if that leaves a doubt."""
    if not (found := re.search(_IN_HEADING, heading)):
        return None
    zone = zone_named(name := found[0])
    # People also write CET for the local clock, which shows CEST in summer.
    for names, (region, hours) in _REGIONS.items():
        if name == names.partition("/")[0] and name != "GMT":
            local = zone_named(region)
            if any(local.utcoffset(day) != hours * _HOUR for day in days):
                raise ValueError(f"`{name}` may or may not include summer time")
    return zone


def unix_times(walls: list[float], measured: list[bool], zone: tzinfo) -> list[float]:
    """Seconds since 1970 by the zone's clock, in the order of their file, as Unix times.

    Raises SkippedTime for one that was `measured`, but that the clock never showed.
    """
    if (fixed := zone.utcoffset(None)) is not None:
        return [wall - fixed.total_seconds() for wall in walls]
    counts = Counter(compress(walls, measured))
    repeated: set[float] = set()
    times, latest = [], -math.inf
    for index, wall in enumerate(walls):
        offset, after = _offsets(zone, wall)
        if after < offset:
            # The hour comes twice, and its second pass begins where the clock goes back.
            went_back = wall < latest < wall + offset - after and counts[wall] < 2
            offset = after if wall in repeated or went_back else offset
            repeated.add(wall)
            latest = max(latest, wall)
        elif after > offset and measured[index]:
            # A meter may close an interval with the 02:00 that turns into 03:00.
            is_jump = _offsets(zone, wall - 1) == (offset, offset)
            if not is_jump or counts[wall + after - offset]:
                raise SkippedTime(index)
        times.append(wall - offset)
    return times


def _offsets(zone: tzinfo, wall: float) -> tuple[float, float]:
    """The UTC offset at a local time. Within a change, the old one and the new one."""
    moment = UNIX_EPOCH + wall * _SECOND
    before, after = zone.utcoffset(moment), zone.utcoffset(moment.replace(fold=1))
    assert before is not None and after is not None
    return before.total_seconds(), after.total_seconds()
