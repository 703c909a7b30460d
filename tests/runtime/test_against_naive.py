"""The batching scheduler must do exactly what one queue entry per object would do."""

import random
from functools import partial

import psigene
import pytest
from psigene.runtime.scheduler import batches

COMPUTATIONS = [
    psigene.Computation(f"call{n}(dt, now)", f"interval{n}", n) for n in range(2)
]
CALLBACKS = len(COMPUTATIONS)  # their turn comes after every computation


class Boom(Exception):
    pass


class Thing:
    def __init__(self, script, number, intervals):
        self.script, self.number = script, number
        self.interval0, self.interval1 = intervals

    def call0(self, dt, now):
        self.script.happen(("call0", self.number, dt, now), self)

    def call1(self, dt, now):
        self.script.happen(("call1", self.number, dt, now), self)


class Real:
    def __init__(self, sim):
        self.sim = sim

    def __getattr__(self, name):
        return getattr(self.sim, name)

    def start(self, obj, n, priority, first):
        COMPUTATIONS[n].start(obj, priority, first)

    def suspend(self, obj, n):
        psigene.active_object(obj, COMPUTATIONS[n]).suspend()

    def resume(self, obj, n):
        psigene.active_object(obj, COMPUTATIONS[n]).resume()

    def due(self, obj, n):
        return psigene.active_object(obj, COMPUTATIONS[n]).event.timestamp

    def on(self, obj, fn, priority):
        psigene.active_object(obj).on("ping", fn, priority)


class Entry:
    def __init__(self, naive, key, call):
        self.naive, self.key, self.call = naive, key, call
        naive.queue.add(self)

    def cancel(self):
        self.naive.queue.discard(self)


class Naive:
    """One entry per pending call, and the least of them runs next."""

    def __init__(self):
        self.now, self.count, self.stopping = 0, 0, False
        self.queue, self.serials, self.handlers = set(), {}, {}
        self.entries, self.priorities = {}, {}

    def _serial(self):
        self.count += 1
        return self.count

    def add(self, obj):
        self.serials[obj] = self._serial()

    def remove(self, obj):
        for n in range(CALLBACKS):
            self.suspend(obj, n)
        self.handlers.pop(obj, None)

    def start(self, obj, n, priority, first):
        self.suspend(obj, n)
        self.priorities[obj, n] = priority
        wait = getattr(obj, f"interval{n}") if first is None else first
        key = self.now + wait, priority, n, self.serials[obj]
        entry = Entry(self, key, lambda: self._compute(entry, obj, n, wait))
        self.entries[obj, n] = entry

    def _compute(self, entry, obj, n, wait):
        try:
            getattr(obj, f"call{n}")(wait, self.now)
        finally:
            if self.entries.get((obj, n)) is entry:
                self.start(obj, n, entry.key[1], None)

    def suspend(self, obj, n):
        if entry := self.entries.pop((obj, n), None):
            entry.cancel()

    def resume(self, obj, n):
        if (obj, n) in self.priorities and (obj, n) not in self.entries:
            self.start(obj, n, self.priorities[obj, n], None)

    def due(self, obj, n):
        entry = self.entries.get((obj, n))
        return entry.key[0] if entry else float("inf")

    def after(self, delay, fn, priority):
        return Entry(self, (self.now + delay, priority, CALLBACKS, self._serial()), fn)

    def every(self, period, fn, priority):
        def repeat():
            entry.key = (self.now + period, *entry.key[1:])
            self.queue.add(entry)
            fn()

        entry = self.after(period, repeat, priority)
        return entry

    def on(self, obj, fn, priority):
        self.handlers.setdefault(obj, []).append((priority, fn))

    def send(self, obj, event_type, data, delay):
        serial = self._serial()
        for turn, (priority, fn) in enumerate(self.handlers.get(obj, [])):
            key = self.now + delay, priority, CALLBACKS, serial, turn
            event = psigene.SimEvent(None, obj, key[0], event_type, data)
            Entry(self, key, lambda f=fn, e=event: obj in self.handlers and f(e))

    def stop(self):
        self.stopping = True

    def run(self, until):
        self.stopping = False
        while not self.stopping:
            entry = min(self.queue, key=lambda entry: entry.key, default=None)
            if entry is None or entry.key[0] > until:
                self.now = until
                return
            entry.cancel()
            self.now = entry.key[0]
            entry.call()


class Script:
    """Random acts, drawn in the order of events: any difference shows in the log."""

    def __init__(self, world, seed):
        self.world, self.random = world, random.Random(seed)
        self.log, self.things, self.timers = [], [], []
        self.acts_left = 120
        self.unrest = self.random.choice([0.03, 0.15, 0.4])
        self.intervals = self.random.choice([[1], [1] * 6 + [2], [0.5, 1, 1.5, 2]])
        self.priorities = self.random.choice([[5], [5] * 6 + [2, 8], [1, 5, 10]])
        self.firsts = self.random.choice([[None], [0], [None] * 4 + [0, 0.5, 1]])

    def play(self):
        for _ in range(self.random.randint(1, 20)):
            self.add()
        for until in range(15):
            while not self.finishes(until):
                self.act(None)
            self.act(None)
        return self.log

    def finishes(self, until):
        try:
            self.world.run(until)
        except Boom:
            self.log.append("raised")
            return False
        self.log.append(("returned", self.world.now))
        return self.world.now == until

    def happen(self, what, obj=None):
        self.log.append((what, self.world.now))
        while self.acts_left > 0 and self.random.random() < self.unrest:
            self.acts_left -= 1
            if self.random.random() < 0.08:
                raise Boom
            self.act(obj)

    def add(self):
        pick = self.random.choice
        obj = Thing(self, len(self.log), [pick(self.intervals) for _ in range(2)])
        self.log.append("added")
        self.things.append(obj)
        self.world.add(obj)
        for n in pick([[0], [0], [0, 1], [1, 0]]):
            self.world.start(obj, n, pick(self.priorities), pick(self.firsts))
        for n in range(pick([0, 1, 3])):
            self.world.on(obj, partial(self.handle, n), pick([2, 5, 5, 8]))

    def handle(self, n, event):
        self.happen(("ping", n, event.event_data, event.timestamp), event.receiver)

    def act(self, current):
        world, pick = self.world, self.random.choice
        if not self.things or self.random.random() < 0.12:
            return self.add()
        obj = pick([current, pick(self.things)])
        obj = obj if obj in self.things else pick(self.things)
        n, priority, delay = pick([0, 0, 1]), pick([1, 5, 5, 9]), pick([0, 0, 0.5, 1])
        callback = partial(self.happen, ("callback", len(self.log)))
        match self.random.randrange(12):
            case 0:
                self.things.remove(obj)
                world.remove(obj)
            case 1:
                setattr(obj, f"interval{n}", pick([0.5, 1, 1, 2]))
            case 2:
                world.suspend(obj, n)
            case 3 | 4:
                world.resume(obj, n)
            case 5:
                world.start(obj, n, pick(self.priorities), pick([None, 0, 1]))
            case 6:
                self.timers.append(world.after(delay, callback, priority))
            case 7:
                self.timers.append(world.every(delay + 1, callback, priority))
            case 8 if self.timers:
                pick(self.timers).cancel()
            case 9:
                world.send(obj, "ping", len(self.log), delay)
            case 10:
                world.stop()
            case 11:
                self.log.append(("due", world.due(obj, n)))


@pytest.mark.parametrize("batch_size", [1, 3, 1024])
@pytest.mark.parametrize("speed", [None, 2])
def test_batches_do_what_a_naive_queue_does(
    make_sim, clock, monkeypatch, batch_size, speed
):
    monkeypatch.setattr(batches, "BATCH_SIZE", batch_size)
    first = batch_size * 1000 + (speed or 0) * 100
    for seed in range(first, first + 40):
        real = Real(make_sim(speed=speed, clock=clock))
        assert Script(real, seed).play() == Script(Naive(), seed).play(), seed
