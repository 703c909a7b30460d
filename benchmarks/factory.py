"""A made-up factory of any size: lines of four classes each, with their bindings."""

from pathlib import Path

CLASSES_A_LINE, LINES_A_MODULE = 4, 10

_IMPORTS = """\
from __future__ import annotations

from dataclasses import dataclass, field
"""

_CLASSES = '''

@dataclass
class Line{n}:
    """Presses that share a target and a store of blanks."""

    presses: list[Press{n}] = field(default_factory=list)
    target: float = {n}.5
    blanks: float = 500.0
    made: float = 0.0

    def count(self, dt: float) -> None:
        self.made += dt * sum(press.rate for press in self.presses)


@dataclass
class Press{n}:
    oven: Oven{n}
    rate: float = 0.{n}5
    wear: float = 0.0
    running: bool = True

    def draw(self) -> float:
        return 900.0 * self.rate if self.running else 20.0

    def work(self, dt: float) -> None:
        if self.running and self.oven.heat > 150:
            self.wear += 1e-5 * self.rate * dt


class Oven{n}:
    def __init__(self, setpoint: float = 180.0) -> None:
        self.setpoint = setpoint
        self.heat = 20.0
        self.power = 0.0

    def update(self, dt: float) -> None:
        self.heat += (self.power - 8 * (self.heat - 20)) * dt / 4e4


@dataclass
class Fitter{n}:
    line: Line{n}
    hours: float = 0.0

    def inspect(self) -> float:
        return max((press.wear for press in self.line.presses), default=0.0)
'''

_BINDINGS = """
Bind ContinuousComputation
    target   = Press{n}
    compute  = work
    interval = 1{n} s
End

Bind FollowRelationAndSum
    target    = Line{n}
    relation  = presses
    operation = draw
End

Bind TwoPointControl
    target     = Oven{n}
    sensor     = heat
    setpoint   = setpoint
    hysteresis = 2
    actuator   = power
    onValue    = 3000
End
"""

# Each line has one of these too.
_VARIATIONS = [
    """
Bind StateMachine as upkeep
    target = Press{n}
    state  = state
    states =
        | name    | entry                | exit                |
        | working |
        | mending | self.running = False | self.running = True |
    transitions =
        | from    | to      | event | after | guard           |
        | working | mending |       | 8 h   | self.wear > 0.5 |
        | mending | working |       | 2 h   |
End
""",
    """
Bind InverseRelation
    target   = Line{n}
    inverse  = fitters
    source   = Fitter{n}
    relation = line
End
""",
    """
Bind DisplayAttribute
    target    = Fitter{n}
    attribute = hours
End
""",
    """
Bind ContinuousComputation
    target   = Fitter{n}
    compute  = inspect
    interval = 1 h
End
""",
]


def write_factory(folder: Path, classes: int) -> None:
    """Write `factory.bind`, and the modules that it names."""
    lines = range(classes // CLASSES_A_LINE)
    modules = {
        f"hall{first}": lines[first : first + LINES_A_MODULE]
        for first in lines[::LINES_A_MODULE]
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, numbers in modules.items():
        code = _IMPORTS + "".join(_CLASSES.format(n=n) for n in numbers)
        (folder / f"{name}.py").write_text(code)
    blocks = [
        (_BINDINGS + _VARIATIONS[n % len(_VARIATIONS)]).format(n=n) for n in lines
    ]
    heading = f"Classes {', '.join(modules)}\n"
    (folder / "factory.bind").write_text(heading + "".join(blocks))
