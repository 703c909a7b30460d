"""Making, setting and linking the objects of a scenario."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ...runtime import Simulation, plan_of
from ...support.collector import collector_paused
from ...support.diagnostics import closest, suggest
from ..attributes import attributes_of, hint_from, is_read_only, parameters_of
from ..columns import matches
from ..values import Converter, ObjectName, Unfit
from .accesses import is_audible
from .constructors import derived_from
from .places import Places
from .watch import Watch


class Given(NamedTuple):
    """A value for an attribute, with the scenario keys or the option that gave it."""

    value: Any
    keys: tuple[str, ...]  # where it was said

    @property
    def is_option(self) -> bool:
        return self.keys[0].startswith("--")


@dataclass
class _Draft:
    cls: type
    keys: tuple[str, ...]
    given: dict[str, Given] = field(default_factory=dict)
    values: dict[str, Any] = field(default_factory=dict)


class Assembly:
    """Makes and links the objects of one simulation.

    It makes none while a mistake is known.
    """

    def __init__(self, places: Places, folder: Path, sim: Simulation) -> None:
        self._places, self._sim, self._watch = places, sim, Watch(sim)
        self._drafts: dict[str, _Draft] = {}
        self._objects: dict[str, Any] = {}
        self._classes: dict[str, type] = {}
        self._converter = Converter(folder, self._classes)
        # For what a script's objects were to get as they joined: whether they did.
        self._early: dict[tuple[int, str], bool] = {}

    def declare(self, tables: Mapping[str, Any], classes: Mapping[str, type]) -> None:
        for kind, table in tables.items():
            if kind not in classes:
                help = suggest(
                    kind, [*classes, "record", "network", "summary"], "tables"
                )
                self._places.refuse((kind,), "the model has no such class", help)
            # Going on with the likely class avoids a further mistake at each link to
            # this object.
            if likely := kind if kind in classes else closest(kind, classes):
                for name, values in table.items():
                    with self._places.at(kind, name):
                        self._declare(classes[likely], kind, name, values)

    def run_script(
        self, build: Callable[[Simulation], object], overrides: Mapping[str, Any]
    ) -> None:
        """Call a Python scenario's `build`, and set each object before its `init`."""
        if not overrides:
            build(self._sim)
            return
        self._sim.around_init = partial(self._joining, overrides)
        try:
            with self._watch:
                build(self._sim)
        finally:
            del self._sim.around_init
        self.adopt()

    def adopt(self) -> None:
        """Take the objects that Python code has made, so that they can be set."""
        for known in self._drafts, self._objects, self._classes:
            known.clear()
        for obj in self._sim:
            self._adopt(obj)

    def override(self, overrides: Mapping[str, Any], option: str = "--set") -> None:
        for target, value in overrides.items():
            name, _, attribute = target.rpartition(".")
            keys = (option, target)
            if found := self._named(name, attribute):
                for each in found:
                    self._drafts[each].given[attribute] = Given(value, keys)
            elif name:
                help = suggest(name, self._drafts, "objects")
                self._places.refuse(keys, f"no object is named `{name}`", help)
            else:
                self._places.refuse(
                    keys, "no object is named", "write OBJECT.ATTRIBUTE"
                )

    def check_targets(self, options: Mapping[str, str]) -> None:
        """Refuse each `object.attribute` that cannot be set, at the option that names it."""
        for target, option in options.items():
            self.override({target: None}, option)
        for name, draft in self._drafts.items():
            for key, given in draft.given.items():
                with self._places.at(*given.keys):
                    self._hint(name, key)
        self._places.report.raise_if_failed()

    def check_values(self) -> None:
        """Refuse each value that does not fit, without making any object."""
        self._convert(list(self._drafts))
        self._places.report.raise_if_failed()

    @collector_paused()
    def finish(self) -> None:
        new = [name for name in self._drafts if name not in self._objects]
        for step in (self._convert, self._construct, self._assign):
            step(new)
            self._places.report.raise_if_failed()
        options = [
            (
                self._objects[name],
                key,
                (" " if given.is_option else ".").join(given.keys),
            )
            for name, draft in self._drafts.items()
            for key, given in draft.given.items()
            if given.is_option or key in getattr(draft.cls, "driven_attributes", ())
            if (id(self._objects[name]), key) not in self._early
        ]
        with self._watch if options else nullcontext(), self._watch.initialising():
            for option in options:
                self._watch.add(*option)
            for name in new:
                with self._places.at(*self._drafts[name].keys):
                    self._sim.add(self._objects[name], name)
        self._places.report.raise_if_failed()

    def _adopt(self, obj: object) -> str:
        name = self._sim.name_of(obj)
        self._objects[name], self._classes[name] = obj, type(obj)
        self._drafts[name] = _Draft(type(obj), (name,))
        return name

    @contextmanager
    def _joining(self, overrides: Mapping[str, Any], obj: object) -> Iterator[None]:
        name = self._adopt(obj)
        givens = self._drafts[name].given
        for target, value in overrides.items() if is_audible(obj) else ():
            who, _, key = target.rpartition(".")
            if (who == name or matches(who, name, type(obj))) and self._has(name, key):
                givens[key] = Given(value, ("--set", target))
        for key, given in givens.items():
            is_set = self._early[id(obj), key] = self._try_to_set(name, key)
            self._watch.add(obj, key, " ".join(given.keys), is_held=is_set)
        blaming = self._places.at(name) if givens else nullcontext()
        with blaming, self._watch.initialising():
            yield
        self._places.report.raise_if_failed()

    def _try_to_set(self, name: str, key: str) -> bool:
        """If this fails, `finish` tries again with all objects, and tells the mistake."""
        draft = self._drafts[name]
        with suppress(ValueError):
            hint = self._hint(name, key)
            draft.values[key] = self._value(draft.cls, key, draft.given[key], hint)
            self._set(self._objects[name], draft, key)
            return True
        return False

    def _named(self, who: str, attribute: str) -> list[str]:
        """Those that match and have the attribute, or else one to refuse it."""
        if who in self._drafts:
            return [who]
        found = [n for n, cls in self._classes.items() if matches(who, n, cls)]
        return [name for name in found if self._has(name, attribute)] or found[:1]

    def _has(self, name: str, key: str) -> bool:
        own = getattr(self._objects.get(name), "__dict__", ())
        return key in attributes_of(self._classes[name]) or key in own

    def _declare(self, cls: type, kind: str, name: str, values: Any) -> None:
        if not isinstance(values, dict):
            raise Unfit(
                "this value belongs to no object", f"put it under [{kind}.NAME]"
            )
        if name in self._drafts:
            other = self._drafts[name].keys[0]
            raise Unfit(f"a {other} has this name already", "rename one of them")
        given = {key: Given(value, (kind, name, key)) for key, value in values.items()}
        self._drafts[name], self._classes[name] = _Draft(cls, (kind, name), given), cls

    def _convert(self, new: list[str]) -> None:
        for name, draft in self._drafts.items():
            for key, given in draft.given.items():
                with self._places.at(*given.keys):
                    hint = self._hint(name, key)
                    draft.values[key] = self._value(draft.cls, key, given, hint)
                    if name in self._objects:
                        _refuse_if_consumed(draft.cls, key)
        for draft in map(self._drafts.__getitem__, new):
            for key in _required(draft.cls):
                if key not in draft.given:
                    help = f"add `{key} = ...` to this table"
                    self._places.refuse(draft.keys, f"`{key}` is missing", help)

    def _hint(self, name: str, key: str) -> Any:
        cls = self._classes[name]
        hints = attributes_of(cls)
        if is_read_only(cls, key):
            raise Unfit("it is computed, and cannot be set")
        if self._has(name, key):
            return hints.get(key, Any)
        help = suggest(key, hints, "attributes")
        raise Unfit(f"{cls.__name__} has no attribute `{key}`", help)

    def _value(self, cls: type, key: str, given: Given, hint: Any) -> Any:
        converter, plan = self._converter, plan_of(cls)
        if plan and key in plan.links:
            converter = Converter(converter.folder, converter.classes, is_relation=True)
        return (converter.from_text if given.is_option else converter.convert)(
            given.value, hint
        )

    def _construct(self, new: list[str]) -> None:
        # Allocated first, so that constructors can be handed each other's objects.
        for name in new:
            cls: Any = self._classes[name]
            if cls.__new__ is object.__new__:
                self._objects[name] = object.__new__(cls)
        for name in self._needed_first(new):
            draft = self._drafts[name]
            parameters, required = parameters_of(draft.cls), _required(draft.cls)
            with self._places.at(*draft.keys):
                arguments = {
                    key: self._resolved(draft.values.pop(key))
                    for key, value in list(draft.values.items())
                    if key in required or (key in parameters and not any(_links(value)))
                }
                if name in self._objects:
                    self._objects[name].__init__(**arguments)
                else:
                    self._objects[name] = draft.cls(**arguments)
            # Stop at the first failure, since other constructors may need this object.
            self._places.report.raise_if_failed()

    def _needed_first(self, names: list[str]) -> list[str]:
        """Each name after those that its constructor needs, as far as cycles allow."""
        order: list[str] = []
        seen: set[str] = set()
        stack = [(name, False) for name in reversed(names)]
        while stack:
            name, is_ready = stack.pop()
            if is_ready:
                order.append(name)
            elif name not in seen:
                seen.add(name)
                draft = self._drafts[name]
                needs = _links([draft.values[key] for key in _required(draft.cls)])
                stack += [(name, True), *((link.name, False) for link in needs)]
        return order

    def _assign(self, new: list[str]) -> None:
        for wants_links in (False, True):
            for name, draft in self._drafts.items():
                for key, value in draft.values.items():
                    obj = self._objects[name]
                    # Links are set again, as a script may have added to their list.
                    is_due = wants_links or not self._early.get((id(obj), key))
                    if is_due and any(_links(value)) == wants_links:
                        with self._places.at(*draft.given[key].keys):
                            self._set(obj, draft, key)
                            self._refuse_if_late(obj, key)

    def _refuse_if_late(self, obj: object, key: str) -> None:
        plan, is_early = plan_of(type(obj)), self._early.get((id(obj), key), True)
        # Patterns expect that their relations are filled after `init`.
        if is_early or (plan and key in plan.links) or self._watch.is_unread(obj, key):
            return
        raise Unfit(
            "an `init` has read it before the object that it names was added",
            "have `build` add that object first",
        )

    def _set(self, obj: Any, draft: _Draft, key: str) -> None:
        value = draft.values[key]
        if attributes_of(draft.cls).get(key, Any) is Any and not any(_links(value)):
            hint = hint_from(getattr(obj, key, None))
            value = self._value(draft.cls, key, draft.given[key], hint)
        is_frozen = getattr(getattr(obj, "__dataclass_params__", None), "frozen", False)
        (object.__setattr__ if is_frozen else setattr)(obj, key, self._resolved(value))

    def _resolved(self, value: Any) -> Any:
        if isinstance(value, ObjectName):
            if value.name not in self._objects:
                raise Unfit(f"it and `{value.name}` each need the other to be made")
            return self._objects[value.name]
        if isinstance(value, dict):
            return {key: self._resolved(each) for key, each in value.items()}
        if isinstance(value, list | tuple | set | frozenset):
            return type(value)(map(self._resolved, value))
        return value


def _refuse_if_consumed(cls: type, key: str) -> None:
    if other := derived_from(cls, key):
        raise Unfit(
            f"{cls.__name__}'s constructor has already worked out `{other}` from it",
            "make that a property, or make the object in a .toml scenario",
        )


def _required(cls: type) -> list[str]:
    return [name for name, p in parameters_of(cls).items() if p.default is p.empty]


def _links(value: Any) -> Iterator[ObjectName]:
    if isinstance(value, ObjectName):
        yield value
    elif isinstance(value, dict | list | tuple | set | frozenset):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _links(each)
