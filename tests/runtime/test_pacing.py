import logging
import signal
import subprocess
import sys
import threading
import time

import psigene
import pytest


@pytest.fixture
def paced(make_sim, clock):
    return make_sim(speed=1, clock=clock)


@pytest.fixture
def walls(paced, clock):
    """The wall times of a callback that is due every simulated second."""
    times = []
    paced.every(1, lambda: times.append(clock.time))
    return times


def test_work_causes_no_drift_and_until_is_waited_for(paced, clock, walls):
    paced.speed = 2
    paced.every(1, lambda: clock.spend(0.125))
    paced.run(until=3.5)
    assert (walls, clock.time) == ([0.5, 1, 1.5], 1.75)


def test_slow_set_up_and_a_second_run_are_not_lag(paced, clock, walls):
    class Slow:
        def prepare(self):
            clock.spend(50)

    paced.service(Slow)
    clock.spend(50)
    paced.run(until=2)
    clock.spend(100)
    paced.run(until=4)
    assert (walls, paced.missed_deadlines) == ([101, 102, 203, 204], 0)


def test_a_pause_holds_the_time_and_answers_posts(paced, clock, walls):
    seen = []
    clock.at(1.5, paced.pause)
    clock.at(5, lambda: paced.post(lambda: seen.append((paced.now, clock.time))))
    clock.at(10, paced.resume)
    paced.run(until=3)
    assert (walls, seen) == ([1, 10.5, 11.5], [(1.5, 5)])


@pytest.mark.parametrize(
    ("speed", "expected"), [(2, [1.75, 2.25]), (0.5, [2.5, 4.5]), (None, [1.5, 1.5])]
)
def test_a_change_of_speed_counts_from_then(paced, clock, walls, speed, expected):
    clock.at(1.5, lambda: setattr(paced, "speed", speed))
    paced.run(until=3)
    assert walls == [1, *expected]


def test_a_late_run_drops_nothing_and_reports_once(paced, clock, walls, ticker, caplog):
    caplog.set_level(logging.INFO, "psigene")
    in_sync = []
    receiver = paced.add(ticker(60))
    psigene.active_object(receiver).on("ping", id)
    paced.send(receiver, "ping", delay=2)
    paced.every(1, lambda: in_sync.append(paced.in_sync))
    paced.at(1, lambda: clock.spend(4.5))
    paced.run(until=6)
    assert walls == [1, 5.5, 5.5, 5.5, 5.5, 6]
    assert in_sync == [True, False, False, False, False, True]
    assert [record.levelname for record in caplog.records] == ["WARNING", "INFO"]
    assert paced.missed_deadlines == 3  # the two callbacks and the ping at 2 s


@pytest.mark.parametrize(("late", "in_sync"), [(0.009, True), (0.011, False)])
def test_ten_milliseconds_are_tolerated(paced, clock, ticker, late, in_sync):
    paced.add(ticker(action=lambda _: clock.spend(late)))
    paced.add(ticker())
    paced.run(until=1)
    assert paced.in_sync is in_sync


def test_deadlines_scale_with_the_speed(paced, clock, ticker):
    paced.speed = 100
    for _ in range(4):
        paced.add(ticker(action=lambda _: clock.spend(0.02)))
    paced.run(until=1)
    assert paced.missed_deadlines == 2


def test_an_empty_run_waits_for_input_which_sees_the_present(paced, clock):
    clock.at(7, lambda: paced.post(lambda: paced.after(1, paced.stop)))
    paced.run()
    assert (paced.now, clock.time) == (8, 8)


def test_a_post_during_a_batch_sees_the_present(paced, clock, ticker):
    seen = []

    def work(tick):
        other = threading.Thread(target=paced.post, args=[look])
        other.start()
        other.join()
        clock.spend(0.25)

    def look():
        seen.append(paced.now)

    paced.add(ticker(action=work))
    paced.run(until=1.5)
    assert seen == [1.25]


def test_a_step_waits_unless_paused(paced, clock, walls):
    clock.at(0.25, lambda: paced.post(lambda: paced.after(0.25, list)))
    paced.step()
    assert (paced.now, walls) == (0.5, [])
    paced.step()
    paced.pause()
    paced.step()
    assert (paced.now, walls) == (2, [1, 1])


def test_no_event_is_early_however_the_system_clock_is_set(make_sim, monkeypatch):
    steps = iter(range(0, 10**12, 3600))
    monkeypatch.setattr(time, "time", lambda: next(steps))
    sim, margins = make_sim(speed=1), []
    sim.every(0.002, lambda: margins.append(time.perf_counter() - start - sim.now))
    start = time.perf_counter()
    sim.run(until=0.02)
    assert len(margins) == 10
    assert min(margins) >= 0


def test_a_post_from_a_thread_wakes_a_sleeping_run(make_sim):
    sim = make_sim(speed=1)
    poster = threading.Timer(0.02, sim.post, [sim.stop])
    sim.at(0, poster.start)
    sim.run(until=20)
    assert 0.02 <= sim.now < 10


def test_no_post_is_lost_or_reordered(sim, ticker):
    got, ticks = [], [sim.add(ticker()) for _ in range(5)]

    def flood():
        for n in range(2000):
            sim.post(lambda n=n: got.append(n))
        sim.post(sim.stop)

    sim.at(0, threading.Thread(target=flood).start)
    sim.run()
    assert got == list(range(2000))
    assert ticks[0].times == list(range(1, len(ticks[0].times) + 1))


SLEEPER = """
import signal, sys, psigene
sim = psigene.Simulation(speed=1, backend=sys.argv[1])
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGTERM, lambda *_: sim.stop())
sim.at(0, lambda: print("running", flush=True))
try:
    sim.run()
    print("stopped")
except KeyboardInterrupt:
    print("interrupted")
"""


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize(
    ("name", "outcome"), [("SIGINT", "interrupted\n"), ("SIGTERM", "stopped\n")]
)
def test_a_signal_wakes_a_sleeping_run(sim, name, outcome):
    command = [sys.executable, "-c", SLEEPER, sim.backend]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as child:
        try:
            assert child.stdout.readline() == "running\n"
            time.sleep(0.02)
            child.send_signal(getattr(signal, name))
            assert child.communicate(timeout=20)[0] == outcome
        finally:
            child.kill()


@pytest.fixture
def default_ctrl_c():
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous)


def test_a_run_goes_on_after_ctrl_c(sim, ticker, default_ctrl_c):
    ticks = [sim.add(ticker()) for _ in range(3)]
    ticks[1].action = lambda _: sim.now == 2 and signal.raise_signal(signal.SIGINT)
    with pytest.raises(KeyboardInterrupt):
        sim.run(until=4)
    assert sim.now == 2
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    sim.run(until=4)
    assert [tick.times for tick in ticks] == [[1, 2, 3, 4]] * 3


def test_a_signal_handler_that_stops_leaves_the_batch_whole(ticker, default_ctrl_c):
    sim = psigene.Simulation(backend="python")  # A kernel can stop after any call.
    signal.signal(signal.SIGINT, lambda number, frame: sim.stop())
    sim.add(ticker(action=lambda _: signal.raise_signal(signal.SIGINT)))
    later = sim.add(ticker())
    sim.run(until=4)
    assert (sim.now, later.times) == (1, [1])
