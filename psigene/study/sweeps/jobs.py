"""What passes between a sweep and its workers."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Protocol

from ...runtime import VERSION, Backend
from ..scenarios.scenario import Scenario
from .variants import Variant


@dataclass(frozen=True)
class Job:
    """What all variants of a sweep share. Each worker gets it once."""

    scenario: Scenario
    until: float  # seconds after the warm-up
    folder: Path  # where relative paths in variants start
    files: Mapping[str, bytes] | None = None  # for a worker on another machine
    version: str = VERSION


class Task(NamedTuple):
    """One variant for a worker to run."""

    variant: Variant
    backend: Backend
    # A trial runs only the first moments of the variant.
    is_trial: bool = False


@dataclass(frozen=True)
class Result:
    """A worker's answer to a task: the figures of the run, or its error."""

    figures: Mapping[str, float] = field(default_factory=dict)
    error: str = ""
    reads: Mapping[str, str | None] = field(default_factory=dict)  # digests, by path
    # A fatal error means that no variant could run on that worker.
    is_fatal: bool = False


class Pool(Protocol):
    """Workers that run tasks, on this machine or on a cluster."""

    def run(self, tasks: Mapping[int, Task]) -> Iterator[tuple[int, Result]]:
        """Each result with its task's number, as soon as it is there."""
