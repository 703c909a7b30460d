"""A wall, roof or floor: a chain of nodes from its inner face to its outer one."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from ...runtime import Piece, Timeline, describe
from ..network.pieces import Link, Node
from ..weather.daylight import Plane, darkness
from ..weather.site import Site
from .designs import SURFACE_RESISTANCES, WallDesign, check_wall
from .faces import ROUGH, Face
from .layers import Cell, Material, cells_of, numbers_of


class Wall(Piece):
    """The nodes of a wall, from its `inner` face to its `outer` one. Made by `add_wall`.

    Its `irradiance` is the sun on the outer face, in W/m².
    """

    def __init__(self, owner: object) -> None:
        super().__init__(owner, "the layers")
        self.inner = Face(owner, "the inner face")
        self.outer = Face(owner, "the outer face")
        self.irradiance = 0.0
        self.design = WallDesign(0.0)
        self.site: Site | None = None  # None unless the outer face is outdoors
        self.plane = Plane(darkness(), 0.0, 0.0)
        self._materials: list[tuple[float, float, float, float]] = []
        self._cells: list[Cell] = []
        self._nodes: list[Node] = []
        self._links: list[Link] = []

    def interface(self, layers: int) -> Node:
        """Return the node behind so many `layers`, counted from the inside.

        Raises ValueError if the wall has fewer, or before the first event.
        """
        if not self._nodes or layers not in range(len(self._materials) + 1):
            raise ValueError(
                f"{describe(self.owner)} has {len(self._materials)} layers, so nothing lies behind {layers} of them"
                if self._nodes
                else f"{describe(self.owner)} has no nodes yet"
            )
        before = 0
        for cell in self._cells:
            before += cell.layer <= layers
        return self._nodes[before]

    def step(self, now: float) -> None:
        """Set the outer face's coefficients and sun for the time `now`."""
        if (site := self.site) is not None:
            outer = self.outer
            self.irradiance = self.plane.at(now + site.offset)
            outer.sun = outer.area * outer.absorptance * self.irradiance
            outer.meet_weather(site, ROUGH)

    def is_made_of(self, layers: Sequence[Material]) -> bool:
        """Return whether these `layers` are as those that it was last divided for."""
        if len(layers) != len(self._materials):
            return False
        for at, numbers in enumerate(self._materials):
            if numbers_of(layers[at]) != numbers:
                return False
        return True

    def take(self, design: WallDesign, site: Site | None) -> None:
        """Internal: check and note its design, and the weather that it is in, if any."""
        check_wall(self.owner, design)
        self.design, self.site = design, site
        self.plane.turn(design.azimuth or 0.0, design.tilt)
        self.inner.coat(design.inner_absorptance, design.emittance)
        self.outer.coat(design.absorptance, design.emittance)
        self.outer.aim(self.plane, has_azimuth=design.azimuth is not None)
        self.inner.oppose(self.outer)
        if site is None:
            self.irradiance = 0.0
        elif design.azimuth is None and 0 < design.tilt < 180:
            raise ValueError(
                f"{describe(self.owner)} is outdoors, so it needs an `azimuth`; "
                "for an inner wall, link what lies `beyond` it"
            )
        else:
            site.admit_fabric()
            self.plane.daylight = site.daylight()

    def divide(self, layers: Sequence[Material], sides: tuple[float, float]) -> None:
        """Internal: have nodes for these layers. The first are steady between its `sides`."""
        cells = cells_of(self.owner, layers)
        if [cell.layer for cell in cells] != [cell.layer for cell in self._cells]:
            self._make_nodes(cells, self._profile(cells, sides))
        self._cells = cells
        self._materials = list(map(numbers_of, layers))

    def resize(self, area: float) -> None:
        """Internal: so many m² are left between its windows."""
        self.inner.area = self.outer.area = area
        halves = [0.0, *(area * cell.capacity / 2 for cell in self._cells), 0.0]
        for node, beside in zip(self._nodes, pairwise(halves), strict=True):
            node.capacity = sum(beside)
        for link, cell in zip(self._links, self._cells, strict=True):
            link.conductance = area / cell.resistance

    def _profile(
        self, cells: list[Cell], sides: tuple[float, float]
    ) -> Timeline[float]:
        """The temperature at each share of its resistance."""
        if self._nodes:
            temperatures = tuple(node.temperature for node in self._nodes)
            return Timeline(_depths(self._cells), temperatures, linear=True)
        resistance = sum(cell.resistance for cell in cells)
        inner, outer = (each / resistance for each in SURFACE_RESISTANCES)
        return Timeline((-inner, 1 + outer), sides, linear=True)

    def _make_nodes(self, cells: list[Cell], profile: Timeline[float]) -> None:
        for piece in *self._nodes[1:-1], *self._links:
            piece.discard()
        within = [Node(self.owner, f"layer {cell.layer}", 0.0) for cell in cells[1:]]
        self._nodes = [self.inner, *within, self.outer]
        self._links = [
            Link(self.owner, f"layer {cell.layer}", a, b)
            for cell, (a, b) in zip(cells, pairwise(self._nodes), strict=True)
        ]
        for node, depth in zip(self._nodes, _depths(cells), strict=True):
            node.temperature = profile.at(depth)


def _depths(cells: list[Cell]) -> tuple[float, ...]:
    """Of the nodes, as shares of the whole resistance."""
    depths = list(accumulate((cell.resistance for cell in cells), initial=0.0))
    return tuple(depth / depths[-1] for depth in depths)
