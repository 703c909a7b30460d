"""The sun and the sky, against pvlib and against the weather file's own columns."""

from datetime import datetime

import numpy as np
import pandas as pd
import pvlib
import pytest
from psigene import Simulation
from psigene.building import read_epw
from psigene.study import Recorder
from test_epw import save
from test_weather import with_field

DEW_POINT, INFRARED = 7, 12
CLASSES = """
    from dataclasses import dataclass

    class Outside:
        pass

    @dataclass
    class Plane:
        azimuth: float
        tilt: float
"""
BINDINGS = """
    Bind Weather
        target = Outside
        globalHorizontal = total
        directNormal = direct
        diffuseHorizontal = diffuse
        dewPoint = dew_point
        skyTemperature = sky
        airDensity = density
    End
    Bind Irradiance
        target = Plane
    End
"""
PLANES = {"east": (90, 90), "north": (0, 90), "roof": (200, 35), "eave": (270, 130)}


@pytest.fixture
def chicago(shared):
    return shared / "weather" / "chicago-tmy3.epw"


@pytest.fixture
def record(folder):
    app = folder.load(CLASSES, BINDINGS)

    def record(file, start, step, days):
        sim = Simulation(start=start, default_step=step, backend="python")
        sim.add(app.Outside(file=file), "outside")
        for name, angles in PLANES.items():
            sim.add(app.Plane(*angles), name)
        recorder = Recorder(sim, ["outside.*", "*.irradiance"], every=step)
        sim.run(until=days * 86400)
        return recorder.to_dataframe()

    return record


@pytest.mark.parametrize("month", [1, 4, 7, 11])
def test_planes_get_what_pvlib_gives_them(record, chicago, month):
    year = read_epw(chicago)
    start = datetime(year.days[month * 30].year, month + 1, 3, 0, 5)
    table = record(chicago, start, 600, days=5)
    times = pd.date_range(start, periods=len(table), freq="10min", tz="Etc/GMT+6")
    place = year.location
    sun = pvlib.solarposition.get_solarposition(times, place.latitude, place.longitude)
    zenith, azimuth = sun["apparent_zenith"].to_numpy(), sun["azimuth"].to_numpy()
    light = [table[f"outside.{each}"] for each in ("direct", "total", "diffuse")]
    outer = pvlib.irradiance.get_extra_radiation(times).to_numpy()
    is_day = (zenith < 88) & (light[2] > 0)
    for name, (turn, tilt) in PLANES.items():
        theirs = pvlib.irradiance.get_total_irradiance(
            tilt, turn, zenith, azimuth, *light, outer, albedo=0.2, model="perez"
        )["poa_global"]
        errors = abs(table[f"{name}.irradiance"] - theirs)[is_day]
        assert np.percentile(errors, 98) < 1.5 and theirs[is_day].max() > 30


def test_the_sun_moves_within_the_hour(record, chicago):
    table = record(chicago, datetime(2023, 6, 21), 60, days=1)
    east = table["east.irradiance"]
    assert east.max() > 300 and east[:240].max() == 0
    assert east.diff().abs().max() < 0.04 * east.max()


def test_the_sky_and_the_air(record, chicago):
    year, table = read_epw(chicago), record(chicago, None, 3600, days=2)[1:]
    black = 5.670374e-8 * (table["outside.sky"] + 273.15) ** 4
    assert list(black) == pytest.approx(year.horizontal_infrared[:48])
    assert list(table["outside.dew_point"]) == pytest.approx(year.dew_point[:48])
    pressure = pvlib.atmosphere.alt2pres(year.location.elevation)
    dry_air = pressure * 0.028965 / 8.31446 / (year.dry_bulb[:48] + 273.15)
    assert list(table["outside.density"]) == pytest.approx(dry_air, rel=1e-4)


def test_a_missing_sky_and_dew_point_are_derived(record, chicago, tmp_path):
    lines = with_field(chicago.read_text().splitlines(), INFRARED, 9999, range(8760))
    bare = save(tmp_path, with_field(lines, DEW_POINT, 99.9, range(8760)))
    whole, derived = (record(f, datetime(2023, 7, 1), 3600, 9) for f in (chicago, bare))
    for column in "outside.dew_point", "outside.sky":
        assert 0 < abs(derived[column] - whole[column]).mean() < 0.3
