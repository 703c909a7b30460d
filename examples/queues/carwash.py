"""Cars queue for two washing machines."""

from psigene import spawn


class Carwash:
    def __init__(self, rng):
        self.rng, self.dirt_removed = rng, []

    def admit(self):
        for _ in range(4):
            spawn(self.wash)
        while True:
            yield self.rng.randint(1, 5)
            spawn(self.wash)

    def wash(self):
        with self.request() as turn:
            yield turn
            yield 5
            self.dirt_removed.append(self.rng.randint(50, 99))


def simulate(sim, rng):
    carwash = sim.create(Carwash, rng)
    sim.run(until=100.5)
    return carwash.mean_wait, *carwash.dirt_removed
