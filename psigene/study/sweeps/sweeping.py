"""A sweep from start to end: check, resume, run, write."""

import os
import sys
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from ...runtime import Backend, Duration
from ...support.atomic import write_atomically
from ...support.diagnostics import Mistake, shown, writing
from ..plots import check_picture
from ..scenarios.objects import Assembly
from ..scenarios.places import Places
from ..scenarios.scenario import Scenario
from ..sinks import check_destination
from ..summary import Summary
from ..values import duration
from .chart import chart
from .cluster import ClusterPool
from .jobs import Job, Pool, Result, Task
from .journal import Journal
from .results import Results
from .variants import Listed, Variant, expand, names_in, overrides_of
from .workers import LocalPool

_MOST_TRIALS = 5


def sweep(
    scenario: Scenario | str | os.PathLike[str],
    vary: Mapping[str, Iterable[Any]] | None = None,
    *,
    variants: Listed | None = None,
    seeds: int | None = None,
    until: Duration | str | None = None,
    backend: Backend | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    out: str | os.PathLike[str] | None = None,
    plot: str | os.PathLike[str] | None = None,
    progress: bool = True,
) -> Results:
    """Run each of `variants` at each point of the grid `vary`, with `seeds` seeds.

    A variant that fails is a row with its error. What is wrong with all of them raises
    Mistake. With `out`, a journal beside it lets a later call reuse finished rows.
    """
    if not isinstance(scenario, Scenario):
        scenario = Scenario.load(scenario)
    if workers is not None and cluster is not None:
        raise Mistake("--workers does not go with --cluster, which has its own")
    if workers is not None and workers < 1:
        raise Mistake("--workers must be at least 1")
    settings = scenario.settings
    seeded = None if seeds is None else range(settings.seed, settings.seed + seeds)
    every = expand(variants, vary or {}, seeded)
    job = Job(scenario, _end(scenario, until), Path.cwd())
    _check_names(job, names_in(every), vary or {})
    journal = Journal(None if out is None else Path(f"{os.fspath(out)}.journal"), job)
    inputs = [path for variant in every for path in journal.files_of(variant)]
    if isinstance(variants, str | os.PathLike):
        inputs.append(os.fspath(variants))
    _check_outputs(scenario, out, plot, inputs)
    run = _Sweep(job, every, journal, backend or settings.backend)
    if run.waiting():
        run.finish(workers or _processors(), cluster, progress)
    results = run.results()
    if out is not None:
        _spare(Path(out), {path for done in run.done.values() for path in done.reads})
        with writing(Path(out)):
            write_atomically(Path(out), results.to_csv())
    if plot is not None:
        chart(results, Path(plot), scenario.source.path.stem)
    return results


class _Sweep:
    def __init__(
        self, job: Job, variants: list[Variant], journal: Journal, backend: Backend
    ) -> None:
        self._job, self._variants, self._journal = job, variants, journal
        self._backend = backend
        found = (journal.find(Task(variant, backend)) for variant in variants)
        self.done = {number: result for number, result in enumerate(found) if result}
        self._reused = len(self.done)

    def waiting(self) -> dict[int, Task]:
        tasks = enumerate(Task(variant, self._backend) for variant in self._variants)
        return {number: task for number, task in tasks if number not in self.done}

    def finish(self, workers: int, cluster: str | None, progress: bool) -> None:
        with ExitStack() as stack:
            size = len(self._variants)
            advance = stack.enter_context(_bar(size, self._reused, progress))
            pool: Pool = stack.enter_context(closing(LocalPool(self._job, workers)))
            if cluster is not None:
                trial = self._trial(pool, "python")
                pool = stack.enter_context(closing(ClusterPool(self._job, cluster)))
                named = {p for v in self._variants for p in self._journal.files_of(v)}
                pool.bring([*trial.reads, *named, str(self._job.scenario.source.path)])
            if self._backend == "compiled" and (workers > 1 or cluster is not None):
                # One worker compiles first, so that the others find its kernel on the
                # disk.
                self._trial(pool, "compiled")
            tasks = self.waiting()
            for number, result in pool.run(tasks):
                self.done[number] = self._accepted(result)
                # A failure is not stored, since its cause may be gone by the next time.
                if not result.error:
                    self._journal.add(tasks[number], result)
                advance()

    def results(self) -> Results:
        inputs = names_in(self._variants)
        figures = [figure.name for figure in self._job.scenario.settings.figures]
        rows = [
            {name: variant.get(name) for name in inputs}
            | dict.fromkeys(figures)
            | dict(zip(figures, self.done[number].figures, strict=False))
            | {"error": self.done[number].error}
            for number, variant in enumerate(self._variants)
        ]
        return Results(inputs, figures, rows, self._backend, self._reused)

    def _trial(self, pool: Pool, backend: Backend) -> Result:
        """The first moments of a variant that works, sought all over the sweep."""
        tasks = list(self.waiting().values())
        for task in tasks[:: -(-len(tasks) // _MOST_TRIALS)]:
            [(_, result)] = pool.run({0: Task(task.variant, backend, is_trial=True)})
            if not self._accepted(result).error:
                break
        return result

    def _accepted(self, result: Result) -> Result:
        if result.is_fatal:
            raise Mistake(result.error)
        if changed := self._journal.changed(result.reads):
            raise Mistake(
                f"a worker found {shown(Path(changed[0]))} other than it was here",
                help="if it changed during the sweep, run that again; "
                "on a cluster, have the model open it by a relative path",
            )
        return result


def _end(scenario: Scenario, until: Duration | str | None) -> float:
    if until is None:
        return scenario.end()
    try:
        return duration(f"{until} s" if isinstance(until, int | float) else until)
    except ValueError as error:
        raise Mistake(f"until: {error}") from None


def _check_names(job: Job, names: list[str], vary: Container[str]) -> None:
    sim = job.scenario.build(backend="python")
    places = Places(job.scenario.source)
    assembly = Assembly(places, job.folder, sim)
    assembly.adopt()
    options = {name: "--vary" if name in vary else "--variants" for name in names}
    assembly.check_targets(overrides_of(options))
    Summary(job.scenario, sim, job.until)


def _check_outputs(scenario: Scenario, out: Any, plot: Any, inputs: list[str]) -> None:
    places = Places(scenario.source)
    if out is not None:
        with places.at("--out"):
            check_destination(Path(out), [".csv"])
            _spare(Path(out), set(inputs))
    if plot is not None:
        with places.at("--plot"):
            check_picture(Path(plot))
    places.report.raise_if_failed()


def _spare(out: Path, inputs: Iterable[str]) -> None:
    if os.path.realpath(out) in map(os.path.realpath, inputs):
        raise Mistake(f"--out would replace {shown(out)}, which the sweep reads")


def _processors() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@contextmanager
def _bar(total: int, done: int, is_wanted: bool) -> Iterator[Callable[[], object]]:
    bar = None
    if is_wanted and sys.stderr.isatty():
        with suppress(ModuleNotFoundError):  # the sweep matters more than its bar
            from tqdm import tqdm

            # Every variant is drawn at once, since the next may take a long time.
            bar = tqdm(
                total=total,
                initial=done,
                unit="variant",
                leave=False,
                mininterval=0,
                miniters=1,
            )
    if bar is None:
        yield lambda: None
    else:
        with bar:
            yield bar.update
