"""`psigene generate` on 400 classes, against `black --check` of what it writes."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from ..commands import psigene, python
from ..factory import write_factory
from ..harness import Figure

CLASSES = 400


def measure(quick: bool) -> Iterator[Figure]:
    rounds = [_round() for _ in range(1 if quick else 3)]
    black, cold, unchanged = map(min, zip(*rounds, strict=True))
    for label, seconds, target in ("cold", cold, 2), ("unchanged", unchanged, 0.5):
        detail = f"black {black:.2f} s, psigene {seconds:.2f} s"
        yield Figure(label, seconds / black, "x", detail, at_most=target)


def _round() -> tuple[float, float, float]:
    with TemporaryDirectory() as name:
        folder = Path(name, "factory")
        write_factory(folder, CLASSES)
        cold, unchanged = (psigene(folder, "generate") for _ in range(2))
        black = python(
            folder, "-m", "black", "--check", "--no-cache", "generated/factory.py"
        )
    return black.seconds, cold.seconds, unchanged.seconds
