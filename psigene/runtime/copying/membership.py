"""Restoring which objects and services belong to a simulation."""

from typing import Any

from ..objects.registry import Member, Registry, find_member


class Membership:
    """The members that a registry had when a snapshot was taken.

    The registry's lists are restored like any others. This class sees to the objects
    that have come or gone since.
    """

    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._members = registry.everyone()
        self._objects = [member.obj for member in self._members]

    def newcomers(self) -> list[Member]:
        """The members that have joined since. Raises if the others cannot come back."""
        registry = self._registry
        if registry.simulation.registry is not registry:
            raise ValueError("cannot restore: the simulation was reset since")
        present = registry.everyone()
        if present == self._members:
            return []
        for obj in self._objects:
            member = find_member(obj)
            if member and member.simulation is not registry.simulation:
                raise ValueError(
                    f"cannot restore: a {type(obj).__name__} of the snapshot is in "
                    f"another simulation now, as {member.simulation.name_of(obj)}"
                )
        known = set(self._members)
        return [member for member in present if member not in known]

    def dismiss(self, newcomers: list[Member]) -> list[Any]:
        """Take the newcomers out, and return the services among them that must stay."""
        services = self._registry.simulation.services
        lasting = []
        for member in newcomers:
            cls = type(member.obj)
            if services.get(cls) is member.obj and getattr(cls, "lasting", 0) is True:
                lasting.append(member.obj)
            else:
                self._registry.detach(member)
        return lasting

    def readmit(self, lasting: list[Any]) -> None:
        """Enter the services that stay in the restored lists."""
        services = self._registry.simulation.services
        for service in lasting:
            if type(service) not in services:
                services[type(service)] = service
                self._registry.mark(service, type(service).__name__)
