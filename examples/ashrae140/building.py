"""Putting the building of a case into a simulation."""

from typing import Any

from psigene import Simulation, name_of
from psigene.parts import generated as parts

from .cases import HEAVY, PARTY_WALL, Case, Construction

WIDTH, DEPTH, HEIGHT = 8.0, 6.0, 2.7
SUN_ZONE_DEPTH = 2.0
LEAKAGE, FAN = 0.5, 1700.0  # air changes an hour, and m³/h
AZIMUTHS = {"north": 0.0, "east": 90.0, "south": 180.0, "west": 270.0}


def build(sim: Simulation, case: Case) -> None:
    """It stands in `outdoors`.

    The loads of `plant` count, and the temperature of `zone`, whose faces have names too.
    """
    room = sim.add(_room(sim, case), "back_zone" if case.has_sun_zone else "zone")
    plant = parts.IdealUnit(room)
    if case.is_night_cooled or not case.has_plant:
        plant.max_heating = 0.0
    if not case.has_plant:
        plant.max_cooling = 0.0
    sim.add(plant, "plant")
    if case.has_sun_zone:
        _enclose(sim, room, case, DEPTH, without="south")
        _add_sun_zone(sim, room, case)
    else:
        _glaze(sim, _enclose(sim, room, case, DEPTH), case, sill=0.2)


def _room(sim: Simulation, case: Case) -> parts.Zone:
    room = parts.Zone(
        WIDTH * DEPTH,
        HEIGHT,
        air_changes=LEAKAGE,
        furniture=0.0,
        other_gains=200.0,
        radiant_share=0.6,
        cooling_setpoint=case.cooling_setpoint,
    )
    if case.is_set_back:
        room.setpoint_from = _daily(sim, ("7:00", 20), ("23:00", 10), ramp="1 h")
    if case.is_night_cooled:
        with_fan = LEAKAGE + FAN / room.volume
        room.air_changes_from = _daily(sim, ("7:00", LEAKAGE), ("18:00", with_fan))
        room.cooling_setpoint_from = _daily(sim, ("7:00", 27), ("18:00", 100))
    return room


def _daily(
    sim: Simulation, morning: tuple[str, float], evening: tuple[str, float], **rise: str
) -> parts.Timetable:
    rows: list[Any] = [{"time": at, "value": value} for at, value in (morning, evening)]
    rows[0] |= rise
    return sim.add(parts.Timetable(rows))


def _add_sun_zone(sim: Simulation, room: parts.Zone, case: Case) -> None:
    zone = parts.Zone(
        WIDTH * SUN_ZONE_DEPTH, HEIGHT, air_changes=LEAKAGE, furniture=0.0
    )
    sim.add(zone, "zone")
    walls = _enclose(sim, zone, HEAVY, SUN_ZONE_DEPTH, without="north")
    _glaze(sim, walls, case, sill=0.5)
    layers = _layers(PARTY_WALL)
    party = parts.Wall(zone, layers, WIDTH * HEIGHT, AZIMUTHS["north"], beyond=room)
    sim.add(party, "zone_north")


def _enclose(
    sim: Simulation, zone: parts.Zone, case: Case, depth: float, without: str = ""
) -> dict[str, parts.Wall]:
    """Give a zone its roof, its floor and its outer walls, and return them by direction."""
    area = WIDTH * depth
    # The floor is raised, and its underside gets neither wind nor sun.
    floor = parts.Floor(zone, _layers(case.floor), area, beyond=sim["outdoors"])
    floor.absorptance = floor.wind_exposure = 0.0
    sim.add(floor)
    roof = parts.Roof(zone, _layers(case.roof), area, wind_exposure=_wind_at(HEIGHT))
    walls: dict[str, parts.Wall] = {
        "horizontal": sim.add(roof, f"{name_of(zone)}_horizontal")
    }
    for side, azimuth in AZIMUTHS.items():
        if side != without:
            length = WIDTH if side in ("north", "south") else depth
            wall = parts.Wall(zone, _layers(case.wall), length * HEIGHT, azimuth)
            wall.wind_exposure = _wind_at(HEIGHT / 2)
            walls[side] = sim.add(wall, f"{name_of(zone)}_{side}")
    return walls


def _glaze(
    sim: Simulation, walls: dict[str, parts.Wall], case: Case, sill: float
) -> None:
    glass = case.glass
    for number, side in enumerate(case.glazed):
        window = parts.Window(
            walls[side],
            width=3.0,
            height=2.0,
            sill=sill,
            u_value=glass.u_value,
            g_value=glass.g_value,
            transmittance=glass.transmittance,
            panes=glass.panes,
            **(_shades(side, number) if case.is_shaded else {}),
        )
        sim.add(window, f"window_{number + 1}")


def _shades(side: str, number: int) -> dict[str, Any]:
    overhang = {"overhang": 1.0, "overhang_gap": 0.5}
    if side != "south":
        return overhang | {"fins": 1.0}
    # One overhang runs along the whole wall, above both windows.
    left, right = (0.5, 4.5) if number == 0 else (4.5, 0.5)
    return overhang | {"overhang_left": left, "overhang_right": right}


def _layers(construction: Construction) -> list[parts.Layer]:
    return [parts.Layer(*material) for material in construction]


def _wind_at(height: float) -> float:
    """As a share of the wind at 10 m, in open country."""
    return float((height / 10) ** 0.14)
