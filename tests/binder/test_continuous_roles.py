"""The roles of ContinuousComputation."""

import pytest
from psigene import ActiveObject, SimEvent

TANK = """
from dataclasses import dataclass, field
from psigene import ActiveObject, SimEvent

@dataclass
class Tank:
    log: list = field(default_factory=list)
    period: float = 4.0
    unset: float | None = None
    rank: int = 1
    actor: ActiveObject | None = None
    pending: SimEvent | None = None

    def update(self, now, dt): self.log.append((now, dt))
    def early(self, *, now): self.log.append(("early", now))
    def late(self, scale=2, dt=0): self.log.append(("late", scale, dt))
"""


def bind(*lines, compute="update", name=""):
    lines = "\n".join(["target = Tank", f"compute = {compute}", *lines])
    return f"Bind ContinuousComputation {name and 'as ' + name}\n{lines}\nEnd\n"


def run(sim, obj, until):
    sim.add(obj)
    sim.run(until=until)
    return obj


@pytest.mark.parametrize(
    ("lines", "log"),
    [
        ([], [(30, 30)]),
        (["interval = 20 s"], [(20, 20)]),
        (["first = 5 s", "interval = 20 s"], [(5, 5), (25, 20)]),
        (["first = 0 s"], [(0, 0), (30, 30)]),
        (["first = self.period * 2"], [(8, 8)]),
        (["interval = unset"], [(30, 30)]),
        (["interval = brand_new"], [(30, 30)]),
    ],
)
def test_when_it_is_called(folder, lines, log, make_sim):
    assert run(make_sim(), folder.load(TANK, bind(*lines)).Tank(), 30).log == log


def test_a_change_of_the_users_interval_governs_the_next_wait(folder, sim):
    tank = sim.add(folder.load(TANK, bind("interval = period")).Tank())
    sim.at(5, lambda: setattr(tank, "period", 10))
    sim.run(until=18)
    assert tank.log == [(4, 4), (8, 4), (18, 10)]


def test_init_keeps_a_value_that_the_user_gave(folder, make_sim):
    tank = folder.load(TANK, bind("interval = unset")).Tank(unset=7)
    assert run(make_sim(), tank, 7).log == [(7, 7)]


@pytest.mark.parametrize(
    ("actor", "event"), [("actor", "pending"), ("worker", "next_up")]
)
def test_every_role_can_be_named(folder, actor, event, make_sim):
    lines = f"activeObject = {actor}", f"event = {event}"
    app = folder.load(TANK, bind(*lines, "establish = begin", "init = prepare"))
    tank = run(make_sim(), app.Tank(), 40)
    assert isinstance(getattr(tank, actor), ActiveObject)
    assert isinstance(getattr(tank, event), SimEvent)
    assert getattr(tank, event).timestamp == 60
    assert {"begin", "prepare"} <= set(dir(tank))
    assert not {"init", "establish", "event", "active_object"} & set(dir(tank))


def test_bound_twice_it_runs_by_priority_and_keeps_two_of_everything(folder, make_sim):
    late = bind("interval = 10 s", compute="late")
    early = bind("interval = 5 s", "priority = self.rank", compute="early", name="Fast")
    tank = run(make_sim(), folder.load(TANK, late + early).Tank(), 10)
    assert tank.log == [("early", 5), ("early", 10), ("late", 2, 10)]
    assert (tank.interval, tank.fast_interval) == (10, 5)
    assert (tank.event.timestamp, tank.fast_event.timestamp) == (20, 15)


def test_the_same_method_can_be_bound_again_and_again(folder, make_sim):
    tank = run(make_sim(), folder.load(TANK, bind() * 3).Tank(), 30)
    assert tank.log == [(30, 30)] * 3


def test_the_users_own_members_are_neither_replaced_nor_captured(folder, make_sim):
    classes = """
        class Tank:
            priority = "high"
            def __init__(self):
                self.interval = (1, 2)
                self.event, self.log = "party", []
            def init(self): self.log.append("mine")
            def establish(self): self.log.append("mine")
            def update(self, now): self.log.append(now)
    """
    tank = run(make_sim(), folder.load(classes, bind()).Tank(), 30)
    assert (tank.interval, tank.event, tank.priority) == ((1, 2), "party", "high")
    tank.init()
    assert tank.log == [30, "mine"]


def test_a_constructor_parameter_named_interval_is_not_captured(folder, make_sim):
    classes = """
        class Tank:
            def __init__(self, interval=(1, 2)):
                self.bounds, self.log = interval, []
            def update(self, now): self.log.append(now)
    """
    tank = folder.load(classes, bind()).Tank((3, 4), continuous_computation_interval=5)
    assert (run(make_sim(), tank, 5).log, tank.bounds) == ([5], (3, 4))


def test_an_init_variable_named_interval_is_not_captured(folder, make_sim):
    classes = """
        from dataclasses import InitVar, dataclass

        @dataclass
        class Tank:
            interval: InitVar[tuple]
            def __post_init__(self, interval): self.bounds, self.log = interval, []
            def update(self, now): self.log.append(now)
    """
    tank = run(make_sim(), folder.load(classes, bind()).Tank((3, 4)), 30)
    assert (tank.log, tank.bounds) == ([30], (3, 4))


def test_a_parameter_that_the_constructor_does_not_keep_is_no_attribute(folder):
    classes = """
        class Tank:
            def __init__(self, wait): self.seconds = wait
            def update(self): pass
    """
    assert "keeps no attribute" in folder.refusal(classes, bind("interval = wait"))


def test_a_frozen_class_is_refused_only_where_it_must_be_written(folder, make_sim):
    frozen = TANK.replace("@dataclass", "@dataclass(frozen=True)")
    assert run(
        make_sim(), folder.load(frozen, bind("interval = period")).Tank(), 4
    ).log == [(4, 4)]
    refusal = folder.refusal(frozen, bind("event = pending"))
    assert "must write to Tank.pending, but Tank is a frozen dataclass" in refusal


MISTAKES = [
    (bind(compute="updat"), "4:11", "did you mean `update`?"),
    (bind(compute="update()"), "4:11", "write `update`"),
    (bind(compute="self.update"), "4:11", "without `self.`"),
    (bind(compute="period"), "4:11", "must be a method"),
    (bind("interval = 30"), "5:12", "ms"),
    (bind("interval = 0 s"), "5:12", "above zero"),
    (bind("interval = -3 s"), "5:12", "-3 s"),
    (bind("interval = 3 weeks"), "5:12", "min"),
    (bind("interval = perod"), "5:12", "did you mean `period`?"),
    (bind("interval = log"), "5:12", "must be a number"),
    (bind("interval = update"), "5:12", "is a method"),
    (bind("intervall = 3 s"), "5:1", "did you mean `interval`?"),
    (bind("priority = 11"), "5:12", "from 1"),
    (bind("priority = 2.5"), "5:12", "whole number"),
    (bind("priority = rank"), "5:12", "did you mean `self.rank`?"),
    (bind("priority = self.rnk"), "5:17", "did you mean `rank`?"),
    (bind("priority = 1 +"), "5:12", "not valid Python"),
    (bind("first = 5"), "5:9", "has no unit"),
    (bind("init = early"), "5:8", "never replaces"),
    (bind("event = period"), "5:9", "no relation"),
    (bind("event = actor"), "5:9", "SimEvent"),
    (bind("event = 3"), "5:9", "name of a relation"),
    (bind("init = go", "establish = go"), "5:8", "implemented twice"),
    (bind("event = it", "activeObject = it"), "5:9", "implemented twice"),
    (bind("Except Tank"), "5:8", "very class"),
    (bind().replace("Tank", "Tnak"), "3:10", "did you mean `Tank`?"),
    (bind().replace("compute = update\n", ""), "2:6", "needs `compute`"),
    (bind().replace("Continuous", "Continous"), "2:6", "`ContinuousComputation`?"),
]


@pytest.mark.parametrize(("bindings", "place", "words"), MISTAKES)
def test_a_mistake_is_placed_and_explained(folder, bindings, place, words):
    refusal = folder.refusal(TANK, bindings)
    assert f"app.bind:{place}: " in refusal
    assert words in refusal
    assert "^" in refusal
    assert refusal.count(": error: ") == 1


def test_all_mistakes_are_told_at_once(folder):
    first = bind("interval = 30", "first = 1 +", compute="updat")
    second = bind("priority = nope", "Except Nobody")
    assert folder.refusal(TANK, first + second).count(": error: ") == 5


def test_a_parameter_that_nobody_supplies_is_refused(folder):
    classes = "class Tank:\n    def update(self, speed): pass"
    assert "parameter `speed`" in folder.refusal(classes, bind())
