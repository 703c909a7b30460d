import simpy


class Film:
    def __init__(self, env):
        self.seats, self.left_queue, self.sold_out = 50, 0, env.event()


def admit(env, counter, films, rng):
    while True:
        yield env.timeout(rng.expovariate(2))
        film, tickets = rng.choice(films), rng.randint(1, 6)
        if film.seats:
            env.process(buy(env, counter, film, tickets))


def buy(env, counter, film, tickets):
    with counter.request() as turn:
        if turn not in (yield turn | film.sold_out):
            film.left_queue += 1
        elif film.seats < tickets:
            yield env.timeout(0.5)
        else:
            film.seats -= tickets
            if film.seats < 2:
                film.seats = 0
                film.sold_out.succeed(env.now)
            yield env.timeout(1)


def simulate(env, rng):
    films = [Film(env) for _ in range(3)]
    env.process(admit(env, simpy.Resource(env), films, rng))
    env.run(until=120)
    return [f.sold_out.value for f in films] + [f.left_queue for f in films]
