import pytest

CLASSES = """
from __future__ import annotations

import enum
from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace
from typing import Annotated

class Mode(enum.Enum):
    FILL = 1
    HOLD = 2

@dataclass
class Tank:
    level: Annotated[float, "m", SimpleNamespace(ge=0, le=99)] = 0.0
    mode: Mode = Mode.FILL
    label: str = ""
    bursts_at: float = 1e9
    log: Path | None = None
    spare: Tank | None = None
    feeds: list[Tank] = field(default_factory=list)

    def update(self, now: float) -> None:
        if now >= self.bursts_at:
            raise ValueError("burst")
        self.level += self.mode is Mode.FILL

class Pipe:
    def __init__(self, to: Pipe | Tank):
        self.to = to
        self.flow = 0
"""
BINDING = """
Classes tanks
Bind ContinuousComputation
    target = Tank
    compute = update
    interval = 10 s
End
"""


@pytest.fixture
def plant(folder):
    """A project whose model is generated. `scenario` writes plant.toml."""
    folder.write("tanks.py", CLASSES)
    folder.write("plant.bind", BINDING)
    assert folder.psigene("generate").status == 0
    folder.scenario = lambda text: folder.write(
        "plant.toml", f'model = "generated.plant"\n{text}\n'
    )
    return folder


@pytest.fixture
def backend(sim):
    """The name of each back end in turn, for what makes its own simulation."""
    return sim.backend
