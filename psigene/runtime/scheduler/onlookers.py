"""What looks at a run from outside. It is no event, so the model's results stay as they are."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from .agenda import NEVER

Look = Callable[[int, int], int]
"""It is called before the time moves on, and its times are nanoseconds.

It gets the time that comes next, and the time up to which the run goes flat out, or else
NEVER. It returns a time, and is called again before any instant later than that.
"""

NoteEnd = Callable[[BaseException | None, bool], None]
"""It is called after a `run`, with what that raised and whether it was stopped."""


@dataclass
class Onlookers:
    """Functions that the run loop calls. No copy and no snapshot has them."""

    on_progress: list[Look] = field(default_factory=list)
    on_end: list[NoteEnd] = field(default_factory=list)

    @contextmanager
    def joined_by(self, look: Look, note_end: NoteEnd) -> Iterator[None]:
        self.on_progress.append(look)
        self.on_end.append(note_end)
        try:
            yield
        finally:
            self.on_progress.remove(look)
            self.on_end.remove(note_end)

    def announce(self, upcoming: int, end: int) -> int:
        """Return the time up to which events may run without another announcement."""
        stop = NEVER
        for look in self.on_progress:
            stop = min(stop, look(upcoming, end))
        return max(stop, upcoming)

    def conclude(self, error: BaseException | None, is_stopped: bool) -> None:
        for note in self.on_end:
            note(error, is_stopped)
