"""Finding out in Python how often some obstacles are met, before anything is compiled."""

import os
import sys
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from random import Random
from types import CodeType, FrameType, ModuleType
from typing import Any

from ...runtime.backend import EventSource

_OURS = (str(Path(__file__).parents[2]) + os.sep, "<psigene")
# Events of the profiler: for each source at least, and for all of them together.
_OWN_EVENTS, _SHARED_EVENTS = 600, 4000
_MOST_EVENTS = 15_000  # Tracing this many takes a few milliseconds.


class CallSampler:
    """A probe for the agenda, which looks out for the commonest obstacles of all.

    It needs no translation, so a model that is full of them never loads the compiler.
    """

    def __init__(self) -> None:
        self._most = 0
        self._calls, self._hits, self._events = (
            Counter[EventSource]() for _ in range(3)
        )
        self._source: Any = None

    def allow_more(self, sources: int) -> None:
        """Begin another sample. The rates are those of all samples together."""
        self._most += max(_OWN_EVENTS, _SHARED_EVENTS // max(sources, 1))

    def rates(self) -> dict[EventSource, float]:
        """For each source, the obstacles that it meets for each function that it calls."""
        return {each: self._hits[each] / calls for each, calls in self._calls.items()}

    def __call__(self, source: EventSource, key: int) -> int:
        if self._events[source] >= self._most or sys.getprofile():
            return source.drive(key)
        self._source = source
        sys.setprofile(self._on_event)
        try:
            return source.drive(key)
        finally:
            if sys.getprofile() == self._on_event:
                sys.setprofile(None)

    def _on_event(self, frame: FrameType, event: str, function: Any) -> None:
        self._events[self._source] += 1
        if self._events[self._source] >= self._most:
            sys.setprofile(None)
        elif event == "call":
            self._calls[self._source] += 1
        elif event == "c_call" and not frame.f_code.co_filename.startswith(_OURS):
            self._hits[self._source] += _is_obstacle(function)


def _is_obstacle(builtin: Any) -> bool:
    owner = builtin.__self__
    if isinstance(owner, ModuleType):
        return builtin is print or owner.__name__ not in (
            "builtins",
            "math",
            "_operator",
        )
    return not isinstance(
        owner, list | deque | dict | tuple | float | int | type | Random
    )


class ObstacleCounter:
    """A probe for the agenda, which traces some calls. It gives way to a debugger."""

    def __init__(
        self, obstacles: Iterable[Any], sources: Iterable[EventSource]
    ) -> None:
        self.calls = self.hits = 0
        self._events = 0
        self._sources = set(sources)
        self._offsets: dict[CodeType, set[int]] = defaultdict(set)
        self._lines: set[tuple[CodeType, int]] = set()
        for code, node in (each.origin for each in obstacles if each.origin):
            lines = range(node.lineno, node.end_lineno + 1)
            self._lines.update((code, line) for line in lines)
            self._offsets[code].update(_offsets_within(code, node))

    def __call__(self, source: EventSource, key: int) -> int:
        if source not in self._sources or self._events > _MOST_EVENTS or sys.gettrace():
            return source.drive(key)
        sys.settrace(self._on_call)
        try:
            return source.drive(key)
        finally:
            if sys.gettrace() == self._on_call:
                sys.settrace(None)

    def _on_call(self, frame: FrameType, event: str, argument: object) -> Any:
        self.calls += 1
        self._events += 1
        if self._events > _MOST_EVENTS:
            sys.settrace(None)
        elif frame.f_code in self._offsets:
            return self._on_step
        return None

    def _on_step(self, frame: FrameType, event: str, argument: object) -> Any:
        """Only an obstacle's own lines are traced instruction by instruction."""
        self._events += 1
        if self._events > _MOST_EVENTS:
            frame.f_trace_lines = frame.f_trace_opcodes = False
        elif event == "line":
            frame.f_trace_opcodes = (frame.f_code, frame.f_lineno) in self._lines
        is_reached = event != "return" and frame.f_lasti in self._offsets[frame.f_code]
        if is_reached:
            self.hits += 1
            frame.f_trace_lines = frame.f_trace_opcodes = False
        return self._on_step


def _offsets_within(code: CodeType, node: Any) -> Iterator[int]:
    first, last = (node.lineno, node.col_offset), (node.end_lineno, node.end_col_offset)
    for at, (line, end_line, column, end_column) in enumerate(code.co_positions()):
        if (
            column is not None
            and (line, column) >= first
            and (end_line, end_column) <= last
        ):
            yield 2 * at
