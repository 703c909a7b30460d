"""Guessing, without translating a model, whether the disk has its machine code.

A *footprint* is a file beside that code, named after the model's computations and the files
of its classes. It holds the seconds of Python that a kernel must save: those of
translating, or far more if that was given up. A wrong guess costs only time.
"""

import hashlib
import os
import sys
from contextlib import suppress
from pathlib import Path

from ...runtime import Simulation
from ..llvm import cache
from .programs import classes_in


def read_footprint(simulation: Simulation) -> float | None:
    with suppress(OSError, ValueError):
        return float(_path(simulation).read_bytes())
    return None


def leave_footprint(simulation: Simulation, seconds: float) -> None:
    with suppress(OSError):
        cache.folder().mkdir(parents=True, exist_ok=True, mode=0o700)
        _path(simulation).write_text(f"{seconds:.3f}", "ascii")


def _path(simulation: Simulation) -> Path:
    facts = [repr(each) for each in simulation.periodic.sources]
    modules = {
        base.__module__ for cls in classes_in(simulation) for base in cls.__mro__
    }
    for name in modules or {"__main__"}:
        with suppress(KeyError, AttributeError, TypeError, OSError):
            file = sys.modules[name].__file__ or ""
            facts.append(f"{file} {os.path.getmtime(file)}")
    return (
        cache.folder()
        / f"{hashlib.sha256(ascii(sorted(facts)).encode()).hexdigest()[:32]}.seen"
    )
