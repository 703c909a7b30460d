"""Telling when the runtime must be asked again about a kernel's objects.

An image holds the runtime's answers, such as an attribute's override or observers.
"""

from collections.abc import Iterable

from ...runtime import Simulation, find_member
from ...runtime.backend import revision


class Answers:
    """A note of when the runtime was asked, and in which simulations `objects` then were.

    Without `objects`, a change in any simulation counts.
    """

    def __init__(self, objects: Iterable[object] | None = None) -> None:
        self._homes = {None} if objects is None else set(map(_home_of, objects))
        self._stamp, self._memberships = self._present_stamp(), revision.memberships

    @property
    def are_outdated(self) -> bool:
        if (
            self._stamp[0] == revision.number
            and self._memberships == revision.memberships
        ):
            return False
        if self._stamp != self._present_stamp():
            return True
        self._memberships = revision.memberships  # They have changed somewhere else.
        return False

    def _present_stamp(self) -> list[int]:
        """An object without a home may join any simulation."""
        stamp = [revision.number]
        for home in self._homes:
            stamp.append(
                revision.memberships if home is None else home.registry.changes
            )
        return stamp


def _home_of(obj: object) -> Simulation | None:
    if isinstance(obj, Simulation):
        return obj
    return member.simulation if (member := find_member(obj)) else None
