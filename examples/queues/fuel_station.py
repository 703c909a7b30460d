"""Cars share two pumps and one tank, which a tanker refills when it runs low."""

from psigene import spawn


class Tank:
    def keep_filled(self):
        while True:
            if self.level < 50:
                yield 300
                yield self.put(self.capacity - self.level)
            yield 10


class Station:
    def __init__(self, tank, rng):
        self.tank, self.rng = tank, rng

    def admit(self):
        while True:
            yield self.rng.randint(30, 300)
            spawn(self.refuel)

    def refuel(self):
        litres = 50 - self.rng.randint(5, 25)
        with self.request() as pump:
            yield pump
            yield self.tank.get(litres)
            yield litres / 2


def simulate(sim, rng):
    tank = sim.create(Tank)
    sim.create(Station, tank, rng)
    sim.run(until=20000.25)
    return tank.level, tank.requests_granted, tank.mean_wait
