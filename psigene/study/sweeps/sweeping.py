"""A sweep from start to end: check, run, write."""

import os
from collections.abc import Container, Iterable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...runtime import Backend, Duration, Simulation
from ...support.diagnostics import Mistake
from ..attributes import attributes_of
from ..inputs import Inputs
from ..outputs import Output
from ..plots import picture
from ..scenarios.objects import Assembly
from ..scenarios.places import Places
from ..scenarios.scenario import Scenario
from ..summary import Summary
from ..values import duration
from .chart import chart
from .jobs import Job
from .journal import Journal
from .results import Results
from .rows import Rows
from .variants import LABELS, Listed, check_remarks, expand, is_target, names_in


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

    A variant that fails is a row with its error, and earlier files at `out` and `plot`
    then stay. What is wrong with all variants raises Mistake. With `out`, a journal
    beside it lets a later call resume a sweep that was interrupted.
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
    sim = scenario.build(backend="python")
    _check_names(job, sim, names_in(every), vary or {})
    rows = Rows(job, every, backend or settings.backend)
    listed = [os.fspath(variants)] if isinstance(variants, str | os.PathLike) else []
    table, image = _outputs(scenario, out, plot, Inputs(sim, [*rows.files, *listed]))
    outputs = [each for each in (table, image) if each]
    with ExitStack() as stack:
        for output in outputs:
            stack.enter_context(output)
        paths = [output.path for output in outputs]
        journal = Journal(job, rows.files, paths) if table else None
        try:
            rows.finish(workers or _processors(), cluster, journal, outputs, progress)
        except BaseException:
            if table and rows.done:
                with suppress(Mistake):  # The first error is the one to tell.
                    _write(rows.results(), table)
            raise
        results = rows.results()
        if table and journal:
            _write(results, table)
            journal.delete()
            table.offer(complete=not results.failed)
        if image:
            chart(results, image, scenario.source.path.stem)
            image.offer(complete=not results.failed)
    return replace(results, files=[each.written for each in outputs if each.written])


def _end(scenario: Scenario, until: Duration | str | None) -> float:
    if until is None:
        return scenario.end()
    try:
        return duration(f"{until} s" if isinstance(until, int | float) else until)
    except ValueError as error:
        raise Mistake(f"until: {error}") from None


def _check_names(
    job: Job, sim: Simulation, names: list[str], vary: Container[str]
) -> None:
    assembly = Assembly(Places(job.scenario.source), job.folder, sim)
    assembly.adopt()
    options = {name: "--vary" if name in vary else "--variants" for name in names}
    names = [name for name in names if name not in LABELS]
    targets = [name for name in names if name in vary or is_target(name)]
    assembly.check_targets({name: options[name] for name in targets})
    if remarks := [name for name in names if name not in targets]:
        classes: dict[str, type] = {sim.name_of(obj): type(obj) for obj in sim}
        known = {name: attributes_of(cls) for name, cls in classes.items()}
        figures = [figure.name for figure in job.scenario.settings.figures]
        check_remarks(remarks, known, [*figures, "error"])
        if not targets and "seed" not in options:
            help = "head a column OBJECT.ATTRIBUTE"
            raise Mistake(f"--variants {remarks[0]}: no object is named", help=help)
    Summary(job.scenario, sim, job.until)


def _outputs(
    scenario: Scenario, out: Any, plot: Any, inputs: Inputs
) -> tuple[Output | None, Output | None]:
    places, table, image = Places(scenario.source), None, None
    with places.at("--out"):
        table = None if out is None else Output(Path(out), [".csv"], inputs)
    with places.at("--plot"):
        image = None if plot is None else picture(Path(plot), inputs)
    places.report.raise_if_failed()
    return table, image


def _write(results: Results, table: Output) -> None:
    with table.writing_whole() as draft:
        draft.write_bytes(results.to_csv().encode())


def _processors() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
