from dataclasses import dataclass
from typing import TYPE_CHECKING

DAY = 86_400


@dataclass
class Ground:
    stock: float = 800.0  # t
    capacity: float = 1000.0  # t
    growth: float = 0.01  # per day, of a small stock
    banned: bool = False

    if TYPE_CHECKING:  # a pattern provides it

        def haul(self, days: float) -> float: ...

    def update(self, dt: float) -> None:
        days = dt / DAY
        caught = 0.0 if self.banned else self.haul(days)
        grown = self.growth * self.stock * (1 - self.stock / self.capacity) * days
        self.stock += grown - caught


@dataclass
class Boat:
    ground: Ground
    share: float = 0.004  # of the stock, per day
    landed: float = 0.0  # t

    def haul(self, days: float) -> float:
        caught = self.share * self.ground.stock * days
        self.landed += caught
        return caught
