"""Where a simulation's time has gone, for the compile policy and for `explain`."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any

from ...runtime.backend import EventSource, Lease


@dataclass(slots=True)
class Tally:
    """How often something has happened, and how many seconds that has taken."""

    count: int = 0
    seconds: float = 0.0

    def add(self, seconds: float, count: int = 1) -> None:
        self.count += count
        self.seconds += seconds


class Stopwatch:
    """A probe for the agenda, which times each event source."""

    def __init__(self, periodic: Any = None) -> None:
        self.tallies: dict[EventSource, Tally] = defaultdict(Tally)
        self.interruptions = 0
        """How often the sources have done something that ends a kernel run."""

        self.turnover = Counter[EventSource]()
        """How often each has started or removed an object, which does so only from Python."""

        self._periodic = periodic

    def __call__(self, source: EventSource, key: int) -> int:
        if isinstance(source, Lease):  # A kernel run keeps its own account.
            return source.drive(key)
        periodic = self._periodic
        before = (periodic.recalls, periodic.turnover) if periodic else (0, 0)
        started = perf_counter()
        following = source.drive(key)
        self.tallies[source].add(perf_counter() - started)
        if periodic:
            recalls, turnover = (
                periodic.recalls - before[0],
                periodic.turnover - before[1],
            )
            self.interruptions += recalls - turnover
            self.turnover[source] += turnover
        return following


@dataclass
class Usage:
    """The account of one simulation's engine."""

    machine_code: Tally = field(default_factory=Tally)
    """It counts the calls that kernels have made."""

    collecting: Tally = field(default_factory=Tally)
    """It counts how often a kernel has stopped for the sake of room."""

    exchange: Tally = field(default_factory=Tally)
    """It counts the stretches, each with a scan before it and a write-back after it."""

    exits: dict[tuple[str, Any], Tally] = field(
        default_factory=lambda: defaultdict(Tally)
    )
    """The calls that Python has made for a kernel, by routine and side exit."""

    exits_by_source: dict[EventSource, Tally] = field(
        default_factory=lambda: defaultdict(Tally)
    )
    """The same by source, with the exchanges that they have caused."""

    python: Stopwatch = field(default_factory=Stopwatch)
    """The sources that have run in Python beside a kernel."""

    why_python: str = ""
    """The policy's reason for not starting a kernel, unless it has started one since."""

    linking: Tally = field(default_factory=Tally)
    compiling: Tally = field(default_factory=Tally)
    """It counts the programs that were made, and the time for which that held up the run."""
