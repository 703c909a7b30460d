"""A drum that winds a cage up and down a shaft."""

from dataclasses import dataclass

GRAVITY = 9.81


@dataclass
class Hoist:
    depth: float = 60.0
    drum_mass: float = 900.0
    cage_mass: float = 1200.0
    payload: float = 0.0
    wound: float = 0.0  # metres of rope on the drum
    drum_speed: float = 0.0
    height: float = -0.03
    cage_speed: float = 0.0
    force: float = 0.0
    command: float = 0.0
    wanted_speed: float = 0.0
    peak_tension: float = 0.0
    delivered: float = 0.0

    def fire(self, event: str, data: object = None) -> None: ...

    def tension(self) -> float:
        stiffness = 3e7 / (self.depth + 15 - self.wound)
        stretch, rate = self.wound - self.height, self.drum_speed - self.cage_speed
        return max(stiffness * stretch + 4000 * rate, 0.0)

    def move(self, dt: float) -> None:
        tension = self.tension()
        self.peak_tension = max(self.peak_tension, tension)
        self.force += (self.command - self.force) * dt / 0.02
        self.drum_speed += (self.force - tension) / self.drum_mass * dt
        self.cage_speed += (tension / (self.cage_mass + self.payload) - GRAVITY) * dt
        self.wound += self.drum_speed * dt
        self.height += self.cage_speed * dt
        if self.wanted_speed > 0 and self.height >= self.depth:
            self.fire("top")
        elif self.wanted_speed < 0 and self.height <= 0:
            self.fire("bottom")

    def unload(self) -> None:
        self.delivered += self.payload
        self.payload = 0.0
