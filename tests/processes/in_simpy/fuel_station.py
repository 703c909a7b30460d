import simpy


def keep_filled(env, tank):
    while True:
        if tank.level < 50:
            yield env.timeout(300)
            yield tank.put(tank.capacity - tank.level)
        yield env.timeout(10)


def admit(env, pumps, tank, rng, waits):
    while True:
        yield env.timeout(rng.randint(30, 300))
        env.process(refuel(env, pumps, tank, rng, waits))


def refuel(env, pumps, tank, rng, waits):
    litres = 50 - rng.randint(5, 25)
    with pumps.request() as pump:
        yield pump
        start = env.now
        yield tank.get(litres)
        waits.append(env.now - start)
        yield env.timeout(litres / 2)


def simulate(env, rng):
    tank, waits = simpy.Container(env, 200, init=200), []
    env.process(keep_filled(env, tank))
    env.process(admit(env, simpy.Resource(env, 2), tank, rng, waits))
    env.run(until=20000.25)
    return tank.level, len(waits), sum(waits) / len(waits)
