"""Zones, walls and windows, against exact solutions, pvlib and traced rays."""

import cmath
import math
import pickle
from datetime import datetime

import numpy as np
import pvlib
import pytest
from psigene import Simulation
from psigene.building import add_source, network
from psigene.parts.generated import (
    Floor,
    Ground,
    IdealUnit,
    Layer,
    Outdoors,
    Roof,
    Wall,
    Window,
    Zone,
)
from psigene.runtime.overrides import override
from test_epw import epw_lines, save
from test_weather import with_field

HOUR, DAY = 3600, 86400
INFRARED, GLOBAL, DIRECT, DIFFUSE, WIND = 12, 13, 14, 15, 21
BRICK, WOOL = (0.2, 0.8, 1800, 900), (0.1, 0.04, 30, 1400)


def layers():
    return [Layer(*BRICK), Layer(*WOOL)]


def weather(days):
    lines = with_field(epw_lines(days), INFRARED, 300, range(24 * days))
    return with_field(lines, WIND, 3, range(24 * days))


def start(step="10 min", month=1, backend="python", file=None, **zone):
    sim = Simulation(
        start=datetime(2023, month, 10), default_step=step, backend=backend
    )
    sim.add(Outdoors(file), "outdoors")
    return sim, sim.add(Zone(20, 2.5, **{"furniture": 0} | zone), "room")


def hut(**options):
    sim, room = start(**options)
    sim.add(Roof(room, layers(), 20), "roof")
    sim.add(Floor(room, layers(), 20, beyond=sim.add(Ground())), "floor")
    for name, azimuth in {"north": 0, "east": 90, "south": 180, "west": 270}.items():
        sim.add(Wall(room, layers(), 11, azimuth), name)
    sim.add(Window(sim["south"], 2, 1.5, overhang=0.5, fins=0.2), "window")
    sim.add(IdealUnit(room), "unit")
    return sim


def test_a_daily_wave_crosses_a_wall_as_the_heat_equation_says():
    sim, room = start(step="1 min", air_changes=0)
    soil = sim.add(Ground(20))
    wall = sim.add(Wall(room, layers()[::-1], 1, beyond=soil))
    speed, waves = 2 * math.pi / DAY, np.zeros(3, complex)
    for minute in range(3 * 1440):
        soil.temperature = 20 + 10 * math.cos(speed * 60 * minute)
        sim.advance(60)
        if minute >= 2 * 1440:
            nodes = np.array([wall.interface(n).temperature for n in range(3)])
            waves += nodes * cmath.exp(-1j * speed * sim.now) / 720
    # The faces' waves determine the one between the layers, where the flows are equal.
    towards, own = 0, 0
    for (thickness, k, density, heat), face in (WOOL, waves[0]), (BRICK, waves[2]):
        wave = cmath.sqrt(1j * speed * density * heat / k)
        towards += face * k * wave / cmath.sinh(wave * thickness)
        own += k * wave / cmath.tanh(wave * thickness)
    assert abs(waves[2]) == pytest.approx(10, rel=0.01)
    assert 3 < abs(waves[1]) < 7
    assert waves[1] == pytest.approx(towards / own, abs=0.1)


def test_a_steady_wall_conducts_by_its_resistances_and_its_faces():
    sim, room = start(step="1 h", air_changes=0)
    wall = sim.add(Wall(room, layers(), 10, beyond=sim.add(Ground(-10))))
    unit = sim.add(IdealUnit(room))
    sim.run("30 d")
    assert unit.power == pytest.approx(10 * (wall.inner_temperature + 10) / 2.7501)
    assert wall.u_value == pytest.approx(1 / (0.13 + 2.75 + 0.04))
    film = 1.31 * (20 - wall.inner_temperature) ** (4 / 3)
    assert unit.power == pytest.approx(10 * film, rel=0.06)


def test_air_leaks_in_at_the_density_of_the_site(tmp_path):
    lines = weather(20)
    lines[0] = ",".join([*lines[0].split(",")[:9], "3000"])
    sim, room = start(file=save(tmp_path, lines), air_changes=2)
    unit = sim.add(IdealUnit(room))
    override(sim["outdoors"], "temperature", 0.0)
    sim.run(HOUR)
    density = pvlib.atmosphere.alt2pres(3000) / 287.05 / 273.15
    assert unit.power == pytest.approx(density * 1006 * 100 / 3600 * 20, rel=1e-3)


def test_radiant_gains_warm_the_faces_and_the_rest_the_air():
    def rises(share):
        sim, room = start(step=60, air_changes=0, other_gains=500, radiant_share=share)
        wall = sim.add(Wall(room, [Layer(0.01, 1, 2000)], 40, beyond=room))
        sim.run(HOUR)
        air, faces = room.temperature - 20, wall.inner_temperature - 20
        stored = 50 * 1.176 * 1006 * air + 40 * 0.01 * 2e6 * faces
        assert stored == pytest.approx(500 * HOUR, rel=1e-3)
        assert (
            room.operative_temperature
            == (room.temperature + room.radiant_temperature) / 2
        )
        return air - faces, room.radiant_temperature - wall.inner_temperature

    assert rises(0)[0] > 2 and rises(0)[1] == pytest.approx(0, abs=1e-4)
    # Two plates of emittance 0.9 each have 1 / (1/2 + 1/0.9 - 1) of black ones' exchange.
    black = 4 * 5.67e-8 * 295.5**3
    assert rises(1)[0] < 0
    assert rises(1)[1] == pytest.approx(
        500 / 80 / black * (1 / 2 + 1 / 0.9 - 1), rel=0.04
    )


def test_a_roof_falls_below_the_air_at_night_and_rises_above_it_in_the_sun():
    sim = hut(month=6)
    sim.run(3 * HOUR)
    air = sim["outdoors"].temperature
    assert sim["roof"].outer_temperature < sim["north"].outer_temperature < air
    sim.run(12 * HOUR)
    assert sim["roof"].outer_temperature > sim["outdoors"].temperature + 8


@pytest.fixture
def beam_only(tmp_path):
    """A south wall under a sun with no sky and no ground, and the sun's direction."""
    lines = weather(365)
    for field, value in (GLOBAL, 1e-9), (DIFFUSE, 0), (DIRECT, 800):
        with_field(lines, field, value, range(8760))
    sim, room = start(month=4, file=save(tmp_path, lines))
    wall = sim.add(Wall(room, layers(), 50, 180))
    place = [float(each) for each in lines[0].split(",")[6:9]]

    def sun():
        utc = sim.date.replace(tzinfo=None) - np.timedelta64(int(place[2]), "h").item()
        found = pvlib.solarposition.get_solarposition(utc, *place[:2]).iloc[0]
        up, turn = np.radians([found["apparent_elevation"], found["azimuth"] - 180])
        return -np.cos(up) * np.sin(turn), np.sin(up), np.cos(up) * np.cos(turn)

    return sim, wall, sun


def test_one_pane_depends_on_the_angle_as_in_pvlib(beam_only):
    sim, wall, sun = beam_only
    window = sim.add(Window(wall, 1, 1, 5.8, g_value=0.86, transmittance=0.83, panes=1))
    for hour in 8, 9, 10, 12, 15:
        sim.run(hour * HOUR)
        angle = math.degrees(math.acos(sun()[2]))
        # pvlib has one surface, so the second counts again, without the echoes between them.
        once = pvlib.iam.physical(angle, K=0.09, L=1)
        twice = once * pvlib.iam.physical(angle, K=0)
        share = window.transmitted / wall.irradiance / 0.83
        assert twice - 1e-3 < share < once and (angle > 60 or share < twice + 0.02)


@pytest.mark.parametrize(
    "shades",
    [
        {"overhang": 0.8, "overhang_gap": 0.3, "overhang_left": 0.4},
        {"overhang": 0.6, "overhang_gap": 0.2, "fins": 0.6},
        {"fins": 0.9, "fin_gap": 0.3},
    ],
)
def test_shadows_are_those_of_traced_rays(beam_only, shades):
    sim, wall, sun = beam_only
    bare, shaded = sim.add(Window(wall, 2, 1.5)), sim.add(
        Window(wall, 2, 1.5, **shades)
    )
    x, y = np.meshgrid((np.arange(400) + 0.5) / 200, (np.arange(300) + 0.5) / 200)
    shares = []
    for hour in 8, 9.5, 12, 14, 16:
        sim.run(hour * HOUR)
        right, up, out = sun()
        to_top = (1.5 + shaded.overhang_gap - y) / up
        across = x + to_top * right
        hidden = (
            (to_top * out < shaded.overhang)
            & (across > -shaded.overhang_left)
            & (across < 2)
        )
        to_side = ((2 - x if right > 0 else x) + shaded.fin_gap) / abs(right)
        hidden |= to_side * out < shaded.fins
        shares.append(shaded.transmitted / bare.transmitted)
        assert shares[-1] == pytest.approx(1 - hidden.mean(), abs=0.01)
    assert min(shares) < 0.6


def test_an_endless_overhang_hides_the_sky_by_its_view_factor(tmp_path):
    lines = with_field(
        with_field(weather(20), GLOBAL, 1e-9, range(480)), DIRECT, 0, range(480)
    )
    sim, room = start(file=save(tmp_path, lines))
    wall, wide = sim.add(Wall(room, layers(), 50, 180)), {
        "overhang_left": 99,
        "overhang_right": 99,
    }
    bare, shaded = sim.add(Window(wall, 2, 2)), sim.add(
        Window(wall, 2, 2, overhang=1, **wide)
    )
    sim.run(0)  # At night the file's sky is even.
    to_overhang = (2 + 1 - math.hypot(2, 1)) / (2 * 2)  # by Hottel's crossed strings
    assert shaded.transmitted / bare.transmitted == pytest.approx(
        1 - 2 * to_overhang, abs=0.01
    )


def test_blinds_take_effect():
    sim = hut()
    sim.run(12 * HOUR)
    open_gain, sim["window"].shading_factor = sim["window"].solar_gain, 0.25
    sim.advance("10 min")
    assert sim["window"].solar_gain == pytest.approx(open_gain / 4, rel=0.05)
    assert sim["window"].solar_gain > sim["window"].transmitted > 0


CHANGES = {
    "a thicker layer": lambda sim: setattr(sim["north"].layers[1], "thickness", 0.5),
    "a layer fewer": lambda sim: sim["roof"].layers.pop(),
    "a larger window": lambda sim: setattr(sim["window"], "width", 4.0),
    "a turned wall": lambda sim: setattr(sim["south"], "azimuth", 10.0),
    "a raised floor": lambda sim: setattr(sim["floor"], "beyond", None),
    "no window": lambda sim: sim.remove(sim["window"]),
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_a_change_during_a_run_ends_as_if_it_had_been_there(change):
    powers = []
    for moment in 0, DAY, None:
        sim = hut(step="1 h")
        if moment:
            sim.run(moment)
        if moment is not None:
            change(sim)
        sim.run("16 d")
        powers.append(sim["unit"].power)
    assert abs(powers[1] - powers[0]) < 0.25 * abs(powers[2] - powers[0])


def test_machine_code_forks_and_pickles_agree_with_python_through_changes():
    python, compiled = hut(), hut(backend="compiled")
    for sim in python, compiled:
        sim.run(12 * HOUR)
    sims = [python, compiled, compiled.fork(), pickle.loads(pickle.dumps(python))]
    for name in "a thicker layer", "a larger window", "a turned wall":
        for sim in sims:
            CHANGES[name](sim)
            sim.advance("8 h")
    assert compiled.is_compiled
    assert (
        len({(sim["unit"].power, sim["north"].outer_temperature) for sim in sims}) == 1
    )


def test_an_interface_can_be_heated():
    sim = hut()
    floor = sim["floor"]
    sim.run(0)
    pipes = floor.interface(1)
    pipes.power = 500.0
    add_source(pipes, power=lambda node: node.power)
    sim.run(2 * DAY)
    assert network(floor).temperature_of(pipes) > floor.inner_temperature > 21
    with pytest.raises(
        ValueError, match="floor has 2 layers, so nothing lies behind 3"
    ):
        floor.interface(3)


@pytest.mark.parametrize(
    ("name", "attribute", "value", "message"),
    [
        (
            "north",
            "layers",
            [Layer(0, 1)],
            "layer 1 of north: its `thickness` is 0, but must be above 0",
        ),
        (
            "north",
            "layers",
            [Layer(120, 1)],
            "`thickness` is 120, but must be above 0 and at most 5",
        ),
        ("north", "layers", [], "north has no layers"),
        ("north", "azimuth", None, "north is outdoors, so it needs an `azimuth`"),
        ("north", "area", math.nan, "north: its `area` is nan"),
        ("north", "zone", None, "north has no zone"),
        (
            "window",
            "width",
            9,
            "window cannot fit into south: 13.5 m² of window is more than its 11 m²",
        ),
        ("window", "u_value", 7, "window: its `u_value` is 7"),
        (
            "window",
            "transmittance",
            0.7,
            "`transmittance` is 0.7, but must be at least 0 and at most 0.6",
        ),
        ("window", "shading_factor", 50, "its shading factor is 50"),
        ("room", "height", 0, "room: its `volume` is 0"),
    ],
)
def test_an_impossible_value_is_named_and_can_be_corrected(
    name, attribute, value, message
):
    sim = hut()
    before = getattr(sim[name], attribute)
    setattr(sim[name], attribute, value)
    with pytest.raises(ValueError, match=message):
        sim.run(HOUR)
    setattr(sim[name], attribute, before)
    sim.run(HOUR)
    assert sim["unit"].power > 0


def test_a_long_row_of_rooms_gives_the_same_heat_from_either_end():
    def powers(order):
        sim = Simulation(default_step="1 h", backend="python")
        sim.add(Outdoors())
        rooms = {n: sim.add(Zone(20, setpoint=18 + n % 5)) for n in order}
        for n in order:
            sim.add(Roof(rooms[n], layers(), 20))
            sim.add(Wall(rooms[n], layers()[:1], 10, beyond=rooms.get(n + 1, rooms[n])))
        units = {n: sim.add(IdealUnit(rooms[n])) for n in order}
        sim.run(3 * HOUR)
        return [units[n].power for n in sorted(units)]

    forward = powers(range(150))
    assert forward == pytest.approx(powers(range(150)[::-1]), abs=1e-6)
    assert forward[50:55] == pytest.approx(forward[100:105], abs=1e-3) != forward[51:56]
