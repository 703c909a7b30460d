"""Generated loops over a relation, against the same loops written by hand."""

import tempfile
import timeit
from collections.abc import Iterator
from pathlib import Path

from psigene.testing import generate_and_import

from ..harness import Figure

CLASSES = """
class Cell:
    charge: float = 1.0

    def drain(self, dt: float) -> None:
        self.charge -= 1e-9 * dt

    def power(self, dt: float) -> float:
        return self.charge / dt


class Pack:
    cells: list[Cell]

    def drain_by_hand(self, dt: float) -> None:
        for cell in self.cells:
            cell.drain(dt)

    def power_by_hand(self, dt: float) -> float:
        total = 0.0
        for cell in self.cells:
            total += cell.power(dt)
        return total
"""
OPERATIONS = {"FollowRelation": "drain", "FollowRelationAndSum": "power"}
BINDING = "Bind {}\ntarget = Pack\nrelation = cells\noperation = {}\nEnd\n"


def measure(quick: bool) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "battery.py").write_text(CLASSES)
        bindings = "".join(BINDING.format(*each) for each in OPERATIONS.items())
        Path(folder, "pyproject.toml").write_text('[tool.psigene]\noutput = "packs"')
        Path(folder, "pack.bind").write_text(f"Classes battery\n{bindings}")
        model = generate_and_import(Path(folder, "pack.bind"))
    for pattern, name in OPERATIONS.items():
        for count in (4, 1_000):
            pack = model.Pack()
            pack.cells = [model.Cell() for _ in range(count)]
            calls = f"pack.{name}(1.0)", f"pack.{name}_by_hand(1.0)"
            timers = [timeit.Timer(call, globals={"pack": pack}) for call in calls]
            rounds = [
                [timer.timeit(4_000 // count) / 4_000 for timer in timers]
                for _ in range(100 if quick else 300)
            ]
            ours, theirs = map(min, zip(*rounds, strict=True))
            detail = f"by hand {theirs * 1e9:.0f} ns, generated {ours * 1e9:.0f} ns"
            yield Figure(
                f"{pattern} {count:,}", ours / theirs, "x", detail, at_most=1.1
            )
