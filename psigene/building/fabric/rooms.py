"""The inside of a zone: its radiant node, and the faces and windows around it."""

from ..network.pieces import Link, Node
from ..weather.atmosphere import AIR_SPECIFIC_HEAT, air_density
from ..weather.site import Site
from .enclosure import share_long_waves, share_sunlight
from .faces import Face
from .windows import Window

_WITHOUT_FACES = 1e4  # W/K, which keep the radiant node at the air's temperature


class Room(Node):
    """The radiant node of a zone. Made by `add_zone`.

    From the first event on, `outdoors` is the object with the zone's Weather, and
    `air_capacity` is that of room air at the site's elevation, in J/(m³ K).
    """

    site: Site

    def __init__(self, zone: object, temperature: float) -> None:
        super().__init__(zone, "the radiant node", temperature)
        self.outdoors: object = None
        self.air_capacity = 0.0
        self.faces: list[Face] = []
        self.windows: list[Window] = []
        self._to_air = Link(zone, "the air", self, zone)

    def settle_at(self, site: Site) -> None:
        """Internal: take a place, and be without faces until they are added anew."""
        self.site, self.outdoors = site, site.owner
        self.air_capacity = AIR_SPECIFIC_HEAT * air_density(site.pressure, 20.0)
        self.faces, self.windows = [], []

    def add_face(self, face: Face) -> None:
        """Internal: it looks into this room."""
        face.look_into(self.owner, self)
        self.faces.append(face)

    def close(self, volume: float) -> None:
        """Internal: all its faces have been added."""
        self._to_air.conductance = 0.0 if self.faces else _WITHOUT_FACES
        share_long_waves(self.faces)
        share_sunlight(self.faces)
        for window in self.windows:
            window.find_opposite(self.faces, volume)

    def outdoor_air_capacity(self) -> float:
        """Return the J/(m³ K) of the outdoor air as it is now."""
        return AIR_SPECIFIC_HEAT * self.site.air_density

    def step(self, air_temperature: float) -> None:
        """Set the coefficients of the faces for this `air_temperature`, and their sun."""
        patch = diffuse = 0.0
        for window in self.windows:
            patch += window.on_floor
            diffuse += window.scattered
        for face in self.faces:
            face.meet_room(air_temperature, self.temperature)
            face.sun = patch * face.share_of_patch + diffuse * face.share_of_diffuse
        for window in self.windows:
            window.warm_faces()
