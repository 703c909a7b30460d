"""The nodes and junctions within one object, such as a wall or a stratified tank."""

from ...runtime import Piece
from .joining import add_junction, add_mass


class Node(Piece):
    """A mass within `owner`, with a `temperature` in °C and a `capacity` in J/K.

    It joins the owner's network when it is made. Messages call it by its `label`.
    """

    def __init__(
        self, owner: object, label: str, temperature: float, capacity: float = 0.0
    ) -> None:
        super().__init__(owner, label)
        self.temperature, self.capacity = float(temperature), float(capacity)
        add_mass(
            self, temperature=lambda n: n.temperature, capacity=lambda n: n.capacity
        )


class Link(Piece):
    """A junction within `owner`, with a `conductance` in W/K between the nodes `a` and `b`.

    It joins the owner's network when it is made. Messages call it by its `label`.
    """

    def __init__(
        self, owner: object, label: str, a: object, b: object, conductance: float = 0.0
    ) -> None:
        super().__init__(owner, label)
        self.a, self.b, self.conductance = a, b, float(conductance)
        add_junction(
            self, a=lambda k: k.a, b=lambda k: k.b, conductance=lambda k: k.conductance
        )
