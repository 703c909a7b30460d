from dataclasses import dataclass

import psigene

DAY = 86_400


@dataclass(eq=False)
class Hive:
    laying: float = 20.0  # eggs a day, at best
    risk: float = 0.03  # that a forager does not come home from a trip
    honey: float = 50.0  # g

    @property
    def bees(self) -> int:
        raise NotImplementedError  # A pattern provides it.

    def lay(self) -> None:
        self.honey = max(self.honey - 0.02 * self.bees, 0.0)
        plenty = self.honey / (self.honey + 100)
        for _ in range(round(self.laying * plenty)):
            psigene.simulation_of(self).create(Bee, self)


@dataclass(eq=False)
class Bee:
    hive: Hive
    trips: int = 0

    def about(self, days: float) -> float:
        return psigene.random_of(self).uniform(0.7, 1.3) * days * DAY

    def is_lost(self) -> bool:
        return psigene.random_of(self).random() < self.hive.risk

    def unload(self) -> None:
        self.trips += 1
        self.hive.honey += 0.05

    def die(self) -> None:
        psigene.simulation_of(self).remove(self)
