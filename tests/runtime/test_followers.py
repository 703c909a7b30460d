from functools import partial

from psigene import Simulation

SECOND = 10**9


class Odometer:
    """Counts the nanoseconds, and wants an instant at least every `longest`."""

    def __init__(self, sim, longest=None):
        self.longest, self.total, self.waits, self.is_ahead = longest, 0, [], False
        self.sim, self.reactions = sim, []
        sim.follow(self)

    def settle(self):
        if not self.reactions:
            return False
        self.sim.after(0, self.reactions.pop())
        return True

    def look_ahead(self, wait):
        assert not self.is_ahead
        self.is_ahead = True
        self.waits.append(wait)
        return min(filter(None, [wait, self.longest]), default=None)

    def catch_up(self, elapsed):
        assert self.is_ahead
        self.is_ahead, self.total = False, self.total + elapsed


def test_a_follower_is_up_to_date_in_each_instant_and_after_the_run():
    sim, seen = Simulation(), []
    odometer = Odometer(sim)
    for priority in 1, 10:
        sim.every(2, lambda: seen.append(odometer.total), priority)
    sim.run(until=5)
    assert seen == [2 * SECOND] * 2 + [4 * SECOND] * 2
    assert odometer.waits == [2 * SECOND, 2 * SECOND, SECOND]
    assert odometer.total == 5 * SECOND


def test_a_follower_makes_instants_which_the_others_take_part_in():
    sim = Simulation()
    odometers = [Odometer(sim), Odometer(sim, longest=SECOND)]
    assert sim.step() and sim.step()
    assert [sim.now, *(each.total for each in odometers)] == [2, 2 * SECOND, 2 * SECOND]


def test_a_follower_alone_does_not_keep_a_run_going():
    sim = Simulation()
    odometer = Odometer(sim)
    sim.run()
    assert (odometer.waits, odometer.total) == ([None], 0)


def test_what_a_follower_reacts_with_comes_before_the_recording():
    sim, seen = Simulation(), []
    odometer = Odometer(sim)
    reactions = [partial(seen.append, "second"), partial(seen.append, "first")]
    sim.at(1, partial(odometer.reactions.extend, reactions))
    sim.at(1, partial(seen.append, "recorded"), priority=10)
    sim.run(until=1)
    assert seen == ["first", "second", "recorded"]


def test_a_follower_catches_up_for_a_post_and_for_a_pause(clock):
    sim, seen = Simulation(speed=1, clock=clock), []
    odometer = Odometer(sim)
    clock.at(1, lambda: sim.post(lambda: seen.append(odometer.total)))
    clock.at(2, sim.pause)
    clock.at(3, lambda: (seen.append(odometer.total), sim.resume()))
    sim.run(until=5)
    assert [*seen, odometer.total] == [SECOND, 2 * SECOND, 5 * SECOND]


def test_a_restore_does_not_bring_back_the_end_of_an_earlier_run():
    class Keeper:
        transient = ("snapshot",)

        def keep(self):
            self.snapshot = sim.snapshot()

    sim, keeper = Simulation(), Keeper()
    odometer = Odometer(sim)
    sim.at(1, keeper.keep)
    sim.run(until=2)
    sim.at(3, partial(sim.post, lambda: sim.restore(keeper.snapshot)))
    sim.run(until=5)
    assert odometer.total == 5 * SECOND
