"""What an object can be in the thermal network. Each field is a formula of its members."""

from typing import NamedTuple


class Mass(NamedTuple):
    """A node with a `capacity` in J/K, whose `temperature` in °C the network writes."""

    temperature: str
    capacity: str


class Boundary(NamedTuple):
    """A node whose `temperature` is given, in °C."""

    temperature: str


class Junction(NamedTuple):
    """A `conductance` in W/K between the nodes `a` and `b`."""

    a: str
    b: str
    conductance: str


class Flow(NamedTuple):
    """Water or air that goes from the node `a` to `b`, at a `rate` in W/K."""

    a: str
    b: str
    rate: str


class PassiveFlow(NamedTuple):
    """Whatever flow between the nodes `a` and `b` balances the others, in either direction.

    - `share`: the share that it brings of what `b` lacks; without one, all.
    - `rate`: the network writes it, in W/K; from `b` to `a` it is negative.
    """

    a: str
    b: str
    share: str = ""
    rate: str = ""


class Source(NamedTuple):
    """A `power` in W into the node `mass`."""

    mass: str
    power: str


class IdealController(NamedTuple):
    """Whatever power keeps the node `sensor` between two set points, within limits.

    - `heats`, `cools`: the masses that the power goes into.
    - `heat_below`, `cool_above`: the set points, in °C.
    - `max_heating`, `max_cooling`: the limits, in W.
    - `power`: the network writes it, in W; cooling is negative.
    - `forced`: a power in W to give in place of the one that is found; infinity for none.
    """

    sensor: str
    heats: str
    cools: str
    heat_below: str
    cool_above: str
    max_heating: str
    max_cooling: str
    power: str
    forced: str = ""


class Check(NamedTuple):
    """A `call` that raises if the object's values are impossible. It precedes each step."""

    call: str


class Premise(NamedTuple):
    """The `links` and `numbers` that a service has made pieces from.

    If one of them changes, the services that the network waits for are prepared again.
    """

    links: tuple[str, ...]
    numbers: tuple[str, ...]


Part = (
    Mass
    | Boundary
    | Junction
    | Flow
    | PassiveFlow
    | Source
    | IdealController
    | Check
    | Premise
)
