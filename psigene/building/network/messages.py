"""What to tell the user about a step that has no solution, with the objects' names."""

import math

from ...runtime import describe
from .arrays import NetworkValues
from .faults import MasslessIsland, OutOfReach, StepFault, TooStiff
from .layout import Layout
from .parts import IdealController, Junction
from .quantities import ABSOLUTE_ZERO


def about_fault(fault: StepFault, layout: Layout, values: NetworkValues) -> str:
    if isinstance(fault, MasslessIsland):
        mass = layout.nodes[layout.sparsity.slots.index(fault.slot)]
        return (
            f"{describe(mass)} has no heat capacity, and no junction leads from it to a "
            "node that has one or to a boundary, so its temperature is undefined"
        )
    if isinstance(fault, TooStiff):
        return _about_stiffness(fault.slot, layout, values)
    controller = describe(layout.objects(IdealController)[fault.slot])
    if isinstance(fault, OutOfReach):
        sensor = describe(layout.nodes[layout.topology.sensors[fault.slot]])
        return (
            f"{controller} cannot control {sensor}: "
            "no junction leads there from where it acts"
        )
    return (
        f"{controller} finds no power: its heating set point is above its cooling set "
        "point, or another controller fights it"
    )


def about_temperature(mass: object, temperature: float) -> str:
    is_cold = -math.inf < temperature < ABSOLUTE_ZERO
    what = "fall below absolute zero" if is_cold else "grow without bound"
    return f"the temperature of {describe(mass)} would {what}"


def _about_stiffness(mass: int, layout: Layout, values: NetworkValues) -> str:
    """Blames the largest conductance that went into the mass's pivot."""
    sparsity, below = layout.sparsity, {mass}
    for node in reversed(range(mass)):
        if sparsity.parents[node] in below:
            below.add(node)
    slots = sparsity.junction_slots
    suspects = [
        (values.conductance[slot], junction)
        for junction, slot in zip(layout.objects(Junction), slots, strict=True)
        if sparsity.near[slot] in below
    ]
    if not suspects:
        name = describe(layout.nodes[sparsity.slots.index(mass)])
        return f"{name}: its heat capacity is too extreme to be solved"
    conductance, junction = max(suspects, key=lambda suspect: suspect[0])
    return (
        f"{describe(junction)}: a conductance of {conductance:g} W/K is too large "
        "beside the others to be solved; make the two nodes one"
    )
