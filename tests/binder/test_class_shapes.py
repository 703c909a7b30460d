"""Classes as people write them: each gets a twin that runs and passes the linters."""

import copy
import pickle

import pytest
from psigene.testing import generate_and_import

COUNTING = """
from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import InitVar, dataclass, field
from enum import Enum
from typing import TYPE_CHECKING, ClassVar, Generic, TypeVar

import attrs
import pydantic

if TYPE_CHECKING:
    from decimal import Decimal

    from psigene import ActiveObject

T = TypeVar("T")
NO_TAGS = frozenset[str]()


class Mode(Enum):
    ON = 1


class Plain:
    def __init__(self, n: int = 0, /, mode: Mode = Mode.ON, *, cost: Decimal | None = None):
        self.n, self.mode, self.cost = n, mode, cost

    def tick(self) -> None:
        self.n += 1


class PlainChild(Plain):
    def __init__(self, label: str = "it's", *rest: int, **more: Sequence[int]) -> None:
        super().__init__()
        self.label = label


class OddDefault(Plain):
    def __init__(self, tags: frozenset[str] = NO_TAGS) -> None:
        super().__init__()
        self.tags = tags


class Left(Plain): ...


class Right(Plain): ...


class Diamond(Left, Right): ...


class Spared(Left): ...


class Bare:
    n = 0

    def tick(self) -> None:
        self.n += 1


class Slots:
    __slots__ = ("n",)

    def __init__(self) -> None:
        self.n = 0

    def tick(self) -> None:
        self.n += 1


class Box(Generic[T]):
    def __init__(self, item: T | None = None) -> None:
        self.item, self.n = item, 0

    def tick(self) -> None:
        self.n += 1


class IntBox(Box[int]): ...


class ListBox(Box[list[T]]): ...


@dataclass
class Data:
    n: int = 0
    peer: Data | None = None
    log: list[int] = field(default_factory=list)
    kinds: ClassVar[int] = 1

    def tick(self) -> None:
        self.n += 1


@dataclass
class DataChild(Data):
    extra: float = 1.0


class UndecoratedChild(Data): ...


class HandWrittenChild(Data):
    def __init__(self, twice: int = 0) -> None:
        super().__init__(2 * twice)


@dataclass(slots=True)
class Slotted:
    n: int = 0
    hidden: int = field(default=4, init=False)

    def tick(self) -> None:
        self.n += 1


@dataclass(kw_only=True, order=True)
class Keywords:
    n: int = 0

    def tick(self) -> None:
        self.n += 1


@dataclass
class Seeded:
    seed: InitVar[int] = 0
    n: int = field(init=False)

    def __post_init__(self, seed: int) -> None:
        self.n = seed

    def tick(self) -> None:
        self.n += 1


class Counting:
    calls: list[int]

    @property
    def n(self) -> int:
        return len(self.calls)

    def tick(self) -> None:
        self.calls.append(1)


@dataclass(frozen=True)
class Frozen(Counting):
    calls: list[int] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class FrozenSlots(Counting):
    calls: list[int] = field(default_factory=list)


@attrs.frozen
class FrozenAttrs(Counting):
    calls: list[int] = attrs.Factory(list)


@attrs.define
class Attrs:
    n: int = attrs.field(default=0, validator=attrs.validators.ge(0))
    _secret: str = "s"
    log: list[int] = attrs.Factory(list)

    def tick(self) -> None:
        self.n += 1


@attrs.define
class AttrsChild(Attrs):
    extra: float = 1.0


class FrozenPydantic(pydantic.BaseModel, Counting, frozen=True):
    calls: list[int] = []


@dataclass
class DataFromPlain(Bare):
    extra: float = 1.0


class Pydantic(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(extra="forbid", validate_assignment=True)
    n: int = 0

    def tick(self) -> None:
        self.n += 1


class PydanticChild(Pydantic):
    extra: float = 1.0


@pydantic.dataclasses.dataclass
class PydanticData:
    n: int = 0

    def tick(self) -> None:
        self.n += 1


class Abstract(ABC):
    n = 0

    @abstractmethod
    def tick(self) -> None: ...


class Concrete(Abstract):
    def tick(self) -> None:
        self.n += 1


class Declaring(ABC):
    n = 0
    interval: float
    active_object: ActiveObject

    @abstractmethod
    def init(self) -> None: ...

    def establish(self) -> None: ...

    def tick(self) -> None:
        self.n += self.interval > 0 and self.active_object is not None
"""
BOUND = """Plain Bare Slots Box Data Slotted Keywords Seeded Frozen FrozenSlots
    FrozenAttrs FrozenPydantic Attrs Pydantic PydanticData Abstract Declaring"""
HEIRS = """PlainChild OddDefault Left Right Diamond DataChild UndecoratedChild
    HandWrittenChild PydanticChild Concrete IntBox ListBox AttrsChild DataFromPlain"""
CONCRETE = [name for name in f"{BOUND} {HEIRS}".split() if name != "Abstract"]
BINDINGS = "".join(
    f"Bind ContinuousComputation\n target = {name}\n compute = tick\n"
    + (" Except Spared\n" if name == "Plain" else "")
    + "End\n"
    for name in BOUND.split()
)


@pytest.fixture
def app(folder):
    return folder.load(COUNTING, BINDINGS)


def test_every_shape_runs_at_its_default_interval_and_at_a_given_one(app, sim):
    names = CONCRETE
    usual = {name: sim.add(getattr(app, name)()) for name in names}
    quick = {name: sim.add(getattr(app, name)(interval=10)) for name in names}
    spared = sim.add(app.Spared())
    sim.run(until=60)
    assert {name: each.n for name, each in usual.items()} == dict.fromkeys(names, 2)
    assert {name: each.n for name, each in quick.items()} == dict.fromkeys(names, 6)
    assert spared.n == 0


def test_twins_keep_their_constructors(app):
    assert app.Plain(3, app.Mode.ON, cost=2).n == 3
    assert app.PlainChild("x", 1, 2, more=[1]).label == "x"
    assert app.OddDefault(frozenset("a")).tags == {"a"}
    assert app.DataChild(1, None, [], 2.5).extra == 2.5
    assert app.HandWrittenChild(2).n == 4
    assert app.Seeded(7).n == 7
    assert app.Slotted().hidden == 4
    assert app.Attrs(1, secret="t")._secret == "t"
    assert app.Attrs().log == []
    assert app.Attrs().log is not app.Attrs().log
    assert app.Box[int](3).item == 3
    with pytest.raises(ValueError, match="must be >= 0"):
        app.Attrs(-1)
    with pytest.raises(ValueError, match="valid integer"):
        app.Pydantic(n="many")
    with pytest.raises(AttributeError):
        app.Frozen().calls = []


def test_twins_of_subclasses_derive_from_the_twins_of_their_bases(app):
    assert issubclass(app.Diamond, app.Left)
    assert issubclass(app.Diamond, app.Right)
    assert issubclass(app.DataChild, app.Data)
    assert not hasattr(app.Spared(), "interval")


def test_equal_objects_in_a_cycle_each_run(app, sim):
    a, b = sim.add(app.Data()), sim.add(app.Data())
    a.peer, b.peer = b, a
    sim.run(until=30)
    assert (a.n, b.n) == (1, 1)


def test_twins_can_be_copied_and_pickled(app):
    for cls in (getattr(app, name) for name in CONCRETE):
        assert copy.deepcopy(cls(interval=7)).interval == 7, cls
        assert pickle.loads(pickle.dumps(cls(interval=7))).interval == 7, cls


def write_package(folder):
    folder.write("plant/__init__.py", "from .tanks import Tank as Tank")
    folder.write(
        "plant/tanks.py",
        """
        from typing import TYPE_CHECKING

        if TYPE_CHECKING:
            from .pumps import Pump

        class Tank:
            def __init__(self, pump: "Pump | None" = None) -> None:
                self.pump = pump
                self.level = 0.0

            def fill(self, dt: float) -> None:
                self.level += dt
        """,
    )
    folder.write(
        "plant/pumps.py",
        """
        from datetime import timedelta

        class Pump:
            @property
            def period(self) -> timedelta:
                return timedelta(seconds=4)
        """,
    )
    return folder.write(
        "site.bind",
        """
        Classes plant, plant.pumps
        Bind ContinuousComputation
            target = Tank
            compute = fill
            interval = pump.period
        End
        """,
    )


def test_a_package_whose_modules_know_each_other_only_for_type_checkers(folder, sim):
    site = generate_and_import(write_package(folder))
    tank = sim.add(site.Tank(site.Pump()))
    sim.run(until=9)
    assert tank.level == 8


NAMED = """
from dataclasses import dataclass

from psigene import ActiveObject, SimEvent

URGENT = 1


@dataclass
class Tank:
    declared: float
    unset: float | None = None
    actor: ActiveObject | None = None
    pending: SimEvent | None = None

    def update(self, now: float) -> None:
        self.begin()

    def begin(self) -> None: ...
"""
NAMED_BINDINGS = "Classes named\n" + "".join(
    f"Bind ContinuousComputation\ntarget = Tank\ncompute = update\n{lines}\nEnd\n"
    for lines in (
        "interval = unset\nactiveObject = actor\nevent = pending\nestablish = begin",
        "interval = declared\nevent = upcoming\npriority = URGENT + 1\nfirst = 0 s",
    )
)


def test_the_output_passes_the_linters(app, folder):
    generate_and_import(write_package(folder))
    folder.write("named.py", NAMED)
    generate_and_import(folder.write("roles.bind", NAMED_BINDINGS))
    folder.lint(
        "ruff check --extend-select B,C4,I,RUF,SIM,UP", "black --check", "mypy --strict"
    )
