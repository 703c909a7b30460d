"""The inner loop of a periodic computation, written out for its method.

A loop that names the method and the interval runs about twice as fast as one that
looks them up, because the interpreter then specialises both.
"""

import linecache
from collections.abc import Callable
from functools import cache
from heapq import heappop, heappushpop
from typing import Any

from ..objects.failures import refuse_suspended
from .agenda import SERIAL_MASK, TIME_SHIFT
from .nanoseconds import SECOND

_DRIVE = """\
def drive(source, key):
    agenda, find = source.agenda, source.by_serial.get
    heap = agenda.heap
    while key < agenda.limit:
        batch = find(key & {SERIAL_MASK})
        if batch is None or batch.key != key:
            break
        agenda.key = key
        source.running = batch
        dt = batch.dt
        interval = batch.interval
        {read_time}
        for obj in batch.objects:
            source.current = obj
            {watch}
            if (result := obj.{call}) is not None:
                refuse_suspended(result)
            if obj.{interval} != interval:
                source.retime(obj.{interval})
        if batch.stride:
            batch.key = key = key + batch.stride
            key = heappushpop(heap, key)
        else:
            source.settle()
            key = heappop(heap)
    return key
"""


@cache
def driver_for(call: str, interval: str, watched: bool) -> Callable[[Any, int], int]:
    source = _DRIVE.format(
        SERIAL_MASK=SERIAL_MASK,
        call=call,
        interval=interval,
        read_time=f"now = (key >> {TIME_SHIFT}) / {SECOND}" if "now" in call else "",
        watch="agenda.watch()" if watched else "",
    )
    return define(
        source,
        {each.__name__: each for each in (heappop, heappushpop, refuse_suspended)},
    )


@cache
def caller_for(call: str, interval: str) -> Callable[[Any, float, float], Any]:
    """A function that makes one call, and returns the interval that it leaves."""
    body = f"    refuse_suspended(obj.{call})\n    return obj.{interval}\n"
    return define(
        f"def call(obj, dt, now):\n{body}", {"refuse_suspended": refuse_suspended}
    )


def define(source: str, names: dict[str, Any]) -> Callable[..., Any]:
    """Make the function that `source` defines, and let tracebacks show its lines."""
    filename = f"<psigene {hash(source):x}>"
    linecache.cache[filename] = (len(source), None, source.splitlines(True), filename)
    defined: dict[str, Callable[..., Any]] = {}
    exec(compile(source, filename, "exec"), names, defined)  # noqa: S102
    (function,) = defined.values()
    return function
