"""In a module with a name of its own, so that its objects can be pickled."""

import psigene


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
