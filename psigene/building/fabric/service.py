"""The service that connects zones, walls and windows, once their links are complete."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from ...runtime import Piece, describe, find_member, formulas, simulation_of
from ...runtime.formulas import text_of
from ..network.service import network
from ..weather.site import Site
from ..weather.sky import site_for, sky
from .designs import WallDesign, WindowDesign
from .faces import Face
from .layers import Material
from .rooms import Room
from .walls import Wall
from .windows import Window

T = TypeVar("T")
P = TypeVar("P", bound=Piece)
Formulas = tuple[str | None, ...]

_SLIVER = (
    1e-6  # A wall that is all window keeps this share, so that its nodes are defined.
)


class Fabric:
    """It keeps each piece with the formulas that read its owner."""

    is_selective = True

    def __init__(self) -> None:
        self.rooms: list[tuple[Room, Formulas]] = []
        self.walls: list[tuple[Wall, Formulas]] = []
        self.windows: list[tuple[Window, Formulas]] = []
        self._connected: tuple[Piece, ...] = ()

    def prepare(self) -> None:
        self.rooms, self.walls = _present(self.rooms), _present(self.walls)
        self.windows = _present(self.windows)
        sites = sky(self).sites()
        everything = [*self.rooms, *self.walls, *self.windows]
        pieces = (*sites, *(piece for piece, _ in everything))
        if pieces != self._connected:
            self._connect(sites)
            self._connected = pieces

    def _connect(self, sites: list[Site]) -> None:
        rooms = {id(room.owner): room for room, _ in self.rooms}
        for room, (link, _) in self.rooms:
            weather = _read(room, link)
            site = site_for(room.owner, weather, sites)
            site.admit_fabric()
            room.settle_at(site, weather)
        glazing = self._glazing()
        for wall, read in self.walls:
            if not wall.has_nodes:
                wall.take(*(_read(wall, each) for each in read))
            _place(wall, glazing[id(wall.owner)], rooms, sites)
        for room, (_, volume) in self.rooms:
            room.close(_read(room, volume))

    def _glazing(self) -> dict[int, list[Window]]:
        """The windows, by the id of the object whose wall they are in."""
        hosts, found = {id(wall.owner) for wall, _ in self.walls}, defaultdict(list)
        for window, (host, design) in self.windows:
            window.take(_read(window, host), _read(window, design))
            if id(window.host) not in hosts:
                raise ValueError(_stray(window, "wall", window.host, "LayeredWall"))
            found[id(window.host)].append(window)
        return found


def _present(listed: list[tuple[P, Formulas]]) -> list[tuple[P, Formulas]]:
    return [each for each in listed if each[0].is_present]


def _place(
    wall: Wall, windows: list[Window], rooms: dict[int, Room], sites: list[Site]
) -> None:
    """Put a wall and its windows between their zone and what lies beyond."""
    if (room := rooms.get(id(wall.zone))) is None:
        raise ValueError(_stray(wall, "zone", wall.zone, "ThermalZone"))
    beyond = room.outdoors if wall.beyond is None else wall.beyond
    if find_member(beyond) is None:
        raise ValueError(_stray(wall, "other side", beyond, "ThermalBoundary"))
    area = _opaque_area(wall, windows)
    wall.expose(next((site for site in sites if site.owner is beyond), None))
    if not wall.has_nodes:
        wall.make_nodes(*map(network(wall).temperature_of, (wall.zone, beyond)))
    wall.resize(area)
    for window in windows:
        window.set_into(wall)
    room.windows += windows
    panels: list[Wall | Window] = [wall, *windows]
    for each in panels:
        room.add_face(each.inner)
        _turn_to(beyond, each.outer, rooms.get(id(beyond)), wall.site)


def _turn_to(beyond: object, face: Face, room: Room | None, site: Site | None) -> None:
    if room:
        room.add_face(face)
    elif site:
        face.open_to(site)
    else:
        face.touch(beyond)


def _opaque_area(wall: Wall, windows: Sequence[Window]) -> float:
    whole, glass = wall.design.area, sum(each.inner.area for each in windows)
    if glass > whole * (1 + _SLIVER):
        names = " and ".join(describe(each.owner) for each in windows)
        raise ValueError(
            f"{names} cannot fit into {describe(wall.owner)}: "
            f"{glass:g} m² of window is more than its {whole:g} m²"
        )
    return max(whole - glass, whole * _SLIVER)


def _stray(piece: Piece, what: str, target: object, pattern: str) -> str:
    if target is None:
        return f"{describe(piece.owner)} has no {what}"
    problem = (
        f"has no {pattern} pattern"
        if find_member(target)
        else "is not in the simulation"
    )
    return (
        f"the {what} of {describe(piece.owner)} is {describe(target)}, which {problem}"
    )


def _read(piece: Piece, formula: str | None) -> Any:
    return formulas.read([piece.owner], formula)[0] if formula else None


def _fabric(obj: object) -> Fabric:
    simulation = simulation_of(obj)
    simulation.mind(obj)
    fabric = simulation.service(Fabric)
    network(obj).wait_for(fabric)
    return fabric


def _texts(*reads: Callable[[T], object] | None) -> Formulas:
    return tuple(text_of(each) if each else None for each in reads)


def add_zone(
    obj: T,
    *,
    temperature: float,
    volume: Callable[[T], float],
    weather: Callable[[T], object] | None = None,
) -> Room:
    """Return a new Room for the mass `obj`, which starts at this `temperature`.

    `volume` and `weather` are formulas, as in `add_window`.
    """
    fabric, room = _fabric(obj), Room(obj, temperature)
    fabric.rooms.append((room, _texts(weather, volume)))
    return room


def add_wall(
    obj: T,
    *,
    zone: Callable[[T], object],
    beyond: Callable[[T], object] | None = None,
    layers: Callable[[T], Sequence[Material]],
    design: Callable[[T], WallDesign],
) -> Wall:
    """Return a new Wall for `obj`, between `zone` and `beyond`, which is by default outdoors.

    These, `layers` and `design` are formulas, which are read before the next event.
    """
    fabric, wall = _fabric(obj), Wall(obj)
    fabric.walls.append((wall, _texts(zone, beyond, layers, design)))
    return wall


def add_glazing(
    obj: T, *, wall: Callable[[T], object], design: Callable[[T], WindowDesign]
) -> Window:
    """Return a new Window for `obj`, in the object `wall`.

    That and `design` are formulas, which are read before the next event.
    """
    fabric, window = _fabric(obj), Window(obj)
    fabric.windows.append((window, _texts(wall, design)))
    return window
