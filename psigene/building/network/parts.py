"""What an object can be in the thermal network. Each field is a formula of its members."""

from typing import NamedTuple


class Mass(NamedTuple):
    """A node whose temperature is computed."""

    temperature: str  # °C, written
    capacity: str  # J/K


class Boundary(NamedTuple):
    """A node whose temperature is given."""

    temperature: str  # °C


class Junction(NamedTuple):
    """A conductance between two nodes."""

    a: str
    b: str
    conductance: str  # W/K


class Source(NamedTuple):
    """A power into a mass."""

    mass: str
    power: str  # W


class IdealController(NamedTuple):
    """Whatever power keeps `sensor` between two set points, within limits."""

    sensor: str
    heats: str
    cools: str
    heat_below: str  # °C
    cool_above: str  # °C
    max_heating: str  # W
    max_cooling: str  # W
    power: str  # W, written; cooling is negative
    forced: str = ""  # W, given in place of what it finds; infinity for none


Part = Mass | Boundary | Junction | Source | IdealController
