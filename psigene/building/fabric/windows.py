"""A window in a wall: two faces without capacity, and the sun that it lets in."""

from collections.abc import Sequence

from ...runtime import Piece
from ..network.joining import add_junction
from ..weather.daylight import Plane
from .designs import SURFACE_RESISTANCES, WindowDesign, check_window
from .faces import SLACK, SMOOTH, Face
from .glass import Gaps, curves
from .shades import open_views, sunlit
from .walls import Wall

_EMITTANCE = 0.84  # of uncoated glass
_USUAL_TRANSMITTANCE = 0.88  # of the g-value
_ALIGNED = 0.7  # the cosine between the normals of two faces that count as parallel


class Window(Piece):
    """The `inner` and the `outer` face of a window. Made by `add_glazing`.

    `transmitted` is the sunlight that it lets in, and `gain` is all the heat of the sun
    that comes in under standard conditions. Both are in W.
    """

    wall: Wall

    def __init__(self, owner: object) -> None:
        super().__init__(owner, "the glass")
        self.inner = Face(owner, "the inner face")
        self.outer = Face(owner, "the outer face")
        self.transmitted = self.gain = 0.0
        self.on_floor = self.scattered = 0.0  # W, which the room spreads
        self.design = WindowDesign(0.0, 0.0, 0.0, 0.0)
        self._across = 0.0  # W/K, from face to face
        self._absorbed = self._on_walls = 0.0
        self._opposite: list[Face] = []
        self._opposite_area = self._opposite_reflectance = self._depth = 0.0
        add_junction(
            self,
            a=lambda w: w.inner,
            b=lambda w: w.outer,
            conductance=lambda w: w._across,
        )

    def take(self, design: WindowDesign) -> None:
        """Internal: check and note what the user states."""
        check_window(self.owner, design)
        self.design = design
        self._passing, self._absorbing = curves(int(design.panes))
        given = design.transmittance
        passes = _USUAL_TRANSMITTANCE * design.g_value if given is None else given
        self._transmittance = float(passes)
        # Of heat that is absorbed at the inner face, this share flows inward.
        self._inward = 1 - design.u_value * SURFACE_RESISTANCES[0]
        self._absorptance = min((design.g_value - passes) / self._inward, 1 - passes)
        area = float(design.width * design.height)
        self._gaps = Gaps(design.u_value, int(design.panes))
        for face in self.inner, self.outer:
            face.area = area
            face.coat(self._absorptance * self._absorbing.diffuse, _EMITTANCE)
            face.opacity += passes * self._passing.diffuse
        self._conduct()

    def set_into(self, wall: Wall) -> None:
        """Internal: it faces the same way."""
        self.wall = wall
        if wall.site is None:
            self.transmitted = self.gain = self.on_floor = self.scattered = 0.0
            self._absorbed = self._on_walls = 0.0
        self.inner.oppose(wall.outer)
        self.outer.oppose(wall.inner)
        is_upright = abs(wall.outer.up) < _ALIGNED
        self.inner.glass_height = float(self.design.height) if is_upright else 0.0
        self._views = open_views(self.design, wall.design.tilt)

    def find_opposite(self, faces: Sequence[Face], volume: float) -> None:
        """Internal: find the wall that low sun falls on, and how far off it is."""
        out = self.outer
        self._opposite = opposite = [
            face
            for face in faces
            if face.east * out.east + face.north * out.north > _ALIGNED
        ]
        self._opposite_area = area = sum(face.area for face in opposite)
        if opposite:
            kept = sum(face.area * face.opacity for face in opposite)
            self._opposite_reflectance, self._depth = 1 - kept / area, volume / area

    def step(self, now: float, shading: float = 1.0) -> None:
        """Follow the weather at the time `now`, behind blinds that pass the share `shading`.

        Raises ValueError if that is not from 0 to 1.
        """
        if not 0 <= shading <= 1:
            raise ValueError(f"its shading factor is {shading}, outside 0 to 1")
        self._conduct()
        if (site := self.wall.site) is not None:
            self.outer.meet_weather(site, SMOOTH)
            plane = self.wall.plane
            plane.daylight.move_to(now + site.offset)
            self._let_in(plane, shading * self.inner.area)

    def warm_faces(self) -> None:
        """Internal: add the sun that only some faces get."""
        self.inner.sun += self._absorbed
        if self._on_walls > 0.0:
            falling = self._on_walls / self._opposite_area
            for face in self._opposite:
                face.sun += falling * face.area * face.absorptance

    def _conduct(self) -> None:
        mean = (self.inner.temperature + self.outer.temperature) / 2
        conductance = self.inner.area * self._gaps.conductance(mean)
        if abs(conductance - self._across) > SLACK * conductance:
            self._across = conductance

    def _let_in(self, plane: Plane, area: float) -> None:
        dome, horizon, ground = self._views
        diffuse = area * plane.diffuse(dome, horizon, ground)
        skylight = diffuse * self._transmittance * self._passing.diffuse
        absorbed = diffuse * self._absorbing.diffuse
        beam = on_floor = 0.0
        if plane.daylight.beam > 0.0 and (out := plane.incidence()) > 0.0:
            right, up = plane.sun_across()
            falling = (
                area * plane.daylight.beam * out * sunlit(self.design, right, up, out)
            )
            absorbed += falling * self._absorbing.at(out)
            beam = falling * self._transmittance * self._passing.at(out)
            on_floor = beam * self._share_on_floor(up / out)
        self.on_floor, self._on_walls = on_floor, beam - on_floor
        self.scattered = skylight + self._on_walls * self._opposite_reflectance
        self._absorbed = absorbed * self._absorptance
        self.transmitted = beam + skylight
        self.gain = self.transmitted + self._absorbed * self._inward

    def _share_on_floor(self, descent: float) -> float:
        """A ray that falls by `descent` m in each m reaches the floor or the opposite wall."""
        if not self._opposite:
            return 1.0
        lowest_rows = self._depth * descent - self.design.sill
        return min(max(lowest_rows / self.design.height, 0.0), 1.0)
