"""How an object becomes a zone, a wall or a window.

Each argument that is a function is a *formula*, as for the thermal network. It is read before
the next event, and a later change counts from the network's next step.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import TypeVar

from ...runtime import Piece, simulation_of
from ...runtime.formulas import text_of
from ..network.parts import Premise
from ..network.service import network
from .layers import Material
from .rooms import Room
from .service import Fabric, Formulas, Statement
from .walls import Wall
from .windows import Window

T = TypeVar("T")
P = TypeVar("P", bound=Piece)
Formula = Callable[[T], object]


def add_zone(
    obj: T, *, temperature: float, volume: Formula[T], weather: Formula[T] | None = None
) -> Room:
    """Return a new Room for the mass `obj`, which starts at this `temperature`.

    It has a `volume` in m³. `weather` leads to an object with that pattern, unless the
    simulation has only one.
    """
    room = Room(obj, temperature)
    _fabric(obj).rooms.append(_state(room, {"weather": weather}, {"volume": volume}))
    return room


def add_wall(
    obj: T,
    *,
    zone: Formula[T],
    beyond: Formula[T] | None = None,
    layers: Callable[[T], Sequence[Material]],
    same_layers: Callable[[T], bool],
    **numbers: Formula[T],
) -> Wall:
    """Return a new Wall of `layers` for `obj`, between `zone` and `beyond`, or the outdoors.

    `same_layers` asks the Wall whether it `is_made_of` them. The `numbers` are the other roles of LayeredWall that it reads, in snake_case.
    """
    wall, links = Wall(obj), {"zone": zone, "beyond": beyond, "layers": layers}
    _fabric(obj).walls.append(_state(wall, links, numbers))
    network(obj).join(obj, Premise((), (text_of(same_layers),)))
    return wall


def add_glazing(obj: T, *, wall: Formula[T], **numbers: Formula[T]) -> Window:
    """Return a new Window for `obj`, in the object `wall`.

    The `numbers` are the roles of Glazing from `width` to `finGap`, in snake_case.
    """
    window = Window(obj)
    _fabric(obj).windows.append(_state(window, {"wall": wall}, numbers))
    return window


def _fabric(obj: object) -> Fabric:
    fabric = simulation_of(obj).service(Fabric)
    network(obj).wait_for(fabric)
    return fabric


def _state(
    piece: P,
    links: Mapping[str, Formula[T] | None],
    numbers: Mapping[str, Formula[T] | None],
) -> Statement[P]:
    link_texts, number_texts, premise = _shared(_texts(links), _texts(numbers))
    network(piece).join(piece.owner, premise)
    return Statement(piece, link_texts, number_texts)


def _texts(formulas: Mapping[str, Formula[T] | None]) -> Formulas:
    return tuple((name, text_of(each)) for name, each in formulas.items() if each)


@cache
def _shared(links: Formulas, numbers: Formulas) -> tuple[Formulas, Formulas, Premise]:
    """All objects of a binding have the same. A kernel cannot tell one list from another."""
    watched = tuple(text for name, text in links if name != "layers")
    return links, numbers, Premise(watched, tuple(text for _, text in numbers))
