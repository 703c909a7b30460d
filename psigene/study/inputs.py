"""The files that a run reads, which its results must not replace."""

import gc
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from ..runtime import Simulation

_DEEPEST = 3  # as in an object's dict of lists of paths
_listening: list["Inputs"] = []


class Inputs:
    """The files that were opened while it listened, and those that `sim`'s objects name.

    The names matter since a library such as SQLite opens its files unheard.
    """

    def __init__(
        self, sim: Simulation | None = None, paths: Iterable[str] = ()
    ) -> None:
        self.sim, self.paths = sim, set(paths)

    @contextmanager
    def listening(self, *outputs: Path | None) -> Iterator[None]:
        """With a simulation, only what is opened while that runs is an input."""
        # The hook slows a process down for good, and a file that is absent is safe.
        if any(path and path.exists() for path in outputs):
            _install_hook()
        _listening.append(self)
        try:
            yield
        finally:
            _listening.remove(self)

    def include(self, path: Path) -> bool:
        """Whether it is one of them, under any name."""
        if not path.exists():
            return False
        for each in {*self.paths, *self._named()}:
            with suppress(OSError, ValueError):  # It is no file, or no path at all.
                if os.path.samefile(each, path):
                    return True
        return False

    def _named(self) -> Iterator[str]:
        objects = list(self.sim or ())
        classes = {base for cls in set(map(type, objects)) for base in cls.__mro__}
        # Unlike `vars`, this sees slots, and does not make an object slower to use.
        values = gc.get_referents(*objects, *classes)
        for _ in range(_DEEPEST):
            yield from (str(each) for each in values if isinstance(each, (str, Path)))
            values = gc.get_referents(
                *(each for each in values if type(each) in (dict, list, tuple))
            )


def named_files(value: Any, folder: Path) -> Iterator[str]:
    """The files that text anywhere in `value` names."""
    if isinstance(value, str | Path):
        if os.path.isfile(path := folder / os.path.expanduser(value)):
            yield os.path.abspath(path)
    elif isinstance(value, Mapping | list | tuple):
        for each in value.values() if isinstance(value, Mapping) else value:
            yield from named_files(each, folder)


@cache
def _install_hook() -> None:
    sys.addaudithook(_hear)


def _hear(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open" and not isinstance(arguments[0], int):
        for inputs in _listening:
            if inputs.sim is None or inputs.sim.is_running:
                inputs.paths.add(os.path.abspath(os.fsdecode(arguments[0])))
