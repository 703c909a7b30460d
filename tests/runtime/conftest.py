import math

import pytest
from tickers import TickerTwin


class FakeClock:
    """A wall clock that jumps instead of sleeping."""

    def __init__(self):
        self.time = 0.0
        self._script = []

    def at(self, moment, action):
        """Do `action` during the wait that spans `moment`, as another thread would."""
        self._script.append((moment, action))

    def spend(self, seconds):
        """It stands for slow work in Python, so it is written such that it does not compile."""
        vars(self)["time"] += seconds

    def now(self):
        return self.time

    def wait_until(self, moment, wake_ups):
        while wake_ups.empty():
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


@pytest.fixture
def ticker():
    """The twin of Ticker."""
    return TickerTwin
