"""All who queue for a film leave when it sells out."""

from psigene import Event, first_of, simulation_of, spawn


class Film:
    def __init__(self):
        self.seats, self.left_queue, self.sold_out = 50, 0, Event()


class Cinema:
    def __init__(self, rng):
        self.rng, self.films = rng, [Film() for _ in range(3)]

    def admit(self):
        while True:
            yield self.rng.expovariate(2)
            film, tickets = self.rng.choice(self.films), self.rng.randint(1, 6)
            if film.seats:
                spawn(self.buy, film, tickets)

    def buy(self, film, tickets):
        with self.request() as turn:
            if (yield first_of(turn, film.sold_out)) is not turn:
                film.left_queue += 1
            elif film.seats < tickets:
                yield 0.5
            else:
                film.seats -= tickets
                if film.seats < 2:
                    film.seats = 0
                    film.sold_out.trigger(simulation_of(self).now)
                yield 1


def simulate(sim, rng):
    films = sim.create(Cinema, rng).films
    sim.run(until=120)
    return [f.sold_out.value for f in films] + [f.left_queue for f in films]
