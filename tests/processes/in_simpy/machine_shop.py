import simpy


def do_odd_jobs(env, mechanic):
    while True:
        left = 30.0
        while left:
            with mechanic.request(priority=2) as turn:
                yield turn
                start = env.now
                try:
                    yield env.timeout(left)
                    left = 0.0
                except simpy.Interrupt:
                    left -= env.now - start


class Machine:
    def __init__(self, env, mechanic, rng):
        self.env, self.mechanic, self.rng = env, mechanic, rng
        self.parts, self.is_broken = 0, False
        self.working = env.process(self.work())
        env.process(self.wear())

    def work(self):
        while True:
            left = abs(self.rng.normalvariate(10, 2))
            while left:
                start = self.env.now
                try:
                    yield self.env.timeout(left)
                    left = 0.0
                except simpy.Interrupt:
                    self.is_broken = True
                    left -= self.env.now - start
                    with self.mechanic.request(priority=1) as turn:
                        yield turn
                        yield self.env.timeout(30)
                    self.is_broken = False
            self.parts += 1

    def wear(self):
        while True:
            yield self.env.timeout(self.rng.expovariate(1 / 300))
            if not self.is_broken:
                self.working.interrupt()


def simulate(env, rng):
    mechanic = simpy.PreemptiveResource(env)
    env.process(do_odd_jobs(env, mechanic))
    machines = [Machine(env, mechanic, rng) for _ in range(10)]
    env.run(until=5000)
    return [each.parts for each in machines]
