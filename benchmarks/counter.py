"""One server and a queue, in three forms. Each customer takes two draws from one stream."""

from dataclasses import dataclass
from random import Random

import psigene
from psigene import Request, Steps, Transfer

ARRIVALS, SERVICE = 0.9, 1.0  # per second


@dataclass
class Desk:
    rng: Random
    served: int = 0

    def request(self) -> Request:
        raise NotImplementedError


@dataclass
class Customer:
    desk: Desk

    def visit(self) -> Steps:
        with self.desk.request() as turn:
            yield turn
            yield self.desk.rng.expovariate(SERVICE)
        self.desk.served += 1


@dataclass
class Door:
    desk: Desk

    def admit(self) -> Steps:
        sim = psigene.simulation_of(self)
        while True:
            yield self.desk.rng.expovariate(ARRIVALS)
            sim.create(Customer, self.desk)


@dataclass
class Turnstile:
    """As a door, but a customer is only a process, as in SimPy."""

    desk: Desk

    def admit(self) -> Steps:
        while True:
            yield self.desk.rng.expovariate(ARRIVALS)
            psigene.spawn(self.visit)

    def visit(self) -> Steps:
        with self.desk.request() as turn:
            yield turn
            yield self.desk.rng.expovariate(SERVICE)
        self.desk.served += 1


@dataclass
class Inbox:
    rng: Random
    served: int = 0
    stayed: float = 0.0

    def put(self, item: float) -> Transfer:
        raise NotImplementedError

    def get(self) -> Transfer:
        raise NotImplementedError

    def arrive(self) -> Steps:
        sim = psigene.simulation_of(self)
        while True:
            yield self.rng.expovariate(ARRIVALS)
            self.put(sim.now)

    def serve(self) -> Steps:
        sim = psigene.simulation_of(self)
        while True:
            arrival = yield self.get()
            yield self.rng.expovariate(SERVICE)
            self.served += 1
            self.stayed += sim.now - arrival
