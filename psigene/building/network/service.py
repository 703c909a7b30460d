"""The thermal network: the service that solves all masses of a simulation together."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from ...runtime import (
    DEFAULT_STEP,
    Computation,
    Duration,
    Piece,
    active_object,
    describe,
    formulas,
    seconds,
    simulation_of,
    to_period,
)
from ...runtime.offers import Offer
from ...support.collector import collector_paused
from .layout import Groups, Layout
from .offer import offer_for
from .parts import Boundary, Mass, Part
from .stepper import Stepper

PRIORITY = 1
_STEP = Computation("step(dt)", order=-1)


class _LaidOut:
    """The layout of some groups, and what each back end has made of it so far."""

    def __init__(self, groups: Groups) -> None:
        self.groups = groups
        self.layout = Layout(groups)
        self.stepper: Stepper | None = None

    @cached_property
    def offer(self) -> Offer:
        return offer_for(self.layout)


class ThermalNetwork:
    """The service that solves all thermal masses of a simulation together.

    Made by `sim.service(ThermalNetwork)`. Its `interval` is the duration of a step; set
    it to trade accuracy for speed. A network without a solution makes the run raise
    ValueError.
    """

    is_selective = True
    """Internal: it need not be prepared when objects come or go that have no part in it."""

    transient = ("_balance",)
    """Internal: caches, which check themselves against the objects, so a snapshot skips them."""

    def __init__(self) -> None:
        self.interval: Duration = DEFAULT_STEP
        # Groups are replaced and never changed, so their identity tells a stale layout.
        self._groups: Groups = ()
        self._newcomers: list[tuple[Part, Any]] = []
        self._balance: _LaidOut | None = None
        self._thermometers: dict[type, str] = {}
        self._builders: list[Any] = []
        self._started = False
        self._is_checked = False  # whether these groups were once found solvable
        self._owed = 0.0  # the seconds of steps that failed

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_balance": None}  # a copy lays itself out again

    def join(self, obj: object, part: Part) -> None:
        """Give `obj` a `part` in the network, until it leaves the simulation.

        The part is a Mass, a Boundary, a Junction, a Flow, a PassiveFlow, a Source, an
        IdealController, a Check or a Premise. Each of its fields says how to get a value from `obj`, such as
        `"capacity"`.
        """
        simulation_of(self).mind(_owner_of(obj))
        # Computations that follow the network's steps may read this before it starts.
        if self.interval is DEFAULT_STEP:
            self.interval = self._period()
        self._newcomers.append((part, obj))
        if isinstance(part, Boundary):
            self._thermometers[obj.__class__] = part.temperature
        elif isinstance(part, Mass):
            self._thermometers.setdefault(obj.__class__, part.temperature)

    def wait_for(self, service: object) -> None:
        """Have `service` prepared before each layout of the network, so that it can link its pieces."""
        if service not in self._builders:
            self._builders.append(service)

    def temperature_of(self, node: object) -> float:
        """Return the temperature of `node`, whatever its class calls it.

        Raises ValueError if it is no mass and no boundary.
        """
        if node.__class__ not in self._thermometers:
            raise ValueError(f"{describe(node)} is no thermal mass and no boundary")
        return float(formulas.read([node], self._thermometers[node.__class__])[0])

    @collector_paused()
    def prepare(self) -> None:
        """Internal: note who has come and gone, and refuse a network without a solution."""
        self._gather()
        if not self._is_checked:
            dt = to_period(self._period(), "the network's interval") / 10**9
            self._run(Stepper.check, dt)
            self._is_checked = True
        if not self._started:
            self._started = True
            _STEP.start(self, PRIORITY)

    def time_to_step(self) -> float:
        """Return the seconds until the next step."""
        if not self._started:
            return self._period()
        return active_object(self).next_time() - simulation_of(self).now

    def step(self, dt: float) -> None:
        """Internal: advance by `dt`, and by the time of any steps that have failed."""
        self._owed = dt = self._owed + dt
        self._run(Stepper.step, dt)
        self._owed = 0.0

    def offer_kernel(self) -> Offer | str:
        """Internal: the same offer for as long as the members and their links stay the same."""
        if self._owed:
            return "a step has failed, and is yet to be made up for"
        try:
            known, laid_out = self._balance, self._laid_out()
            if laid_out is known and laid_out.layout.is_rewired():
                laid_out = self._lay_out()
        except Exception as error:  # noqa: BLE001 - its next step raises it
            return str(error)
        return laid_out.offer

    def _period(self) -> float:
        is_default = self.interval is DEFAULT_STEP
        return (
            simulation_of(self).default_step if is_default else seconds(self.interval)
        )

    def _run(self, action: Callable[[Stepper, float], None], dt: float) -> None:
        """Read the objects and act. A stepper is kept only if that succeeds."""
        laid_out = self._laid_out()
        stepper, laid_out.stepper = laid_out.stepper or Stepper(laid_out.layout), None
        if not stepper.read():
            laid_out = self._lay_out()
            stepper = Stepper(laid_out.layout)
            if not stepper.read():
                raise ValueError(
                    "a link of the thermal network changes each time it is read"
                )
        action(stepper, dt)
        laid_out.stepper = stepper

    def _laid_out(self) -> _LaidOut:
        if self._newcomers:
            self._regroup()
        known = self._balance
        return known if known and known.groups is self._groups else self._lay_out()

    def _lay_out(self) -> _LaidOut:
        if self._builders:
            self._gather()
        self._balance = laid_out = _LaidOut(self._groups)
        return laid_out

    def _gather(self) -> None:
        for builder in self._builders:
            builder.prepare()
        self._regroup()

    def _regroup(self) -> None:
        simulation = simulation_of(self)

        def is_present(obj: object) -> bool:
            return obj.is_present if isinstance(obj, Piece) else obj in simulation

        members = (obj for _, objects in self._groups for obj in objects)
        if not self._newcomers and all(map(is_present, members)):
            return
        # Parts compare as tuples, so the key has their type too.
        groups = {(type(part), part): list(objects) for part, objects in self._groups}
        for part, obj in self._newcomers:
            groups.setdefault((type(part), part), []).append(obj)
        self._groups = tuple(
            # An object that left and came back has joined twice.
            (part, tuple({id(o): o for o in objects if is_present(o)}.values()))
            for (_, part), objects in groups.items()
        )
        self._newcomers, self._is_checked = [], False


def network(obj: object) -> ThermalNetwork:
    """Return the network of the simulation that `obj` is in, or its owner if it is a Piece.

    Raises LookupError if it is in none.
    """
    return simulation_of(_owner_of(obj)).service(ThermalNetwork)


def _owner_of(obj: object) -> object:
    return obj.owner if isinstance(obj, Piece) else obj
