import copy
import pickle
import random
import subprocess
import sys
import threading
from functools import partial
from multiprocessing.reduction import ForkingPickler
from pathlib import Path

import cloudpickle
import psigene
import pytest
from holders import Attrs, Frozen, FrozenAttrs, Plain, Pydantic, Slots, chain, pickled
from psigene import Simulation, active_object, random_of
from psigene.runtime import overrides
from psigene.study import Recorder


@pytest.fixture(params=[Simulation.fork, copy.deepcopy, pickled])
def clone(request):
    return request.param


class Basin:
    def __init__(self, interval=1.0):
        self.interval, self.level, self.state, self.other = interval, 0.0, "low", self

    def update(self, dt):
        self.level += dt + self.other.level / 64

    def splash(self, event=None):
        self.level += random_of(self).random()


@psigene.twin(init=["init"])
class Pond(Basin):
    def init(self):
        psigene.Computation("update(dt)").start(self)


def still():
    return Pond(interval=1e6)


def levels(sim, until):
    sim.run(until=until)
    return {sim.name_of(each): each.level for each in sim}


@pytest.mark.parametrize("added", [True, False])
@pytest.mark.parametrize(
    ("kind", "length", "is_ring"),
    [(Plain, 100_000, False), (Plain, 100_000, True)]
    + [
        (k, n, True)
        for k in (Slots, Frozen, Attrs, FrozenAttrs, Pydantic)
        for n in (2, 2000)
    ],
)
def test_chains_and_rings(clone, kind, length, is_ring, added):
    sim, nodes = Simulation(), chain(kind, length)
    if is_ring:
        object.__setattr__(nodes[0], "link", nodes[-1])
    sim.add(nodes[-1], "head")
    for node in nodes[:-1] if added else ():
        sim.add(node)
    fork = clone(sim)
    node = fork["head"]
    for original in reversed(nodes):
        assert type(node) is kind and node is not original
        assert not added or node in fork
        node = node.link
    assert node is (fork["head"] if is_ring else None)


@pytest.mark.parametrize("length", [1, 2000])
@pytest.mark.parametrize("kind", [Frozen, FrozenAttrs])
def test_keys_keep_their_hashes(clone, kind, length):
    sim, key = Simulation(), kind(kind(1))
    sim.add(Plain([key, {key}, {key: 1}, frozenset([kind(2)])]), "a")
    sim.add(chain(Plain, length)[-1])
    assert clone(sim)["a"].link == sim["a"].link


def test_a_held_timer_cancels_its_own_simulations_call(sim, clone):
    pond = sim.add(still(), "a")
    pond.timer = sim.at(1, pond.splash)
    fork = clone(sim)
    fork["a"].timer.cancel()
    assert levels(fork, 2)["a"] == 0 < levels(sim, 2)["a"]


def disturb(sim, chance):
    pond = chance.choice(list(sim))
    active = active_object(pond)
    active.on("rain", pond.splash, chance.randint(1, 10))
    chance.choice(
        [
            active.suspend,
            active.resume,
            lambda: sim.add(Pond(chance.choice([1.0, 2.5]))),
            lambda: len(list(sim)) > 2 and sim.remove(pond),
            lambda: sim.send(pond, "rain", delay=chance.randrange(9)),
            lambda: sim.every(chance.randint(1, 5), partial(pond.update, 1)),
            lambda: setattr(pond, "other", chance.choice(list(sim))),
        ]
    )()
    sim.advance(chance.choice([0, 0.5, 1, 3]))


@pytest.mark.parametrize("seed", range(3))
def test_both_go_on_alike_from_a_random_moment(make_sim, clone, seed):
    def play(sim, seed):
        chance = random.Random(seed)
        for _ in range(chance.randrange(5, 25)):
            disturb(sim, chance)
        return sim

    sim, untouched = make_sim(seed=seed), make_sim(seed=seed)
    for each in sim, untouched:
        each.add(Pond())
        play(each, seed)
    fork = clone(sim)
    sims = [fork, clone(fork), sim, untouched]
    first, *others = [levels(play(each, -seed - 9), 200) for each in sims]
    assert others == [first] * 3
    assert fork.backend == sim.backend


@pytest.mark.parametrize("where", ["callback", "batch"])
def test_a_fork_in_the_midst_of_an_instant(sim, clone, ticker, where):
    camera = Camera(sim, clone)
    for index in range(5):
        sim.add(ticker(action=camera if (index, where) == (2, "batch") else None))
    if where == "callback":
        sim.at(1, camera, priority=1)
    sim.run(until=3)
    camera.fork.run(until=3)
    assert [each.times for each in [*camera.fork, *sim]] == [[1, 2, 3]] * 10


class Camera:
    """Copies the simulation when it is first called."""

    def __init__(self, sim, clone):
        self.sim, self.clone = sim, clone

    def __call__(self, *_):
        if clone := vars(self).pop("clone", None):
            self.fork = clone(self.sim)


@pytest.mark.parametrize("way", [copy.deepcopy, pickled])
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("holds", [True, False])
def test_an_object_beside_its_simulation(sim, way, order, holds):
    pond = sim.add(Pond(), "a")
    pond.sim = sim if holds else None
    sim.run(until=2)
    twin, fork = way((pond, sim)[::order])[::order]
    assert fork["a"] is twin and psigene.simulation_of(twin) is fork
    assert twin.sim is (fork if holds else None)
    assert levels(fork, 5) == levels(sim, 5)


@pytest.mark.parametrize(
    ("kind", "dumps"),
    [
        (Plain, pickle.dumps),
        (Slots, ForkingPickler.dumps),
        (Pydantic, cloudpickle.dumps),
        (Plain, pickle._dumps),  # the one in Python, which dill and joblib build on
    ],
)
def test_objects_beside_a_simulation_with_a_long_chain(kind, dumps):
    sim, nodes, members = Simulation(), chain(kind, 30_000), set(vars(kind))
    head, lone = sim.add(nodes[-1], "head"), sim.add(kind(link=[1]), "lone")
    lone, loaded, head, second = pickle.loads(dumps((lone, sim, head, nodes[-2])))
    assert loaded["lone"] is lone and lone.link == [1] and lone in loaded
    assert loaded["head"] is head and head.link is second
    assert set(vars(kind)) - {"__slotnames__"} <= members


def test_a_pickle_that_is_cut_short_leaves_the_classes_alone():
    class FullDisk:
        def write(self, data):
            if "__reduce_ex__" in vars(Plain):
                raise OSError("full")

    sim, nodes = Simulation(), chain(Plain, 30_000)
    sim.add(nodes[-1])
    with pytest.raises(OSError, match="full"):
        pickle.dump(sim, FullDisk())
    assert pickled(nodes[1]).link.link is None and "__reduce_ex__" not in vars(Plain)


def test_an_override_is_carried_over(sim, clone):
    plain = sim.add(Plain(1), "a")
    overrides.override(plain, "link", 2)
    fork = clone(sim)
    fork["a"].link = 3
    assert fork["a"].link == 2
    overrides.release(fork["a"], "link")
    assert (fork["a"].link, sim["a"].link) == (3, 2)


def test_a_fresh_process_goes_on_alike(sim):
    pond = sim.add(Pond())
    sim.every(2, pond.splash)
    sim.run(until=3)
    overrides.override(sim.add(still(), "held"), "state", "high")
    script = (
        "import pickle, sys; sim = pickle.load(sys.stdin.buffer); sim.run(until=9);"
        "sim['held'].state = 'low'; print(sim['Pond#1'].level, sim['held'].state)"
    )
    root = Path(__file__).parents[__name__.count(".")]
    command = [sys.executable, "-c", script]
    printed = subprocess.check_output(command, input=pickle.dumps(sim), cwd=root)
    assert printed.decode().split() == [str(levels(sim, 9)["Pond#1"]), "high"]


def test_a_forks_rows_never_reach_the_file(sim, clone, tmp_path):
    sim.add(Pond(), "a")
    with Recorder(sim, ["a.level", "a.state"], 1, out=tmp_path / "x.csv") as recorder:
        sim.run(until=2)
        fork = clone(sim)
        fork["a"].state = "high"
        fork.run(until=9)
        (copied,) = fork.service(psigene.study.Recorders)
        copied.close()
        sim.run(until=4)
    assert list(recorder.to_dataframe()["a.state"]) == ["low"] * 5
    assert list(copied.to_dataframe()["a.state"])[-8:] == ["low"] + ["high"] * 7


def test_another_version_is_refused(sim):
    version = psigene.__version__.encode()
    data = pickle.dumps(sim).replace(version, b"9" * len(version))
    with pytest.raises(pickle.UnpicklingError, match="pickled by psigene 999"):
        pickle.loads(data)


@pytest.mark.parametrize(
    "callback",
    [
        "lambda: pond.splash()",
        "lambda: helper()",
        "lambda: (lambda: sim.stop())()",
        "lambda: linked.splash()",
        "lambda: timer.cancel()",
        "partial(lambda n: pond.splash(), 1)",
    ],
)
def test_an_entangled_callback_is_named(sim, callback):
    pond = sim.add(Pond())
    pond.other = Basin()
    names = {"sim": sim, "pond": pond, "linked": pond.other, "partial": partial}
    names |= {"timer": sim.at(1, pond.splash)}
    names["helper"] = eval("lambda: pond.splash()", names)
    sim.at(1, eval(callback, names))
    with pytest.raises(TypeError, match=r"<lambda>.*line 1.*would still act on"):
        sim.fork()


def test_other_callbacks_are_carried_over(sim):
    outsider, calls = Basin(), []
    outsider.other = sim.add(still(), "a")
    sim.at(1, partial(setattr, outsider.other, "level", 64))
    sim.at(2, partial(outsider.update, 1))
    sim.at(3, lambda: calls.append(outsider.other.update(64)))
    assert levels(sim.fork(), 3) == {"a": 129}
    assert (outsider.level, outsider.other.level, calls) == (0, 0, [])


def test_pickling_names_a_lambda(sim):
    sim.at(1, lambda: None)
    with pytest.raises(pickle.PicklingError, match=r"callback holds .*<lambda>.*line"):
        pickle.dumps(sim)


@pytest.mark.parametrize("kind", [Plain, Slots])
def test_the_holder_of_a_file_or_lock_is_named(clone, kind):
    with open(__file__) as file:
        for held in file, threading.Lock():
            sim, holder = Simulation(), kind([held])
            sim.add(Plain(holder), "neighbour")
            sim.add(holder, "a")
            message = f"a.link holds a {type(held).__name__}"
            with pytest.raises((TypeError, pickle.PicklingError), match=message):
                clone(sim)
