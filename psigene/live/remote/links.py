"""Linking attributes to the points of another simulation, and keeping both up to date."""

import logging
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from typing import Any, TypeVar

from ...runtime import Member, add_hook, find_member, member_of, name_of, simulation_of
from ..transport.address import PORTS, Address
from ..transport.mailbox import Mailbox
from .connection import RELEASE, Connection
from .http import HttpConnection
from .mqtt import MqttConnection

log = logging.getLogger("psigene.live.remote")
_Class = TypeVar("_Class", bound=type)


@dataclass(eq=False)
class RemoteLink:
    """Ties an attribute to a point. `address` and `name` name the attributes that say which."""

    transient = ("connection", "point", "is_receiving", "has_warned")

    member: Member
    attribute: str
    address: str
    name: str
    connection: Connection | None = None
    point: str = ""
    unsent: dict[str, Any] | None = None
    has_value: bool = False
    is_receiving: bool = False
    has_warned: bool = False

    def __str__(self) -> str:
        return f"{name_of(self.member.obj)}.{self.attribute}"

    def send(self, command: dict[str, Any]) -> None:
        if self.connection:
            self.connection.send(self.point, command)
        else:
            self.unsent = command

    def receive(self, value: object) -> None:
        obj = self.member.obj
        try:
            value = _like(getattr(obj, self.attribute), value)
        except TypeError as problem:
            if not self.has_warned:
                name = str(self)  # The object may have left when the record is read.
                log.warning("%s ignores the point %r: %s", name, self.point, problem)
            self.has_value, self.has_warned = False, True
            return
        self.has_value = self.is_receiving = True
        try:
            setattr(obj, self.attribute, value)
        finally:
            self.is_receiving = False


def _like(present: object, value: object) -> object:
    """`value`, if it can take the place of `present`."""
    if isinstance(present, float) and (value is None or type(value) in (int, float)):
        return math.nan if value is None else float(value)  # type: ignore[arg-type]
    kinds = {type(present), type(value)}
    if present is None or len(kinds) == 1 or kinds == {int, float}:
        return value
    raise TypeError(f"{value!r:.40} is no {type(present).__name__}")


class Remotes:
    """The service that holds a simulation's links, with one connection for each address.

    Made by `sim.service(Remotes)`. That of a fork or a pickle is closed.
    """

    # A restore leaves the connections as they are.
    transient = ("closed", "_connections", "_followers", "_arrived", "_latest")
    lasting = True

    def __init__(self) -> None:
        self.closed = False
        self.links: dict[tuple[int, str], RemoteLink] = {}
        self._unopened: list[RemoteLink] = []
        self._connections: dict[Address, Connection] = {}
        self._followers: dict[tuple[Address, str], list[RemoteLink]] = {}
        self._arrived: Mailbox[tuple[Address, str], object] = Mailbox(self._post)
        self._latest: dict[tuple[Address, str], object] = {}

    def add(self, link: RemoteLink) -> None:
        """Internal: `follow` calls it."""
        if not self.closed:
            self.links[link.member.serial, link.attribute] = link
            self._unopened.append(link)

    def prepare(self) -> None:
        """Internal: addresses are read only now, so they may be set after an object joins."""
        for link in self._unopened:
            if link.member.obj is not None and link.connection is None:
                self._open(link)
        self._unopened.clear()

    def close(self) -> None:
        """Send what is waiting, if the other side is there, and disconnect for good."""
        self.closed = True
        self._unopened.clear()
        self.links.clear()
        for connection in self._connections.values():
            connection.close()

    def __getstate__(self) -> dict[str, Any]:
        return {"closed": True}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Remotes.__init__(self)
        vars(self).update(state)

    def __restore__(self, state: None) -> None:
        """The other side sends only changes, so its latest values are delivered again."""
        if self.closed:
            self.__discard__()
        elif self._latest:
            simulation_of(self).post(partial(self._deliver, again=True))

    def __discard__(self) -> None:
        self._unopened.clear()
        self.links.clear()

    def _open(self, link: RemoteLink) -> None:
        obj = link.member.obj
        url, link.point = attrgetter(link.address, link.name)(obj)
        if not url:
            log.warning("%s stays unconnected, as `%s` is empty", link, link.address)
            return
        if not link.point:
            raise ValueError(f"{name_of(obj)}.{link.name} must name a point")
        try:
            address = Address.parse(url, *PORTS)
            link.connection = self._connect(address)
        except ValueError as error:
            raise ValueError(f"{name_of(obj)}.{link.address}: {error}") from None
        self._followers.setdefault((address, link.point), []).append(link)
        link.connection.follow(link.point)
        if link.unsent:
            link.send(link.unsent)

    def _connect(self, address: Address) -> Connection:
        if address not in self._connections:
            kind = MqttConnection if "mqtt" in address.scheme else HttpConnection
            self._connections[address] = connection = kind(
                address, lambda name, value: self._arrived.put((address, name), value)
            )
            connection.start(is_wanted=lambda: find_member(self) is not None)
        return self._connections[address]

    def _post(self) -> None:
        if member := find_member(self):  # unless the simulation has been reset
            member.simulation.post(self._deliver)

    def _deliver(self, again: bool = False) -> None:
        arrived = self._arrived.take()
        self._latest |= arrived
        for key, value in (dict(self._latest) if again else arrived).items():
            for link in self._followers[key]:
                if link.member.obj is not None and not self.closed:
                    link.receive(value)


def follow(obj: object, attribute: str, *, address: str, name: str) -> None:
    """Keep `attribute` of `obj` at the value of another simulation's point.

    `address` and `name` name the attributes of `obj` that hold the URL and the point's
    name. They are read before the next event, and the run raises ValueError if they are
    malformed. With an empty URL, the attribute stays unconnected.
    """
    link = RemoteLink(member_of(obj), attribute, address, name)
    simulation_of(obj).service(Remotes).add(link)


def write(obj: object, attribute: str, value: object) -> None:
    """Write `value` to the point that `attribute` of `obj` follows, if it follows one."""
    if link := _link(member_of(obj), attribute):
        link.send({"value": value})


def release(obj: object, attribute: str) -> None:
    """Hand the point that `attribute` of `obj` follows back to its own model."""
    if link := _link(member_of(obj), attribute):
        link.send(RELEASE)


def is_connected(obj: object, attribute: str) -> bool:
    """Return whether `attribute` of `obj` has had a value from a point that is still there."""
    member = find_member(obj)
    link = member and _link(member, attribute)
    if not (link and link.connection):
        return False
    return link.has_value and link.connection.has(link.point)


def proxied(attribute: str) -> Callable[[_Class], _Class]:
    """Return a class decorator that sends each assignment to `attribute` on to its point."""

    def install(cls: _Class) -> _Class:
        add_hook(cls, attribute, _forward, first=True)
        return cls

    return install


def _forward(member: Member, attribute: str, old: object, new: object) -> None:
    if link := _link(member, attribute):
        if link.is_receiving:
            # What an observer assigns from here on is the model's own write, and is
            # sent.
            link.is_receiving = False
        else:
            link.send({"value": new})


def _link(member: Member, attribute: str) -> RemoteLink | None:
    remotes: Remotes | None = member.simulation.services.get(Remotes)
    return remotes.links.get((member.serial, attribute)) if remotes else None
