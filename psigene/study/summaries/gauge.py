"""The periodic part of a summary: reading a row of numbers, and showing it to the terms."""

import copy
from array import array
from typing import Any

from ...runtime import simulation_of
from ...runtime.backend import marks
from ..sampling import END_INSTANT, END_STEP, Group, read_numbers, reader_of
from .terms import Term


class Gauge:
    """Its row has the numbers of `groups`, and then `constants`."""

    transient = ("_read", "_row")

    def __init__(
        self, groups: tuple[Group, ...], constants: list[float], terms: list[Term]
    ) -> None:
        self.interval = 0.0
        self.is_following = self._reads_instants = False
        self._groups, self._constants = groups, constants
        self._read = reader_of(groups)
        width = sum(len(objects) for objects, _ in groups)
        # A kernel cannot undo a write to an array, so the row carries nothing over.
        self._row = array("d", [0.0] * width + constants)
        self._terms = terms
        self._sampled = [term for term in terms if term.is_sampled]
        self._weighted = [term for term in terms if not term.is_sampled]
        self._beginning = self._counted = 0.0  # The second counts from the first.

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_read": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._read = reader_of(self._groups)

    def start(
        self, interval: float, follows: bool, beginning: float, length: float | None
    ) -> None:
        """Time counts from the `beginning`, for this `length` if that is known.

        If it `follows`, it also reads after each instant, and a value holds from then on.
        """
        sim = simulation_of(self)
        self.interval, self.is_following, self._beginning = interval, follows, beginning
        # A run that ends within a step counts its rest with the last instant's values.
        ends_between = length is None or length % interval
        self._reads_instants = bool(follows or self._sampled or ends_between)
        if self._reads_instants:
            END_INSTANT.start(self, priority=10, first=0)
        if follows:
            sim.follow(self)
        elif self._weighted:
            # What the network has just written, and the inputs that are about to
            # change, both belong to the step that has ended.
            END_STEP.start(self, priority=1)

    def end_step(self, now: float) -> None:
        self._read_row()
        self.count(now)

    def end_instant(self, now: float) -> None:
        self.count(now)
        self._read_row()
        for term in self._sampled:
            term.observe()

    def count(self, now: float) -> None:
        """Let what was read last stand for the time since the last call."""
        start, end = self._counted, now - self._beginning
        if end > start:
            for term in self._weighted:
                term.let_pass(start, end)
            self._counted = end

    def brought_up_to(self, now: float) -> list[Term]:
        """Copies of the terms as if the run ended now, which may be between two steps."""
        present = read_numbers(self._groups) + self._constants
        copies = list(map(copy.copy, self._terms))
        for term in copies:
            if term.is_sampled:
                term.read(present)
                term.observe()
            elif now - self._beginning > self._counted:
                if not self._reads_instants:
                    term.read(present)
                term.let_pass(self._counted, now - self._beginning)
        return copies

    @marks.unchecked
    def _read_row(self) -> None:
        try:
            self._read(self._row, 0)
        except Exception:
            read_numbers(self._groups)  # This is slower, but names the object at fault.
            raise
        for term in self._terms:
            term.read(self._row)

    # These make it a follower.

    def settle(self) -> bool:
        return False

    def look_ahead(self, wait: int | None) -> int | None:
        self.end_instant(simulation_of(self).now)
        return wait

    def catch_up(self, elapsed: int) -> None:
        pass
