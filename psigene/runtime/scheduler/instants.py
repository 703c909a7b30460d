"""What goes along with every instant: waiting conditions, and values that change continuously.

Neither has a time of its own. So each instant ends with a look at when the next one is,
and arms the timers that take part in that one. Between runs there are none.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Protocol

from ..objects.failures import refuse_suspended
from ..objects.marks import compilable
from ..objects.registry import Member, describe
from .agenda import NEVER
from .timers import BEFORE_RECORDING, BETWEEN_STEPS, FIRST, LAST, Timer, Timers

_MOST_ROUNDS = 10_000  # of tests within an instant, beyond one for each condition


class Follower(Protocol):
    """What changes between instants, and must be up to date in each.

    `Simulation.follow` takes one. Its times are whole nanoseconds.
    """

    def settle(self) -> bool:
        """The instant may be over. React to it, and return whether that has added events.

        It comes whenever conditions are tested, and so before each `look_ahead`.
        """

    def look_ahead(self, wait: int | None) -> int | None:
        """An instant is over. Return the `wait` until the next, or a shorter one above zero.

        None stands for no further instant. Nothing happens in the meantime, but
        `catch_up` may come sooner.
        """

    def catch_up(self, elapsed: int) -> None:
        """Bring the values to the present, which is `elapsed` after the last `look_ahead`.

        It comes before anything else can read them.
        """


class Level(Protocol):
    """What weights a value by the time for which it holds.

    A follower may change the value between two instants, and then shows it some trials.
    """

    def try_out(self, seconds: float) -> None:
        """The value that it would read now stands for so much of the time ahead."""

    def forget_trials(self) -> None:
        """The time ahead is to be gone through anew."""

    def let_pass(self, elapsed: int) -> None:
        """That time is over. The trials, if there are any, have covered just that."""


@compilable
class Condition:
    """The handle of an action that waits for its test to pass.

    Made by `when`.
    """

    __slots__ = ("action", "is_waiting", "level", "member", "test")

    def __init__(
        self, member: Member, test: Callable[[], object], action: Callable[[], object]
    ) -> None:
        self.member, self.test, self.action = member, test, action
        self.is_waiting = True
        self.level: Level | None = None  # If there is one, the test only reads that.

    def cancel(self) -> None:
        """Prevent the action. Cancelling twice, or too late, is harmless."""
        self.is_waiting = False

    def would_pass(self) -> bool:
        """Internal: try the test, with no effect. An error is for the true test to raise."""
        if not self.is_waiting or self.level is not None or self.member.obj is None:
            return False
        try:
            return bool(self.test())
        except Exception:  # noqa: BLE001
            return True

    def _passes(self) -> bool:
        self.is_waiting = False  # A test that raises counts as made.
        if self.member.obj is None:
            return False
        refuse_suspended(outcome := self.test())
        self.is_waiting = not outcome
        return not self.is_waiting


@compilable
class Instants:
    """A simulation's conditions and followers."""

    # A restore does not change which run this is.
    transient = ("is_running", "_end", "_step", "_step_start")

    def __init__(self, timers: Timers) -> None:
        self._timers = timers
        self.conditions: list[Condition] = []
        self._followers: list[Follower] = []
        self._opening: Timer | None = None
        self._closing: Timer | None = None
        self.is_running = False
        self._end = -1  # that of the run, if it has one
        self._since = -1  # when the followers have looked ahead, until they catch up
        self._rounds = 0
        self._step = self._step_start = 0  # In a sprint, each step stands for a run.

    @property
    def is_followed(self) -> bool:
        """Whether anything takes part in the instants, and must be told of each run."""
        return bool(self.conditions or self._followers)

    def wait_for(self, condition: Condition) -> None:
        self.conditions.append(condition)
        self._take_part()

    def follow(self, follower: Follower) -> None:
        self._followers.append(follower)
        self._take_part()

    def resume(self, end: int) -> None:
        """Events are about to run up to `end`. Anything may have changed before."""
        if self._step:  # A run takes over a step of a sprint.
            self._step, self._end = 0, end
            return
        self.suspend()
        self.is_running, self._end = True, end if end < NEVER else -1
        if not self.is_followed:
            return
        # As an event it can be a kernel's work, but a step would take it for its instant.
        if self._end > self._timers.time() or self._timers.is_more_due():
            self._close_in(0, BEFORE_RECORDING)
        else:
            self._close()

    def resume_in_steps(self, step: int) -> None:
        """As for one run after another, each this long. Some event must end each."""
        self.suspend()
        self.is_running, self._end = True, -1
        self._step, self._step_start = step, self._timers.time()
        if self.is_followed:
            self._close_in(0, BEFORE_RECORDING)

    def suspend(self) -> None:
        """Something outside the events is about to look, or to act."""
        self.is_running, self._step = False, 0
        if self._closing is not None:
            self._closing.cancel()
            self._closing, self._rounds = None, 0
        if self._opening is not None:
            self._opening.cancel()
            self._opening = None
        if self._since >= 0:
            self._open()

    @contextmanager
    def taking_part(self) -> Iterator[None]:
        """Have a timer pending as in a run, so that the work can be analysed between runs."""
        if self.is_running:
            yield
            return
        self.resume(self._timers.time() + 1)
        try:
            yield
        finally:
            self.suspend()

    def _take_part(self) -> None:
        if self._closing is None and self.is_running:
            self._close_in(0, BEFORE_RECORDING)

    def _open(self) -> None:
        elapsed, self._since = self._timers.time() - self._since, -1
        self._opening = None
        for follower in self._followers:
            follower.catch_up(elapsed)
        for condition in self.conditions:
            if (level := condition.level) is not None and condition.is_waiting:
                level.let_pass(elapsed)

    def _close(self) -> None:
        """Test the conditions, and look ahead unless more is due in this instant."""
        passed = self._act_on_conditions()
        if passed is not None:
            self._rounds += 1
            if self._rounds > _MOST_ROUNDS + len(self.conditions):
                raise _endless(passed)
            self._close_in(0, BEFORE_RECORDING)
        elif self._have_followers_reacted():
            self._close_in(0, BEFORE_RECORDING)
        elif (wait := self._timers.next_wait()) == 0:
            self._close_in(0, LAST)
        else:
            self._rounds, self._closing = 0, None
            self._look_ahead(wait)

    def _act_on_conditions(self) -> Condition | None:
        """Return the last one that has passed."""
        passed, has_ended = None, False
        for at in range(len(self.conditions)):  # An action may add more.
            condition = self.conditions[at]
            if condition.is_waiting and condition._passes():
                passed = condition
                refuse_suspended(condition.action())
            has_ended = has_ended or not condition.is_waiting
        if has_ended:
            self.conditions = [each for each in self.conditions if each.is_waiting]
        return passed

    def _have_followers_reacted(self) -> bool:
        for follower in self._followers:  # noqa: SIM110 - a generator would be slower
            if follower.settle():
                return True
        return False

    def _look_ahead(self, wait: int | None) -> None:
        now = self._timers.time()
        if (
            self._step
            and now > self._step_start
            and (now - self._step_start) % self._step == 0
        ):
            # The next step's inputs come first, and then all is looked at anew.
            self._step_start = now
            self._close_in(0, BETWEEN_STEPS)
            return
        if self._followers:
            if self._end == now:
                return
            if self._end > now and (wait is None or now + wait > self._end):
                wait = self._end - now
            for follower in self._followers:
                wait = follower.look_ahead(wait)
            self._since = now
        if wait is not None and self._followers:
            self._opening = self._timers.arm(wait, self._open, FIRST, 0)
        if wait is not None and (self._followers or self.conditions):
            self._close_in(wait, BEFORE_RECORDING)

    def _close_in(self, wait: int, priority: int) -> None:
        if self._closing is not None:
            self._closing.cancel()
        self._closing = self._timers.arm(wait, self._close, priority, 0)


def _endless(condition: Condition) -> RuntimeError:
    return RuntimeError(
        f"a condition of {describe(condition.member.obj)} comes true again and again, "
        "and no time passes; let its action make it false, or wait for some time"
    )
