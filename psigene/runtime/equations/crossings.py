"""A crossing: an action for the moment at which a condition comes true.

A condition is known by its *margin*, which is below zero where it is true. For a
comparison that is the difference of the two sides, so it also tells how near a change is.
"""

from collections.abc import Callable
from math import inf
from typing import Any

from ..objects.marks import compilable, typed_by
from ..objects.registry import Member, describe

_JUST = 1e-300  # the margin of two sides that are equal
# A crossing chatters if so many times in a row it is false for no more than a moment.
_MOST_REPEATS, _MOMENT = 10, 1e-7
# Where no margin shows that it has been false, it must be caught earlier.
_VAGUE_MOMENT = 1e-4


@compilable
def margin(left: Any, right: Any, or_equal: bool = False) -> float:
    """Return a number that is below zero if `left < right`, and above zero if not.

    With `or_equal` the test is `left <= right`. The result is their difference if both
    are numbers, and otherwise infinite.
    """
    if isinstance(left, (float, int)) and isinstance(right, (float, int)):
        difference = float(left - right)
        if difference > 0.0 or difference < 0.0:
            return difference
        if difference == 0.0:
            return -_JUST if or_equal else _JUST
    return -inf if (left <= right if or_equal else left < right) else inf


@typed_by("_action")
@compilable
class Crossing:
    """One row of a binding's crossings, on one object. Calling it runs the action.

    It holds while `margin` is below `level`. That is zero, but see `rest_on_boundary`.
    """

    __slots__ = (
        *("_action", "_approach", "_false_since", "_kept", "_repeats", "_row"),
        *("holds", "is_due", "level", "margin", "member", "slope", "tolerance"),
        *("spare_repeats", "text"),
    )

    def __init__(
        self,
        action: Callable[[int], None],
        row: int,
        text: str,
        member: Member,
        tolerance: float,
    ) -> None:
        self._action, self._row, self.text = action, row, text
        self.member, self.tolerance = member, tolerance
        self.margin = self.slope = self.level = 0.0  # The slope is per nanosecond.
        self.holds = True  # So one that is true from the start does not fire.
        self.is_due = False
        self._false_since = -inf
        self._approach = 0.0  # the margin at which it has just fired, if still falling
        self._repeats = self.spare_repeats = 0
        self._kept = (self.margin, self.level, self.holds, self._false_since)

    def take(self, margin: float, now: float) -> None:
        """Go on to the time `now`."""
        if margin > 0.0 > self.margin:
            self.level, self._false_since = 0.0, now
        holds = margin < self.level
        if holds and not self.holds:
            self.is_due = True
        self.margin, self.holds = margin, holds

    def keep(self) -> None:
        self._kept = (self.margin, self.level, self.holds, self._false_since)

    def rewind(self) -> None:
        self.margin, self.level, self.holds, self._false_since = self._kept
        self.is_due = False

    def fire(self, now: float, is_located: bool) -> None:
        """Its action is about to run."""
        is_vague = self.level < 0.0 or self.margin == -inf
        is_brief = now - self._false_since < (_VAGUE_MOMENT if is_vague else _MOMENT)
        self._repeats = self._repeats + 1 if is_brief else 0
        self._approach = self.margin if is_located and self.slope < 0.0 else 0.0
        self.level, self.is_due = 0.0, False

    def rest_on_boundary(self, now: float) -> None:
        """Count it as false, if it has just fired and its margin has stopped falling.

        An instant comes a little after the exact moment, so a ball is then slightly
        below the floor. It must bounce again even if it never gets back above.
        """
        if self._approach <= self.margin < 0.0 <= self.slope:
            self.level = self.margin - 1e-3 * self.tolerance
            self.holds, self._false_since = False, now
        self._approach = 0.0

    def __call__(self) -> None:
        if self.member.obj is not None:
            self._action(self._row)
        is_endless = self._repeats >= _MOST_REPEATS + self.spare_repeats
        if is_endless and self.member.obj is not None:
            raise RuntimeError(
                f"{self!r} chatters at t = {self.member.simulation.now:.12g} s: it comes "
                "true again and again, and next to no time passes; let its action bring "
                "the motion to rest, or leave a gap to the crossing that undoes it"
            )

    def __repr__(self) -> str:
        name = "an object" if self.member.obj is None else describe(self.member.obj)
        what = f"the crossing `{self.text}`" if self.text else "a condition"
        return f"{what} of {name}"
