"""Snapshots: the state of a simulation, kept so that it can be put back in place.

A survey finds every value that the simulation refers to. Each mutable one gets a shallow
copy, which a keeper writes back into the same object. Nothing is made anew, so links and
aliases stay true, and the order in which values are restored does not matter.

A class can take part through `transient`, `__snapshot__`, `__check_restore__`,
`__restore__` and `__discard__`, which docs/forks.md describes.
"""

from collections import defaultdict
from typing import Any, NoReturn

from ..objects.registry import Registry
from .attributes import keep_attributes
from .copier import Uncopyable
from .keepers import Keeper, MethodCaches
from .kinds import kind_of
from .membership import Membership
from .reach import explain, holder_of
from .renewal import Renewal
from .survey import Survey


class Snapshot:
    """A moment of one simulation, to which `Simulation.restore` goes back.

    Made by `Simulation.snapshot`. Its `time` is when that was, in simulated seconds.
    """

    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self.time: float = registry.simulation.now
        try:
            survey = Survey(registry.simulation)
            self._keepers = _keepers_for(survey)
        except Uncopyable as failure:
            problem = explain(failure, registry, "which cannot be restored")
            raise TypeError(f"cannot take a snapshot: {problem}") from None
        found = survey.found.values()
        self._memberships = [Membership(v) for v in found if type(v) is Registry]
        self._checks = _hooks("__check_restore__", survey)
        self._finishers = _hooks("__restore__", survey)
        self._hooked = {id(hook.__self__) for hook, _ in self._checks + self._finishers}

    def __repr__(self) -> str:
        return f"<Snapshot at {self.time:g} s>"

    def __deepcopy__(self, memo: object) -> "Snapshot":
        return self  # It never changes, so a model may hold one.

    def __reduce__(self) -> NoReturn:
        raise TypeError("a snapshot cannot leave its process; pickle the simulation")

    def _apply_to(self, simulation: object) -> None:
        """Do the work of `Simulation.restore`. Whatever may refuse is asked first."""
        if simulation is not self._registry.simulation:
            raise ValueError("cannot restore: the snapshot is of another simulation")
        changes = [(each, each.newcomers()) for each in self._memberships]
        joined = [member.obj for _, newcomers in changes for member in newcomers]
        strangers = [obj for obj in joined if id(obj) not in self._hooked]
        self._check(strangers)
        for obj in strangers:
            if hasattr(type(obj), "__discard__"):
                obj.__discard__()
        staying = [(each, each.dismiss(newcomers)) for each, newcomers in changes]
        for keeper in self._keepers:
            keeper.restore()
        for membership, services in staying:
            membership.readmit(services)
        for finish, state in self._finishers:
            finish(state)

    def _check(self, strangers: list[Any]) -> None:
        for check, state in self._checks:
            check(state)
        for obj in strangers:
            if hasattr(type(obj), "__check_restore__"):
                obj.__check_restore__(None)
        for keeper in self._keepers:
            if obstacle := keeper.obstacle():
                holder = holder_of(obstacle[0], self._registry)
                raise ValueError(f"cannot restore: {holder} holds {obstacle[1]}")


def _keepers_for(survey: Survey) -> list[Keeper]:
    objects, opaque, by_keeper = [], [], defaultdict(list)
    for key, value in survey.found.items():
        kind = kind_of(type(value))
        if kind.has_attributes and key not in survey.shared:
            objects.append(value)
        if kind.keeper:
            by_keeper[kind.keeper].append(value)
        if kind.is_opaque:
            opaque.append(value)
    keepers = keep_attributes(objects)
    keepers += [keeper(values) for keeper, values in by_keeper.items()]
    if survey.caches:
        keepers.append(MethodCaches(list(survey.caches), survey.found))
    return [*keepers, Renewal(opaque, survey.found, keepers)] if opaque else keepers


def _hooks(name: str, survey: Survey) -> list[tuple[Any, Any]]:
    """Each method of this name, with the state of its object. The simulation's is first."""
    return [
        (getattr(value, name), survey.states.get(key))
        for key, value in survey.found.items()
        if hasattr(type(value), name)
    ]
