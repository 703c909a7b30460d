"""Timers, machines, processes and objects that come and go run in a kernel, from bindings."""

import tracemalloc
from operator import attrgetter

from psigene import Simulation, simulation_of
from psigene.compiled.report import explain


def play(folder, classes, bindings, figures, equip=None):
    """Check that a `World` has the same figures on both back ends, and needs no side exit."""
    module, results = folder.load(classes, bindings), []
    for backend in ("python", "compiled"):
        sim = Simulation(backend=backend, default_step=1)
        world = sim.add(module.World())
        if equip:
            equip(sim, world, module)
        for end in (66.6, 200):
            sim.run(end)
            results.append(repr(attrgetter(*figures.split())(world)))
    assert results[2:] == results[:2]
    usage = sim.engine.usage
    assert usage.machine_code.count > 200
    # Python makes the first start of a computation, and the first count of a class.
    assert sum(each.count for each in usage.exits.values()) <= 2, usage.exits
    return world


def test_noise_and_a_delayed_pipe(folder):
    classes = """
        class World:
            def __init__(self):
                self.level, self.reading, self.late = 20.0, 0.0, 0.0
    """
    bindings = """
        Bind SensorNoise
            target = World
            input = level
            deviation = 0.5
            reading = reading
        End
        Bind Pipe
            target = World
            source = reading
            sink = late
            delay = 4.5 s
        End
    """
    world = play(folder, classes, bindings, "reading late")
    assert 0 != world.late != world.reading


def test_timers_sent_events_and_a_machine(folder):
    classes = """
        import psigene

        class World:
            def __init__(self):
                self.visits, self.log, self.alarm = 0, [], None

            def tick(self):
                sim, dice = psigene.simulation_of(self), psigene.random_of(self)
                if self.alarm is not None and self in sim:
                    self.alarm.cancel()
                self.alarm = sim.after(dice.randrange(4) / 2, self.ring, dice.randint(1, 10))
                sim.at(sim.now + 1, lambda: self.log.append(self.state))
                sim.send(self, "push", delay=dice.random())

            def ring(self):
                self.log.append(psigene.simulation_of(self).now)
    """
    bindings = """
        Bind ContinuousComputation
            target = World
            compute = tick
        End
        Bind StateMachine
            target = World
            transitions =
                | from   | to     | event | after | action           | when             |
                | closed | open   | push  |       | self.visits += 1 |                  |
                | open   | closed |       | 1.5 s |                  |                  |
                | closed | worn   |       |       | self.visits = 0  | self.visits > 9  |
                | worn   | closed |       | 3 s   |                  |                  |
        End
    """
    world = play(folder, classes, bindings, "state visits log")
    assert {"open", "closed", "worn"} < set(world.log)


def test_processes_at_a_resource_a_store_and_a_container(folder):
    classes = """
        import psigene

        class Desk:
            capacity = 1

        class Shelf:
            capacity = 2

        class Tank:
            capacity = 5.0

        class World:
            def __init__(self):
                self.log = []
                self.desk = self.shelf = self.tank = None

            def run(self):
                sim = psigene.simulation_of(self)
                while True:
                    psigene.spawn(self.visit, psigene.random_of(self).randrange(3))
                    self.shelf.put(sim.now, patience=1)
                    self.tank.put(1.0, patience=0)
                    yield from self.pause()

            def pause(self):
                yield psigene.random_of(self).expovariate(1)

            def visit(self, urgency):
                try:
                    with self.desk.request(urgency, patience=2) as turn:
                        if (yield turn):
                            yield "1 s"
                            self.log.append((yield self.shelf.get()))
                except psigene.Interrupt as stop:
                    self.log.append(-stop.cause.since)
                fuel = self.tank.get(1.5)
                self.log.append((yield psigene.first_of(fuel, 0.5)) is fuel)
    """
    bindings = """
        Bind Process
            target = World
            run = run
        End
        Bind Resource
            target = Desk
            capacity = capacity
            preemptive = True
        End
        Bind Store
            target = Shelf
            capacity = capacity
        End
        Bind Container
            target = Tank
            capacity = capacity
        End
    """

    def equip(sim, world, module):
        parts = (sim.add(each()) for each in (module.Desk, module.Shelf, module.Tank))
        world.desk, world.shelf, world.tank = parts

    figures = "log desk.mean_wait desk.utilisation shelf.items tank.mean_level"
    world = play(folder, classes, bindings, figures, equip)
    assert min(world.log) < 0 and {True, False} < set(world.log)


CROWD = """
    import psigene

    class Guest:
        def __init__(self, world):
            self.world, self.age = world, 0.0

        def grow(self, dt):
            self.age += dt

        def stay(self):
            yield psigene.random_of(self).uniform(0, 4)
            self.world.observe(self.age)

    class World:
        def __init__(self):
            self.seen = 0.0

        def admit(self):
            psigene.simulation_of(self).create(Guest, self)
            self.seen += self.years + self.present
"""
CROWD_BINDINGS = """
    Bind ContinuousComputation
        target = World
        compute = admit
    End
    Bind ContinuousComputation
        target = Guest
        compute = grow
        interval = 0.75 s
    End
    Bind Process
        target = Guest
        run = stay
        transient = True
    End
    Bind Tally
        target = World
        observe = observe
        percentiles = 90
    End
    Bind Population as guests
        target = World
        members = Guest
        count = present
        value = each.age
        total = years
    End
"""


def test_a_tally_and_a_population_of_objects_that_come_and_go(folder):
    world = play(folder, CROWD, CROWD_BINDINGS, "seen count mean deviation p90 present")
    assert world.count + world.present == 200


def test_memory_stays_flat_over_millions_of_objects(folder):
    sim = Simulation(backend="compiled", default_step=1)
    world = sim.add(folder.load(CROWD, CROWD_BINDINGS).World())
    sim.run(100_000)
    tracemalloc.start()
    try:
        sim.run(2_000_000)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert world.count > 1_999_000
    assert peak < 20e6


def test_one_line_creates_and_removes_objects_of_several_classes(folder):
    classes = """
        import psigene

        class Car:
            def drive(self):
                yield 0.25
                self.world.driven += 1

        class Truck:
            def drive(self):
                yield 0.5
                self.world.driven += 100

        class World:
            driven, latest = 0, None

            def tick(self):
                sim = psigene.simulation_of(self)
                if self.latest is not None:
                    sim.remove(self.latest)
                self.latest = sim.create(psigene.random_of(self).choice((Car, Truck)))
                self.latest.world = self
    """
    bindings = """
        Bind ContinuousComputation
            target = World
            compute = tick
        End
        Bind Process
            target = Car
            run = drive
        End
        Bind Process
            target = Truck
            run = drive
        End
    """
    world = play(folder, classes, bindings, "driven")
    verdicts = explain(simulation_of(world)).verdicts
    assert [each.obstacles for each in verdicts] == [()] * 3


def test_explain_names_a_process_that_stays_in_python(folder):
    body = "while True:\n            for _ in {1: 2}: yield 1"
    classes = f"class World:\n    def wait(self):\n        {body}\n"
    sim = Simulation()
    sim.add(
        folder.load(classes, "Bind Process\ntarget = World\nrun = wait\nEnd").World()
    )
    (verdict,) = explain(sim).verdicts
    assert (verdict.title, verdict.compiles) == ("the process World.wait", False)
    assert len(verdict.obstacles) == 1 and "make it one" in verdict.reason
