"""The network's step in the Python back end: read the objects, solve, and write back."""

from ...runtime import formulas
from ...support.extras import require
from . import messages
from .arrays import BUFFERS, LISTS
from .balance import Balance
from .changes import detectors_for
from .faults import StepFault
from .layout import Layout
from .quantities import TEMPERATURE
from .sparsity import Sparsity
from .transfers import Transfer
from .unrolled import unrolled

MOST_UNROLLED = 800
"""Junctions, streams and entries of the factors. Beyond about this many, NumPy is faster."""


class Stepper:
    """Steps one layout. After an error its arrays may be wrong, so make a new one."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._balance = _balance_for(layout.sparsity)
        transfers = {
            id(bound): Transfer(bound, layout.sparsity.slots, self._balance)
            for bound in layout.inputs + layout.outputs
        }
        inputs = [transfers[id(bound)] for bound in layout.inputs]
        self._inputs = [each for each in inputs if not each.bound.quantity.is_factored]
        self._outputs = [transfers[id(bound)] for bound in layout.outputs]
        self._detectors = detectors_for(layout.links, inputs)

    def read(self) -> bool:
        """Fetch and check all values. False if a link has moved."""
        for objects, call in self._layout.checks:
            formulas.read(objects, call)
        for detector in self._detectors:
            if not detector.refresh():
                return False
        for transfer in self._inputs:
            transfer.read()
        return True

    def check(self, dt: float) -> None:
        """Raise a ValueError if the values that were read give a matrix of no use."""
        try:
            if self._balance.circuits:
                self._balance.circuits.update()
            self._balance.factors.update(dt)
            if self._balance.ideal:
                self._balance.ideal.follow_factors()
        except StepFault as fault:
            raise self._error(fault) from None

    def step(self, dt: float) -> None:
        """Advance from the values that were read. If it fails, no object has changed."""
        balance = self._balance
        try:
            if balance.ideal or balance.circuits or balance.factors.update(dt):
                balance.step(dt)
            else:
                balance.sweeps.solve()  # the same, but unrolled in one piece
        except StepFault as fault:
            raise self._error(fault) from None
        results = []
        for transfer in self._outputs:
            computed = transfer.computed()
            if not transfer.bound.quantity.surely_allows(computed):
                _refuse_impossible(transfer, computed)
            results.append((transfer, computed))
        for transfer, computed in results:
            transfer.write(computed)

    def _error(self, fault: StepFault) -> ValueError:
        message = messages.about_fault(fault, self._layout, self._balance.values)
        return ValueError(message)


def _balance_for(sparsity: Sparsity) -> Balance:
    if (
        len(sparsity.near) + len(sparsity.upstream) + len(sparsity.rows)
        <= MOST_UNROLLED
    ):
        return Balance(sparsity, LISTS, unrolled(sparsity))
    require("numpy", "a large thermal network", extra="building")
    from .vectorised import VectorisedFactors, VectorisedSweeps

    return Balance(sparsity, BUFFERS, VectorisedSweeps, VectorisedFactors)


def _refuse_impossible(transfer: Transfer, computed: list[float]) -> None:
    if transfer.bound.quantity is TEMPERATURE:
        for mass, temperature in zip(transfer.bound.objects, computed, strict=True):
            if TEMPERATURE.broken_rule(temperature):
                raise ValueError(messages.about_temperature(mass, temperature))
