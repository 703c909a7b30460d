"""The thermal network: the service that solves all masses of a simulation together."""

from typing import TYPE_CHECKING, Any

from ...runtime import (
    Computation,
    Duration,
    active_object,
    describe,
    formulas,
    seconds,
    simulation_of,
    to_period,
)
from ...runtime.offers import Offer
from ...support.extras import require
from .parts import Boundary, Mass, Part

if TYPE_CHECKING:
    from .balance import Balance

PRIORITY = 1
_STEP = Computation("step(dt)", order=-1)


class ThermalNetwork:
    """`sim.service(ThermalNetwork)`. Set its `interval` to trade accuracy for speed."""

    def __init__(self) -> None:
        self.interval: Duration = 30.0
        self._groups: dict[tuple[type, Part], list[Any]] = {}
        self._balance: Balance | None = None
        self._thermometers: dict[type, str] = {}
        self._started = False
        self._owed = 0.0  # the seconds of steps that failed

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_balance": None}  # a copy lays itself out again

    def join(self, obj: object, part: Part) -> None:
        """Give `obj` a part in the network, until it leaves the simulation."""
        self._groups.setdefault((type(part), part), []).append(obj)
        self._balance = None
        if isinstance(part, Boundary):
            self._thermometers[obj.__class__] = part.temperature
        elif isinstance(part, Mass):
            self._thermometers.setdefault(obj.__class__, part.temperature)

    def temperature_of(self, node: object) -> float:
        """The temperature of a mass or a boundary, whatever its class calls it."""
        if node.__class__ not in self._thermometers:
            raise ValueError(f"{describe(node)} is no thermal mass and no boundary")
        return float(formulas.read([node], self._thermometers[node.__class__])[0])

    def prepare(self) -> None:
        simulation = simulation_of(self)
        for objects in self._groups.values():
            # An object that left and came back has joined twice.
            present = {id(obj): obj for obj in objects if obj in simulation}
            if len(present) < len(objects):
                objects[:], self._balance = present.values(), None
        if self._balance is None:
            self._lay_out(to_period(self.interval, "the network's interval") / 10**9)
        if not self._started:
            self._started = True
            _STEP.start(self, PRIORITY)

    def time_to_step(self) -> float:
        """Seconds until the next step."""
        if not self._started:
            return seconds(self.interval)
        return active_object(self).next_time() - simulation_of(self).now

    def step(self, dt: float) -> None:
        self._owed = dt = self._owed + dt
        balance = self._balance
        if balance is None or not balance.read(dt):
            balance = self._lay_out(dt)
        balance.step()
        self._owed = 0.0

    def offer_kernel(self) -> Offer | str:
        from .offer import CompiledStep

        if self._owed:
            return "a step has failed, and is yet to be made up for"
        balance = self._balance
        # Else nothing is read from the objects here: the kernel's first step does that.
        if balance is None or balance.is_rewired() or not balance.solver.dt:
            try:
                balance = self._lay_out(seconds(self.interval))
            except Exception as error:  # noqa: BLE001 - its next step raises it
                return str(error)
        if balance.solver.refinements:
            return "the network is so stiff that each step must be refined"
        return CompiledStep(balance).offer()

    def _lay_out(self, dt: float) -> "Balance":
        require("scipy", "the thermal network", extra="building")
        from .balance import Balance

        self._balance = None  # also if the new one is refused
        balance = Balance(self._groups)
        if not balance.read(dt):
            raise ValueError(
                "a link of the thermal network changes each time it is read"
            )
        self._balance = balance
        return balance


def network(obj: object) -> ThermalNetwork:
    """The network of the simulation that `obj` is in."""
    return simulation_of(obj).service(ThermalNetwork)
