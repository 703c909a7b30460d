"""Sprints: equal steps that an engine takes alone, while nobody looks at the objects.

Each step gives the same result as a run of its own. But the run loop does not take part,
and the objects lag behind until the sprint is finished.
"""

from collections.abc import Callable

from .agenda import TIME_SHIFT, Agenda
from .instants import Instants
from .lease import Ahead, Lease
from .timers import BETWEEN_STEPS, timer_rank

_END_RANK = timer_rank(BETWEEN_STEPS)


class Sprint:
    """Until it is finished, Python may only assign the inputs that `ahead` was made for."""

    def __init__(
        self, agenda: Agenda, instants: Instants, lease: Lease, ahead: Ahead, step: int
    ) -> None:
        self._agenda, self._instants = agenda, instants
        self._lease, self._ahead = lease, ahead
        instants.resume_in_steps(step)
        self._foreign = lease.step_aside()

    def run_to(self, end: int) -> bool:
        """Take the next step. Otherwise it finishes, and a run must follow to the `end`."""
        if end < self._foreign and self._ahead.run((end, _END_RANK, 0)):
            self._agenda.key = end << TIME_SHIFT
            return True
        self._catch_up()
        return False

    def finish(self) -> None:
        """Between two steps, leave all as a run would."""
        self._catch_up()
        self._instants.suspend()

    def bookmark(self) -> Callable[[], bool]:
        """Return a function that goes back to the present, or else says that it cannot.

        The inputs must have their present values again by then.
        """
        key, undo = self._agenda.key, self._ahead.save()

        def go_back() -> bool:
            if is_back := undo():
                self._agenda.key = key
            return is_back

        return go_back

    def _catch_up(self) -> None:
        self._ahead.catch_up()
        self._lease.renew_key()
