"""The file of a sweep's finished rows, which lets an interrupted sweep resume."""

import hashlib
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

from ...support.diagnostics import writing
from .files import digest, named_files
from .jobs import Job, Result, Task
from .variants import Variant


class Journal:
    """Stores each finished row with all that it depends on, and finds it again.

    Without a path, it remembers nothing.
    """

    def __init__(self, path: Path | None, job: Job) -> None:
        self._path, self._job = path, job
        # Each file is read once, so that a whole sweep sees one state of it.
        self._digest = cache(digest)
        scenario = job.scenario
        self._named = [*named_files(scenario.tables, scenario.source.path.parent)]
        places = scenario.source.path, scenario.project.import_paths, job.folder
        self._shared = _hash(job.version, job.until, scenario.source.text, places)
        self._results = {k: r for k, r in self._read() if not self.changed(r.reads)}

    def files_of(self, variant: Variant) -> list[str]:
        return [*self._named, *named_files(variant, self._job.folder)]

    def changed(self, reads: Mapping[str, str | None]) -> list[str]:
        return [path for path, was in reads.items() if self._digest(path) != was]

    def find(self, task: Task) -> Result | None:
        return self._results.get(self._key(task))

    def add(self, task: Task, result: Result) -> None:
        if self._path:
            line = json.dumps([self._key(task), result.figures, result.reads])
            with writing(self._path), self._path.open("a", encoding="ascii") as file:
                # The leading newline separates this from a line that a crash may have
                # cut short.
                file.write(f"\n{line}")
                file.flush()
                os.fsync(file.fileno())

    def _key(self, task: Task) -> str:
        files = list(map(self._digest, self.files_of(task.variant)))
        return _hash(self._shared, list(task.variant.items()), task.backend, files)

    def _read(self) -> Iterator[tuple[str, Result]]:
        if self._path and self._path.exists():
            for line in self._path.read_bytes().splitlines():
                with suppress(ValueError, TypeError):
                    key, figures, reads = json.loads(line)
                    yield key, Result(figures, reads=dict(reads))


def _hash(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()
