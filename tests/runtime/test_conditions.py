"""`psigene.when`."""

import pickle
from dataclasses import dataclass, field
from functools import partial

import pytest
from psigene import simulation_of, when
from psigene.study import Recorder


@dataclass
class Gate:
    level: int = 0
    log: list[object] = field(default_factory=list)

    def is_high(self):
        return self.level > 0

    def set(self, level):
        self.level = level

    def note(self, what="high"):
        self.log.append((simulation_of(self).now, what))

    def wait(self, what="high"):
        return when(self, self.is_high, partial(self.note, what))


@pytest.fixture
def gate(sim):
    return sim.add(Gate(), "gate")


def test_actions_come_once_in_their_order_between_priorities_9_and_10(sim, gate):
    gate.wait("first")
    gate.wait("second")
    sim.at(5, partial(gate.set, 1), priority=1)
    for priority in 10, 9:
        sim.at(5, partial(gate.note, priority), priority)
    sim.at(6, partial(gate.set, 2))
    sim.run()
    assert gate.log == [(5, 9), (5, "first"), (5, "second"), (5, 10)]


def test_a_value_that_comes_and_goes_within_an_instant_is_not_seen(sim, gate):
    gate.wait()
    sim.at(5, partial(gate.set, 1))
    sim.at(5, partial(gate.set, 0), priority=9)
    sim.run()
    assert (sim.now, gate.log) == (5, [])


def test_a_change_at_priority_10_is_seen_in_its_instant(sim, gate):
    gate.wait()
    sim.at(5, partial(gate.set, 1), priority=10)
    sim.run(until=9)
    assert gate.log == [(5, "high")]


@pytest.mark.parametrize("priority", [1, 10])
def test_a_condition_that_holds_already_acts_in_the_same_instant(sim, gate, priority):
    gate.level = 1
    sim.at(5, gate.wait, priority)
    sim.run(until=9)
    assert gate.log == [(5, "high")]


def test_a_recorder_sees_what_a_chain_of_actions_did(sim, gate):
    when(gate, lambda: gate.level == 2, partial(gate.set, 3))
    when(gate, gate.is_high, partial(sim.after, 0, partial(gate.set, 2)))
    sim.at(5, partial(gate.set, 1))
    recorder = Recorder(sim, "gate.level", every=5)
    sim.run(until=5)
    assert recorder.to_dataframe()["gate.level"].tolist() == [0, 3]


def test_a_posted_change_is_seen_before_time_goes_on(sim, gate):
    gate.wait()
    sim.at(5, partial(sim.post, partial(gate.set, 1)))
    sim.at(8, partial(gate.set, 0))
    sim.run()
    assert gate.log == [(5, "high")]


def test_a_change_between_runs_is_seen_when_the_next_starts(sim, gate):
    gate.wait()
    sim.run(until=3)
    gate.level = 1
    sim.run(until=9)
    assert gate.log == [(3, "high")]


def test_a_step_includes_the_actions_and_waiting_is_no_step(sim, gate):
    when(gate, lambda: False, gate.note)
    gate.wait()
    sim.at(2, partial(gate.set, 0))
    sim.at(5, partial(gate.set, 1))
    steps = [(sim.step(), sim.now, len(gate.log)) for _ in range(3)]
    assert steps == [(True, 2, 0), (True, 5, 1), (False, 5, 1)]


def test_an_action_that_stops_the_run_keeps_the_time(sim, gate):
    when(gate, gate.is_high, sim.stop)
    sim.at(5, partial(gate.set, 1))
    sim.run(until=9)
    assert sim.now == 5


def test_cancelling_and_removing_prevent_the_action(sim, gate):
    other = sim.add(Gate(level=1))
    when(other, other.is_high, gate.note)
    sim.remove(other)
    when(gate, gate.is_high, lambda: later.cancel())
    later = gate.wait()
    gate.level = 1
    sim.run(until=9)
    assert gate.log == []


def test_an_endless_loop_names_the_object_and_the_time(sim, gate):
    def again():
        when(gate, gate.is_high, again)

    again()
    sim.at(5, partial(gate.set, 1))
    with pytest.raises(RuntimeError, match="of gate comes true again") as caught:
        sim.run(until=9)
    assert "t = 5 s" in caught.value.__notes__[0]
    gate.level = 0
    sim.run(until=9)


@pytest.mark.parametrize("is_in_test", [True, False])
def test_a_failure_ends_its_own_condition_only(sim, gate, is_in_test):
    def fail():
        return gate.level and 1 / 0

    when(gate, fail if is_in_test else gate.is_high, fail)
    gate.wait()
    sim.at(5, partial(gate.set, 1))
    with pytest.raises(ZeroDivisionError) as caught:
        sim.run(until=9)
    assert "t = 5 s" in caught.value.__notes__[0]
    sim.run(until=9)
    assert gate.log == [(5, "high")]


def test_what_could_never_work_is_refused(gate):
    def process():
        yield

    with pytest.raises(TypeError, match="generator"):
        when(gate, gate.is_high, process)
    with pytest.raises(TypeError, match="without parentheses"):
        when(gate, gate.is_high(), gate.note)
    with pytest.raises(LookupError, match="in no simulation"):
        Gate().wait()


class Copier:
    """Makes copies of a simulation, which are themselves no part of any copy."""

    def __init__(self, sim):
        self.sim, self.made = sim, []

    transient = ("made",)

    def __getstate__(self):
        return {"sim": self.sim, "made": []}

    def copy(self):
        sim = self.sim
        self.made = [sim.fork(), pickle.loads(pickle.dumps(sim)), sim.snapshot()]


@pytest.mark.parametrize("moment", ["between runs", "in a callback", "in an action"])
def test_conditions_go_on_in_copies(sim, gate, moment):
    copier = Copier(sim)
    if moment == "in an action":
        when(gate, gate.is_high, copier.copy)
    gate.wait()
    sim.at(5, partial(gate.set, 1))
    if moment == "in a callback":
        sim.at(5, copier.copy)
    sim.run(until=2)
    if moment == "between runs":
        copier.copy()
    sim.run(until=9)
    *copies, snapshot = copier.made
    sim.restore(snapshot)
    assert gate.log == []
    for each in *copies, sim:
        each.run(until=9)
        assert each["gate"].log == [(5, "high")]
