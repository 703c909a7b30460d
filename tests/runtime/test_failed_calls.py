"""What a run says of a call that fails, or that would silently do nothing."""

from functools import partial

import psigene
import pytest


@psigene.observable("level")
class Valve:
    level = 0.0
    interval = 1.0

    def burst(self, *_):
        raise OSError("burst")

    def wait(self, *_):
        yield 5

    async def fetch(self, *_):
        pass


class Hand:
    def __init__(self, valve):
        self.valve = valve

    def turn(self):
        self.valve.level += 1


def hand_turns(sim, valve):
    psigene.observe(valve.burst, "level")
    sim.after(1, sim.add(Hand(valve), "left").turn)


def handler_fails(sim, valve):
    psigene.active_object(valve).on("go", valve.burst)
    sim.send(valve, "go", delay=1)


@pytest.mark.parametrize(
    ("arrange", "note"),
    [
        (lambda sim, v: sim.after(1, v.burst), "in v.burst at"),
        (lambda sim, v: sim.after(1, lambda: v.burst()), "in v.burst, called from "),
        (lambda sim, v: sim.after(1, lambda: 1 / v.level), "in <lambda> on v, called"),
        (lambda sim, v: sim.after(1, partial(getattr, v, "x")), "in getattr on v at"),
        (lambda sim, v: psigene.call_later(v.burst, delay=1), "in v.burst at"),
        (hand_turns, "in v.burst, called from left.turn at"),
        (handler_fails, "in the 'go' handler of v at"),
    ],
)
def test_a_note_names_the_object(sim, arrange, note):
    arrange(sim, sim.add(Valve(), "v"))
    with pytest.raises((OSError, ZeroDivisionError, AttributeError)) as caught:
        sim.run(until=2)
    (found,) = caught.value.__notes__
    assert found.startswith(note)
    assert found.endswith("at t = 1 s")


def test_a_note_names_the_object_that_fails_to_join(sim):
    twin = psigene.twin(init=["burst"])(type("Twin", (type("Own", (Valve,), {}),), {}))
    with pytest.raises(OSError) as caught:
        sim.add(twin(), "v")
    assert caught.value.__notes__ == ["in v.burst at t = 0 s"]


def send_to(sim, method):
    psigene.active_object(method.__self__).on("go", method)
    sim.send(method.__self__, "go")


@pytest.mark.parametrize("name", ["wait", "fetch"])
@pytest.mark.parametrize(
    "arrange",
    [
        lambda sim, method: sim.after(1, method),
        lambda sim, method: sim.every(1, lambda: method()),
        lambda sim, method: sim.post(method),
        lambda sim, method: psigene.call_later(method, delay=1),
        lambda sim, method: psigene.observe(method, "level"),
        lambda sim, m: psigene.Computation(f"{m.__name__}(dt)").start(m.__self__),
        send_to,
    ],
)
def test_a_body_that_would_never_run_is_refused(sim, arrange, name):
    method = getattr(sim.add(Valve()), name)
    with pytest.raises(
        TypeError, match=f"`Valve.{name}` is a generator or a coroutine"
    ):
        arrange(sim, method)
        sim.run(until=2)


def test_a_delay_that_rounds_to_nothing_is_none(sim):
    seen = []
    sim.after(0.3 - (0.1 + 0.2), lambda: seen.append(sim.now))
    sim.run(until=1)
    assert seen == [0]
    with pytest.raises(ValueError, match="not negative"):
        sim.after(-1e-9, print)
