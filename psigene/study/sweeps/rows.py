"""Getting a sweep's rows, from its journal and from workers."""

import logging
import math
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cache
from pathlib import Path

from ...runtime import Backend
from ...support.diagnostics import Mistake, shown
from ..inputs import named_files
from ..outputs import Output
from .cluster import ClusterPool
from .files import digest
from .jobs import Job, Pool, Result, Task
from .journal import Journal
from .results import Results
from .variants import Variant, names_in, overrides_of
from .workers import LocalPool

_MOST_TRIALS = 5
_log = logging.getLogger("psigene")


class Rows:
    """The results of a sweep's variants, by their numbers."""

    def __init__(self, job: Job, variants: list[Variant], backend: Backend) -> None:
        self._job, self._variants, self._backend = job, variants, backend
        self.done: dict[int, Result] = {}
        self._reused = 0
        self._outputs: list[Output] = []
        # Each file is read once, so that a whole sweep sees one state of it.
        self._digest = cache(digest)
        source = job.scenario.source.path
        self.files = {
            str(source),
            *named_files(job.scenario.tables, source.parent),
            *named_files(list(map(overrides_of, variants)), job.folder),
        }
        """The scenario, and the files that values name."""

    def finish(
        self,
        workers: int,
        cluster: str | None,
        journal: Journal | None,
        outputs: list[Output],
        progress: bool,
    ) -> None:
        """Run the variants. Raises Mistake if one of them reads one of `outputs`."""
        self._outputs = outputs
        with ExitStack() as stack:
            pool: Pool = stack.enter_context(closing(LocalPool(self._job, workers)))
            if cluster is not None:
                trial = self._trial(pool, "python")
                pool = stack.enter_context(closing(ClusterPool(self._job, cluster)))
                pool.bring([*trial.reads, *self.files])
            if self._backend == "compiled" and (workers > 1 or cluster is not None):
                # One worker compiles first, so that the others find its kernel on the
                # disk.
                self._trial(pool, "compiled")
            if journal and journal.exists():
                self._resume(journal, pool)
            tasks, size = self._waiting(), len(self._variants)
            advance = stack.enter_context(_bar(size, self._reused, progress))
            for number, result in pool.run(tasks):
                self.done[number] = self._accepted(result)
                # A failure is not stored, since its cause may be gone by the next time.
                if journal and not result.error:
                    journal.add(tasks[number], result)
                advance()

    def results(self) -> Results:
        """Those that are done."""
        inputs = names_in(self._variants)
        # Only a run tells the months, and the objects that a wildcard has matched.
        named = (name for _, each in sorted(self.done.items()) for name in each.figures)
        stated = [figure.name for figure in self._job.scenario.settings.figures]
        figures = list(dict.fromkeys(named)) or stated
        rows = [
            {name: self._variants[number].get(name) for name in inputs}
            | dict.fromkeys(figures, None if result.error else math.nan)
            | dict(result.figures)
            | {"error": result.error}
            for number, result in sorted(self.done.items())
        ]
        return Results(inputs, figures, rows, self._backend, self._reused)

    def _waiting(self) -> dict[int, Task]:
        tasks = enumerate(Task(variant, self._backend) for variant in self._variants)
        return {number: task for number, task in tasks if number not in self.done}

    def _resume(self, journal: Journal, pool: Pool) -> None:
        """One row is worked out again, to notice a change in a database or a library."""
        tasks = self._waiting()
        cause = "its variants, its options or the project's files have changed"
        if found := journal.find(tasks):
            number = max(found)
            [(_, again)] = pool.run({number: tasks[number]})
            # As text, a figure that is NaN equals itself.
            if repr(self._accepted(again).figures) == repr(found[number].figures):
                self.done, self._reused = found, len(found)
                return
            cause = f"variant {number + 1} now gives another row"
        _log.warning("the interrupted sweep starts afresh, since %s", cause)
        journal.delete()

    def _trial(self, pool: Pool, backend: Backend) -> Result:
        """The first moments of a variant that works, sought all over the sweep."""
        tasks = list(self._waiting().values())
        for task in tasks[:: -(-len(tasks) // _MOST_TRIALS)]:
            [(_, result)] = pool.run({0: Task(task.variant, backend, is_trial=True)})
            if not self._accepted(result).error:
                break
        return result

    def _accepted(self, result: Result) -> Result:
        if result.is_fatal:
            raise Mistake(result.error)
        for path, seen in result.reads.items():
            if self._digest(path) != seen:
                raise Mistake(
                    f"a worker found {shown(Path(path))} other than it was here",
                    help="if it changed during the sweep, run that again; "
                    "on a cluster, have the model open it by a relative path",
                )
        if self._outputs and result.reads.keys() - self._outputs[0].inputs.paths:
            for output in self._outputs:
                output.inputs.paths.update(result.reads)
                output.spare_inputs()
        return result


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
