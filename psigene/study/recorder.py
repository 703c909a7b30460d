"""The Recorder: attributes over time, in memory or in a file."""

import atexit
import math
import os
from array import array
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from ..runtime import Duration, Simulation, Timer, find_member, to_period, to_seconds
from ..support.diagnostics import shown
from ..support.extras import require
from .columns import select
from .inputs import Inputs
from .plots import Drawing, picture, save, show
from .sampling import (
    ACCUMULATE,
    LABEL,
    ONLOOKERS,
    SAMPLE,
    Departure,
    Labeller,
    Sampler,
    grouped,
)
from .sinks import Block, CsvFile, File, Memory, ParquetFile, Sink, file_sink
from .times import spelled
from .warm_up import after_warm_up, start_of_results, warm_up_of

if TYPE_CHECKING:
    import pandas
    from matplotlib.axes import Axes

_ROUND_INTERVALS = (0.001, 0.01, 0.1, 1, 10, 30, 60, 300, 600, 1800, 3600)
_FRESH = 0.25  # seconds of wall time that a row of a paced run may wait
_STEPS_WITHOUT_PERIODS = 60
_DRAWN_AT_ONCE = 4096  # rows


class Recorders(list["Recorder"]):
    """`sim.service(Recorders)` is the list of the recorders that were made for `sim`."""


class Recorder:
    """Records attributes of the objects in `sim` over time, from now on.

    It leaves out a scenario's warm-up, and its times count from the end of that.

    - `columns`: patterns such as `"kitchen.temperature"` or `"Room.*.temperature"`, and
      figures of a class such as `"count(Person)"` or `"mean(Person.age where sick)"`.
    - `every`: the duration between rows; by default the model's finest period, or 30 s.
    - `mode`: `"samples"`, or the `"means"` of the intervals that end at the rows' times.
    - `out`: a .csv or .parquet file to stream the rows to, in place of memory. Then
      `close` the recorder, or use it in a `with` statement.

    Raises ValueError for a pattern that matches nothing, and for a file that cannot be
    written or is an input. If only the run shows that, the run raises Mistake.
    """

    def __init__(
        self,
        sim: Simulation,
        columns: str | Iterable[str] = "*.*",
        every: Duration | None = None,
        mode: Literal["samples", "means"] = "samples",
        out: str | os.PathLike[str] | None = None,
    ) -> None:
        if mode not in ("samples", "means"):
            raise ValueError(f"mode is 'samples' or 'means', not {mode!r}")
        self.columns = select(sim, [columns] if isinstance(columns, str) else columns)
        self.mode = mode
        self._period = to_period(
            usual_interval(sim) if every is None else every, "every"
        )
        self.every = to_seconds(self._period)
        self.sinks: list[Sink] = [
            Memory() if out is None else file_sink(Path(out), Inputs(sim))
        ]
        self.rows = 0  # that have reached the sinks
        self._sim = sim
        self._closed = False
        # Sorted, so that one loop reads an attribute of all objects.
        ordered = sorted(self.columns, key=lambda column: column.attribute)
        self._numbers = [column for column in ordered if column.is_number]
        self._texts = [column for column in ordered if not column.is_number]
        self._sampler = Sampler(grouped(self._numbers), self._deliver)
        self._labeller = Labeller(grouped(self._texts), self.every)
        self._departures = {
            column.name: Departure(member, self._sampler)
            for column in self.columns
            if column.is_matched and (member := find_member(column.obj))
        }
        for part in self, self._sampler, self._labeller:
            sim.registry.mark(part, "recorder")
        sim.service(Recorders).append(self)
        self._beginning: Timer | None = None
        after_warm_up(sim, self._schedule)
        if out is not None:
            atexit.register(self.close, complete=False)

    def __repr__(self) -> str:
        names = [column.name for column in self.columns]
        listed = ", ".join(names) if len(names) <= 4 else f"{len(names)} columns"
        paths = (sink.output.path for sink in self.sinks if isinstance(sink, File))
        where = ", ".join(map(shown, paths)) or "memory"
        count = self.rows + self._sampler.rows
        return f"<Recorder of {listed}: {count} {self._sampling()}, in {where}>"

    def __getstate__(self) -> dict[str, Any]:
        """A copy records into memory, never into the original's file."""
        first = self.sinks[0]
        return vars(self) | {
            "sinks": [first if isinstance(first, Memory) else Memory()]
        }

    def __snapshot__(self) -> Path | None:
        """Empty the buffer, so that the snapshot need not copy it."""
        self._sampler.hand_over()
        return self._open_file()

    def __check_restore__(self, file_then: Path | None) -> None:
        if path := file_then or self._open_file():
            raise RuntimeError(
                f"cannot restore: a recorder writes to {path}, and rows in a file "
                "cannot be taken back; record into memory instead"
            )

    def __discard__(self) -> None:
        """It was made after the snapshot, and so were all of its rows."""
        self._closed = True
        self._sampler.rows = 0
        for sink in self.sinks:
            if isinstance(sink, Memory):
                sink.clear()
                self.rows = 0

    def _open_file(self) -> Path | None:
        paths = (sink.output.path for sink in self.sinks if isinstance(sink, File))
        return None if self._closed else next(paths, None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        self.close(complete=error is None)

    def close(self, complete: bool = True) -> None:
        """Stop recording, and finish the file. Unless `complete`, it replaces no earlier one.

        Closing twice is harmless. Raises Mistake if the file cannot be written.
        """
        if self._closed:
            return
        self._closed = True
        atexit.unregister(self.close)
        if self._beginning:
            self._beginning.cancel()
        self._sampler.is_following = False
        try:
            self._sampler.hand_over()
            if complete and not self.rows:
                self._deliver(array("d"))
        except BaseException:
            complete = False
            raise
        finally:
            with ExitStack() as stack:
                for sink in self.sinks:
                    stack.callback(sink.close, complete)
        self._sim.periodic.discard(self._sampler)
        self._sim.periodic.discard(self._labeller)

    def to_dataframe(self, *, dates: bool = False) -> "pandas.DataFrame":
        """Return the rows so far, with `time` in seconds as the first column.

        With `dates`, a DatetimeIndex in the zone of the simulation's `start` takes that
        column's place. Raises ValueError for `dates` without a start, and for a Parquet
        file before `close`.
        """
        table = self._table()
        if dates:
            table.index = _dates(
                self._sim.date_at(warm_up_of(self._sim)), table.pop("time")
            )
        return table

    def plot(
        self, out: str | os.PathLike[str] | None = None, *, title: str | None = None
    ) -> "list[Axes]":
        """Draw the numbers so far under `title`, and return the axes, one for each unit.

        The figure is pyplot's, so a notebook shows it, and `pyplot.show()` in a script.
        With `out`, a .png, .svg or .pdf file, it is saved there instead.

        Raises ValueError for a file that cannot be written or is an input, and for rows
        in a Parquet file before `close`. Raises Mistake if the writing fails.
        """
        title = self._sampling() if title is None else title
        drawing = Drawing(self.columns, title, start_of_results(self._sim))
        table = self._table()
        for first in range(0, len(table), _DRAWN_AT_ONCE):
            rows = table.iloc[first : first + _DRAWN_AT_ONCE]
            drawing.add({name: rows[name].tolist() for name in rows.columns})
        if out is None:
            return show(drawing).axes
        with picture(Path(out), Inputs(self._sim)) as output:
            figure = save(drawing.figure, output)
            output.offer(complete=True)
        return figure.axes

    def _sampling(self) -> str:
        return f"{self.mode} every {spelled(self.every)}"

    def _table(self) -> "pandas.DataFrame":
        require("pandas", "a DataFrame", extra="study")
        import pandas

        self._sampler.hand_over()
        names, sink = ["time", *(column.name for column in self.columns)], self.sinks[0]
        if isinstance(sink, Memory):
            columns = sink.columns
            return pandas.DataFrame({name: columns.get(name, []) for name in names})
        path = sink.output.written if isinstance(sink, File) else None
        if not path and not self.rows:
            return pandas.DataFrame(columns=names)
        if path and isinstance(sink, CsvFile):
            # Before 3.1, pandas's own parser may miss the last digit.
            numbers = ["time", *(c.name for c in self.columns if c.is_number)]
            exact = dict.fromkeys(numbers, lambda text: float(text or "nan"))
            return pandas.read_csv(path, header=0, names=names, converters=exact)
        if path and isinstance(sink, ParquetFile) and self._closed:
            return pandas.read_parquet(path)
        raise ValueError(
            "these rows are in a file that is unfinished; close() it first"
        )

    def _schedule(self) -> None:
        if not self._closed:
            # Not at once: services start their computations when the run does.
            self._beginning = self._sim.at(self._sim.now, self._begin, priority=9)

    def _begin(self) -> None:
        # Not before the run, since a simulation may be built only to be looked at.
        for sink in self.sinks:
            if isinstance(sink, File):
                sink.claim()
        sampler = self._sampler
        if self.mode == "means":
            sampler.averages, finest = True, finest_period(self._sim)
            sampler.steps_per_row = _steps(self._period, finest)
            if finest is None:
                sampler.follow()
        sampler.interval = to_seconds(self._period // sampler.steps_per_row)
        self._set_limit()
        # Means are read after the physics, while the inputs of that step still hold.
        priority, first = (1, None) if self.mode == "means" else (10, 0)
        (ACCUMULATE if self.mode == "means" else SAMPLE).start(sampler, priority, first)
        if self._texts:
            LABEL.start(self._labeller, priority, first)

    def _set_limit(self) -> None:
        rows = _FRESH * (self._sim.speed or math.inf) / self.every
        self._sampler.limit = max(1, int(min(rows, self._sampler.capacity)))

    def _deliver(self, numbers: "array[float]") -> None:
        width = self._sampler.width
        count = len(numbers) // width
        found: Block = {
            c.name: numbers[at::width] for at, c in enumerate(self._numbers, 1)
        }
        texts = self._labeller.take(count) or [()] * len(self._texts)
        found |= {c.name: text for c, text in zip(self._texts, texts, strict=True)}
        block: Block = {"time": _since(warm_up_of(self._sim), numbers[::width])}
        block |= {column.name: found[column.name] for column in self.columns}
        for name, departure in self._departures.items():
            if departure.row is not None:
                block[name] = _cut_off(block[name], max(departure.row - self.rows, 0))
        self.rows += count
        for sink in self.sinks:
            sink.write(block)
        self._set_limit()


def _since(origin: float, times: "array[float]") -> "array[float]":
    return array("d", [round(each - origin, 9) for each in times]) if origin else times


def _cut_off(values: Sequence[Any], kept: int) -> Sequence[Any]:
    """The values with empty cells after the first `kept`."""
    missing = len(values) - kept
    if isinstance(values, array):
        return values[:kept] + array("d", [math.nan]) * missing
    return [*values[:kept], *[None] * missing]


def _dates(start: datetime, times: "pandas.Series[float]") -> "pandas.DatetimeIndex":
    """Unlike Python, pandas adds elapsed time to a date in a zone, not time on its clock."""
    import pandas

    # Nanoseconds would end in the year 2262.
    elapsed = (times.to_numpy(float) * 1e6).round().astype("timedelta64[us]")
    return pandas.TimedeltaIndex(elapsed, name="date") + start


def finest_period(sim: Simulation) -> int | None:
    """That of the model, in nanoseconds; None if it has only events."""
    return min(sim.periodic.periods(ignored=ONLOOKERS), default=None)


def drop_files(sim: Simulation) -> None:
    """Close the recorders that the scenario's code has made for files, before they write."""
    for recorder in sim.service(Recorders):
        if not isinstance(recorder.sinks[0], Memory):
            recorder.sinks = []
            recorder.close()


def usual_interval(sim: Simulation, until: float | None = None) -> float:
    """The model's finest period, or longer if that gives thousands of rows."""
    finest = to_seconds(finest_period(sim) or 0)
    if not until:
        return finest or 30.0
    fitting = (each for each in _ROUND_INTERVALS if until / each <= 1000)
    return max(finest, next(fitting, _ROUND_INTERVALS[-1]))


def interval_in_step(sim: Simulation, step: float) -> float:
    """About the model's finest period, but a whole part of `step` if the model has that."""
    period, periods = to_period(step, "the step"), sim.periodic.periods(ONLOOKERS)
    finest = min(periods)
    return to_seconds(period // _steps(period, finest) if period in periods else finest)


def _steps(period: int, finest: int | None) -> int:
    """Into how many equal steps a row's period is cut, each about the finest."""
    wanted = math.ceil(period / finest) if finest else _STEPS_WITHOUT_PERIODS
    return next(steps for steps in range(wanted, 0, -1) if period % steps == 0)
