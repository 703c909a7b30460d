import simpy


def admit(env, counter, rng, waits, gone):
    for _ in range(50):
        env.process(visit(env, counter, rng, waits, gone))
        yield env.timeout(rng.expovariate(1 / 10))


def visit(env, counter, rng, waits, gone):
    arrival = env.now
    with counter.request() as turn:
        if turn in (yield turn | env.timeout(rng.uniform(1, 3))):
            waits.append(env.now - arrival)
            yield env.timeout(rng.expovariate(1 / 12))
        else:
            gone.append(env.now)


def simulate(env, rng):
    waits, gone = [], []
    env.process(admit(env, simpy.Resource(env), rng, waits, gone))
    env.run()
    return len(waits), len(gone), sum(waits) / len(waits)
