"""The service that connects zones, walls and windows, and does so again after a change."""

from collections import defaultdict
from collections.abc import Sequence
from operator import is_
from typing import Any, Generic, TypeVar

from ...runtime import Piece, describe, find_member, formulas
from ...support.collector import collector_paused
from ..network.service import network
from ..weather.site import Site
from ..weather.sky import site_for, sky
from .designs import POSITIVE, WallDesign, WindowDesign, check_value
from .faces import Face
from .rooms import Room
from .walls import Wall
from .windows import Window

P = TypeVar("P", bound=Piece)
Formulas = tuple[tuple[str, str], ...]
"""Names, each with the formula that reads it from an object."""

_SLIVER = (
    1e-6  # A wall that is all window keeps this share, so that its nodes are defined.
)


class Statement(Generic[P]):
    """What an object states for its piece: `links` to other objects, and `numbers`."""

    def __init__(self, piece: P, links: Formulas, numbers: Formulas) -> None:
        self.piece, self._formulas = piece, (links, numbers)
        self.links: dict[str, Any] = {}
        self.numbers: dict[str, Any] = {}

    def refresh(self) -> bool:
        """Read the object. True if it states anything new."""
        owner = [self.piece.owner]
        links, numbers = (
            {name: formulas.read(owner, text)[0] for name, text in each}
            for each in self._formulas
        )
        is_same = numbers == self.numbers and all(
            map(is_, links.values(), self.links.values())
        )
        self.links, self.numbers = links, numbers
        return not is_same


class Fabric:
    """All zones, walls and windows of a simulation."""

    is_selective = True

    def __init__(self) -> None:
        self.rooms: list[Statement[Room]] = []
        self.walls: list[Statement[Wall]] = []
        self.windows: list[Statement[Window]] = []
        self._connected: list[object] = []

    def prepare(self) -> None:
        self.rooms, self.walls = _present(self.rooms), _present(self.walls)
        self.windows = _present(self.windows)
        sites = sky(self).sites()
        statements: list[Statement[Any]] = [*self.rooms, *self.walls, *self.windows]
        # Until it has succeeded, nothing counts as connected.
        connected, self._connected = self._connected, []
        news = [each.refresh() for each in statements]
        news += [not each.piece.is_made_of(each.links["layers"]) for each in self.walls]
        if any(news) or connected != [*sites, *statements]:
            self._connect(sites)
        self._connected = [*sites, *statements]

    @collector_paused()
    def _connect(self, sites: list[Site]) -> None:
        rooms = {id(each.piece.owner): each.piece for each in self.rooms}
        for zone in self.rooms:
            owner = zone.piece.owner
            check_value(describe(owner), "volume", zone.numbers["volume"], POSITIVE)
            site = site_for(owner, zone.links.get("weather"), sites)
            site.admit_fabric()
            zone.piece.settle_at(site)
        glazing = self._glazing()
        for wall in self.walls:
            _place(wall, glazing[id(wall.piece.owner)], rooms, sites)
        for zone in self.rooms:
            zone.piece.close(zone.numbers["volume"])

    def _glazing(self) -> dict[int, list[Window]]:
        """The windows, by the id of the object whose wall they are in."""
        hosts, found = {id(each.piece.owner) for each in self.walls}, defaultdict(list)
        for each in self.windows:
            window, host = each.piece, each.links["wall"]
            if id(host) not in hosts:
                raise ValueError(_stray(window, "wall", host, "LayeredWall"))
            window.take(WindowDesign(**each.numbers))
            found[id(host)].append(window)
        return found


def _present(statements: list[Statement[P]]) -> list[Statement[P]]:
    return [each for each in statements if each.piece.is_present]


def _place(
    stated: Statement[Wall],
    windows: list[Window],
    rooms: dict[int, Room],
    sites: list[Site],
) -> None:
    """Put a wall and its windows between their zone and what lies beyond."""
    wall, zone, beyond = stated.piece, stated.links["zone"], stated.links.get("beyond")
    if (room := rooms.get(id(zone))) is None:
        raise ValueError(_stray(wall, "zone", zone, "ThermalZone"))
    if find_member(beyond := room.outdoors if beyond is None else beyond) is None:
        raise ValueError(_stray(wall, "other side", beyond, "ThermalBoundary"))
    site = next((each for each in sites if each.owner is beyond), None)
    wall.take(WallDesign(**stated.numbers), site)
    temperature_of = network(wall).temperature_of
    wall.divide(stated.links["layers"], (temperature_of(zone), temperature_of(beyond)))
    wall.resize(_opaque_area(wall, windows))
    for window in windows:
        window.set_into(wall)
    room.windows += windows
    panels: list[Wall | Window] = [wall, *windows]
    for each in panels:
        room.add_face(each.inner)
        _turn_to(beyond, each.outer, rooms.get(id(beyond)), wall)


def _turn_to(beyond: object, face: Face, room: Room | None, wall: Wall) -> None:
    if room:
        room.add_face(face)
    elif wall.site:
        face.open_to(wall.site, wall.design.wind_exposure)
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
    return float(max(whole - glass, whole * _SLIVER))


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
