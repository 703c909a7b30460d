import pytest
from psigene import Simulation
from psigene.parts.generated import Layer, Outdoors, Wall, Window, Zone


def test_walls_and_windows_meet_the_weather_of_a_forecast():
    sim = Simulation(backend="python", default_step=900)
    sim.add(Outdoors(temperature_error=3.0, sun_error=0.5), "outdoors")
    zone, layers = sim.add(Zone(20.0), "zone"), [sim.add(Layer(0.1, 0.04, 30.0))]
    wall = sim.add(Wall(zone, layers, 10.0, 180.0), "wall")
    sim.add(Window(wall, 2.0, 1.0), "window")
    sim.run(0)
    trial, same_sun = sim.fork(forecast=True), sim.fork(forecast=True)
    same_sun["outdoors"].sun_error = 0.0
    for each in sim, trial, same_sun:
        each.run("36 h")

    def ratio(name, key):
        return getattr(trial[name], key) / getattr(sim[name], key)

    brighter = ratio("outdoors", "global_horizontal")
    assert abs(brighter - 1) > 0.05
    assert ratio("wall", "irradiance") == pytest.approx(brighter)
    assert ratio("window", "transmitted") == pytest.approx(brighter)
    warmer = same_sun["outdoors"].temperature - sim["outdoors"].temperature
    face = same_sun["wall"].outer_temperature - sim["wall"].outer_temperature
    assert abs(warmer) > 0.5 and face == pytest.approx(warmer, rel=0.25)
