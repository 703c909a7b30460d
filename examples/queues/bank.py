"""Customers leave a bank if they have to wait too long."""

from psigene import spawn


class Bank:
    def __init__(self, rng):
        self.rng = rng

    def admit(self):
        for _ in range(50):
            spawn(self.visit)
            yield self.rng.expovariate(1 / 10)

    def visit(self):
        with self.request(patience=self.rng.uniform(1, 3)) as turn:
            if (yield turn):
                yield self.rng.expovariate(1 / 12)


def simulate(sim, rng):
    bank = sim.create(Bank, rng)
    sim.run()
    return bank.requests_granted, bank.requests_abandoned, bank.mean_wait
