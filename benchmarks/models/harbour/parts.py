"""A harbour with a few berths, and the ships that call at it."""

from __future__ import annotations

from dataclasses import dataclass, field

import psigene

HOUR = 3600.0


@dataclass(eq=False)
class Ship:
    harbour: Harbour
    cargo: float  # in tonnes

    def fire(self, event: str, data: object = None) -> None: ...

    def unloading_time(self) -> float:
        return self.cargo / self.harbour.crane_rate * HOUR

    def sail(self) -> None:
        self.harbour.landed += self.cargo
        self.harbour.vacate()
        psigene.simulation_of(self).remove(self)


@dataclass(eq=False)
class Harbour:
    free_berths: int = 4
    moorings: int = 6
    crane_rate: float = 500.0  # in tonnes an hour
    next_ship: float = HOUR
    landed: float = 0.0
    turned_away: int = 0
    anchorage: list[Ship] = field(default_factory=list)

    def sight_ship(self) -> None:
        draw = psigene.random_of(self)
        self.next_ship = draw.expovariate(1 / (2.5 * HOUR))
        if len(self.anchorage) >= self.moorings:
            self.turned_away += 1
            return
        cargo = draw.triangular(1000, 9000, 3000)
        ship = psigene.simulation_of(self).create(Ship, self, cargo)
        if self.free_berths > 0:
            self.free_berths -= 1
            ship.fire("cleared")
        else:
            self.anchorage.append(ship)

    def vacate(self) -> None:
        if self.anchorage:
            self.anchorage.pop(0).fire("cleared")
        else:
            self.free_berths += 1
