"""The models of the equations' workload."""

import math
from dataclasses import dataclass

DIFFUSION = 2e4


@dataclass
class Oscillator:
    """Van der Pol's, which is stiff for a large `damping`."""

    damping: float = 1000.0
    position: float = 2.0
    speed: float = 0.0

    def force(self) -> float:
        x = self.position
        return self.damping * (1.0 - x * x) * self.speed - x


@dataclass(eq=False)
class Pendulum:
    """One of a row, tied to its neighbours by springs."""

    angle: float
    speed: float = 0.0
    left: "Pendulum" = None  # type: ignore[assignment]
    right: "Pendulum" = None  # type: ignore[assignment]

    def torque(self) -> float:
        springs = self.left.angle + self.right.angle - 2.0 * self.angle
        return springs - math.sin(self.angle)


@dataclass(eq=False)
class Cell:
    """One of a row of Brusselator reactions, whose fast diffusion makes them stiff."""

    u: float
    v: float = 3.0
    left: "Cell" = None  # type: ignore[assignment]
    right: "Cell" = None  # type: ignore[assignment]

    def u_rate(self) -> float:
        inflow = DIFFUSION * (self.left.u + self.right.u - 2.0 * self.u)
        return inflow + 1.0 + self.u * self.u * self.v - 4.0 * self.u

    def v_rate(self) -> float:
        inflow = DIFFUSION * (self.left.v + self.right.v - 2.0 * self.v)
        return inflow + 3.0 * self.u - self.u * self.u * self.v
