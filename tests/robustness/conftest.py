import pytest

CLASSES = """
    from dataclasses import dataclass


    @dataclass
    class Tank:
        level: float = 2.0
        drain: "Tank | None" = None

        def update(self, dt: float) -> None:
            self.level += 0.001 * dt
"""
BINDINGS = """
    Classes tanks

    Bind ContinuousComputation
        target   = Tank
        compute  = update
        interval = 1 s
    End
"""
SCENARIO = """
    model = "generated.plant"
    until = "1 min"
    seed = 3
    backend = "python"

    [record]
    columns = ["Tank.*.level"]
    every = "1 s"
    mode = "samples"

    [summary]
    last = { final = "upper.level" }

    [Tank.upper]
    drain = "lower"
    interval = "2 s"

    [Tank.lower]
    level = 0.5
"""


@pytest.fixture
def plant(folder):
    """A small project, generated and ready to run."""
    folder.write("tanks.py", CLASSES)
    folder.write("plant.bind", BINDINGS)
    folder.write("plant.toml", SCENARIO)
    assert folder.psigene("generate").status == 0
    return folder
