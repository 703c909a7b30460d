import pickle
import statistics
from datetime import datetime
from itertools import pairwise

import pytest
from psigene import Simulation, forecast
from psigene.compiled.engine.analysis import Analysis
from psigene.compiled.report import explain

HOUR, DAY = 3600, 86400
MODEL = """
from dataclasses import dataclass
import psigene

@dataclass
class Outside:
    temperature: float = 0.0
    doubt: float = 2.0

@dataclass
class Panel:
    azimuth: float = 180.0
    tilt: float = 30.0
    irradiance: float = 0.0

@dataclass
class Room:
    outside: Outside
    panel: Panel
    temperature: float = 20.0
    azimuth: float = 90.0
    area: float = 2.0
    g_value: float = 0.5
    power: float = 0.0
    people: float = 0.0
    supply: float = 0.0
    lead: float = 0.0
    seen: float = 0.0

    def plan(self) -> None:
        if self.lead:
            self.seen += psigene.forecast(self.outside, "temperature", "6 h")
            self.seen += psigene.forecast(self.panel, "irradiance", self.lead)
            self.seen += psigene.forecast(self, "people", self.lead)
            self.seen += psigene.forecast(self, "supply", self.lead, exact=True)
"""
BINDINGS = """
Bind Weather; target = Outside; temperatureError = self.doubt; sunError = 0.5
    humidityError = 30; windError = 3; relativeHumidity = humidity; windSpeed = wind
    dewPoint = dew; skyTemperature = sky; airDensity = density; directNormal = beam
End
Bind ThermalBoundary; target = Outside; End
Bind Irradiance; target = Panel; End
Bind ThermalMass; target = Room; getHeatCapacity = 1e6; End
Bind ThermalJunction; target = Room; b = outside; conductance = 30; End
Bind SolarGain; target = Room; End
Bind Schedule; target = Room; attribute = people; forecastError = 3; forecastMaximum = 5
    timetable =; | 8:00 | 4 |; | 17:00 | 0 |
End
Bind TimeSeries; target = Room; attribute = supply; column = "pv"; repeat = 1 d
    forecastError = 200
End
Bind ContinuousComputation; target = Room; compute = plan; End
""".replace("; ", "\n")
INPUTS = [
    *(("outside", key) for key in ("temperature", "humidity", "wind", "dew")),
    *(("outside", key) for key in ("sky", "density", "beam")),
    *(("room", key) for key in ("power", "people", "supply")),
    ("panel", "irradiance"),
]


@pytest.fixture
def build(folder):
    app = folder.load(MODEL, BINDINGS)
    file = folder.write("pv.csv", "time,pv\n6:00,0\n12:00,900\n18:00,0\n")

    def build(backend="python", seed=0, lead=0.0):
        sim = Simulation(None, backend, seed, datetime(2025, 5, 5), default_step=900)
        outside, panel = sim.add(app.Outside(), "outside"), sim.add(
            app.Panel(), "panel"
        )
        sim.add(app.Room(outside, panel, file=file, lead=lead), "room")
        sim.run(4 * HOUR)
        return sim

    return build


def expected(sim, hours, exact=False):
    return [
        [forecast(sim[name], key, hour * HOUR, exact) for name, key in INPUTS]
        for hour in hours
    ]


def lived(sim, hours):
    start, rows = sim.now, []
    for hour in hours:
        sim.run(start + hour * HOUR)
        rows.append([getattr(sim[name], key) for name, key in INPUTS])
    return rows


def test_the_run_meets_the_exact_forecast_and_a_fork_the_other(build):
    sim, hours = build(), range(0, 36, 2)
    exact, blurred = expected(sim, hours, exact=True), expected(sim, hours)
    assert exact[0] == blurred[0]
    assert all(a != b for a, b in zip(exact[3], blurred[3], strict=True))
    trial = sim.fork(forecast=True)
    snapshot = trial.snapshot()
    assert lived(trial, hours) == blurred
    trial.restore(snapshot)
    assert lived(pickle.loads(pickle.dumps(trial)), hours) == blurred
    trial.advance(2 * HOUR)
    assert lived(trial.fork(forecast=True), [2]) == expected(trial, [2]) == [blurred[2]]
    assert lived(sim, hours) == exact


def test_errors_grow_as_stated_and_pass_smoothly(build):
    sim = build()
    outside = sim["outside"]

    def error(lead):
        return forecast(outside, "temperature", lead) - forecast(
            outside, "temperature", lead, exact=True
        )

    for lead, deviation in (6 * HOUR, 0.8), (DAY, 2.0), (3 * DAY, 3.0):
        errors = [setattr(sim, "seed", seed) or error(lead) for seed in range(1000)]
        assert statistics.pstdev(errors, 0) == pytest.approx(deviation, rel=0.07)
        assert abs(statistics.mean(errors)) < 0.1 * deviation
    along = [error(step * 900) for step in range(97)]
    assert max(abs(b - a) for a, b in pairwise(along)) < 0.5
    issues = [sim.advance(900) or error(3 * DAY - sim.now) for _ in range(96)]
    assert (
        max(abs(b - a) for a, b in pairwise(issues)) < 0.5 < statistics.pstdev(issues)
    )


def test_forecasts_are_physically_possible(build):
    sim, hours = build(), range(240)
    truths, values = (
        dict(zip(INPUTS, zip(*expected(sim, hours, exact), strict=True), strict=True))
        for exact in (True, False)
    )
    highest = {"humidity": 100, "beam": 1100, "irradiance": 1200, "people": 5}
    for (name, key), column in values.items():
        if key not in ("temperature", "dew", "sky"):
            assert 0 <= min(column) <= max(column) <= highest.get(key, 2000), key
            pairs = zip(truths[name, key], column, strict=True)
            assert all(value == 0 for truth, value in pairs if truth == 0), key
    pairs = zip(values["outside", "dew"], values["outside", "temperature"], strict=True)
    assert all(dew <= air + 1e-9 for dew, air in pairs)


def test_forecasts_compile_and_change_nothing(build, monkeypatch):
    def outcome(sim):
        sim.advance(DAY)
        return sim["room"].temperature, sim["room"].seen

    plain, fast = build(lead=900.0), build("compiled", lead=900.0)
    assert outcome(build())[0] == (first := outcome(plain))[0]
    assert outcome(fast) == first
    assert "but for" not in str(found := explain(fast)) and "exit" not in str(found)
    monkeypatch.delattr(Analysis, "steps")  # Nothing may be translated from here on.
    trial = fast.fork(forecast=True)
    assert outcome(trial) == outcome(plain.fork(forecast=True)) != outcome(plain)
    assert trial.is_compiled


def test_what_cannot_be_forecast_is_refused(build):
    sim = build()
    with pytest.raises(ValueError, match=r"room has no .* offer people, power, supply"):
        forecast(sim["room"], "temperature", 60)
    with pytest.raises(ValueError, match="must be 0 or more"):
        forecast(sim["room"], "people", -60)
    with pytest.raises(ValueError, match=r"before `sim.run\(0\)`"):
        forecast(sim.add(type(sim["panel"])()), "irradiance", 60)
