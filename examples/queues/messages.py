"""A sender broadcasts to two readers, who are sometimes too busy to read at once."""

from psigene import simulation_of


class Reader:
    def __init__(self, rng):
        self.rng, self.delays = rng, []

    def read(self):
        while True:
            sent = yield self.get()
            self.delays.append(simulation_of(self).now - sent)
            yield self.rng.randint(4, 10)


class Sender:
    def __init__(self, readers, rng):
        self.readers, self.rng = readers, rng

    def send(self):
        while True:
            yield self.rng.randint(6, 10)
            for reader in self.readers:
                reader.put(simulation_of(self).now)


def simulate(sim, rng):
    readers = [sim.create(Reader, rng) for _ in range(2)]
    sim.create(Sender, readers, rng)
    sim.run(until=200.5)
    return readers[0].delays + readers[1].delays
