from datetime import UTC, datetime

import pytest
from psigene import Simulation
from psigene.building import read_epw
from test_epw import epw_lines, save

HOUR, DAY = 3600, 86400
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


@pytest.fixture
def app(folder):
    return folder.load(CLASSES, BINDINGS)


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
    ]:
        sim = Simulation(start=start)
        outside = sim.add(app.Outside(file=save(tmp_path, epw_lines(days))))
        sim.run(until=until)
        assert outside.temperature == pytest.approx(hour / 1000), (days, start)


@pytest.mark.parametrize(("value", "problem"), [("99.9", "missing"), ("-99", "-99")])
def test_a_gap_in_a_used_column(app, tmp_path, value, problem):
    lines = epw_lines()
    lines[19] = lines[19].replace("0.012", value)
    with pytest.raises(ValueError, match=f"epw, line 20: dry_bulb is {problem}"):
        Simulation().add(app.Outside(file=save(tmp_path, lines)))


def test_a_skylight_gets_the_measured_radiation(app, shared):
    file = shared / "weather" / "chicago-tmy3.epw"
    first = 171 * 24
    measured = read_epw(file).global_horizontal[first : first + 24]
    sim = Simulation(start=datetime(2023, 6, 21))
    skylight = sim.add(app.Window(tilt=0))
    outside = sim.add(app.Outside(file=file))
    for hour, mean in enumerate(measured):
        sim.run(until=hour * HOUR + 60)
        assert outside.sunshine == mean
        assert skylight.power == pytest.approx(mean, abs=15)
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
    window = sim.add(app.Window())
    sim.run(until=12 * HOUR)
    facing_south, window.azimuth = window.power, 0
    with pytest.raises(ValueError, match="turned during the run"):
        sim.run(until=13 * HOUR)
    sim.remove(window)
    sim.add(window)
    sim.step()
    assert 0 < window.power < facing_south
