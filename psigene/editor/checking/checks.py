"""Doing to one open file what `psigene check` does, and then outlining what it can name."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from ...generator import pipeline
from ...generator.binder.binder import Binder
from ...generator.binder.model import Model
from ...generator.catalog import Catalog
from ...generator.emit.templates import Templates
from ...generator.pedit import Bind, BindingFile, Text, read_bindings
from ...generator.project import Project
from ...study.scenarios.models import bindings_behind
from ...study.scenarios.scenario import check_scenario
from ...support.collector import collector_paused
from ...support.diagnostics import (
    Diagnostic,
    Mistake,
    Report,
    Reported,
    Source,
    reading_unsaved,
)
from ..documents import is_installed, model_of
from ..outline import ClassOutline, Outline
from ..sketch import sketch_bindings
from .importer import KeptImporter
from .messages import Checked, Request
from .outlining import outline_classes


@dataclass
class _Saved:
    """What is true of the saved files, until one of them changes."""

    project: Project
    disk_changes: int
    current_bindings: set[Path] = field(default_factory=set)
    classes_by_model: dict[str, dict[str, ClassOutline]] = field(default_factory=dict)

    @cached_property
    def patterns(self) -> dict[str, Path]:
        found: dict[str, Path] = {}
        with suppress(Mistake):
            for shelf in Catalog(self.project.catalogs, Report()).shelves():
                found = shelf.descriptions | found
        return found


class Checks:
    """Answers the requests for one project, and keeps what the next can use again."""

    def __init__(
        self, announce: Callable[[str | None], None], watch: Callable[[Path], None]
    ) -> None:
        self._announce, self._watch = announce, watch
        self._importer: KeptImporter | None = None
        self._saved: _Saved | None = None

    def answers(self, request: Request) -> Iterator[Checked | Outline]:
        """The diagnostics go first, so that they do not wait for the outline."""
        for folder in request.whole.parents:
            self._watch(folder / "pyproject.toml")
        try:
            check = self._check_for(request)
        except Mistake as mistake:
            yield from (Checked(mistake.diagnostics, []), Outline())
            return
        with reading_unsaved(check.unsaved()), collector_paused():
            yield Checked(check.diagnostics(), check.importer.asked)
            outline = check.outline()
            for file in outline.files:
                self._watch(file)  # An included file may be missing, and appear later.
            yield outline

    def _check_for(self, request: Request) -> "_Check":
        if self._saved is None or self._saved.disk_changes != request.disk_changes:
            self._saved = _Saved(Project.around(request.root), request.disk_changes)
        project = self._saved.project
        if self._importer is None:
            self._importer = KeptImporter(project.import_paths, self._announce)
        self._importer.fatal, self._importer.asked = request.fatal, []
        kinds = {".bind": _BindingCheck, ".toml": _ScenarioCheck}
        kind = kinds.get(request.path.suffix.lower(), _Check)
        return kind(request, project, self._importer, self._saved)


@dataclass
class _Check:
    """The check of a description, which those of the other files build on."""

    request: Request
    project: Project
    importer: KeptImporter
    saved: _Saved

    def unsaved(self) -> dict[Path, str]:
        return self.request.texts

    def diagnostics(self) -> list[Diagnostic]:
        report = Report()
        try:
            with report.collecting():
                self._run(report)
        except Mistake as too_many:
            return too_many.diagnostics
        return report.diagnostics

    def outline(self) -> Outline:
        outline = Outline(patterns=self.saved.patterns)
        with suppress(Mistake, Reported):
            self._add_classes(outline)
        return outline

    def _run(self, report: Report) -> None:
        pipeline.check_description(self.request.path, report)

    def _add_classes(self, outline: Outline) -> None:
        """A description names none."""

    def _model_despite_mistakes(self, file: BindingFile) -> Model:
        return pipeline.bind(file, self.project, self.importer, _Unheard())


class _BindingCheck(_Check):
    _bound: tuple[BindingFile, Model] | None = None

    def diagnostics(self) -> list[Diagnostic]:
        every, path = super().diagnostics(), self.request.path
        if self.request.whole == path or self._bound is None:
            return every
        return [each for each in every if _concerns(each, path)]

    def _run(self, report: Report) -> None:
        file = read_bindings(self.request.whole, report)
        self._bound = file, pipeline.bind(file, self.project, self.importer, report)
        if not report.failures:
            # The module's code is not written out, since that step finds no mistakes.
            pipeline.output_of(file.path, self.project, source="")

    def _add_classes(self, outline: Outline) -> None:
        sketch = sketch_bindings(Source.read(self.request.whole))
        outline.files = [sketch.path, *sketch.included]
        if self._bound:
            file, model = self._bound
            parsed = {each.pattern for each in file.binds}
            self._bind_also([b for b in sketch.binds if b.pattern not in parsed], model)
        else:
            model = self._model_despite_mistakes(sketch)
        outline.classes = outline_classes(model, self.importer.holds)

    def _bind_also(self, dropped: list[Bind], model: Model) -> None:
        """The parser drops a block that has a syntax error, with all that it generates."""
        if dropped:
            catalog = Catalog(self.project.catalogs, report := _Unheard())
            Binder(model, catalog, Templates(catalog).expand, report).bind(dropped)


class _ScenarioCheck(_Check):
    _file: BindingFile | None = None  # what the scenario's classes come from

    def unsaved(self) -> dict[Path, str]:
        """A scenario runs on what is generated from the saved bindings."""
        return {self.request.path: self.request.texts[self.request.path]}

    def _run(self, report: Report) -> None:
        if model := model_of(Source.read(self.request.path)):
            self._file = self._file_behind(model)
            for name in self._file.modules:
                self.importer.load(name)
        check_scenario(self.request.path, self.saved.current_bindings)

    def _file_behind(self, model: Text) -> BindingFile:
        near = self.request.path.parent
        for path in bindings_behind([model.text], self.project, near):
            return sketch_bindings(Source.read(path))
        # The model may also be a module that the user has written.
        name = f"{model.text.replace('.', '/')}.py"
        is_there = any((home / name).is_file() for home in self.project.import_paths)
        return BindingFile(
            Path(name), [model] if is_there or is_installed(model) else []
        )

    def _add_classes(self, outline: Outline) -> None:
        if self._file:
            known, key = self.saved.classes_by_model, str(self._file.path)
            if key not in known:
                model = self._model_despite_mistakes(self._file)
                known[key] = outline_classes(model, self.importer.holds)
            outline.classes = known[key]


class _Unheard(Report):
    """Goes on after any number of mistakes, and keeps none."""

    def add(self, mistake: Mistake) -> None:
        self.failures += 1


def _concerns(diagnostic: Diagnostic, path: Path) -> bool:
    places = diagnostic.place, diagnostic.context and diagnostic.context[1]
    return any(place and place.source.path == path for place in places)
