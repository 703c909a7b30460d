"""A kernel skips the links to the only object of a class, until there is a second."""

from psigene import Simulation

TOWN = """
class Bank:
    def __init__(self):
        self.visits = 0

class Client:
    def __init__(self, sim, bank):
        self.sim, self.bank, self.founding_time = sim, bank, -1.0
        sim.after(1, self.visit)

    def visit(self):
        self.bank.visits += 1
        self.sim.after(1, self.visit)

class Founder(Client):
    def visit(self):
        if self.sim.now == self.founding_time:
            self.bank = Bank()
        super().visit()
"""


def open_town(bench, cls):
    bank = bench.model.Bank()
    clients = [cls(bench.sim, bank) for _ in range(3)]
    bench.run(100)
    return clients


def note_visits(bench, clients):
    bench.run(bench.sim.now + 100)
    bench.note([each.bank.visits for each in clients])


def test_python_links_to_a_second_object_between_runs(agree):
    def scenario(bench):
        clients = open_town(bench, bench.model.Client)
        clients[1].bank = bench.model.Bank()
        note_visits(bench, clients)

    assert agree(TOWN, scenario).compiled_calls > 580


def test_another_simulation_of_the_model_has_two_from_the_start(agree):
    def scenario(bench):
        open_town(bench, bench.model.Client)
        bench.sim = Simulation(backend=bench.sim.backend)
        clients = [bench.model.Client(bench.sim, bench.model.Bank()) for _ in range(2)]
        note_visits(bench, clients)

    assert agree(TOWN, scenario).compiled_calls > 180


def test_machine_code_makes_a_second_object(agree):
    def scenario(bench):
        clients = open_town(bench, bench.model.Founder)
        clients[1].founding_time = 150.0
        note_visits(bench, clients)

    bench = agree(TOWN, scenario)
    assert bench.compiled_calls > 580
    assert bench.exits == 0
