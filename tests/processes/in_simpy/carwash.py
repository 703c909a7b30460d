import simpy


class Carwash:
    def __init__(self, env, rng):
        self.env, self.rng, self.dirt_removed = env, rng, []
        self.machines, self.waits = simpy.Resource(env, 2), []
        env.process(self.admit())

    def admit(self):
        for _ in range(4):
            self.env.process(self.wash())
        while True:
            yield self.env.timeout(self.rng.randint(1, 5))
            self.env.process(self.wash())

    def wash(self):
        arrival = self.env.now
        with self.machines.request() as turn:
            yield turn
            self.waits.append(self.env.now - arrival)
            yield self.env.timeout(5)
            self.dirt_removed.append(self.rng.randint(50, 99))


def simulate(env, rng):
    carwash = Carwash(env, rng)
    env.run(until=100.5)
    return sum(carwash.waits) / len(carwash.waits), *carwash.dirt_removed
