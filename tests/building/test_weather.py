from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from psigene import Simulation
from psigene.building import read_epw
from test_epw import epw_lines, save

HOUR, DAY = 3600, 86400
BERLIN = ZoneInfo("Europe/Berlin")
DRY_BULB, GLOBAL, DIRECT = 6, 13, 14
CLASSES = """
    from dataclasses import dataclass

    class Outside:
        pass

    @dataclass
    class Window:
        azimuth: float = 180.0
        tilt: float = 90.0
        area: float = 2.0
        g_value: float = 0.5
        shading_factor: float = 1.0
        weather: Outside | None = None
"""
BINDINGS = """
    Bind Weather
        target = Outside
        globalHorizontal = sunshine
    End
    Bind ThermalBoundary
        target = Outside
    End
    Bind ThermalMass
        target = Window
        getHeatCapacity = 1e6
    End
    Bind SolarGain
        target = Window
    End
"""


@pytest.fixture(scope="module")
def app(module_folder):
    return module_folder.load(CLASSES, BINDINGS)


def with_field(lines, position, value, rows):
    for row in rows:
        cells = lines[8 + row].split(",")
        cells[position] = str(value)
        lines[8 + row] = ",".join(cells)
    return lines


def means(sim, seconds, *reads):
    """Of each reading over the next so many seconds, from samples 10 minutes apart."""
    start, rows = sim.now, []
    for middle in range(300, seconds, 600):
        sim.run(until=start + middle)
        rows.append([read() for read in reads])
    sim.run(until=start + seconds)
    return list(np.mean(rows, axis=0))


def test_calendar(app, tmp_path):
    for days, start, until, hour in [
        (365, None, 1.5 * HOUR, 1.5),
        (365, None, 0, 8760),
        (365, datetime(2023, 12, 31, 23), 3 * HOUR, 2),
        (365, datetime(2023, 1, 1, 5, tzinfo=UTC), 0, 6),
        (365, datetime(2024, 2, 29, 12), 0, 58 * 24 + 12),
        (365, datetime(2024, 2, 29, 23), 2 * HOUR, 59 * 24 + 1),
        (366, datetime(2024, 2, 29, 12), 0, 59 * 24 + 12),
        (366, datetime(2023, 2, 28, 23), 2 * HOUR, 60 * 24 + 1),
        (366, datetime(2023, 3, 1), 0, 59 * 24),
        (365, datetime(2100, 2, 28, 23), 2 * HOUR, 59 * 24 + 1),
        (365, datetime(1900, 2, 28, 23), 2 * HOUR, 59 * 24 + 1),
        (366, datetime(2400, 2, 28, 23), 2 * HOUR, 59 * 24 + 1),
        (365, datetime(2023, 7, 1, 12, tzinfo=BERLIN), 0, 181 * 24 + 11),
        (365, datetime(2023, 3, 26, tzinfo=BERLIN), 5 * HOUR, 84 * 24 + 5),
    ]:
        sim = Simulation(start=start)
        outside = sim.add(app.Outside(file=save(tmp_path, epw_lines(days))))
        sim.run(until=until)
        assert outside.temperature == pytest.approx(hour / 1000), (days, start)


def test_a_run_of_centuries_keeps_to_the_calendar(folder, make_sim, tmp_path):
    app = folder.load(CLASSES, "Bind Weather\ntarget = Outside\nEnd\n")
    start = datetime(1999, 1, 1)
    sim = make_sim(start=start)
    outside = app.Outside(file=save(tmp_path, epw_lines()))
    outside.interval = (datetime(2201, 1, 2) - start).total_seconds() / 2
    sim.add(outside)
    sim.run(until=2 * outside.interval)
    assert outside.temperature == pytest.approx(0.024)


@pytest.mark.parametrize(
    ("shape", "start", "until", "hour"),
    [
        ({"days": 2, "per_hour": 4}, None, 1.25 * HOUR, 1.25),
        ({"days": 2}, None, 0, 1),
        ({"days": 2}, None, 2 * DAY, 48),
        ({"days": 2, "first": date(2023, 7, 1)}, None, 5 * HOUR, 5),
        ({"days": 2, "first": date(2023, 12, 31)}, datetime(2031, 1, 1), HOUR, 25),
        ({"days": 3, "first": date(2024, 2, 28)}, None, 2.5 * DAY, 60),
        ({"first": date(2022, 7, 1)}, datetime(2030, 1, 1), 0, 184 * 24),
        ({"first": date(2022, 7, 1)}, datetime(2030, 6, 30), 26 * HOUR, 2),
    ],
)
def test_data_periods(app, make_sim, tmp_path, shape, start, until, hour):
    sim = make_sim(start=start)
    outside = sim.add(app.Outside(file=save(tmp_path, epw_lines(**shape))))
    sim.run(until=until)
    assert outside.temperature == pytest.approx(hour / 1000)


def test_a_run_outside_the_periods(app, make_sim, tmp_path):
    lines = epw_lines(2) + epw_lines(1, first=date(2023, 7, 1))[8:]
    lines[7] = "DATA PERIODS,2,1,Cold,Sunday,1/1,1/2,Warm,Saturday,7/1,7/1"
    file = save(tmp_path, lines)
    message = "year.epw, which covers 1 January to 2 January and 1 July to 1 July"
    with pytest.raises(ValueError, match=message):
        make_sim(start=datetime(2023, 6, 30, 23)).add(app.Outside(file=file))
    sim = make_sim(start=datetime(2023, 7, 1))
    sim.add(app.Outside(file=file))
    with pytest.raises(ValueError, match=message):
        sim.run(until=2 * DAY)
    assert sim.now == DAY + 30


def test_small_faults_are_mended(app, tmp_path):
    lines = with_field(epw_lines(2, per_hour=2), DRY_BULB, 99.9, range(2, 14))
    with_field(lines, GLOBAL, -3, [8])
    del lines[8 + 20 : 8 + 25]
    sim = Simulation()
    outside = sim.add(app.Outside(file=save(tmp_path, lines)))
    sim.run(until=4 * HOUR)
    assert outside.temperature == pytest.approx(0.004)
    assert means(sim, HOUR // 2, lambda: outside.sunshine) == [0]
    for hour in 11, 13:
        sim.run(until=hour * HOUR)
        assert outside.temperature == pytest.approx(hour / 1000)
        assert means(sim, HOUR, lambda: outside.sunshine) == pytest.approx([100])


@pytest.mark.parametrize(
    ("value", "count", "problem"),
    [(99.9, 7, "missing for 7 hours"), (-99, 1, "-99, far outside -70 to 70")],
)
def test_large_faults_are_not(app, tmp_path, value, count, problem):
    lines = with_field(epw_lines(2), DRY_BULB, value, range(11, 11 + count))
    with pytest.raises(ValueError, match=f"epw, line 20: dry_bulb is {problem}"):
        Simulation().add(app.Outside(file=save(tmp_path, lines)))


@pytest.mark.parametrize("blank", [9999, 0])
def test_global_radiation_is_derived(app, shared, tmp_path, blank):
    file = shared / "weather" / "chicago-tmy3.epw"
    lines = with_field(file.read_text().splitlines(), GLOBAL, blank, range(8760))
    with_field(lines, DIRECT, 9999, [*range(6), *range(18, 30)])  # two nights
    sim = Simulation(start=datetime(2023, 6, 21))
    outside = sim.add(app.Outside(file=save(tmp_path, lines)))
    for measured in read_epw(file).global_horizontal[171 * 24 :][:24]:
        found = means(sim, HOUR, lambda: outside.sunshine)
        assert found == pytest.approx([measured], abs=10)


@pytest.mark.parametrize(
    ("old", "new"),
    [("", ""), (",1,250", ",3,250"), ("Irradiance Time Offset (h):-0.8239", "")],
    ids=["as it comes", "in another zone", "without the offset"],
)
def test_pvgis_rows_are_in_utc(app, shared, tmp_path, old, new):
    file = shared / "weather" / "pvgis-45n-8e.epw"
    year, first = read_epw(file), 171 * 24
    moved = save(tmp_path, file.read_text().replace(old, new).splitlines())
    sim = Simulation(start=datetime(2023, 6, 21, tzinfo=UTC))
    skylight, outside = sim.add(app.Window(tilt=0)), sim.add(app.Outside(file=moved))
    sim.run(until=(1.5 - 0.8239) * HOUR)  # The first value is of 01:10:34.
    for hour in range(1, 23):
        total, gain = means(sim, HOUR, lambda: outside.sunshine, lambda: skylight.power)
        assert total == pytest.approx(year.global_horizontal[first + hour], abs=4)
        assert gain == pytest.approx(total, abs=8)
    for hour in range(24, 48):
        sim.run(until=hour * HOUR)
        assert outside.temperature == year.dry_bulb[first + hour]


def test_a_skylight_gets_the_measured_radiation(app, shared):
    file = shared / "weather" / "chicago-tmy3.epw"
    first = 171 * 24
    measured = read_epw(file).global_horizontal[first : first + 24]
    sim = Simulation(start=datetime(2023, 6, 21))
    skylight = sim.add(app.Window(tilt=0))
    outside = sim.add(app.Outside(file=file))
    for mean in measured:
        total, gain = means(sim, HOUR, lambda: outside.sunshine, lambda: skylight.power)
        assert total == pytest.approx(mean)
        assert gain == pytest.approx(mean, abs=15)
    stored = (skylight.temperature - 20) * 1e6
    assert stored == pytest.approx(measured.sum() * HOUR, rel=0.02)


def test_orientation_and_shading(app):
    sim = Simulation(start=datetime(2023, 1, 3))
    outside = sim.add(app.Outside(file=""))
    east, south, west = (sim.add(app.Window(each)) for each in (90, 180, 270))
    shaded = sim.add(app.Window(shading_factor=0.25))
    sim.run(until=3 * HOUR)
    assert south.power == 0
    assert -10 < outside.temperature < 5
    sim.run(until=10 * HOUR)
    assert 1000 > south.power > east.power > west.power > 0
    assert shaded.power == pytest.approx(south.power / 4)
    sim.run(until=14 * HOUR)
    assert west.power > east.power


def test_a_window_needs_one_weather_and_sane_values(app):
    for weathers, values, message in [
        (0, {}, "no object in the simulation has the Weather"),
        (2, {}, "there are 2 with Weather"),
        (1, {"g_value": 60}, "g_value is 60"),
        (1, {"azimuth": -90}, "azimuth is -90"),
    ]:
        sim = Simulation()
        sim.add(app.Window(**values), "pane")
        for _ in range(weathers):
            sim.add(app.Outside())
        with pytest.raises(ValueError, match=f"pane.*{message}"):
            sim.run(until=0)


def test_a_late_link_chooses_the_weather(app, tmp_path):
    sim = Simulation()
    window = sim.add(app.Window())
    sim.add(app.Outside())
    window.weather = sim.add(app.Outside(file=save(tmp_path, epw_lines())))
    sim.run(until=0)
    assert window.power == pytest.approx(50 + 10)  # half of the sky and of the ground


def test_turning_a_window_is_never_ignored(app, sim):
    sim.add(app.Outside())
    window, north = sim.add(app.Window()), sim.add(app.Window(azimuth=0))
    sim.run(until=12 * HOUR)
    facing_south, window.azimuth = window.power, 0
    sim.run(until=13 * HOUR)
    assert 0 < window.power == north.power < facing_south
    window.tilt = 200
    with pytest.raises(ValueError, match="its tilt is 200"):
        sim.step()


def test_another_weather_is_never_ignored(app, sim):
    first, second = sim.add(app.Outside()), sim.add(app.Outside())
    window = sim.add(app.Window(weather=first))
    sim.run(until=HOUR)
    window.weather = second
    with pytest.raises(ValueError, match="weather changed during the run"):
        sim.run(until=2 * HOUR)
