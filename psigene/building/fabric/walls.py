"""A wall, roof or floor: a chain of nodes from its inner face to its outer one."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from ...runtime import Piece, describe
from ..network.pieces import Link, Node
from ..weather.daylight import Plane, darkness
from ..weather.site import Site
from .designs import (
    SURFACE_RESISTANCES,
    WallDesign,
    changed,
    check_wall,
    first_difference,
)
from .faces import ROUGH, Face
from .layers import Cell, Material, cells_of, numbers_of


class Wall(Piece):
    """The nodes of a wall, from its `inner` face to its `outer` one. Made by `add_wall`.

    Its `irradiance` is the sun on the outer face, in W/m².
    """

    def __init__(self, owner: object) -> None:
        super().__init__(owner, "the layers")
        self.inner, self.outer = Face(owner, "the inner face"), Face(
            owner, "the outer face"
        )
        self.irradiance = 0.0
        self.zone: object = None
        self.beyond: object = None
        self.design = WallDesign(0.0)
        self.site: Site | None = None  # None unless the outer face is outdoors
        self.plane = Plane(darkness(), 0.0, 0.0)
        self._cells: list[Cell] = []
        self._materials: list[tuple[float, float, float, float]] = []
        self._nodes: list[Node] = []
        self._links: list[Link] = []

    @property
    def has_nodes(self) -> bool:
        """Whether it has been divided, which happens before its first event."""
        return bool(self._nodes)

    def interface(self, layers: int) -> Node:
        """Return the node behind so many `layers`, counted from the inside.

        Raises ValueError if the wall has fewer, or before the first event.
        """
        if not self._nodes or layers not in range(len(self._materials) + 1):
            count = f"{len(self._materials)} layers" if self._nodes else "no nodes yet"
            raise ValueError(
                f"{describe(self.owner)} has {count}, so nothing lies behind {layers} of them"
            )
        return self._nodes[sum(cell.layer <= layers for cell in self._cells)]

    def take(
        self,
        zone: object,
        beyond: object,
        layers: Sequence[Material],
        design: WallDesign,
    ) -> None:
        """Internal: check and note what the user states. It holds once the nodes are made."""
        check_wall(self.owner, design)
        self._cells = cells_of(self.owner, layers)
        self.zone, self.beyond, self.design = zone, beyond, design
        self._materials = list(map(numbers_of, layers))
        self.plane.turn(design.azimuth or 0.0, design.tilt)
        self.inner.finish(design.inner_absorptance, design.emittance)
        self.outer.finish(design.absorptance, design.emittance)
        self.outer.aim(self.plane, is_turned=design.azimuth is not None)
        self.inner.back(self.outer)

    def make_nodes(self, inside: float, outside: float) -> None:
        """Internal: they start with a steady flow between these temperatures."""
        owner, cells = self.owner, self._cells
        within = [Node(owner, f"layer {cell.layer}", 0.0) for cell in cells[1:]]
        self._nodes = [self.inner, *within, self.outer]
        self._links = [
            Link(owner, f"layer {cell.layer}", a, b)
            for cell, (a, b) in zip(cells, pairwise(self._nodes), strict=True)
        ]
        inner, outer = SURFACE_RESISTANCES
        depths = list(accumulate((cell.resistance for cell in cells), initial=inner))
        for node, depth in zip(self._nodes, depths, strict=True):
            node.temperature = inside + (outside - inside) * depth / (
                depths[-1] + outer
            )

    def resize(self, area: float) -> None:
        """Internal: so many m² are left between its windows."""
        self.inner.area = self.outer.area = area
        halves = [0.0, *(area * cell.capacity / 2 for cell in self._cells), 0.0]
        for node, beside in zip(self._nodes, pairwise(halves), strict=True):
            node.capacity = sum(beside)
        for link, cell in zip(self._links, self._cells, strict=True):
            link.conductance = area / cell.resistance

    def expose(self, site: Site | None) -> None:
        """Internal: the outer face is in this weather, or in none."""
        self.site = site
        if site is None:
            return
        if self.design.azimuth is None and 0 < self.design.tilt < 180:
            raise ValueError(
                f"{describe(self.owner)} is outdoors, so it needs an `azimuth`; "
                "for an inner wall, link what lies `beyond` it"
            )
        site.admit_fabric()
        self.plane.daylight = site.daylight()

    def step(
        self,
        now: float,
        zone: object,
        beyond: object,
        layers: Sequence[Material],
        design: WallDesign,
    ) -> None:
        """Set the outer face's coefficients and sun for the time `now`.

        Raises ValueError if `zone`, `beyond`, `layers` or `design` are not what they were.
        """
        if zone is not self.zone or beyond is not self.beyond:
            raise changed("place")
        if design != self.design:
            raise changed(first_difference(self.design, design))
        self._check(layers)
        if (site := self.site) is not None:
            outer = self.outer
            self.irradiance = self.plane.at(now + site.offset)
            outer.sun = outer.area * outer.absorptance * self.irradiance
            outer.meet_weather(site, design.wind_exposure, ROUGH)

    def _check(self, layers: Sequence[Material]) -> None:
        if len(layers) != len(self._materials):
            raise changed("layers")
        for at, numbers in enumerate(self._materials):
            if numbers_of(layers[at]) != numbers:
                raise changed("layers")
