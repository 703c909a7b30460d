"""How an object takes a part in the thermal network of its simulation.

Each value is a *formula*, such as `lambda wall: wall.area * wall.u_value`: members of the
object, joined by `*` and `/`. The network evaluates it at each step. A formula that does
more raises TypeError, and an object that is in no simulation raises LookupError.
"""

from collections.abc import Callable
from functools import cache
from typing import TypeVar

from ...runtime.formulas import text_of
from .parts import (
    Boundary,
    Check,
    Flow,
    IdealController,
    Junction,
    Mass,
    Part,
    PassiveFlow,
    Source,
)
from .service import network

T = TypeVar("T")
Quantity = Callable[[T], float]
Relation = Callable[[T], object] | None


def add_mass(obj: T, *, temperature: Quantity[T], capacity: Quantity[T]) -> None:
    """Make `obj` a node whose `temperature` is computed from its `capacity` in J/K."""
    _join(obj, Mass, text_of(temperature), text_of(capacity))


def add_boundary(obj: T, *, temperature: Quantity[T]) -> None:
    """Make `obj` a node whose `temperature` is given."""
    _join(obj, Boundary, text_of(temperature))


def add_junction(
    obj: T, *, a: Relation[T] = None, b: Relation[T], conductance: Quantity[T]
) -> None:
    """Join the node `a`, by default `obj`, to `b` with a `conductance` in W/K."""
    _join(obj, Junction, _node(a), _node(b), text_of(conductance))


def add_flow(
    obj: T, *, a: Relation[T] = None, b: Relation[T] = None, rate: Quantity[T]
) -> None:
    """Let water or air flow from the node `a` to `b`, each of which is by default `obj`.

    The `rate` in W/K is the mass flow times the specific heat. As much must leave each
    mass as enters it.
    """
    _join(obj, Flow, _node(a), _node(b), text_of(rate))


def add_passive_flow(
    obj: T,
    *,
    a: Relation[T] = None,
    b: Relation[T] = None,
    share: Quantity[T] | None = None,
    rate: Quantity[T] | None = None,
) -> None:
    """Let as much flow between `a` and `b`, by default `obj`, as balances the other flows.

    With a `share`, it brings that share of what `b` lacks, and a second passive flow into
    `b` brings the rest. `rate` is the attribute that gets the result, in W/K from `a` to `b`.
    """
    texts = (text_of(each) if each else "" for each in (share, rate))
    _join(obj, PassiveFlow, _node(a), _node(b), *texts)


def add_source(obj: T, *, mass: Relation[T] = None, power: Quantity[T]) -> None:
    """Put a `power` in W into `mass`, which is by default `obj`."""
    _join(obj, Source, _node(mass), text_of(power))


def add_ideal_controller(
    obj: T,
    *,
    sensor: Relation[T] = None,
    heats: Relation[T] = None,
    cools: Relation[T] = None,
    heat_below: Quantity[T],
    cool_above: Quantity[T],
    max_heating: Quantity[T],
    max_cooling: Quantity[T],
    power: Quantity[T],
    forced: Quantity[T],
) -> None:
    """Keep the mass `sensor`, by default `obj`, between `heat_below` and `cool_above`.

    Up to `max_heating` W go into the mass `heats`, by default the sensor, and up to
    `max_cooling` come out of `cools`, by default the heated one. `power` is the attribute
    that gets the result. Unless `forced` is infinite, it is the result.
    """
    nodes = sensor, heats or sensor, cools or heats or sensor
    quantities = heat_below, cool_above, max_heating, max_cooling, power, forced
    _join(obj, IdealController, *map(_node, nodes), *map(text_of, quantities))


def add_check(obj: T, call: Callable[[T], None]) -> None:
    """Have each step begin with a `call` of a method of `obj`, which raises for bad values.

    The method must change nothing, since a kernel skips it while its inputs stay the same.
    """
    _join(obj, Check, text_of(call))


def _join(obj: object, kind: Callable[..., Part], *formulas: str) -> None:
    network(obj).join(obj, _part(kind, formulas))


@cache
def _part(kind: Callable[..., Part], formulas: tuple[str, ...]) -> Part:
    """Objects share their parts, which would otherwise lie scattered among them."""
    return kind(*formulas)


def _node(link: Relation[T]) -> str:
    return text_of(link) if link else "self"
