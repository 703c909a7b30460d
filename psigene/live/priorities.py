"""The priority array, which decides whose write holds an attribute."""

import logging
from typing import Any, NamedTuple

from ..runtime import member_of, overrides
from ..runtime.backend import override_of

PRIORITIES = range(1, 17)
"""BACnet's priorities, of which 1 is the highest."""
MANUAL = 8
"""The priority that BACnet gives to a manual operator."""

_log = logging.getLogger("psigene")


class _Record(NamedTuple):
    """What an array adds to the override that carries out its highest command."""

    override: object
    priority: int
    waiting: dict[int, Any]


class PriorityArray:
    """A view of the commands for one attribute of an object in a simulation.

    The command in force is an override. The others lie beside it, so they go along with
    every copy. Code that calls `override` itself thus replaces the command in force, or
    makes a manual one, and code that calls `release` ends them all.
    """

    def __init__(self, obj: object, attribute: str) -> None:
        self._obj, self._attribute = obj, attribute
        self._member, self._key = member_of(obj), (_Record, attribute)

    @property
    def priority(self) -> int | None:
        """That of the command in force."""
        return record.priority if (record := self._record()) else None

    def commands(self) -> dict[int, Any]:
        """The value at each priority that has one."""
        if not (record := self._record()):
            return {}
        return record.waiting | {record.priority: getattr(self._obj, self._attribute)}

    def default(self) -> Any:
        """What the model last assigned, which counts when there is no command."""
        held = override_of(self._obj, self._attribute)
        return held.wanted if held else getattr(self._obj, self._attribute)

    def command(self, value: Any, priority: int) -> None:
        """If the attribute's setter raises, the array stays as it was."""
        commands = self.commands() | {priority: value}
        if priority == min(commands):
            overrides.override(self._obj, self._attribute, value)
        self._keep(commands)

    def relinquish(self, priority: int) -> None:
        commands = self.commands()
        if priority not in commands:
            return
        was_in_force = priority == min(commands)
        del commands[priority]
        while was_in_force and commands and not self._takes(commands[min(commands)]):
            del commands[min(commands)]
        if commands:
            self._keep(commands)
        else:
            overrides.release(self._obj, self._attribute)

    def _record(self) -> _Record | None:
        held = override_of(self._obj, self._attribute)
        if held is None:
            return None
        kept = (self._member.extras or {}).get(self._key)
        return kept if kept and kept.override is held else _Record(held, MANUAL, {})

    def _takes(self, value: Any) -> bool:
        """A setter sees a command that has waited only now, and may refuse it."""
        try:
            overrides.override(self._obj, self._attribute, value)
        except ValueError as error:
            _log.warning("dropped a waiting write to %s: %s", self._attribute, error)
            return False
        return True

    def _keep(self, commands: dict[int, Any]) -> None:
        highest, *others = sorted(commands)
        held = override_of(self._obj, self._attribute)
        waiting = {priority: commands[priority] for priority in others}
        assert self._member.extras, "the override is one of them"
        self._member.extras[self._key] = _Record(held, highest, waiting)
