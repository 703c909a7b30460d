from dataclasses import dataclass


@dataclass
class Tank:
    level: float = 2.0

    def update(self, dt: float) -> None:
        self.level -= 0.001 * self.level * dt
