import pytest
from neovim import neovim

CLASSES = '''
from dataclasses import dataclass, field


@dataclass
class Room:
    """Where people live."""

    temperature: float = 18.0
    name: str = ""
    größe: float = 12.0

    def warmth(self) -> float:
        return self.temperature

    def rename(self, name: str) -> None:
        self.name = name


@dataclass
class Radiator:
    room: Room | None = None
    others: list[Room] = field(default_factory=list)
    label: str = ""
    power: float = 0.0

    @property
    def glow(self) -> float:
        return self.power

    def tick(self, dt: float) -> None:
        self.power += dt

    def paint(self, colour: str) -> None:
        self.label = colour


@dataclass
class Towel(Radiator):
    pass
'''

BINDINGS = """
Classes model

Bind TwoPointControl
    target   = Radiator
    sensor   = room.temperature
    setpoint = 20
    actuator = power
End
"""


@pytest.fixture(scope="session")
def _session(tmp_path_factory):
    with neovim(tmp_path_factory.mktemp("neovim")) as editor:
        yield editor


@pytest.fixture
def editor(_session):
    yield _session
    _session.close_all()


@pytest.fixture
def home(folder):
    """A project with model.py and app.bind, which have no mistakes."""
    folder.write("model.py", CLASSES)
    folder.write("app.bind", BINDINGS)
    return folder


@pytest.fixture
def app(editor, home):
    return editor.open(home.root / "app.bind")
