import subprocess
import sys
from datetime import date, timedelta

import numpy as np
import pytest
from psigene.building import read_epw


def epw_lines(days=365, fields=35, minute=0, first=None, per_hour=1):
    """A file whose dry bulb, in thousandths, counts its hours."""
    first = first or date(2024 if days == 366 else 2023, 1, 1)
    last = first + timedelta(days - 1)
    lines = [
        "LOCATION,Zürich,ZH,CHE,test,0,47.4,8.5,1,400",
        "DESIGN CONDITIONS,0",
        "TYPICAL/EXTREME PERIODS,0",
        "GROUND TEMPERATURES,0",
        "HOLIDAYS/DAYLIGHT SAVINGS,,0,0,0",
        'COMMENTS 1,"made up, for tests"',
        "COMMENTS 2,",
        f"DATA PERIODS,1,{per_hour},Data,Sunday,{first:%m/%d},{last:%m/%d}",
    ]
    for record in range(days * 24 * per_hour):
        hour, part = divmod(record, per_hour)
        day = first + timedelta(hour // 24)
        end = 60 * (part + 1) // per_hour if per_hour > 1 else minute
        row = [1999, day.month, day.day, hour % 24 + 1, end, "?"]
        row += [(record + 1) / per_hour / 1000]
        row += [99.9, 999, 999999, 9999, 9999, 9999, 100, 0, 100] + [999] * 19
        lines.append(",".join(map(str, row[:fields])))
    return lines


def save(folder, lines, end="\n", encoding="utf-8"):
    path = folder / "year.epw"
    path.write_bytes((end.join(lines) + end).encode(encoding))
    return path


@pytest.mark.parametrize(
    ("name", "dry_bulb", "sums"),
    [
        ("chicago-tmy3", (-22.8, 9.988, 35.0), (1406.6, 1294.3, 660.3)),
        ("pvgis-45n-8e", (-2.34, 13.564, 34.33), (1435.9, 1591.6, 570.9)),
    ],
)
def test_real_files(shared, name, dry_bulb, sums):
    year = read_epw(shared / "weather" / f"{name}.epw")
    air = year.dry_bulb
    assert (air.min(), air.mean(), air.max()) == pytest.approx(dry_bulb, abs=1e-3)
    sun = year.global_horizontal, year.direct_normal, year.diffuse_horizontal
    assert [each.sum() / 1000 for each in sun] == pytest.approx(sums, abs=0.06)


@pytest.mark.parametrize(
    ("shape", "saving"),
    [
        ({}, {"encoding": "latin-1"}),
        ({}, {"encoding": "utf-8-sig", "end": "\r\n"}),
        ({"fields": 32}, {}),
        ({"days": 366}, {}),
        ({"minute": 60}, {}),
    ],
)
def test_other_producers(tmp_path, shape, saving):
    year = read_epw(save(tmp_path, epw_lines(**shape), **saving))
    hours = shape.get("days", 365) * 24
    assert np.array_equal(year.dry_bulb, np.arange(1, hours + 1) / 1000)
    assert year.location[3:] == (47.4, 8.5, 1, 400)


def test_missing_values_are_nan(tmp_path):
    year = read_epw(save(tmp_path, epw_lines()))
    for name in "dew_point", "relative_humidity", "pressure", "wind_speed":
        assert np.isnan(getattr(year, name)).all()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (",999" * 19, "", "this row has 16 fields"),
        ("0.012", "warm", "dry_bulb is `warm`"),
        ("0.012", "inf", "dry_bulb is `inf`"),
        ("0.012", "0,012", "this row has 36 fields"),
        ("1,1,12", "1,1,11", "hour 11 has more rows than the 1 of DATA PERIODS"),
        ("1,1,12", "1,1,3", "this row is earlier than the one above"),
        ("1,1,12", "1,1,0", "hour is 0, outside 1 to 24"),
        ("1,1,12", "2,30,12", "month 2, day 30 is not a date"),
    ],
)
def test_bad_rows(tmp_path, old, new, message):
    lines = epw_lines()
    lines[19] = lines[19].replace(old, new)
    with pytest.raises(ValueError, match=f"year.epw, line 20: {message}"):
        read_epw(save(tmp_path, lines))


def test_wrong_length(tmp_path):
    lines = epw_lines()
    for wrong, message in [
        ([], "line 1: an EPW file starts"),
        (lines[:8], "line 8: the file ends"),
        (lines[:-24], "line 8744: the file ends on 30 December, but .* says 12/31"),
        (lines + lines[8:10], "line 8769: 1 January follows 31 December"),
        (lines[:32] + lines[56:], "line 33: the rows skip 2 January"),
        ([*lines[:7], "DATA PERIODS,1,4", *lines[8:]], "line 8: .* too few for 4"),
        ([*lines[:7], "DATA PERIODS,1,0", *lines[8:]], "line 8: 0 records an hour"),
    ]:
        with pytest.raises(ValueError, match=message):
            read_epw(save(tmp_path, wrong))


def test_importing_is_light():
    code = "import sys; from psigene.building import *; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "pandas", "pvlib", "scipy"} & set(loaded)
