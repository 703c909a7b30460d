import copy
import itertools
import pickle
import random
from collections import OrderedDict, UserList, defaultdict, deque

import pytest
from psigene import Simulation

MODEL = """
    from __future__ import annotations
    from dataclasses import dataclass, field

    FACTOR = 3.0

    @dataclass
    class Room:
        total: float = 0.0

    @dataclass
    class Wall:
        a: Room | None = None
        b: Room | None = None
        area: int = 2

        def flow(self, dt: float) -> float:
            return self.area * dt

        def warm(self, room: Room, total: float) -> None:
            room.total += total

    @dataclass
    class House:
        rooms: dict[str, Room] = field(default_factory=dict)
        annex: House | None = None
        spare: list[Wall | None] = field(default_factory=list)
"""


def bind(pattern, **roles):
    lines = "".join(f"{role} = {value}\n" for role, value in roles.items())
    return f"Bind {pattern}\n{lines}End\n"


def summing(target, relation, operation="flow", **roles):
    roles |= {"target": target, "relation": relation, "operation": operation}
    return bind("FollowRelationAndSum", **roles)


def warming(parameter):
    roles = {"relation": "walls", "operation": "warm", "parameter": parameter}
    return WALLS + bind("FollowRelation", target="Room", **roles)


WALLS = bind(
    "InverseRelation", target="Room", inverse="walls", source="Wall", relation="a, b"
)
HOUSE = bind(
    "InverseRelation",
    target="Room",
    inverse="house",
    source="House",
    relation="rooms",
    single=True,
)
FLOWS = [WALLS, summing("Room", "walls"), summing("House", "annex, rooms, spare")]


def ids(objects):
    return [id(each) for each in objects]


@pytest.mark.parametrize("bindings", list(itertools.permutations(FLOWS)), ids=range(6))
def test_sums_build_on_each_other_in_any_order(folder, bindings):
    app, sim = folder.load(MODEL, "".join(bindings)), Simulation()
    room = sim.add(app.Room())
    wall = sim.add(app.Wall(room, room))
    house = app.House({"hall": room}, app.House(spare=[None, wall, wall]))
    assert house.flow(dt=10) == 60


def test_generated_members_pass_the_type_checker(folder):
    ends = {"from": "House", "to": "Wall"}
    traversal = bind("Traversal", **ends, operation="poll", remoteOperation="flow")
    folder.load(MODEL, "".join(FLOWS[1:]) + HOUSE + warming("self, total") + traversal)
    folder.lint()


def test_methods_that_call_each_other_agree_on_parameters(folder):
    bindings = summing("House", "rooms, spare") + summing("Room", "house") + HOUSE
    app = folder.load(MODEL, bindings)
    assert app.Room(house=app.House(spare=[app.Wall()])).flow(4) == 8


def test_whole_numbers_have_a_whole_sum(folder):
    app = folder.load(MODEL, summing("House", "spare", "area"))
    assert repr(app.House(spare=[app.Wall()] * 2).area()) == "4"


@pytest.mark.parametrize(
    ("parameter", "arguments"),
    [
        ("self, FACTOR", []),
        ("self, dt", [3]),
        ("self, dt: float", [3]),
        ("self, total=x", [3]),
    ],
)
def test_parameter_gives_the_arguments(folder, parameter, arguments):
    app = folder.load(MODEL, warming(parameter))
    room = app.Room(walls=[app.Wall(), app.Wall()])
    room.warm(*arguments)
    assert room.total == 6


def test_a_declaration_fixes_the_signature(folder):
    model = MODEL + "\n        def flow(self, hours: float = 5) -> float: ...\n"
    app = folder.load(model, summing("House", "spare", parameter="hours * 2"))
    assert app.House(spare=[app.Wall()]).flow() == 20


@pytest.mark.parametrize(
    ("bindings", "reason"),
    [
        (warming("self"), "cannot call `warm(self)`"),
        (warming("self, 1: 2"), "expected arguments"),
        (summing("House", "spare", "flaw"), "did you mean `flow`"),
        (summing("House", "spare", "warm"), "cannot be summed"),
        (
            bind("FollowRelation", target="House", relation="spare", operation="area"),
            "no plain method",
        ),
    ],
)
def test_mistakes_are_explained(folder, bindings, reason):
    assert reason in folder.refusal(MODEL, bindings)


def test_inverse_lists_equal_objects_once_each_whatever_the_order(folder, sim):
    app = folder.load(MODEL, WALLS)
    room = app.Room()
    walls = [app.Wall(room, room) for _ in range(3)]
    room.walls.append(walls[0])
    for each in (*walls[:2], room, walls[2]):
        sim.add(each)
    sim.run(until=1)
    assert ids(room.walls) == ids(walls)


def test_inverse_follows_changes_during_a_run(folder, sim):
    app = folder.load(MODEL, WALLS)
    old, new = sim.add(app.Room()), sim.add(app.Room())
    walls = [sim.add(app.Wall(old)) for _ in range(3)]
    counts = []
    sim.at(1, lambda: [setattr(wall, "a", new) for wall in old.walls])
    sim.at(2, lambda: sim.remove(walls[1]))
    sim.at(3, lambda: sim.add(app.Wall(old, new)))
    sim.every(1, lambda: counts.append((len(old.walls), len(new.walls))))
    sim.run(until=3)
    assert counts == [(0, 3), (0, 2), (1, 3)]


def test_inverse_to_one(folder, sim):
    app = folder.load(MODEL, HOUSE)
    room, first, second = map(sim.add, (app.Room(), app.House(), app.House()))
    first.rooms["hall"] = room
    sim.run(until=1)
    assert room.house is first
    second.rooms, first.rooms = first.rooms, {}
    assert room.house is second
    third = sim.add(app.House({"hall": room}))
    with pytest.raises(ValueError, match="both refer to it"):
        sim.run(until=2)
    sim.remove(third)
    sim.run(until=2)
    assert room.house is second


ESTATE = """
from dataclasses import dataclass, field

@dataclass(eq=False)
class Room:
    warmth: float = 0.0

@dataclass
class House:
    rooms: list[Room] = field(default_factory=list)

    @property
    def warm_rooms(self) -> list[Room]:
        return [each for each in self.rooms if each.warmth]

    def heat(self) -> None:
        for room in self.rooms:
            room.warmth += 1
"""
HEATING = bind("ContinuousComputation", target="House", compute="heat")


@pytest.mark.parametrize(
    ("make", "gain", "lose"),
    [
        (list, "rooms.append(room)", "rooms.remove(room)"),
        (list, "rooms.extend([room, room])", "del rooms[:]"),
        (list, "rooms[:0] = [room]", "rooms[0] = None"),
        (list, "rooms += [room]", "rooms.pop()"),
        (set, "rooms.add(room)", "rooms -= {room}"),
        (dict, "rooms['hall'] = room", "rooms['hall'] = None"),
        (OrderedDict, "rooms.update(hall=room)", "rooms.popitem()"),
        (defaultdict, "rooms.setdefault('hall', room)", "rooms.clear()"),
        (lambda: deque(maxlen=1), "rooms.appendleft(room)", "rooms.append(None)"),
    ],
)
def test_inverse_follows_a_container_under_any_name(folder, make, gain, lose):
    app, sim, rooms = folder.load(ESTATE, HOUSE), Simulation(), make()
    house, room = sim.add(app.House(rooms)), sim.add(app.Room())
    assert house.rooms is rooms
    exec(gain, {"rooms": rooms, "room": room})  # noqa: S102
    assert room.house is house
    exec(lose, {"rooms": rooms, "room": room})  # noqa: S102
    assert room.house is None


def test_inverse_agrees_with_a_list_after_any_changes(folder):
    app, sim, chance = folder.load(ESTATE, HOUSE), Simulation(), random.Random(1)
    everyone, house = [sim.add(app.Room()) for _ in range(8)], sim.add(app.House())
    rooms = house.rooms
    changes = [
        lambda: rooms.append(chance.choice(everyone)),
        lambda: rooms.insert(1, chance.choice(everyone)),
        lambda: rooms.__setitem__(slice(1, 3), chance.sample(everyone, 2)),
        lambda: rooms and rooms.pop(),
        lambda: rooms and rooms.pop(0),
        lambda: rooms and rooms.remove(chance.choice(rooms)),
        lambda: chance.shuffle(rooms),
    ]
    for _ in range(500):
        chance.choice(changes)()
        assert {each for each in everyone if each.house} == set(rooms)


@pytest.mark.parametrize("way", ["fork", "pickle", "restore"])
def test_a_watched_list_is_watched_in_a_copy_and_compiles(folder, sim, way):
    app = folder.load(ESTATE, HOUSE + HEATING)
    sim.add(app.House([sim.add(app.Room(), "hall")]), "house")
    sim.add(app.Room(), "den")
    sim.run(until=300)
    if way == "restore":
        other, snapshot = sim, sim.snapshot()
        sim["house"].rooms = [sim["den"]]
        sim.restore(snapshot)
    else:
        other = sim.fork() if way == "fork" else pickle.loads(pickle.dumps(sim))
    house, hall, den = other["house"], other["hall"], other["den"]
    other.at(450, lambda: house.rooms.append(den))
    other.at(510, lambda: house.rooms.remove(hall))
    other.run(until=600)
    assert other.is_compiled == (sim.backend == "compiled")
    assert (hall.house, hall.warmth, den.warmth) == (None, 17, 5)
    assert den.house is house
    assert (sim["den"].house is None) == (other is not sim)


def test_a_set_is_watched_in_a_fork_of_a_fork(folder):
    app, sim = folder.load(ESTATE, HOUSE), Simulation()
    sim.add(app.House({sim.add(app.Room(), name) for name in "abc"}), "house")
    fork = sim.fork().fork()
    fork["house"].rooms.remove(fork["a"])
    popped = fork["house"].rooms.pop()
    assert fork["a"].house is popped.house is None
    assert sim["a"].house is sim["house"]


def test_a_room_may_move_within_an_event_but_not_stay_in_two_houses(folder, sim):
    app = folder.load(ESTATE, HOUSE)
    room = sim.add(app.Room())
    old, new = sim.add(app.House([room])), sim.add(app.House())
    sim.at(1, lambda: (new.rooms.append(room), old.rooms.clear()))
    sim.at(2, lambda: old.rooms.append(room))
    with pytest.raises(ValueError, match="both refer to it"):
        sim.run(until=3)
    assert sim.now == 2


def test_a_relation_whose_changes_cannot_be_seen_is_refused(folder):
    app = folder.load(ESTATE, HOUSE)
    with pytest.raises(TypeError, match="rooms has an inverse, but changes to a"):
        Simulation().add(app.House(UserList()), "villa")
    computed = HOUSE.replace("= rooms", "= warm_rooms")
    assert "property without a setter" in folder.refusal(ESTATE, computed)


def test_a_copy_of_a_source_is_not_listed(folder):
    app, sim = folder.load(MODEL, WALLS), Simulation()
    room = sim.add(app.Room())
    copy.copy(sim.add(app.Wall())).a = room
    assert room.walls == []
