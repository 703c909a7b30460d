"""A made-up year in central Europe, for models that name no weather file."""

from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import numpy as np

from .epw import FIELDS, Epw, Location, Records
from .sun import Sun, sun_in

PLACE = Location("synthetic", "", "", 50.0, 10.0, 1.0, 200.0)
HOURS = 8760


def synthetic_year() -> Epw:
    summer = _wave(1, peak=200)
    afternoon = _wave(365, peak=15 / 24)
    clear = 0.6 * _wave(73, peak=2.5) + 0.4 * _wave(31, peak=4)
    mild = _wave(41, peak=7)
    swing = 3.5 + 1.5 * summer + 1.5 * clear
    days = tuple(date(2021, 1, 1) + timedelta(days=day) for day in range(365))
    blank: dict[str, Any] = {name: np.full(HOURS, np.nan) for name in FIELDS}
    lines = tuple(range(1, HOURS + 1))
    year = Epw(Path("synthetic weather"), PLACE, (days,), 1, lines, **blank)
    total, direct, diffuse = _through_clouds(
        sun_in(year), 0.56 + 0.1 * summer + 0.33 * clear
    )
    return replace(
        year,
        dry_bulb=9 + 9 * summer + 3 * mild + 2 * clear * summer + swing * afternoon,
        relative_humidity=76 - 8 * summer - 2.5 * swing * afternoon,
        wind_speed=3.5 - 0.5 * summer - 1.5 * clear + 0.7 * afternoon,
        opaque_sky_cover=5.5 - summer - 3.5 * clear,
        global_horizontal=total,
        direct_normal=direct,
        diffuse_horizontal=diffuse,
    )


def _through_clouds(sun: Sun, share: Records) -> tuple[Records, Records, Records]:
    """Global, direct and diffuse radiation, given a share of Haurwitz's clear sky.

    The diffuse part follows from the clearness index, by Erbs, Klein and Duffie (1982).
    """
    height = sun.up.clip(0.05)
    total = share * 1098 * sun.height * np.exp(-0.059 / height)
    index = total / (sun.extraterrestrial * height)
    between = np.polyval([12.336, -16.638, 4.388, -0.1604, 0.9511], index.clip(max=0.8))
    diffuse = total * np.where(index <= 0.22, 1 - 0.09 * index, between)
    return total, (total - diffuse) / height, diffuse


def _wave(cycles: int, peak: float) -> Records:
    """Whole cycles in a year, so that its ends meet; highest `peak` days into it."""
    days = np.arange(1, HOURS + 1) / 24
    return np.cos(2 * np.pi * cycles * (days - peak) / 365)
