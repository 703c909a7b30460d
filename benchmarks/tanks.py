"""The model of the periodic workloads: a one-line method."""

from dataclasses import dataclass


@dataclass
class Tank:
    level: float = 2.0
    interval: float = 30.0

    def update(self, dt: float) -> None:
        self.level -= 1e-7 * self.level * dt
