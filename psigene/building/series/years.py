"""Years for dates that have none."""

from dataclasses import replace
from datetime import datetime
from itertools import pairwise

from ...support.tables import error_at
from .samples import Samples


def first_year(samples: Samples, start: datetime | None) -> int:
    """The year of the first row, such that the rows cover the start if they can."""
    days = samples.times.days
    if start is None:
        leap_day = datetime(2000, 2, 29)
        return 2000 - (days[0] > leap_day) if leap_day in days else 2001
    is_early = (start.month, start.day) < (days[0].month, days[0].day)
    return start.year - (is_early and days[-1] < days[0])


def with_years(samples: Samples, year: int) -> Samples:
    """As in a weather file, 29 February is left out or repeats the 28th as needed."""
    times = samples.times
    rows: list[tuple[datetime, int]] = []
    pairs = pairwise([times.days[0], *times.days])
    for index, (before, day) in enumerate(pairs):
        if (before.month, day.month) == (12, 1):
            year += 1
        elif day < before:
            problem = f"{day} follows {before}; dates without a year must be in order"
            raise error_at(samples.path, samples.lines[index], problem)
        is_leap = datetime(year, 3, 1).timetuple().tm_yday == 61
        if is_leap and (before.month, before.day, day.month, day.day) == (2, 28, 3, 1):
            last = rows[-1][0]
            rows += [(last.replace(day=29), i) for each, i in rows if each == last]
        if is_leap or (day.month, day.day) != (2, 29):
            rows.append((datetime(year, day.month, day.day), index))
    if not rows:
        raise ValueError(f"{samples.path} has only 29 February, which {year} lacks")
    return replace(
        samples,
        lines=[samples.lines[i] for _, i in rows],
        values=[samples.values[i] for _, i in rows],
        times=times._replace(
            days=[day for day, _ in rows],
            seconds=[times.seconds[i] for _, i in rows],
            zones=[times.zones[i] for _, i in rows],
        ),
    )
