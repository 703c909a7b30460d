"""A model of a user's own: walkers who read, and push, those around them."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass(eq=False)
class Walker:
    position: float
    speed: float = 1.0
    leader: Walker | None = None
    neighbours: list[Walker] = field(default_factory=list)

    def walk(self, dt: float) -> None:
        pace = sum(other.speed for other in self.neighbours) / len(self.neighbours)
        self.speed += 0.1 * (pace - self.speed) + 0.01 * (1.0 - self.speed)
        if self.leader is not None and self.leader.position - self.position < 2.0:
            self.leader.speed = min(self.leader.speed + 0.05, 2.0)
            self.speed *= 0.9
        self.position += self.speed * dt
