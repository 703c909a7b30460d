"""One run of a scenario, as `psigene run` does it: outputs, progress, signals."""

import signal
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from ..runtime import Simulation
from ..support.diagnostics import shown
from .inputs import Inputs, named_files
from .plots import Drawing, Plot, picture
from .recorder import Recorder, Recorders, usual_interval
from .scenarios.places import Places
from .scenarios.scenario import Scenario
from .sinks import File, Memory, Sink, file_sink
from .summaries import Summary
from .times import spelled
from .warm_up import start_of_results, warm_up_of


@dataclass(frozen=True)
class Outcome:
    """How a run ended: the text to show, and the signal that cut it short, if any."""

    summary: str
    signal: int | None  # the one that ended the run early


def run(
    scenario: Scenario,
    sim: Simulation,
    until: float | None,
    out: Path | None = None,
    plot: Path | None = None,
    opened: Iterable[str] = (),
    monthly: bool = False,
) -> Outcome:
    """Run `sim`, which was assembled from `scenario`, and finish its files come what may.

    `opened` are the files that were read to build it.
    """
    named = named_files(scenario.tables, scenario.source.path.parent)
    inputs = Inputs(sim, [*opened, *named])
    recorder = _record(scenario, sim, until, out, plot, inputs) if out or plot else None
    summary = None
    if scenario.settings.figures or monthly:
        summary = Summary(scenario, sim, monthly=monthly, until=_length(sim, until))
    with ExitStack() as stack:
        for each in sim.service(Recorders):
            stack.enter_context(each)
        began = time.perf_counter()
        # A recorder begins after the warm-up, and then needs another program anyway.
        is_one_program = not (sim.service(Recorders) or sim.speed)
        scenario.warm(sim, (until or 0.0) if is_one_program else 0.0)
        signals = stack.enter_context(_stopping_on_sigterm(sim))
        try:
            with scenario.blaming(sim), _progress(sim, until):
                sim.run(until)
        except KeyboardInterrupt:
            signals.append(signal.SIGINT)
        wall = time.perf_counter() - began
        how = ", compiled" if sim.is_compiled else ""
        for each in sim.service(Recorders):
            each.close(complete=not signals)
    verb = "interrupted after" if signals else "simulated"
    span = spelled(sim.now - warm_up_of(sim))
    if warm_up_of(sim):
        how += f", after a warm-up of {spelled(warm_up_of(sim))}"
    lines = [f"{verb} {span} of {len(sim.registry)} objects in {wall:.2f} s{how}"]
    if sim.speed:
        lines.append(f"missed {sim.missed_deadlines} deadlines")
    if recorder:
        lines += _written(recorder)
    if summary:
        lines += ["", str(summary)]
    return Outcome("\n".join(lines), signals[0] if signals else None)


def recorder_for(scenario: Scenario, sim: Simulation, until: float | None) -> Recorder:
    """The one that the scenario's code has made, or else one from its settings."""
    settings, places = scenario.settings, Places(scenario.source)
    recorders = sim.service(Recorders)
    if not recorders:
        with places.at("record", "columns"):
            every = settings.every or usual_interval(sim, _length(sim, until))
            Recorder(sim, settings.columns, every, settings.mode)
        places.report.raise_if_failed()
    return recorders[0]


def _length(sim: Simulation, until: float | None) -> float | None:
    return None if until is None else until - warm_up_of(sim)


def _record(
    scenario: Scenario,
    sim: Simulation,
    until: float | None,
    out: Path | None,
    plot: Path | None,
    inputs: Inputs,
) -> Recorder:
    recorder, places = recorder_for(scenario, sim, until), Places(scenario.source)
    sinks: list[Sink] = [s for s in recorder.sinks if not isinstance(s, Memory)]
    if out:
        with places.at("--out"):
            sinks.append(file_sink(out, inputs))
    if plot:
        with places.at("--plot"):
            title = f"{scenario.source.path.stem}: {recorder.mode} every {spelled(recorder.every)}"
            drawing = Drawing(recorder.columns, title, start_of_results(sim))
            sinks.append(Plot(picture(plot, inputs), drawing))
    places.report.raise_if_failed()
    recorder.sinks = sinks
    return recorder


def _written(recorder: Recorder) -> Iterator[str]:
    size = f": {recorder.rows} rows, {len(recorder.columns) + 1} columns"
    for sink in recorder.sinks:
        if isinstance(sink, File) and (path := sink.output.written):
            yield f"wrote {shown(path)}{'' if isinstance(sink, Plot) else size}"


@contextmanager
def _stopping_on_sigterm(sim: Simulation) -> Iterator[list[int]]:
    received: list[int] = []

    def stop(number: int, frame: object) -> None:
        received.append(number)
        sim.post(sim.stop)

    with ExitStack() as stack:
        # Only the main thread may set a signal handler.
        with suppress(ValueError):
            stack.callback(
                signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, stop)
            )
        yield received


@contextmanager
def _progress(sim: Simulation, until: float | None) -> Iterator[None]:
    """A thread looks at the time now and then, so the run has no events for it."""
    done = threading.Event()
    watcher = threading.Thread(target=_show, args=(sim, until, done), daemon=True)
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()


def _show(sim: Simulation, until: float | None, done: threading.Event) -> None:
    if not sys.stderr.isatty() or done.wait(0.5):
        return
    with suppress(ModuleNotFoundError):  # the run matters more than its bar
        from tqdm import tqdm

        shape = "{l_bar}{bar}| {elapsed}<{remaining}" if until else "{desc} {elapsed}"
        origin = warm_up_of(sim)
        with tqdm(
            total=_length(sim, until),
            initial=sim.now - origin,
            bar_format=shape,
            leave=False,
        ) as bar:
            while not done.wait(0.2):
                bar.set_description_str(spelled(sim.now - origin), refresh=False)
                bar.update(sim.now - origin - bar.n)
