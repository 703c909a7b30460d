"""A scenario: read once, and built into any number of simulations."""

import os
import sys
import zlib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from pathlib import Path
from types import ModuleType
from typing import Any

from ...generator.project import Project, parse_toml
from ...runtime import Backend, Duration, Simulation
from ...support.diagnostics import MAX_FILE_BYTES, Mistake, Source, shown, suggest
from ..columns import select
from ..times import read_date, read_time, seconds_until, spelled
from ..values import Unfit, duration, python_scalar, with_unit
from ..warm_up import WarmUp
from . import models
from .blame import as_mistake
from .objects import Assembly
from .places import Places
from .settings import KEYS, Settings, read_settings
from .zones import in_zone


@dataclass(frozen=True)
class Scenario:
    """A scenario file that has been read, from which `build` makes simulations.

    Made by `Scenario.load`. It is plain data, so it can be sent to another process.
    """

    source: Source
    project: Project
    settings: Settings
    tables: Mapping[str, Any] = field(default_factory=dict)
    modules: tuple[str, ...] = ()  # where the tables' classes are
    # These binding files are known to have an up-to-date generated module.
    checked: set[Path] = field(default_factory=set)

    def __repr__(self) -> str:
        settings, count = self.settings, sum(map(len, self.tables.values()))
        facts = [shown(self.source.path)]
        if self.modules:
            facts.append(f"{count} objects of {settings.model}")
        if settings.start:
            facts.append(f"from {settings.start}")
        if (end := settings.until) is not None:
            facts.append(f"until {end if isinstance(end, datetime) else spelled(end)}")
        return f"<Scenario {', '.join(facts)}>"

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Scenario":
        """Read the .toml or .py file at `path`, import its model, and return the scenario.

        Raises Mistake for a file that cannot be read, for a wrong setting, and for
        generated code that is out of date. The objects are checked by `build`.
        """
        path = Path(path).resolve()
        if path.suffix.lower() not in (".toml", ".py"):
            raise Mistake(
                f"{shown(path)} is no scenario", help="name a .toml or .py file"
            )
        source, project = _read(path), Project.around(path)
        models.activate(project)
        load = _load_python if path.suffix == ".py" else _load_toml
        with models.current_code(project, path.parent):
            return load(source, project)

    def build(
        self,
        overrides: Mapping[str, Any] | None = None,
        seed: int | None = None,
        backend: Backend | None = None,
        speed: float | None = None,
        start: date | str | None = None,
        default_step: Duration | None = None,
        warm_up: Duration | None = None,
    ) -> Simulation:
        """Return a new simulation of the scenario's objects, whose date is the start.

        Its time is 0, unless there is a warm-up. That begins at time 0, and has been run.

        `overrides` are values, or text as for `--set`, by `"object.attribute"`. `seed`,
        `backend`, `start`, `default_step` and `warm_up` replace the scenario's, and
        `speed` is as for a Simulation.

        `start` is a datetime, a date or ISO text. Without a zone, it is in that of the
        scenario's start. With one, it is converted to the scenario's `timezone`, if any.

        Raises Mistake for a value that does not fit, or that an `init` overwrites unread.
        If an event at time 0 does that, the simulation's first run raises it.
        """
        sim = self.assemble(
            overrides, seed, backend, speed, start, default_step, warm_up
        )
        self.warm(sim)
        return sim

    def assemble(
        self,
        overrides: Mapping[str, Any] | None = None,
        seed: int | None = None,
        backend: Backend | None = None,
        speed: float | None = None,
        start: date | str | None = None,
        default_step: Duration | None = None,
        warm_up: Duration | None = None,
    ) -> Simulation:
        """Internal: as `build`, but with the warm-up still ahead."""
        if str(self.project.root) not in sys.path:  # it was loaded in another process
            models.activate(self.project)
        settings = self.with_warm_up(warm_up).settings
        seed = settings.seed if seed is None else python_scalar(seed)
        sim = Simulation(
            speed,
            backend or settings.backend,
            seed,
            settings.start if start is None else self._start(start),
            default_step=(
                settings.default_step if default_step is None else default_step
            ),
        )
        if settings.warm_up:
            _begin_earlier(sim, settings.warm_up)
        if settings.interval:
            from ...building.network.service import ThermalNetwork

            sim.service(ThermalNetwork).interval = settings.interval
        places = Places(self.source)
        assembly = Assembly(places, self.source.path.parent, sim)
        if self.modules:
            assembly.declare(self.tables, models.classes_in(self.modules))
        else:
            assembly.run_script(_script(self.source).build, overrides or {})
            self._refuse_stale(list(sys.modules))
        assembly.override(overrides or {})
        assembly.finish()
        for pattern in settings.columns if settings.columns != ("*.*",) else ():
            with places.at("record", "columns"):
                select(sim, [pattern])
        places.report.raise_if_failed()
        return sim

    def warm(self, sim: Simulation, until: float = 0.0) -> None:
        """Internal: run the warm-up of a simulation from `assemble`, if one is ahead."""
        if WarmUp in sim.services and not sim.service(WarmUp).is_over:
            with self.blaming(sim):
                sim.service(WarmUp).run(until)

    def with_warm_up(self, warm_up: Duration | None) -> "Scenario":
        """Internal: the same scenario, with this warm-up if one is given."""
        if warm_up is None:
            return self
        try:
            seconds = duration(with_unit(warm_up))
        except Unfit as unfit:
            raise Mistake(f"warm-up: {unfit}", help=unfit.help) from None
        return replace(self, settings=replace(self.settings, warm_up=seconds))

    @contextmanager
    def blaming(self, sim: Simulation) -> Iterator[None]:
        """Internal: around a run, turn what is the scenario's fault into a Mistake."""
        try:
            yield
        except ValueError as error:
            mistake = as_mistake(error, self.source, self.tables, sim)
            raise mistake or error from error.__cause__

    def import_code(self) -> None:
        """Internal: import now what the first `build` would."""
        if self.modules:
            models.classes_in(self.modules)
        else:
            _script(self.source)

    def modules_of(self, sim: Simulation) -> set[str]:
        """Internal: the names of the user's modules that `sim` shows, and their helpers."""
        own = self.modules or [_script(self.source).__name__]
        classes = {base for cls in set(map(type, sim)) for base in cls.__mro__}
        names = {*own, *(cls.__module__ for cls in classes)}
        libraries = {"psigene", *sys.stdlib_module_names}
        names = {name for name in names if name.partition(".")[0] not in libraries}
        return models.with_helpers(names, self.project, self.source.path.parent)

    def end(self, sim: Simulation, until: Duration | date | None = None) -> float:
        """Internal: the seconds at which a run of `sim` ends, by default at its `until`.

        Raises Mistake if there is neither, or for a date that has no start before it.
        """
        places, key = Places(self.source), "until" if until is None else "--until"
        if until is None and (until := self.settings.until) is None:
            help = 'pass --until 1d, or put until = "1 d" at the top of the scenario'
            raise Mistake(
                f"nothing says when {shown(self.source.path)} ends", help=help
            )
        with places.at(key):
            end = seconds_until(read_time(with_unit(until)), sim)
        places.report.raise_if_failed()
        return end

    def _start(self, given: date | str) -> datetime:
        own, zone = self.settings.start, self.settings.timezone
        try:
            start = read_date(given)
            if start.tzinfo:
                return start.astimezone(zone) if zone else start
            return in_zone(start, own.tzinfo) if own and own.tzinfo else start
        except Unfit as unfit:
            raise Mistake(f"start: {unfit}", help=unfit.help) from None

    def _refuse_stale(self, modules: list[str]) -> None:
        bindings = models.bindings_behind(
            modules, self.project, self.source.path.parent
        )
        models.refuse_stale([each for each in bindings if each not in self.checked])
        self.checked.update(bindings)


def check_scenario(path: Path, checked: set[Path]) -> None:
    """Raise the mistakes of a .toml scenario that show before any object is made.

    `checked` are the binding files whose generated modules are known to be up to date,
    and gains those that are found to be.
    """
    source, project = _read(path.resolve()), Project.around(path)
    models.activate(project)
    scenario = _load_toml(source, project, checked)
    checked |= scenario.checked
    _check_objects(Places(source), scenario.tables, scenario.modules)


def _begin_earlier(sim: Simulation, seconds: float) -> None:
    sim.service(WarmUp).seconds = seconds
    try:
        sim.start = sim.start and sim.date_at(-seconds)
    except OverflowError:
        raise Mistake("the warm-up would begin before the year 1") from None


def _read(path: Path) -> Source:
    is_large = path.is_file() and path.stat().st_size > MAX_FILE_BYTES
    return Source(path, path.read_text("utf-8-sig")) if is_large else Source.read(path)


def _check_objects(
    places: Places, tables: Mapping[str, Any], modules: tuple[str, ...]
) -> None:
    assembly = Assembly(places, places.source.path.parent, Simulation())
    assembly.declare(tables, models.classes_in(modules))
    assembly.check_values()


def _load_toml(
    source: Source, project: Project, checked: Collection[Path] = ()
) -> Scenario:
    places, data = Places(source), parse_toml(source)
    tables = {k: v for k, v in data.items() if isinstance(v, dict) and k not in KEYS}
    settings = read_settings({k: data[k] for k in data if k not in tables}, places)
    if "model" not in data:
        help = 'start the file with a line such as model = "generated.house"'
        places.refuse(("model",), "it is missing", help)
    if settings.model is None:
        places.report.raise_if_failed()
    model = settings.model or ""
    bindings = models.bindings_behind([model], project, source.path.parent)
    models.refuse_stale([each for each in bindings if each not in checked])
    modules = (*models.class_modules(bindings), model)
    if _is_importable(model, project, places) and places.report.failures:
        _check_objects(places, tables, modules)  # so that all is reported at once
    places.report.raise_if_failed()
    scenario = Scenario(
        source, project, settings, tables, modules, {*bindings, *checked}
    )
    scenario._refuse_stale(list(sys.modules))
    return scenario


def _is_importable(model: str, project: Project, places: Places) -> bool:
    try:
        if all(part.isidentifier() for part in model.split(".")):
            models.classes_in([model])
            return True
    except ModuleNotFoundError as error:
        if not f"{model}.".startswith(f"{error.name}."):
            raise
    known = map(project.module_name, project.output.glob("[!_]*.py"))
    help = suggest(model, known, "generated modules") or "run `psigene generate`"
    places.refuse(("model",), f"there is no module `{model}`", help)
    return False


def _load_python(source: Source, project: Project) -> Scenario:
    try:
        imports = models.imports_of(source)
    except SyntaxError as error:
        raise Mistake(error.msg, source.whole_line(error.lineno or 1)) from None
    bindings = models.bindings_behind(imports, project, source.path.parent)
    models.refuse_stale(bindings)
    names, places = vars(_script(source, anew=True)), Places(source)
    if not callable(names.get("build")):
        places.refuse(("build",), "it is missing", "define `def build(sim):`")
    # An import may have the name of a setting, as in `from random import seed`.
    stated = {
        key: value
        for key in KEYS.keys() - {"model"}
        if (value := names.get(key)) is not None
        if not callable(value) and not isinstance(value, ModuleType)
    }
    settings = read_settings(stated, places)
    places.report.raise_if_failed()
    return Scenario(source, project, settings, checked=set(bindings))


def _script(source: Source, anew: bool = False) -> ModuleType:
    name = f"scenario_{zlib.crc32(f'{source.path}{source.text}'.encode()):x}"
    return (
        models.run_script(source, name)
        if anew or name not in sys.modules
        else sys.modules[name]
    )
