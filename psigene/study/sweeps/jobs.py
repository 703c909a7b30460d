"""What passes between a sweep and its workers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Protocol

from ...runtime import VERSION, Backend
from ..scenarios.scenario import Scenario
from .variants import Variant


@dataclass(frozen=True)
class Job:
    """What all variants share."""

    scenario: Scenario
    until: float
    folder: Path  # where relative paths in variants start
    files: Mapping[str, bytes] | None = None  # for a worker on another machine
    version: str = VERSION


class Task(NamedTuple):
    variant: Variant
    backend: Backend
    is_trial: bool = False  # only its first moments are run


@dataclass(frozen=True)
class Result:
    figures: Sequence[float] = ()
    error: str = ""
    reads: Mapping[str, str | None] = field(default_factory=dict)  # digests, by path
    seconds: float = 0.0  # that a trial expects of the whole run
    is_fatal: bool = False  # no variant could run there


class Pool(Protocol):
    def run(self, tasks: Mapping[int, Task]) -> Iterator[tuple[int, Result]]:
        """Each result with its task's number, as soon as it is there."""
