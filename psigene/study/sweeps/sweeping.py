"""A sweep from start to end: check, run, write."""

import os
from collections.abc import Container, Iterable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

from ...runtime import Backend, Duration, Simulation
from ...support.diagnostics import Mistake
from ...support.processes import processors
from ..attributes import attributes_of
from ..inputs import Inputs
from ..outputs import Output
from ..plots import picture
from ..scenarios.objects import Assembly
from ..scenarios.places import Places
from ..scenarios.scenario import Scenario
from ..summaries import Summary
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
    until: Duration | date | None = None,
    warm_up: Duration | None = None,
    monthly: bool = False,
    backend: Backend | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    out: str | os.PathLike[str] | None = None,
    plot: str | os.PathLike[str] | None = None,
    progress: bool = True,
) -> Results:
    """Run variants of `scenario`, which may be a path, and return the table of its figures.

    Each variant is run at each point of the grid, and with each seed.

    - `vary`: the grid, as lists of values by `"object.attribute"`.
    - `variants`: a CSV file with a row for each variant, or a list of dicts.
    - `seeds`: how many seeds to run, from the scenario's upwards.
    - `until`, `warm_up`, `backend`: these replace the scenario's. `until` may be a date.
    - `monthly`: whether to add a column for each figure and month.
    - `workers`: how many processes to use; by default one a core.
    - `cluster`: the address of a Dask scheduler, in place of `workers`.
    - `out`: a .csv file for the table. With it, an interrupted sweep can resume.
    - `plot`: a .png, .svg or .pdf file for a chart of the figures.
    - `progress`: whether to show a progress bar.

    A variant that fails is a row with its error, and earlier files at `out` and `plot`
    then stay. Raises Mistake for what is wrong with all variants.
    """
    if not isinstance(scenario, Scenario):
        scenario = Scenario.load(scenario)
    if workers is not None and cluster is not None:
        raise Mistake("--workers does not go with --cluster, which has its own")
    if workers is not None and workers < 1:
        raise Mistake("--workers must be at least 1")
    settings = scenario.with_warm_up(warm_up).settings
    settings = replace(settings, summary_monthly=monthly or settings.summary_monthly)
    scenario = replace(scenario, settings=settings)
    seeded = None if seeds is None else range(settings.seed, settings.seed + seeds)
    every = expand(variants, vary or {}, seeded)
    sim = scenario.build(backend="python", warm_up=0)
    job = Job(scenario, scenario.end(sim, until), Path.cwd())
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
            rows.finish(workers or processors(), cluster, journal, outputs, progress)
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
    Summary(job.scenario, sim, until=job.until)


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
