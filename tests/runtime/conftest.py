import math

import psigene
import pytest


class FakeClock:
    """A wall clock that jumps instead of sleeping."""

    def __init__(self):
        self.time = 0.0
        self._script = []

    def at(self, moment, action):
        """Do `action` during the wait that spans `moment`, as another thread would."""
        self._script.append((moment, action))

    def spend(self, seconds):
        self.time += seconds

    def now(self):
        return self.time

    def wait_until(self, moment, bell):
        while bell.empty():
            if not self._script or self._script[0][0] > moment:
                assert moment < math.inf, "the run would wait for ever"
                self.time = max(self.time, moment)
                return
            when, action = self._script.pop(0)
            self.time = max(self.time, when)
            action()


@pytest.fixture
def clock():
    return FakeClock()


class Ticker:
    """A user's class: it notes its calls, and then does `action(self)`."""

    def __init__(self, interval=1.0, priority=5, first=None, action=None):
        self.interval, self.priority, self.first = interval, priority, first
        self.action = action
        self.times, self.steps = [], []

    def update(self, dt, now):
        self.times.append(now)
        self.steps.append(dt)
        if self.action:
            self.action(self)


@psigene.twin(init=["init"])
class TickerTwin(Ticker):
    def init(self):
        psigene.Computation("update(dt, now)").start(self, self.priority, self.first)


@pytest.fixture
def ticker():
    """The twin of Ticker."""
    return TickerTwin
