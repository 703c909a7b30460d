"""Putting a scenario's start in its time zone."""

from datetime import UTC, datetime, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

from ...support.diagnostics import suggest
from ..values import Unfit


def read_zone(name: object) -> tzinfo:
    if isinstance(name, tzinfo):
        return name
    try:
        return ZoneInfo(str(name))
    except (ZoneInfoNotFoundError, ValueError, OSError):
        help = suggest(str(name), sorted(available_timezones()))
        usual = 'name one such as "Europe/Berlin"'
        raise Unfit(f"there is no time zone `{name}`", help or usual) from None


def in_zone(start: datetime, zone: tzinfo) -> datetime:
    """In an hour that the clock repeats, it is the first, unless an offset says otherwise."""
    stated = start if start.tzinfo else start.replace(tzinfo=zone)
    local = stated.astimezone(UTC).astimezone(zone)
    if local.replace(tzinfo=None) == start.replace(tzinfo=None):
        return local
    if start.tzinfo:
        raise Unfit(
            f"its offset contradicts {zone}, where that moment is {local.isoformat()}",
            "leave the offset out",
        )
    raise Unfit(f"the clocks in {zone} skip {start}", "start before or after that hour")
