import gc
import itertools
import logging
import pickle
import random
import threading
import tracemalloc
import weakref
from array import array
from collections import Counter, OrderedDict, defaultdict, deque
from decimal import Decimal
from functools import partial
from pathlib import Path

import numpy
import pandas
import psigene
import pytest
from holders import Attrs, Frozen, Plain, Pydantic, Slots, chain
from psigene import Simulation, active_object, random_of
from psigene.runtime import overrides
from psigene.study import Recorder, Scenario

HOUSE = Path(__file__).parents[2] / "examples/house/house.toml"


VALVE = psigene.Machine("state", ("shut", "open"), ("turn",))


class Water:
    pass


@psigene.twin(init=["init"])
@psigene.observable("state")
class Pond(Water):
    def __init__(self, interval=1.0):
        self.interval, self.level, self.other = interval, 0.0, self
        self.state, self.turns, self.timers = "shut", [], []

    def init(self):
        psigene.Computation("update(dt)").start(self)
        psigene.observe(self.note, "state")
        VALVE.start(self, self.react, self.enter)

    def update(self, dt):
        self.level += dt + self.other.level / 64

    def splash(self, event=None):
        self.level += random_of(self).random()

    def react(self, event, data):
        return "open" if self.state == "shut" else "shut"

    def enter(self):
        if self.state == "open":
            VALVE.time_out(self, "turn", 4)

    def note(self, old, new):
        self.turns.append((psigene.simulation_of(self).now, new))


def outcome(sim, span=30):
    sim.advance(span)
    ponds = [each for each in sim if isinstance(each, Pond)]
    return sim.now, [(sim.name_of(p), p.level, p.state, list(p.turns)) for p in ponds]


def holding(value):
    sim = Simulation()
    return sim, sim.add(Plain(value), "a")


# Objects and what they hold


@pytest.mark.parametrize("kind", [Plain, Slots, Frozen, Attrs, Pydantic])
@pytest.mark.parametrize("length", [2, 3000])
def test_rings_of_any_make_of_class(kind, length):
    sim, nodes = Simulation(), chain(kind, length)
    object.__setattr__(nodes[0], "link", nodes[-1])
    sim.add(nodes[-1])
    snapshot = sim.snapshot()
    for node in nodes:
        object.__setattr__(node, "link", 0)
    object.__delattr__(nodes[0], "link")
    sim.restore(snapshot)
    assert all(node.link is nodes[at - 1] for at, node in enumerate(nodes))


def test_attributes_that_came_or_went_and_the_class():
    class Other(Plain):
        pass

    sim, plain = holding(Slots())
    del plain.link.link
    plain.zero, held = 0.0, vars(plain)
    names, snapshot = list(held), sim.snapshot()
    plain.link.link = plain.extra = 1
    del plain.link
    plain.zero, plain.__class__ = -0.0, Other
    sim.restore(snapshot)
    assert type(plain) is Plain and vars(plain) is held and list(held) == names
    assert str(plain.zero) == "0.0" and not hasattr(plain.link, "link")


def test_pydantics_set_fields():
    sim = Simulation()
    model = sim.add(Pydantic())
    snapshot = sim.snapshot()
    model.link = 3
    sim.restore(snapshot)
    assert (model.link, model.model_fields_set) == (None, set()) and model in sim


@pytest.mark.parametrize(
    ("make", "change"),
    [
        (lambda: [1, [2]], "x[1].append(3); x.append(4)"),
        (lambda: [1, 0.0], "x[:] = True, -0.0"),
        (lambda: {"a": [], "b": 2}, "x['a'] = x.pop('a'); x['a'].append(1)"),
        (lambda: {1: 2}, "del x[1]; x[1.0] = 2"),
        (lambda: {1: 2}, "x[3] = 4"),
        (lambda: OrderedDict(a=1, b=2), "x.move_to_end('a')"),
        (lambda: defaultdict(list, a=[1]), "x['a'].pop(); x['b']"),
        (lambda: Counter("aab"), "x.update('bc')"),
        (lambda: {1, 2}, "x.add(3); x.discard(1)"),
        (lambda: deque([[1], 2], 2), "x[0].pop(); x.append(3)"),
        (lambda: array("d", [1, 2]), "x.append(3)"),
        (lambda: bytearray(b"ab"), "x.clear()"),
        (lambda: ([1], frozenset([2]), Decimal(3)), "x[0].pop()"),
        (lambda: partial(max, [1], key=[2]), "x.args[0].pop(); x.keywords.clear()"),
        (lambda: numpy.arange(6.0)[::2], "x += 1"),
        (lambda: numpy.broadcast_to(numpy.arange(2), (2, 2)), "x.base[0] = 5"),
        (lambda: numpy.array([[1], None], object), "x[0].pop(); x[1] = 2"),
        (
            lambda: numpy.ma.array([1, 2], mask=[0, 1]),
            "x[0] = numpy.ma.masked; x[1] = 3",
        ),
        (lambda: pandas.DataFrame({"a": [1.0]}), "x.loc[0, 'a'] = 2; x['b'] = 3"),
    ],
)
def test_containers_are_restored_in_place(make, change):
    value = make()
    sim, plain = holding(value)
    before, snapshot = repr(value), sim.snapshot()
    for _ in range(2):
        exec(change, globals(), {"x": value})  # noqa: S102
        assert repr(value) != before
        sim.restore(snapshot)
        assert plain.link is value and repr(value) == before


def test_a_set_goes_on_in_the_same_order():
    def play():
        items.update(range(1000, 1090, 7))
        return list(items), [items.pop() for _ in range(9)]

    items = set(range(200))
    for item in range(5, 190):
        items.remove(item)
    sim, _ = holding(items)
    snapshot, first = sim.snapshot(), play()
    sim.restore(snapshot)
    assert play() == first


@pytest.mark.parametrize(
    ("make", "draw"),
    [
        ("random.Random(1)", "x.gauss()"),
        ("numpy.random.default_rng(1)", "x.normal(), x.spawn(1)[0].random()"),
        ("numpy.random.RandomState(1)", "x.normal()"),
        ("itertools.count()", "next(x)"),
        ("[itertools.count(0.5, 2)]", "next(x[0])"),
        ("[reversed('abc')]", "next(x[0])"),
        ("Slots(iter([1, 2, 3]))", "next(x.link)"),
    ],
)
def test_streams_and_iterators_repeat_themselves(make, draw):
    sim, plain = holding(eval(make))
    snapshot, drawn = sim.snapshot(), []
    for _ in range(3):
        drawn.append([eval(draw, {"x": plain.link}) for _ in range(2)])
        sim.restore(snapshot)
    assert drawn[0] == drawn[1] == drawn[2]


def test_closures_and_defaults_are_restored(sim):
    count, log = 0, []

    def tick(seen=[]):  # noqa: B006
        nonlocal count
        count += 1
        seen.append(count)
        log.append(sum(seen))

    sim.every(1, tick)
    sim.run(until=1)
    snapshot = sim.snapshot()
    sim.run(until=5)
    sim.restore(snapshot)
    sim.run(until=3)
    assert (count, log) == (3, [1, 3, 6])


def test_a_simulation_inside_another(sim):
    inner = Simulation()
    inner.add(Pond())
    sim.every(1, partial(inner.advance, 2))
    snapshot = sim.snapshot()
    sim.run(until=3)
    first = outcome(inner)
    sim.restore(snapshot)
    sim.run(until=3)
    assert outcome(inner) == first


def test_what_forks_share_is_left_alone():
    logger = logging.getLogger("snapshots")
    sim, plain = holding([logger])
    logger.setLevel(logging.INFO)
    snapshot = sim.snapshot()
    plain.link.append(snapshot)
    later = sim.snapshot()
    logger.setLevel(logging.ERROR)
    sim.restore(snapshot)
    sim.restore(later)
    assert plain.link == [logger, snapshot] and logger.level == logging.ERROR


# The simulation


def test_objects_names_and_services_that_came_or_went(sim):
    gone, back, slots = sim.add(Pond(), "gone"), sim.add(Pond()), sim.add(Slots())
    before = sim.snapshot()
    for each in gone, back, slots:
        sim.remove(each)
    new, service = sim.add(Pond(), "gone"), sim.service(Plain)
    sim.add(back), sim.add(slots)
    after = sim.snapshot()
    sim.restore(before)
    assert list(map(id, sim)) == [id(gone), id(back), id(slots)]
    assert sim["gone"] is gone and new not in sim and slots in sim
    assert sim.name_of(sim.add(Pond())) == "Pond#2"
    assert sim.service(Plain) is not service
    sim.restore(after)
    assert sim["gone"] is new and gone not in sim and sim.service(Plain) is service
    assert sim.name_of(back) == "Pond#2"


def test_timer_handles(sim):
    log = Plain([])
    early = sim.every(1, partial(log.link.append, "early"))
    snapshot = sim.snapshot()
    early.cancel()
    dropped = sim.at(1, partial(log.link.append, "dropped"))
    sim.restore(snapshot)
    sim.at(1, partial(log.link.append, "new"))
    dropped.cancel()
    sim.run(until=2)
    early.cancel()
    sim.run(until=5)
    assert log.link == ["early", "new", "early"]


def test_overrides(sim):
    plain = sim.add(Plain(1))
    free = sim.snapshot()
    overrides.override(plain, "link", 2)
    held = sim.snapshot()
    plain.link = 3
    sim.restore(free)
    assert plain.link == 1 and not overrides.is_overridden(plain, "link")
    sim.restore(held)
    assert plain.link == 2
    overrides.release(plain, "link")
    assert plain.link == 1


def test_inverses(sim):
    inverse = psigene.Inverse(Plain, "link", ("room",))

    @inverse.watch
    class Lamp:
        def __init__(self, room):
            self.room = room
            inverse.join(sim.add(self))

    hall, attic = sim.add(Plain([])), sim.add(Plain([]))
    first, second = Lamp(hall), Lamp(attic)
    snapshot = sim.snapshot()
    second.room = hall
    sim.restore(snapshot)
    assert (hall.link, attic.link) == ([first], [second])
    hall.link.append(None)
    second.room = hall
    assert (hall.link, attic.link) == ([first, None, second], [])


def disturb(sim, chance):
    pond = chance.choice(list(sim))
    active = active_object(pond)
    active.on("rain", pond.splash, chance.randint(1, 10))
    extra = psigene.Computation(chance.choice(["splash()", "update(now)"]))
    chance.choice(
        [
            active.suspend,
            active.resume,
            lambda: sim.add(Pond(chance.choice([1.0, 2.5]))),
            lambda: len(list(sim)) > 2 and sim.remove(pond),
            lambda: sim.send(pond, chance.choice(["rain", "turn"]), delay=2),
            lambda: pond.timers.append(sim.every(2, partial(pond.update, 1))),
            lambda: pond.timers and pond.timers.pop().cancel(),
            lambda: setattr(pond, "other", chance.choice(list(sim))),
            lambda: setattr(pond, "interval", chance.choice([0.5, 3.0])),
            lambda: overrides.override(pond, "level", 5.0),
            lambda: overrides.release(pond, "level"),
            lambda: extra.start(pond, chance.choice([4, 5])),
        ]
    )()
    sim.advance(chance.choice([0, 0.5, 1, 3]))


def play(sim, seed):
    chance = random.Random(seed)
    for _ in range(chance.randrange(3, 15)):
        disturb(sim, chance)
    return outcome(sim, chance.choice([0, 7]))


@pytest.mark.parametrize(
    ("backend", "seed"),
    [*(("python", seed) for seed in range(40)), ("compiled", 0), ("compiled", 1)],
)
def test_any_snapshot_goes_on_as_a_fork_of_its_moment(backend, seed):
    sim, chance, moments = Simulation(backend=backend), random.Random(seed), []
    sim.add(Pond())
    for _ in range(8):
        moments.append((sim.snapshot(), sim.fork()))
        play(sim, chance.random())
        snapshot, fork = chance.choice(moments)
        sim.restore(snapshot)
        future = chance.random()
        assert play(sim, future) == play(fork.fork(), future)


@pytest.mark.parametrize("taken_at", [None, 7200])
@pytest.mark.parametrize("backend", ["python", "compiled"])
def test_the_house(backend, taken_at):
    def a_day():
        house.run(until=86400)
        return recorder.to_dataframe()

    house = Scenario.load(HOUSE).build(backend=backend)
    recorder = Recorder(house, ["Room.*.temperature", "meter.energy"], 900)
    if taken_at:
        house.run(until=taken_at)
    snapshot, first = house.snapshot(), a_day()
    assert house.is_compiled == (backend == "compiled")
    house.restore(snapshot)
    house["kitchen"].setpoint = 25
    house["kitchen_wall"].area *= 2
    house.remove(house["hall_roof"])
    assert not a_day().equals(first)
    house.restore(snapshot)
    assert house.now == snapshot.time == (taken_at or 0)
    assert a_day().equals(first)


# While it runs


class Camera:
    transient = ("snapshot",)

    def __init__(self, sim):
        self.sim, self.snapshot = sim, None

    def __call__(self, *_):
        self.snapshot = self.snapshot or self.sim.snapshot()


@pytest.mark.parametrize("where", ["callback", "batch", "post"])
def test_a_snapshot_in_the_midst_of_an_instant(sim, ticker, where):
    camera = Camera(sim)
    for index in range(5):
        sim.add(ticker(action=camera if (index, where) == (2, "batch") else None))
    if where != "batch":
        sim.at(1, camera if where == "callback" else partial(sim.post, camera), 1)
    for _ in range(3):
        sim.run(until=3)
        assert [each.times for each in sim] == [[1, 2, 3]] * 5
        sim.restore(camera.snapshot)
        assert sim.now == 1


def test_a_posted_restore_lets_a_paced_run_go_on(clock, ticker):
    sim = Simulation(speed=1, clock=clock)
    counter = sim.add(ticker())
    sim.run(until=1.5)
    clock.at(4.25, partial(sim.post, partial(sim.restore, sim.snapshot())))
    sim.run(until=6.0)
    assert counter.times == [1, 2, 3, 4, 5, 6] and clock.time == pytest.approx(8.75)


def test_now_moves_on_after_a_posted_restore(sim):
    log = sim.add(Plain([])).link
    sim.at(2, lambda: log.append(sim.now))
    sim.run(until=1.5)
    sim.post(partial(sim.restore, sim.snapshot()))
    sim.run(until=3)
    assert log == [2]


def test_a_restore_in_an_event_is_refused(sim):
    sim.at(1, partial(sim.restore, sim.snapshot()))
    with pytest.raises(RuntimeError, match=r"during an event.*sim\.post"):
        sim.run(until=2)
    assert sim.now == 1


def test_another_thread_is_refused(sim):
    snapshot, errors = sim.snapshot(), []

    def attempt():
        for call in sim.snapshot, partial(sim.restore, snapshot):
            with pytest.raises(RuntimeError, match="another thread") as caught:
                call()
            errors.append(caught)

    thread = threading.Thread(target=attempt)
    sim.post(lambda: (thread.start(), thread.join()))
    sim.run(until=1)
    assert len(errors) == 2


# Refusals


@pytest.mark.parametrize("kind", [Plain, Slots, Attrs, Pydantic])
def test_the_holder_of_what_cannot_go_back_is_named(kind):
    count = itertools.count()
    with open(__file__) as file:
        for held in (
            file,
            threading.Lock(),
            (n for n in [1]),
            random.SystemRandom(),
            count,
        ):
            sim, holder = Simulation(), kind(link=(held,))
            sim.add(Plain(holder), "neighbour")
            sim.add(holder, "a")
            with pytest.raises(
                TypeError, match=f"a.link holds a {type(held).__name__}"
            ):
                sim.snapshot()


def test_a_closure_inside_an_iterator_is_refused():
    seen = []
    sim, _ = holding(map(lambda n: seen.append(n), [1]))  # noqa: C417
    with pytest.raises(TypeError, match=r"a\.link holds a function"):
        sim.snapshot()


def test_snapshots_that_do_not_fit_are_refused():
    sim, plain = holding(numpy.zeros(4))
    snapshot, other = sim.snapshot(), Simulation()
    sim.run(until=1)
    with pytest.raises(ValueError, match="of another simulation"):
        sim.fork().restore(snapshot)
    with pytest.raises(TypeError, match="takes a result of snapshot"):
        sim.restore(other)
    with pytest.raises(TypeError, match="cannot leave its process"):
        pickle.dumps(snapshot)
    plain.link.flags.writeable = False
    with pytest.raises(ValueError, match=r"a\.link holds an array that was made"):
        sim.restore(snapshot)
    plain.link.flags.writeable = True
    plain.link.resize((2, 2))
    with pytest.raises(ValueError, match=r"a\.link holds an array whose shape"):
        sim.restore(snapshot)
    sim.remove(plain)
    other.add(plain, "b")
    with pytest.raises(ValueError, match="in another simulation now, as b"):
        sim.restore(snapshot)
    assert sim.now == 1 and plain in other
    sim.reset()
    with pytest.raises(ValueError, match="was reset"):
        sim.restore(snapshot)


# Classes that take part


class Guarded(Plain):
    def __getstate__(self):
        return {name: value for name, value in vars(self).items() if name != "lock"}


def test_what_getstate_keeps_from_a_fork_is_no_obstacle():
    sim = Simulation()
    guarded = sim.add(Guarded([1]), "a")
    guarded.lock = older = threading.Lock()
    snapshot = sim.snapshot()
    guarded.lock = newer = threading.Lock()
    guarded.link.clear()
    sim.restore(snapshot)
    assert (guarded.link, guarded.lock) == ([1], older)
    guarded.link = newer
    with pytest.raises(TypeError, match=r"a\.link holds a lock"):
        sim.snapshot()


class Reader:
    transient = ("file", "calls")

    def __init__(self, file):
        self.file, self.calls, self.lines = file, [], 0

    def __snapshot__(self):
        return self.file.tell()

    def __check_restore__(self, position):
        if self.file.closed:
            raise RuntimeError("it is closed")

    def __restore__(self, position):
        self.calls.append(self.lines)
        self.file.seek(position)

    def __discard__(self):
        self.calls.append("discarded")


def test_the_hooks(sim):
    with open(__file__) as file:
        reader = sim.add(Reader(file))
        snapshot, first = sim.snapshot(), file.readline()
        reader.lines, late = 1, sim.add(Reader(file))
        sim.restore(snapshot)
        assert (file.readline(), reader.calls) == (first, [0])
        assert late.calls == ["discarded"]
    reader.lines = 1
    with pytest.raises(RuntimeError, match="it is closed"):
        sim.restore(snapshot)
    assert reader.lines == 1


def test_an_object_that_a_restore_drops_is_freed():
    sim = Simulation(backend="python")
    snapshot = sim.snapshot()
    reference = weakref.ref(sim.add(Pond()))
    sim.run(until=3)
    sim.restore(snapshot)
    gc.collect()
    assert reference() is None


# Recorders


@pytest.mark.parametrize("mode", ["samples", "means"])
def test_each_snapshot_has_its_own_rows(sim, mode):
    pond = sim.add(Pond(), "a")
    recorder = Recorder(sim, ["a.level", "a.state"], 2, mode)
    sim.run(until=5)
    early, few = sim.snapshot(), recorder.to_dataframe()
    sim.run(until=11)
    late = sim.snapshot()
    sim.run(until=20)
    many = recorder.to_dataframe()
    sim.restore(early)
    assert recorder.to_dataframe().equals(few)
    pond.level, pond.state = -9.0, "open"
    sim.run(until=30)
    recorder.close()
    sim.restore(late)
    sim.run(until=20)
    assert recorder.to_dataframe().equals(many)


def test_a_snapshot_copies_no_rows():
    sim = Simulation(backend="python")
    sim.add(Plain(1.0), "a")
    Recorder(sim, "a.link", 1)
    sim.run(until=50_000)
    sim.snapshot()
    tracemalloc.start()
    try:
        sim.snapshot()
        assert tracemalloc.get_traced_memory()[1] < 100_000
    finally:
        tracemalloc.stop()


def test_a_later_recorder_loses_its_rows_and_stops(sim):
    sim.add(Pond(), "a")
    snapshot = sim.snapshot()
    with Recorder(sim, "a.level", 1) as recorder:
        sim.run(until=3)
        assert len(recorder.to_dataframe()) == 4
        sim.run(until=5)
        sim.restore(snapshot)
        sim.run(until=5)
    assert recorder.to_dataframe().empty


@pytest.mark.parametrize("name", ["x.csv", "x.parquet"])
def test_a_recorder_with_a_file_refuses(sim, tmp_path, name):
    pond = sim.add(Pond(), "a")
    before = sim.snapshot()
    with Recorder(sim, "a.level", 1, out=tmp_path / name) as recorder:
        sim.run(until=2)
        during = sim.snapshot()
        sim.run(until=4)
        level = pond.level
        for snapshot in before, during:
            with pytest.raises(RuntimeError, match=f"a recorder writes to .*{name}"):
                sim.restore(snapshot)
        assert (sim.now, pond.level) == (4, level)
    with pytest.raises(RuntimeError, match="a recorder writes to"):
        sim.restore(during)
    sim.restore(sim.snapshot())
    sim.restore(before)
    assert list(recorder.to_dataframe()["time"]) == [0, 1, 2, 3, 4]
