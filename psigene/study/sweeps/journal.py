"""The file of a sweep's finished rows, which lets an interrupted sweep resume."""

import hashlib
import json
import os
import pickle
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from ...support.diagnostics import writing
from ..outputs import PARTIAL
from .jobs import Job, Result, Task

_SUFFIX = ".journal"


class Journal:
    """Its first line stands for the job and its files, and each further one is a row.

    `files` are those that values name. They count besides the project's, but for `outputs`.
    """

    def __init__(self, job: Job, files: Iterable[str], outputs: list[Path]) -> None:
        self._path = outputs[0].with_name(outputs[0].name + _SUFFIX)
        scenario, project = job.scenario, job.scenario.project
        found = [file for home in project.import_paths for file in _files_in(home)]
        stamps = _stamps({*found, *files} - set(map(str, outputs)))
        options = (
            job.until,
            scenario.settings.warm_up,
            scenario.settings.summary_monthly,
        )
        facts = job.version, options, job.folder, scenario.source.text, stamps
        self._heading = hashlib.sha256(ascii(facts).encode()).hexdigest()

    def exists(self) -> bool:
        return self._path.exists()

    def find(self, tasks: dict[int, Task]) -> dict[int, Result]:
        """The stored results of these tasks; none if the job or a file has changed."""
        with writing(self._path):
            heading, *lines = self._path.read_bytes().split(b"\n")
        stored = {}
        for line in lines if heading == self._heading.encode() else ():
            with suppress(ValueError, TypeError):  # A crash has cut it short.
                key, figures = json.loads(line)
                stored[key] = Result(figures)
        keys = {number: _key(task) for number, task in tasks.items()}
        return {number: stored[key] for number, key in keys.items() if key in stored}

    def add(self, task: Task, result: Result) -> None:
        with writing(self._path), self._path.open("ab") as file:
            heading = "" if file.tell() else self._heading
            file.write(
                f"{heading}\n{json.dumps([_key(task), result.figures])}".encode()
            )
            file.flush()
            os.fsync(file.fileno())

    def delete(self) -> None:
        with writing(self._path):
            self._path.unlink(missing_ok=True)


def _key(task: Task) -> str:
    """A pickle holds the whole of a value, where `repr` may leave most of it out."""
    parts = [pickle.dumps(item) for item in task.variant.items()]
    return hashlib.sha256(b"".join([task.backend.encode(), *parts])).hexdigest()


def _files_in(home: Path) -> Iterator[str]:
    """Hidden files, caches, virtual environments, journals and drafts are left out."""
    for folder, folders, names in os.walk(home):
        if "pyvenv.cfg" in names and folder != str(home):
            folders.clear()
            continue
        folders[:] = [f for f in folders if not f.startswith((".", "__pycache__"))]
        for name in names:
            if not (name.startswith(".") or name.endswith(_SUFFIX) or PARTIAL in name):
                yield os.path.join(folder, name)


def _stamps(files: set[str]) -> list[tuple[str, int, int]]:
    """The size and time of each, except a log that this process's output is sent to."""
    logs, stamps = [os.fstat(1), os.fstat(2)], []
    for file in sorted(files):
        with suppress(OSError):
            status = os.stat(file)
            if not any(os.path.samestat(status, log) for log in logs):
                stamps.append((file, status.st_size, status.st_mtime_ns))
    return stamps
