"""What compiles: exactly for a scenario, and on sample objects for a binding file."""

import linecache
import sys
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from io import StringIO
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from ..compiled.report import Explanation, as_it_stands, explain
from ..generator.binder.model import Model
from ..generator.emit.files import Output
from ..generator.emit.module import module_source
from ..generator.project import Project
from ..study import Scenario, Summary, running
from ..study.recorder import Recorders
from ..study.sinks import Memory
from ..support.diagnostics import Mistake
from .order import activities
from .samples import Samples

_HEADER = "\n\n"  # as many lines as a generated file has above its code


class Section(NamedTuple):
    """The part of the answer that is about the back end, and the kernel's IR."""

    text: str
    kernel: str


def of_scenario(path: Path) -> Section:
    scenario = Scenario.load(path)
    sim = scenario.build(backend="python", warm_up=0)
    with suppress(Mistake):  # there is no number to record
        until = None if scenario.settings.until is None else scenario.end(sim)
        running.recorder_for(scenario, sim, until)
    if scenario.settings.figures:
        Summary(scenario, sim)
    for recorder in sim.service(Recorders):
        recorder.sinks = [Memory()]  # a script's own file must stay as it is
    with scenario.blaming(sim):
        found = explain(sim)
    return _section("Back end", [str(found)], found)


def of_bindings(model: Model, project: Project, path: Path) -> Section:
    if not activities(model):
        return Section("", "")
    with _in_memory(model, project, path) as module, redirect_stdout(StringIO()):
        samples = Samples(vars(module).get(c.name, c.cls) for c in model.classes)
        found = as_it_stands(samples.simulation)
    lines = [*map(str, found.verdicts), *_unknown(model, samples, found)]
    title = "Back end, for sample objects; explain a scenario for your own"
    return _section(title, lines, found) if lines else Section("", "")


def _section(title: str, lines: list[str], found: Explanation) -> Section:
    body = textwrap.indent("\n".join(lines), "  ")
    return Section(f"{title}\n{body}", found.kernel)


def _unknown(model: Model, samples: Samples, found: Explanation) -> Iterator[str]:
    failures = {cls.__name__: why for cls, why in samples.failures.items()}
    titles = {each.title for each in found.verdicts}
    for activity in activities(model):
        gaps = {}
        if activity.computation:
            names = [cls.name for cls in activity.classes if cls.name in failures]
            gaps = {f"{name}.{activity.call}": failures[name] for name in names}
        elif activity.is_periodic and activity.call not in titles:
            gaps = {activity.call: samples.obstacle or "no sample has started it"}
        for title, why in gaps.items():
            yield f"unknown   {title}\n            no sample could be made: {why}"


@contextmanager
def _in_memory(model: Model, project: Project, path: Path) -> Iterator[ModuleType]:
    """The module that `generate` would write, with the same file name and lines."""
    target = project.output_for(path)
    text = _HEADER + Output(target, "", module_source(model, project.owns)).code
    file, module = str(target), ModuleType("psigene_samples")
    linecache.cache[file] = (len(text), None, text.splitlines(keepends=True), file)
    sys.modules[module.__name__] = module
    try:
        code = compile(text, file, "exec", dont_inherit=True)
        exec(code, vars(module))  # noqa: S102 - it is the user's model
        yield module
    finally:
        del sys.modules[module.__name__]
        linecache.cache.pop(file, None)
