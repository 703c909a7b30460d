import pytest

CLASSES = """
import enum
from dataclasses import dataclass, field
from typing import Annotated, NamedTuple

import psigene

PRICE = 1.0
LOG = []
MADE = None


class Between(NamedTuple):
    ge: float
    le: float


class Mode(enum.Enum):
    OFF = "off"
    LOW = "low"
    HIGH = "high"


@dataclass
class Tank:
    level: float = 1.0
    inflow: Annotated[float, Between(0, 2)] = 0.0
    leak: float = 0.1
    pumps: int = 1
    is_open: bool = False
    mode: Mode = Mode.OFF
    label: str = "tank"
    spent: float = 0.0
    power: Annotated[float, "kW"] = 0.0
    is_empty: bool = False
    recent: list[float] = field(default_factory=list)

    def __post_init__(self) -> None:
        if MADE is not None:
            MADE.append(self)

    @property
    def litres(self) -> float:
        return 1000 * self.level

    def update(self, dt: float) -> None:
        self.level += (self.pumps * self.inflow - self.leak * self.level) * dt
        self.level -= self.is_open * dt
        self.spent += PRICE * self.inflow * dt
        self.is_empty = self.level <= 0
        self.inflow = 0.0
        self.recent.append(self.level)
        if len(self.recent) > 3:
            del self.recent[0]
        if self.level > 100:
            psigene.simulation_of(self).stop()
        if self.pumps == 13:
            raise OSError("the pump has burst")


@dataclass
class Diary:
    def update(self, dt: float) -> None:
        LOG.append(dt)


@dataclass
class Rain:
    fallen: float = 0.0

    def update(self, dt: float) -> None:
        self.fallen += psigene.random_of(self).random()


@dataclass
class Cart:
    position: float = 0.0
    speed: float = 0.0
    force: float = 0.0
    openings: int = 0
    changes: int = 0

    def note(self, old: float, new: float) -> None:
        self.changes += 1


@dataclass
class Gate:
    load: float = 0.0
    limit: float = 2.0
    leak: float = 0.1
    openings: int = 0

    def arrivals(self):
        while True:
            yield 0.7
            self.load += psigene.random_of(self).random()
"""
BINDINGS = """
Classes works

Bind ContinuousComputation
    target   = Tank
    compute  = update
    interval = 1 s
End

Bind ContinuousComputation
    target   = Diary
    compute  = update
    interval = 1 s
End

Bind ContinuousComputation
    target   = Rain
    compute  = update
    interval = 1 s
End

Bind DifferentialEquations
    target = Cart
    equations =
        | state    | rate       |
        | position | self.speed |
        | speed    | self.force |
End

Bind StateMachine
    target = Gate
    transitions =
        | from | to   | after | when                            | action                |
        | down | up   |       | self.load > self.limit          | self.openings += 1    |
        | up   | down | 3 s   |                                 | self.load = 0.0       |
End

Bind Process
    target = Gate
    run    = arrivals
End

Bind DifferentialEquations
    target = Gate
    equations =
        | state | rate                   |
        | load  | -self.leak * self.load |
End

Bind Observer
    target    = Cart
    attribute = force
    action    = note
End

Bind StateMachine
    target = Cart
    states =
        | name   | entry              |
        | closed |                    |
        | open   | self.openings += 1 |
    transitions =
        | from | to     | after |
        | open | closed | 0.5 s |
End
"""


@pytest.fixture(scope="module")
def scenario_of(module_folder):
    """Gives the path of a scenario of the model `works`, with these tables."""
    module_folder.write("works.py", CLASSES)
    module_folder.write("works.bind", BINDINGS)
    outcome = module_folder.psigene("generate")
    assert outcome.status == 0, outcome.err

    def scenario_of(tables):
        head = 'model = "generated.works"\nuntil = "10 s"\ndefault_step = "2 s"\n'
        return module_folder.write(f"{abs(hash(tables))}.toml", head + tables)

    return scenario_of


@pytest.fixture
def tanks(scenario_of):
    return scenario_of("[Tank.a]\n[Tank.b]\nlevel = 2\n")
