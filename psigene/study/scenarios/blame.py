"""Telling which errors of a run are the fault of its scenario."""

import contextlib
import traceback
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...runtime import Simulation
from ...support.diagnostics import Mistake, Source
from .places import Places

# A context that decorates a function of ours adds a frame of its own.
_OURS = (str(Path(__file__).parents[2]), contextlib.__file__, "<")


def as_mistake(
    error: ValueError, source: Source, tables: Mapping[str, Any], sim: Simulation
) -> Mistake | None:
    """What psigene refuses with none of the user's code under way is the scenario's fault."""
    files = [frame.filename for frame in traceback.extract_tb(error.__traceback__)]
    if not all(file.startswith(_OURS) for file in files):
        return None
    words = (word.strip("`:,()").partition(".")[0] for word in str(error).split())
    name = next((word for word in words if word in sim), None)
    notes = " ".join(getattr(error, "__notes__", ()))
    text = str(error) if name else f"{error} {notes}".strip()
    if name and sim.now:
        text += f" (at {f'{sim.date:%Y-%m-%d %H:%M:%S}' if sim.start else f't = {sim.now:g} s'})"
    kind = next((k for k, table in tables.items() if name in table), None)
    return Mistake(text, Places(source).of(kind, name) if kind and name else None)
