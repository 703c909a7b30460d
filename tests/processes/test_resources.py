import copy
import math
from random import Random

import pytest
from psigene.study import Recorder

USE = """
        def use(self, resource, name, span, **options):
            with resource.request(**options) as turn:
                try:
                    self.note(name, (yield turn))
                    yield span
                except Interrupt as interrupt:
                    cause = interrupt.cause
                    self.note(name, cause.by is self, cause.since, cause.resource is resource)
"""


def test_the_lowest_number_goes_first_and_patience_runs_out(stage, sim):
    actor = stage(USE + """
        def run(self):
            for name, priority in zip("abcde", [0, 2, 1, 2, 1]):
                spawn(self.use, self.desk, name, 10, priority=priority)
            spawn(self.use, self.desk, "f", 0, priority=3, patience="15 s")
            spawn(self.use, self.desk, "g", 0, patience=0)
            yield 100
        """)
    recorder = Recorder(sim, ["desk.queue_length", "desk.in_use"], 25)
    sim.run(until=100)
    assert actor.log == [
        *((0, "a", True), (0, "g", False), (10, "c", True), (15, "f", False)),
        *((20, "e", True), (30, "b", True), (40, "d", True)),
    ]
    desk = actor.desk
    assert (desk.requests_granted, desk.requests_abandoned) == (5, 2)
    assert (desk.mean_wait, desk.max_wait) == (20, 40)
    assert (desk.mean_queue_length, desk.utilisation, desk.mean_in_use) == (
        1.15,
        0.5,
        0.5,
    )
    assert list(recorder.to_dataframe()["desk.queue_length"]) == [5, 2, 0, 0, 0]


def test_statistics_start_anew_and_follow_the_capacity(stage, sim):
    desk = stage(USE + """
        def run(self):
            for name in "abcd":
                spawn(self.use, self.desk, name, 20)
            yield 10
            self.desk.reset_statistics()
            yield 5
            self.desk.capacity = 2
            yield 1
            self.desk.capacity = 1
        """).desk
    sim.run(until=30)
    # The second unit is not handed on, so `c` and `d` wait throughout.
    assert (desk.queue_length, desk.in_use, desk.requests_granted) == (2, 1, 1)
    assert desk.mean_queue_length == (2 * 20 + 5) / 20
    assert desk.utilisation == pytest.approx(25 / 21)


def test_only_a_more_urgent_request_preempts(play):
    assert (
        play(USE + """
        def run(self):
            spawn(self.use, self.lift, "a", 10, priority=2)
            yield 1
            spawn(self.use, self.lift, "b", 10, priority=2)
            spawn(self.use, self.lift, "c", 10, priority=1, preempt=False)
            yield 1
            spawn(self.use, self.lift, "d", 10, priority=1)
        """)
        == [
            *((0, "a", True), (2, "a", True, 0, True), (2, "d", True)),
            *((12, "c", True), (22, "b", True)),
        ]
    )


def test_those_who_wait_for_a_removed_object_are_turned_away(play):
    assert play(USE + """
        def run(self):
            spawn(self.use, self.desk, "a", 10), spawn(self.use, self.desk, "b", 0)
            for each in self.desk, self.shelf:
                self.sim.after(3, functools.partial(self.sim.remove, each))
            self.note((yield self.shelf.get()))
        """) == [(0, "a", True), (3, "b", False), (3, None)]


def test_a_forgotten_yield_is_noticed_although_the_turn_has_come(stage, sim):
    stage("""
        def run(self):
            spawn(self.use), spawn(self.use)
            yield 0

        def use(self):
            with self.desk.request():
                yield 10
        """)
    with pytest.raises(RuntimeError, match="desk was never yielded"):
        sim.run()


def test_a_request_needs_a_process_and_a_yield(stage, sim):
    actor = stage("""
        def run(self):
            with self.desk.request(), self.desk.request():
                yield 5
        """)
    for call in actor.desk.request, actor.shelf.get:
        with pytest.raises(RuntimeError, match="outside a process"):
            call()
    with pytest.raises(LookupError, match=r"sim\.add"):
        type(actor.shelf)().put(1)
    with pytest.raises(RuntimeError, match="desk was never yielded"):
        sim.run()


def test_a_store_blocks_when_full_and_can_be_particular(stage, sim):
    actor = stage("""
        def run(self):
            spawn(self.take, lambda item: item > 5)
            for item in 1, 2, 3:
                self.note("put", (yield self.shelf.put(item, patience=4)))
            spawn(self.take, None)
            yield self.shelf.put(6)
            self.note((yield self.shelf.get(lambda item: item > 5, patience=6)))

        def take(self, test):
            self.note("got", (yield self.shelf.get(test)))
        """)
    sim.run()
    assert actor.log == [
        *((0, "put", True), (0, "put", True), (4, "put", False)),
        *((4, "got", 1), (4, "got", 6), (10, None)),
    ]
    shelf = actor.shelf
    assert (shelf.items, shelf.level, shelf.mean_level, shelf.mean_wait) == (
        [2],
        1,
        1.4,
        2,
    )


def test_no_item_is_lost_to_a_race_or_an_interrupt(stage, sim):
    actor = stage("""
        def run(self):
            self.note((yield first_of(self.shelf.get(), 1)))
            self.shelf.put("a"), self.shelf.put("b")
            self.note((yield first_of(self.shelf.get(), self.shelf.get())).value)
            self.note((yield self.shelf.get()))
            while True:
                try:
                    self.note((yield self.shelf.get()))
                except Interrupt:
                    self.note("interrupted")
        """)
    sim.run()
    actor.shelf.put("c")
    sim.after(0, actor.process.interrupt)
    sim.run()
    actor.shelf.put("d")
    sim.run()
    assert [each[1] for each in actor.log] == [1, "a", "b", "c", "interrupted", "d"]


def test_a_container_serves_in_turn_and_forgives_rounding(stage, sim):
    actor = stage("""
        def run(self):
            spawn(self.take, 9, 5), spawn(self.take, 4, None), spawn(self.take, 1, None)
            yield 8
            for _ in range(10):
                yield self.tank.put(0.1)
            yield self.tank.put(10)
            self.note((yield self.tank.put(1, patience=2)))

        def take(self, amount, patience):
            self.note(amount, (yield self.tank.get(amount, patience=patience)))
        """)
    sim.run()
    assert actor.log == [(5, 9, False), (5, 4, True), (8, 1, True), (10, False)]
    assert (actor.tank.level, actor.tank.mean_level) == (10, 4)


def test_a_capacity_or_a_level_of_ones_own(folder, sim):
    classes = """
        from dataclasses import dataclass

        @dataclass
        class Ward:
            beds: int = 2

            @property
            def spare(self) -> int:
                return 1
        """
    bind = "Bind Store\ntarget = Ward\ncapacity = {}\ninitial = 'ab'\nEnd"
    assert "unnoticed" in folder.refusal(classes, bind.format("spare"))
    assert "negative" in folder.refusal(classes, bind.format("-1"))
    app = folder.load(classes, bind.format("beds"))
    ward = sim.add(app.Ward())
    ward.put("c")
    ward.beds = 3
    assert ward.items == ["a", "b", "c"]
    with pytest.raises(ValueError, match="shallow copy"):
        sim.add(copy.copy(ward))
    assert ward.level == 3
    with pytest.raises(ValueError, match="starts with 2 items"):
        sim.add(app.Ward(1))


SERVERS, LOAD = 3, 2.0  # The mean service takes a second.


def queue_lengths(leaving):
    """The chances of each number present, if each who waits leaves at this rate."""
    weights = [1.0]
    for present in range(1, 200):
        busy = min(present, SERVERS)
        waiting = present - busy
        weights.append(weights[-1] * LOAD / (busy + (waiting and waiting * leaving)))
    return [each / sum(weights) for each in weights]


def erlang_b():
    terms = [LOAD**n / math.factorial(n) for n in range(SERVERS + 1)]
    return terms[-1] / sum(terms), 0.0


def erlang_c():
    blocked = erlang_b()[0]
    delayed = SERVERS * blocked / (SERVERS - LOAD * (1 - blocked))
    return 0.0, delayed * LOAD / (SERVERS - LOAD)


def erlang_a():
    chances = enumerate(queue_lengths(leaving=0.5))
    length = sum(max(present - SERVERS, 0) * chance for present, chance in chances)
    return 0.5 * length / LOAD, length


@pytest.mark.parametrize(
    ("patience", "formula"),
    [("0", erlang_b), ("None", erlang_c), ("self.rng.expovariate(0.5)", erlang_a)],
)
def test_erlang(stage, sim, patience, formula):
    desk = stage(
        f"""
        def run(self):
            self.desk.capacity = {SERVERS}
            while True:
                yield self.rng.expovariate({LOAD})
                spawn(self.call)

        def call(self):
            with self.desk.request(patience={patience}) as turn:
                if (yield turn):
                    yield self.rng.expovariate(1)
        """,
        rng=Random(1),
    ).desk
    sim.run(until=20_000)
    lost, length = formula()
    calls = desk.requests_granted + desk.requests_abandoned
    assert desk.requests_abandoned / calls == pytest.approx(lost, rel=0.05)
    assert desk.mean_queue_length == pytest.approx(length, rel=0.08)
    assert desk.utilisation == pytest.approx(LOAD * (1 - lost) / SERVERS, rel=0.02)
