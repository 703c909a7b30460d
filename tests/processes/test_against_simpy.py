"""With the same draws, each example gives the figures that its SimPy form does."""

import re
from importlib import import_module
from pathlib import Path
from random import Random

import pytest
import simpy
from psigene import Simulation

CHECKOUT = Path(__file__).parents[2]
NAMES = "bank", "carwash", "machine_shop", "cinema", "fuel_station", "messages"


@pytest.mark.parametrize(
    ("name", "backend"), [*((name, "python") for name in NAMES), ("bank", "compiled")]
)
def test_the_figures_are_the_same(name, backend):
    import_module(f"generated.{name}")
    ours, theirs = (
        import_module(f"{at}.{name}") for at in ("examples.queues", "in_simpy")
    )
    for seed in range(3):
        expected = theirs.simulate(simpy.Environment(), Random(seed))
        assert ours.simulate(
            Simulation(backend=backend), Random(seed)
        ) == pytest.approx(expected)


@pytest.mark.parametrize("name", NAMES)
def test_the_manual_states_the_lines_of_each(name):
    paths = f"tests/processes/in_simpy/{name}.py", *(
        f"examples/queues/{name}.{kind}" for kind in ("py", "bind")
    )
    texts = ((CHECKOUT / each).read_text("utf-8") for each in paths)
    counts = [len(re.findall(r'^ *[^\s"#]', each, re.MULTILINE)) for each in texts]
    row = f"{name}.py) | {' | '.join(map(str, counts))} |"
    assert row in (CHECKOUT / "docs/simpy.md").read_text("utf-8")
