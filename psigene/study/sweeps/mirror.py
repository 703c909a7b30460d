"""A copy of the user's files on another machine, laid out as they are at home."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...generator.project import Project
from .jobs import Job


class Mirror:
    """Writes a job's files into a folder, and points the job's paths at those copies.

    Without a folder, it leaves every path as it is.
    """

    def __init__(self, folder: str, files: Mapping[str, bytes]) -> None:
        self._folder, self._files = folder, files

    def unpack(self, job: Job) -> Job:
        """Write the files, and return the job as it is to be run here."""
        if not self._folder:
            return job
        for name, content in self._files.items():
            path = self._image(Path(name))
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        image, scenario, project = self._image, job.scenario, job.scenario.project
        for folder in (job.folder, scenario.source.path.parent):
            image(folder).mkdir(parents=True, exist_ok=True)
        moved = Project(
            image(project.root),
            tuple(map(image, project.bindings)),
            tuple(map(image, project.import_paths)),
            tuple(map(image, project.catalogs)),
            image(project.output),
        )
        scenario = replace(
            scenario,
            source=replace(scenario.source, path=image(scenario.source.path)),
            project=moved,
            tables=self.redirect(scenario.tables),
            checked=set(map(image, scenario.checked)),
        )
        return replace(job, scenario=scenario, folder=image(job.folder))

    def redirect(self, value: Any) -> Any:
        """Let the absolute paths in a value point at their images."""
        if isinstance(value, dict):
            return {key: self.redirect(each) for key, each in value.items()}
        if isinstance(value, list):
            return list(map(self.redirect, value))
        if isinstance(value, str | Path) and os.path.normpath(value) in self._files:
            return type(value)(self._image(Path(value)))
        return value

    def at_home(self, text: str) -> str:
        return text.replace(self._folder, "")

    def _image(self, path: Path) -> Path:
        return Path(self._folder, path.relative_to(path.anchor))
