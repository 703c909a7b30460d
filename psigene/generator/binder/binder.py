"""Binding a whole file, stage by stage.

Every block is opened and all names are settled. Only then are each binding's roles
filled and its template rendered.
"""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from ...support.diagnostics import Mistake, Report, Reported
from ..catalog import Catalog
from ..pedit import Assignment, Bind, BindingFile, Role, Text
from .model import Addition, Binding, Model, Part
from .reflection.importing import ProjectImporter
from .resolution.naming import Namer
from .resolution.values import Expression
from .steps.definitions import Definer, Definition
from .steps.fragments import Fragment
from .steps.opening import open_binding
from .steps.roles import RoleFiller
from .steps.verification import verify
from .views import Members, MemberView

MAX_APPLICATION_DEPTH = 32
MAX_APPLICATIONS = 1_000
MAX_WAITING = 64


class Application(NamedTuple):
    """A pattern that another pattern applies, with the values for its roles.

    A value is text, or an object that the applying template was given.
    """

    pattern: Text
    name: str | None
    values: Mapping[str, Any]
    lines: tuple[Assignment, ...] = ()  # if a description has written them


class Expansion(NamedTuple):
    """What rendering a template gives: code, and further patterns to apply."""

    fragments: list[Fragment]
    applications: list[Application]


Expand = Callable[[Model, Binding], Expansion]
"""Renders a binding's template. The binder needs it to learn generated members' types."""


def load_model(file: BindingFile, importer: ProjectImporter, report: Report) -> Model:
    if not file.modules and file.binds:
        message = "no `Classes` line says where the classes are"
        raise Mistake(
            message, file.binds[0].pattern.place, "start with `Classes my_module`"
        )
    failures, modules = report.failures, []
    for name in file.modules:
        with report.collecting():
            modules.append(importer.load(name))
    if report.failures > failures:
        raise Reported
    return Model(file, modules)


class Binder:
    """Takes the bindings of one file through every stage, and so fills the model."""

    def __init__(
        self, model: Model, catalog: Catalog, expand: Expand, report: Report
    ) -> None:
        self.model = model
        self.catalog = catalog
        self.expand = expand
        self.report = report
        self.definitions: list[Definition] = []
        # This counts the applied patterns of each `Bind` block, keyed by its order.
        self._applied: Counter[int] = Counter()
        # This counts the bindings that have begun and wait for another one to finish.
        self._waiting = 0
        model.complete = self._complete

    def bind(self, binds: list[Bind]) -> None:
        bindings = []
        for order, bind in enumerate(binds):
            with self.report.collecting():
                pattern = self.catalog.pattern(bind.pattern)
                name = bind.name and bind.name.text
                binding = Binding(pattern, bind.pattern.place, name, order)
                open_binding(self.model, binding, bind, self.report)
                bindings.append(binding)
        self._bind_together(bindings)
        verify(self.model, self.definitions, self.report)

    def _bind_together(self, bindings: list[Binding]) -> None:
        self.model.bindings += bindings
        for step in (Namer.claim_chosen, Namer.claim_preset, Namer.claim_missing):
            for binding in bindings:
                for role in binding.pattern.roles.values():
                    if role.kind.is_member and role.name not in binding.mistaken:
                        self._name(step, binding, role)
        for binding in bindings:
            self._complete(binding)

    def _name(
        self, step: Callable[..., Text | None], binding: Binding, role: Role
    ) -> None:
        cls = binding.class_of(role)
        try:
            created = cls and step(Namer(self.model, binding), role, cls)
        except Mistake as mistake:
            self.report.add(mistake)
            binding.mistaken.add(role.name)
            return
        if cls and created and created.place and not binding.parent:
            message = f"{cls.name} has no attribute `{created.text}`, so it is created"
            help = "to say that this is meant, declare it in the class with a bare annotation"
            self.report.warn(message, created.place, help)

    def _complete(self, binding: Binding) -> None:
        if binding.started:
            return
        if self._waiting >= MAX_WAITING:
            raise Mistake(
                f"more than {MAX_WAITING} bindings in a row each use a later one",
                binding.place,
                "put a binding before those that use its members",
            )
        self._waiting += 1
        try:
            self._expand(binding)
        finally:
            self._waiting -= 1

    def _expand(self, binding: Binding) -> None:
        # A binding counts as failed until it gets to the end.
        binding.started = binding.failed = True
        with self.report.collecting():
            self._fill_roles(binding)
            expansion = self.expand(self.model, binding)
            definer = Definer(self.model, binding, self.report)
            self.definitions += definer.take(expansion.fragments)
            self._note_roles(binding)
            self._apply(
                [*_declared_applications(binding), *expansion.applications], binding
            )
            definer.add_fields()
            definer.require_methods()
            binding.failed = False

    def _fill_roles(self, binding: Binding) -> None:
        filler, roles = RoleFiller(self.model, binding), binding.pattern.roles
        # A role at a relation comes after that relation.
        for role in sorted(roles.values(), key=lambda role: role.at is not None):
            if role.name not in binding.fillings and role.name not in binding.mistaken:
                with self.report.collecting():
                    binding.fillings[role.name] = filler.fill(role)
        if len(binding.fillings) < len(roles):
            raise Reported

    def _note_roles(self, binding: Binding) -> None:
        """Tell the twin what to run on joining, which links to check, and its units."""
        for name, role in binding.pattern.roles.items():
            filling = binding.fillings[name]
            for view in filling if isinstance(filling, Members) else [filling]:
                if not isinstance(view, MemberView) or not binding.class_of(role):
                    continue
                cls, (first, dot, _) = view.trail.start, view.name.partition(".")
                is_empty = view.trail.member.joins and not view.trail.member.defined
                if name == "init" and view.is_method and not (dot or is_empty):
                    self.model.add(cls, Addition(binding, Part.INIT, first))
                if dot or role.kind.is_relation:
                    view.check_links()
                holder = view.trail.holder
                if role.unit and holder and view.is_attribute:
                    unit = Addition(
                        binding, Part.UNIT, view.trail.member.name, role.unit
                    )
                    self.model.add(holder, unit)

    def _apply(self, applications: list[Application], parent: Binding) -> None:
        if applications and len(list(parent.lineage())) >= MAX_APPLICATION_DEPTH:
            raise Mistake(
                f"patterns are applied more than {MAX_APPLICATION_DEPTH} deep",
                applications[0].pattern.place,
                "does a pattern apply itself without end?",
            )
        self._applied[parent.order] += len(applications)
        if applications and self._applied[parent.order] > MAX_APPLICATIONS:
            message = f"this binding applies more than {MAX_APPLICATIONS:,} patterns"
            raise Mistake(message, parent.place)
        parent.applied = [self._open_applied(each, parent) for each in applications]
        self._bind_together(parent.applied)
        if any(each.failed for each in parent.applied):
            raise Reported

    def _open_applied(self, application: Application, parent: Binding) -> Binding:
        pattern = self.catalog.pattern(application.pattern)
        where = application.pattern.place
        roles = {line.role.text: line.role for line in application.lines}
        binding = Binding(pattern, parent.place, application.name, parent.order, parent)
        binding.excepted = list(parent.excepted)
        assignments = []
        for name, value in application.values.items():
            role = pattern.roles.get(name)
            if role and not role.kind.is_member and _is_ready_made(value):
                binding.fillings[name] = value
            elif value or value == 0:
                is_written = isinstance(value, Text | Expression | Members)
                text = value.text if is_written else str(value)
                place = getattr(value, "place", None) or parent.place
                assignments.append(
                    Assignment(roles.get(name, Text(name, where)), Text(text, place))
                )
        bind = Bind(application.pattern, assignments=tuple(assignments))
        open_binding(self.model, binding, bind, self.report)
        return binding


def _is_ready_made(value: object) -> bool:
    """An expression or a table, which keeps the module that its names come from."""
    return isinstance(value, Expression | list) and not isinstance(value, Members)


def _declared_applications(binding: Binding) -> list[Application]:
    """The pattern's `Apply` blocks. A value that names one of its roles hands that on."""
    return [
        Application(
            each.pattern,
            each.name and each.name.text,
            {
                a.role.text: binding.fillings.get(a.value.text, a.value)
                for a in each.assignments
            },
            each.assignments,
        )
        for each in binding.pattern.applications
    ]
