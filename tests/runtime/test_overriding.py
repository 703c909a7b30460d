import threading

import pytest
from psigene.runtime.overrides import is_overridden, override, release


@pytest.fixture
def valve(folder, sim):
    model = folder.load(
        """
        from dataclasses import dataclass

        @dataclass
        class Valve:
            opening: float = 0.0
            passed: float = 0.0

            def control(self, now: float) -> None:
                self.passed += self.opening
                self.opening = now
        """,
        """
        Bind ContinuousComputation
            target = Valve
            compute = control
            interval = 1 s
        End
        """,
    )
    return sim.add(model.Valve())


def test_an_override_holds_until_it_is_released(sim, valve):
    sim.run(until=2)
    override(valve, "opening", 100.0)
    sim.run(until=4)
    assert (valve.opening, valve.passed, is_overridden(valve, "opening")) == (
        100,
        201,
        True,
    )
    release(valve, "opening")
    assert (valve.opening, is_overridden(valve, "opening")) == (4, False)
    sim.run(until=5)
    assert valve.opening == 5


def test_an_override_in_a_fork_leaves_the_running_original_alone(sim, valve):
    def try_out():
        fork = sim.fork()
        override(next(iter(fork)), "opening", 100.0)
        sim.advance(1)

    sim.run(until=2)
    sim.post(lambda: (sim.advance(1), try_out()))
    sim.run(until=10)
    assert (valve.opening, valve.passed) == (10, 45)


def test_a_posted_callback_advances_a_paused_run(sim, valve):
    seen = []

    def lockstep():
        sim.advance(30)
        seen.append((sim.now, valve.opening, sim.paused))

    sim.speed = 1
    sim.pause()
    sim.post(lambda: (lockstep(), lockstep(), sim.stop()))
    thread = threading.Thread(target=sim.run, args=[45])
    thread.start()
    thread.join(60)
    assert seen == [(30, 30, True), (45, 45, True)]


def test_an_event_cannot_advance(sim):
    sim.at(1, lambda: sim.advance(1))
    with pytest.raises(RuntimeError, match="running already"):
        sim.run()
