"""Small faults in a weather file, which need not stop a simulation."""

from collections.abc import Callable

import numpy as np

from ...support.tables import error_at
from . import atmosphere
from .epw import FIELDS, RADIATION, Epw, Records

LONGEST_GAP = 6  # hours
_USUAL_COVER = 5.0  # tenths, for a file that tells nothing of clouds


def repaired(year: Epw, name: str, sun_height: Callable[[], Records]) -> Records:
    """A column without the faults that can be mended. What is still missing is NaN.

    `sun_height` gives the cosine of the zenith angle, and is called only if needed.
    """
    column = _clipped(year, name)
    # EnergyPlus does without these, so some files leave them 0.
    if name in ("global_horizontal", "horizontal_infrared") and not column.any():
        column[:] = np.nan
    if np.isnan(column).any():
        column = np.where(np.isnan(column), _derived(year, name, sun_height), column)
    return _bridged(year, column)


def _derived(year: Epw, name: str, sun_height: Callable[[], Records]) -> Records:
    """What the other columns tell of this one; NaN where they tell nothing."""

    def other(name: str) -> Records:
        return repaired(year, name, sun_height)

    if name == "dew_point":
        return atmosphere.dew_point(other("dry_bulb"), other("relative_humidity"))
    if name == "horizontal_infrared":
        cover = np.nan_to_num(other("opaque_sky_cover"), nan=_USUAL_COVER)
        air, dew_point = other("dry_bulb"), other("dew_point")
        return atmosphere.estimated_infrared(air, dew_point, cover)
    if name not in RADIATION:
        return np.full(len(year.lines), np.nan)
    at_night = np.where(sun_height() > 0, np.nan, 0.0)
    if name != "global_horizontal":
        return at_night
    total = other("direct_normal") * sun_height() + other("diffuse_horizontal")
    return np.where(np.isnan(total), at_night, total)


def require_whole(year: Epw, name: str, column: Records) -> Records:
    for start, end in _gaps(column):
        problem = f"{name} is missing for {(end - start) / year.per_hour:g} hours"
        limit = f"only gaps of up to {LONGEST_GAP} hours are bridged"
        raise error_at(year.path, year.lines[start], f"{problem}; {limit}")
    return column


def _clipped(year: Epw, name: str) -> Records:
    """A column within its range. A value that is far outside it is an error."""
    field, column = FIELDS[name], getattr(year, name)
    within: Records = column.clip(field.low, field.high)
    if (far := np.flatnonzero(abs(column - within) > field.slack)).size:
        problem = f"{name} is {column[far[0]]:g}, far outside "
        limits = f"{field.low:g} to {field.high:g}"
        raise error_at(year.path, year.lines[far[0]], problem + limits)
    return within


def _bridged(year: Epw, column: Records) -> Records:
    """A column with straight lines across its short gaps."""
    result = column.copy()
    ends = np.cumsum([len(period) * 24 * year.per_hour for period in year.periods])
    for part in np.split(result, ends[:-1]):
        for start, end in _gaps(part):
            if end - start <= LONGEST_GAP * year.per_hour:
                around = [i for i in (start - 1, end) if 0 <= i < len(part)]
                part[start:end] = np.interp(range(start, end), around, part[around])
    return result


def _gaps(column: Records) -> list[list[int]]:
    """Where each run of NaN starts and ends."""
    edges = np.flatnonzero(np.diff(np.isnan(column), prepend=False, append=False))
    gaps: list[list[int]] = edges.reshape(-1, 2).tolist()
    return gaps
