"""A gauge that smooths a reading, and logs once in every `period` calls."""

from dataclasses import dataclass, field


@dataclass
class Gauge:
    number: int
    period: int
    countdown: int
    reading: float = 0.0
    log: set[int] = field(default_factory=set)

    def sample(self, dt: float) -> None:
        self.reading += (self.countdown - self.reading) * dt / 60
        self.countdown -= 1
        if self.countdown == 0:
            self.countdown = self.period
            self.log.add(self.number)
