"""Machines break down, and their repair takes the mechanic away from other jobs."""

from psigene import Interrupt, simulation_of


class Mechanic:
    def do_odd_jobs(self):
        sim = simulation_of(self)
        while True:
            left = 30.0
            while left:
                with self.request(priority=2) as turn:
                    yield turn
                    start = sim.now
                    try:
                        yield left
                        left = 0.0
                    except Interrupt:
                        left -= sim.now - start


class Machine:
    def __init__(self, mechanic, rng):
        self.mechanic, self.rng = mechanic, rng
        self.parts, self.is_broken = 0, False

    def work(self):
        sim = simulation_of(self)
        while True:
            left = abs(self.rng.normalvariate(10, 2))
            while left:
                start = sim.now
                try:
                    yield left
                    left = 0.0
                except Interrupt:
                    self.is_broken = True
                    left -= sim.now - start
                    with self.mechanic.request(priority=1) as turn:
                        yield turn
                        yield 30
                    self.is_broken = False
            self.parts += 1

    def wear(self):
        while True:
            yield self.rng.expovariate(1 / 300)
            if not self.is_broken:
                self.working.interrupt()


def simulate(sim, rng):
    mechanic = sim.create(Mechanic)
    machines = [sim.create(Machine, mechanic, rng) for _ in range(10)]
    sim.run(until=5000)
    return [each.parts for each in machines]
