"""Routines: what the kernel does when an entry of its queue is due."""

from dataclasses import dataclass, field
from functools import cache
from typing import Any

from ..runtime.formulas import loop
from ..runtime.offers import Offer, Reading
from ..runtime.scheduler.batches import Batch, PeriodicSource
from . import kinds
from .abi import Entry
from .calls import Calls
from .columns import Column
from .kinds import Value
from .refusal import Refusal
from .writer import Cells, Module, Writer, as_float


@dataclass(eq=False)
class Routine:
    """A lane's computation, or the step that one service offers in its place."""

    lane: PeriodicSource
    batches: list[Batch]
    objects: list[Any]
    offer: Offer | None = None
    refusal: Refusal | None = None
    retimes: bool = False  # whether a kernel may change an object's interval
    can_fail: bool = True  # once it has begun to change things
    _objects: Column | None = field(default=None, repr=False)

    @property
    def title(self) -> str:
        classes = dict.fromkeys(
            cls.__name__ for cls in dict.fromkeys(map(type, self.objects))
        )
        return f"{', '.join(classes)}.{self.lane.call}"

    def forget(self) -> None:
        """Start over, with another store."""
        self._objects = None

    def write(self, module: Module, name: str) -> str:
        """The function's source."""
        writer = Writer(module, self)
        if self._objects is None:
            self._objects = module.store.column(name, f"an object of {self.title}")
            self._objects.extend(self.objects)
        with writer.counting("stop", "start") as at:
            obj = writer.load(Cells([self._objects]), at)
            if self.offer:
                self._write_offer(writer, self.offer)
            else:
                self._write_call(writer, obj)
            self._write_interval(writer, obj)
        self.can_fail = self.retimes or writer.can_fail
        return "\n".join(
            [
                "@routine",
                f"def {name}(control, entry, times, due):",
                f"    dt = times[{Entry.DT}]",
                f"    start, stop = entry[{Entry.START}], entry[{Entry.STOP}]",
                "    cost, bad = stop - start, False",
                *writer.body(),
                "    return FAILED if bad else cost",
            ]
        )

    def _write_call(self, writer: Writer, obj: Value) -> None:
        now = writer.now() if "now" in self.lane.call else _DT
        Calls(writer).enter(_caller(self.lane.call), [obj, _DT, now], trusted=False)

    def _write_interval(self, writer: Writer, obj: Value) -> None:
        """Read it after each call only if a kernel can change it."""
        writer.read_columns, writer.reads_time, writer.writes = set(), False, False
        start = len(writer.lines)
        value = Calls(writer).enter(_reader(self.lane.interval), [obj], trusted=False)
        if not isinstance(value.kind, kinds.Scalar):
            writer.fail()
        is_written = any(each.writers for each in writer.read_columns)
        self.retimes = is_written or writer.reads_time or writer.writes
        if self.retimes:  # each of its objects then has an entry of its own
            writer.line(f"times[{Entry.INTERVAL}] = {as_float(value)}")
        else:
            del writer.lines[start:]
            for column in writer.read_columns:
                column.is_pinned = True

    def _write_offer(self, writer: Writer, offer: Offer) -> None:
        for reading in offer.readings:
            self._write_reading(writer, reading)
        done = Calls(writer).enter(offer.step, [_DT, writer.now()], trusted=True)
        writer.line(f"if not {done.code}: return FAILED if bad else NEEDS_ATTENTION")

    def _write_reading(self, writer: Writer, reading: Reading) -> None:
        """Look at the objects only where something can have written to them."""
        writer.read_columns, writer.read_tables, writer.reads_time = set(), set(), False
        header = len(writer.lines)
        with writer.block("if True:"), writer.own_prologue():
            Calls(writer).enter(reading.function, [], trusted=True)
        varies = any(
            isinstance(c.kind, kinds.Scalar | kinds.Symbol) for c in writer.read_columns
        )
        if reading.confirms and not (varies or writer.reads_time):
            del writer.lines[header:]
            return
        writers = {each for column in writer.read_columns for each in column.writers}
        if writer.reads_time or writers - ({self} if reading.mirrors else set()):
            return
        place_of = writer.module.place_of
        tables = sorted(writer.read_tables, key=lambda table: table.number)
        total, seen = " + ".join(["1", *map(place_of, tables)]), place_of(reading)
        indent = writer.lines[header].removesuffix("if True:")
        writer.lines[header : header + 1] = [
            f"{indent}if {seen} != {total}:",
            f"{indent}    {seen} = {total}",
        ]


_DT = Value(kinds.FLOAT, ("dt",))


@cache
def _caller(call: str) -> Any:
    return loop(f"def call(obj, dt, now):\n    obj.{call}\n")


@cache
def _reader(interval: str) -> Any:
    return loop(f"def interval(obj):\n    return obj.{interval}\n")
