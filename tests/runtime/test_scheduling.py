import gc
import math
import tracemalloc
from datetime import datetime, timedelta
from functools import partial

import psigene
import pytest


def test_a_tenth_of_a_second_never_drifts_and_ties_with_three_tenths(sim, ticker):
    fast, slow, calls = sim.add(ticker(0.1)), sim.add(ticker(0.3)), []
    sim.every(0.1, lambda: calls.append(sim.now))
    sim.run(until=3000)
    assert len(fast.times) == 30_000
    assert fast.times[2::3] == slow.times
    assert calls == fast.times


@pytest.mark.parametrize("until", [0, 5, 1 / 3, 0.1 + 0.2, 1e7 + 0.1, 1e9 / 7])
def test_events_at_until_run_and_then_it_is_until(sim, until):
    calls = []
    sim.at(until, lambda: calls.append("before"))
    sim.run(until=until)
    assert sim.now == until
    sim.at(sim.now, lambda: calls.append("after"))
    sim.run(until=until)
    assert (calls, sim.now) == (["before", "after"], until)


def test_a_tick_after_months_still_ties_with_until(sim, ticker):
    tick = sim.add(ticker(0.1, first=30_000_000))
    for n in range(20):
        until = (300_000_000 + n) / 10
        sim.run(until)
        assert tick.times[n:] == [until]


@pytest.mark.parametrize("bad", [-1, math.nan, math.inf, timedelta(seconds=-1)])
@pytest.mark.parametrize("method", ["at", "after", "every"])
def test_impossible_times_are_refused_at_the_call(sim, method, bad):
    with pytest.raises(ValueError, match="finite and not negative"):
        getattr(sim, method)(bad, print)


def test_the_past_is_refused(sim):
    sim.run(until=10)
    with pytest.raises(ValueError, match="already"):
        sim.at(9.999, print)
    with pytest.raises(ValueError, match="already"):
        sim.run(until=9)
    with pytest.raises(ValueError, match="until"):
        sim.run(until=math.nan)


@pytest.mark.parametrize("period", [0, -1, 1e-12, math.nan])
def test_a_period_must_be_above_zero(sim, ticker, period):
    with pytest.raises(ValueError, match="period"):
        sim.every(period, print)
    with pytest.raises(ValueError, match="interval"):
        sim.add(ticker(period))
    assert list(sim) == []


def test_other_bad_arguments_are_explained(sim, make_sim):
    with pytest.raises(ValueError, match="1 to 10"):
        sim.after(1, print, priority=11)
    with pytest.raises(TypeError, match="without parentheses"):
        sim.after(1, None)
    with pytest.raises(TypeError, match="seconds, a timedelta or text"):
        sim.after([5], print)
    with pytest.raises(ValueError, match="speed"):
        make_sim(speed=0)
    with pytest.raises(ValueError, match="backend"):
        psigene.Simulation(backend="fortran")


def test_seed_start_and_timedeltas(make_sim, ticker):
    sim = make_sim(seed=7, start=datetime(2024, 2, 28))
    tick = sim.add(ticker(timedelta(hours=12)))
    sim.run(until=timedelta(days=1))
    assert tick.times == [43_200, 86_400]
    assert (sim.seed, sim.date) == (7, datetime(2024, 2, 29))


def test_an_instant_runs_by_priority_then_computations_then_callbacks(sim, ticker):
    log = []
    for name, priority in [("last", 10), ("c1", 5), ("c2", 5), ("first", 1)]:
        sim.at(1, partial(log.append, name), priority)
    for name, priority in [("p1", 5), ("early", 4), ("p2", 5)]:
        sim.add(ticker(1, priority, action=lambda _, name=name: log.append(name)))
    sim.run(until=1)
    assert log == ["first", "early", "p1", "p2", "c1", "c2", "last"]


def test_first_and_a_changed_interval_govern_the_waits(sim, ticker):
    tick = sim.add(ticker(2, first=0))
    sim.run(until=3)
    tick.interval = 5
    sim.run(until=14)
    assert (tick.times, tick.steps) == ([0, 2, 4, 9, 14], [0, 2, 2, 5, 5])


def test_cancel_is_final_and_may_be_repeated(sim):
    calls = []
    timers = [arm(2, lambda: calls.append(sim.now)) for arm in (sim.at, sim.after)]
    timers.append(sim.every(1, lambda: calls.append(sim.now)))
    sim.run(until=1)
    for timer in timers * 2:
        timer.cancel()
    sim.run()
    assert (calls, sim.now) == ([1], 1)


def test_rearming_for_ever_uses_bounded_memory(sim, ticker):
    active = psigene.active_object(sim.add(ticker(1e5)))
    timers = [sim.after(1e5, print)]

    def rearm():
        timers.pop().cancel()
        timers.append(sim.after(1e5, print))
        active.suspend()
        active.resume()

    sim.every(1, rearm)
    sim.run(until=5)  # the compiler's imports are no part of it
    tracemalloc.start()
    try:
        sim.run(until=30_000)
        gc.collect()
        # That is less than a pointer for each turn, but leaves room for a kernel.
        assert tracemalloc.get_traced_memory()[0] < 200_000
    finally:
        tracemalloc.stop()


def test_an_exception_names_its_place_and_nobody_is_repeated_or_skipped(sim, ticker):
    error = OSError("leak")

    def fail(tick):
        if sim.now == 2:
            raise error

    ticks = [sim.add(ticker(action=a), n) for n, a in [("a", None), ("b", fail)]]
    ticks.append(sim.add(ticker()))
    with pytest.raises(OSError) as caught:
        sim.run(until=3)
    assert caught.value is error
    assert error.__notes__ == ["in b.update at t = 2 s"]
    sim.run(until=3)
    assert [tick.times for tick in ticks] == [[1, 2, 3]] * 3


def test_a_failing_callback_is_noted_and_keeps_its_period(sim):
    sim.every(2, lambda: 1 / 0)
    for time in (2, 4):
        with pytest.raises(ZeroDivisionError) as caught:
            sim.run()
        assert caught.value.__notes__[0].endswith(f"at t = {time} s")


def test_step_runs_one_instant(sim):
    calls = []
    sim.at(1, lambda: sim.after(0, lambda: calls.append(1)))
    sim.at(2, lambda: calls.append(2))
    assert (sim.step(), sim.now, calls) == (True, 1, [1])
    assert (sim.step(), sim.step(), sim.now, calls) == (True, False, 2, [1, 2])


def test_stop_ends_the_run_after_the_call_in_progress(sim, ticker):
    _, later = sim.add(ticker(action=lambda _: sim.stop())), sim.add(ticker())
    sim.run(until=5)
    assert (sim.now, later.times) == (1, [])
    sim.run(until=5)
    assert (sim.now, later.times) == (2, [1])


def test_reset_empties_the_simulation(sim, ticker):
    tick = sim.add(ticker(), "tick")
    sim.run(until=2.5)
    sim.reset()
    assert (sim.now, list(sim), sim.step()) == (0, [], False)
    sim.add(tick, "tick")
    sim.run(until=1)
    assert tick.times == [1, 2, 1]


@pytest.mark.parametrize("method", ["run", "step", "reset"])
def test_an_event_cannot_run_or_reset_its_simulation(sim, method):
    sim.at(1, getattr(sim, method))
    with pytest.raises(RuntimeError):
        sim.run()


def test_a_post_from_an_event_comes_before_the_next_one(sim, ticker):
    log = []
    sim.add(ticker(action=lambda _: sim.post(lambda: log.append("post"))))
    sim.add(ticker(action=lambda _: log.append("next")))
    sim.run(until=1)
    assert log == ["post", "next"]


@pytest.mark.parametrize("speed", [None, 1])
def test_a_post_that_posts_itself_starves_no_event(make_sim, clock, ticker, speed):
    sim = make_sim(speed=speed, clock=clock)

    def again():
        clock.spend(0.25)
        assert clock.time < 100
        sim.post(again)

    tick = sim.add(ticker())
    sim.post(again)
    sim.run(until=3)
    assert tick.times == [1, 2, 3]


def test_a_flat_out_run_ends_when_posts_and_events_are_done(sim):
    calls = []
    sim.post(lambda: sim.post(lambda: sim.after(4, lambda: calls.append(sim.now))))
    sim.run()
    assert (calls, sim.now) == ([4], 4)
