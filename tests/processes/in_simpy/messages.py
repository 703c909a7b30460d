import simpy


class Reader:
    def __init__(self, env, rng):
        self.env, self.rng, self.delays = env, rng, []
        self.inbox = simpy.Store(env)
        env.process(self.read())

    def read(self):
        while True:
            sent = yield self.inbox.get()
            self.delays.append(self.env.now - sent)
            yield self.env.timeout(self.rng.randint(4, 10))


def send(env, readers, rng):
    while True:
        yield env.timeout(rng.randint(6, 10))
        for reader in readers:
            reader.inbox.put(env.now)


def simulate(env, rng):
    readers = [Reader(env, rng) for _ in range(2)]
    env.process(send(env, readers, rng))
    env.run(until=200.5)
    return readers[0].delays + readers[1].delays
