import copy
from dataclasses import dataclass

import psigene
import pytest
from psigene import active_object


@dataclass
class Pipe:
    to: object = None


@psigene.twin(links=["to"])
class PipeTwin(Pipe):
    pass


def test_objects_are_found_by_name_and_find_their_simulation(sim, ticker):
    named, unnamed = sim.add(ticker(), "boiler"), sim.add(ticker())
    assert sim["boiler"] is named
    assert sim[psigene.name_of(unnamed)] is unnamed
    assert psigene.simulation_of(named) is sim
    with pytest.raises(KeyError, match="did you mean 'boiler'"):
        sim["boilr"]
    with pytest.raises(ValueError, match="taken"):
        sim.add(ticker(), "boiler")


def test_an_object_is_in_one_simulation_and_its_copy_in_none(sim, make_sim):
    pipe = sim.add(PipeTwin())
    with pytest.raises(ValueError, match="another simulation"):
        make_sim().add(pipe)
    for duplicate in (copy.copy(pipe), copy.deepcopy(pipe)):
        with pytest.raises(LookupError, match="no simulation"):
            psigene.simulation_of(duplicate)


def test_the_users_own_class_is_refused_but_create_makes_its_twin(sim):
    with pytest.raises(TypeError, match="use the generated class"):
        sim.add(Pipe())
    pipe = sim.create(Pipe, to=3)
    assert (type(pipe), pipe.to, pipe in sim) == (PipeTwin, 3, True)


@pytest.mark.parametrize(
    ("other", "message"), [(PipeTwin, "never added"), (Pipe, "generated class")]
)
@pytest.mark.parametrize("while_running", [False, True])
def test_a_link_to_what_would_never_run_is_refused(sim, other, message, while_running):
    if while_running:
        sim.at(1, lambda: sim.add(PipeTwin([other()])))
    else:
        sim.add(PipeTwin(other()))
    sim.at(2, lambda: pytest.fail("ran on"))
    with pytest.raises(ValueError, match=message):
        sim.run()


def test_objects_are_never_hashed_or_compared(sim, ticker):
    class Touchy(ticker):
        def __eq__(self, other):
            raise AssertionError("compared")

    ticks = [sim.add(Touchy()) for _ in range(3)]
    plain = sim.add((1, []))
    sim.remove(ticks[1])
    sim.remove(plain)
    sim.run(until=1)
    assert [tick.times for tick in ticks] == [[1], [], [1]]


def test_objects_come_and_go_while_running(sim, ticker):
    leaver, joiner = sim.add(ticker()), ticker()
    sim.at(1.5, lambda: (sim.remove(leaver), sim.add(joiner)))
    sim.run(until=3)
    assert (leaver.times, joiner.times, list(sim)) == ([1], [2.5], [joiner])


def test_a_service_prepares_before_the_next_event_after_a_change(sim, ticker):
    log = []

    class Census:
        def prepare(self):
            log.append(len(list(psigene.simulation_of(self))))

    census = sim.service(Census)
    assert sim.service(Census) is census
    sim.add(ticker(action=lambda _: sim.add(Census()) if sim.now == 1 else None))
    sim.add(ticker(action=lambda _: log.append("event")))
    sim.at(1.5, lambda: sim.remove(list(sim)[-1]))
    sim.run(until=3)
    assert log == [2, 3, "event", 2, "event", "event"]
    sim.reset()
    assert sim.service(Census) is not census


def test_events_show_the_pending_call(sim, ticker):
    tick = sim.add(ticker(30))
    active = active_object(tick)
    event, standing = active.event, active.standing_event
    sim.run(until=30)
    assert (event.timestamp, event.deadline, standing.timestamp) == (30, 33, 60)
    assert event.sender is event.receiver is tick


def test_a_suspended_object_gets_sent_events_but_no_calls(sim, ticker):
    tick, got = sim.add(ticker(2)), []
    active = active_object(tick)
    active.on("open", lambda e: got.append(("late", e.event_data, e.timestamp)), 9)
    active.on("open", lambda e: got.append(("early", e.receiver, sim.now)), 2)
    active.suspend()
    sim.send(tick, "open", "wide", delay=3)
    sim.send(tick, "open", delay=4).cancel()
    sim.send(tick, "close")
    sim.at(5, active.resume)
    sim.run(until=9)
    assert got == [("early", tick, 3), ("late", "wide", 3)]
    assert (tick.times, tick.steps) == ([7, 9], [2, 2])


def test_an_event_does_not_follow_its_receiver_elsewhere(sim, make_sim, ticker):
    tick, got = sim.add(ticker()), []
    sim.send(tick, "open", delay=1)
    sim.remove(tick)
    active_object(make_sim().add(tick)).on("open", got.append)
    sim.run()
    assert got == []
