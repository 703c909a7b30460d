"""What to tell the user about a step that has no solution, with the objects' names."""

import math

from ...runtime import describe
from .arrays import NetworkValues
from .faults import MasslessIsland, OutOfReach, StepFault, TooStiff, Unbalanced
from .layout import Layout
from .parts import IdealController, Junction
from .quantities import ABSOLUTE_ZERO
from .sparsity import Sparsity

_MOST_NAMED = 4  # flows into a mass, and as many out of it


def about_fault(fault: StepFault, layout: Layout, values: NetworkValues) -> str:
    if isinstance(fault, MasslessIsland):
        mass = layout.nodes[layout.sparsity.slots.index(fault.slot)]
        return (
            f"{describe(mass)} has no heat capacity, and no junction or flow joins it to a "
            "node that has one or to a boundary, so its temperature is undefined"
        )
    if isinstance(fault, TooStiff):
        return _about_stiffness(fault.slot, layout, values)
    if isinstance(fault, Unbalanced):
        return _about_balance(fault.slot, layout, values)
    controller = describe(layout.objects(IdealController)[fault.slot])
    if isinstance(fault, OutOfReach):
        sensor = describe(layout.nodes[layout.topology.sensors[fault.slot]])
        return (
            f"{controller} cannot control {sensor}: "
            "no junction leads there from where it acts, and no flow"
        )
    return (
        f"{controller} finds no power: its heating set point is above its cooling set "
        "point, or another controller fights it"
    )


def about_temperature(mass: object, temperature: float) -> str:
    is_cold = -math.inf < temperature < ABSOLUTE_ZERO
    what = "fall below absolute zero" if is_cold else "grow without bound"
    return f"the temperature of {describe(mass)} would {what}"


def _about_balance(mass: int, layout: Layout, values: NetworkValues) -> str:
    sparsity, group = layout.sparsity, _balanced_at(mass, layout.sparsity)
    inflows: list[tuple[float, object]] = []
    outflows: list[tuple[float, object]] = []
    for at, flow in enumerate(layout.flows()):
        enters, leaves = sparsity.flow_b[at] in group, sparsity.flow_a[at] in group
        if (rate := values.rate[at]) and enters != leaves:
            (inflows if enters == (rate > 0) else outflows).append((abs(rate), flow))
    name = describe(layout.nodes[sparsity.slots.index(mass)])
    if len(group) > 1:
        name += f", with the {len(group) - 1} more that passive flows join to it,"
    return (
        f"the flows at {name} do not balance: in go {_listed(inflows)}, and out go "
        f"{_listed(outflows)}; correct a rate, or make one flow passive"
    )


def _balanced_at(mass: int, sparsity: Sparsity) -> set[int]:
    """A mass, and those whose passive flows have handed their balance on to it."""
    group = {mass}
    for flow, node in zip(
        sparsity.derived[::-1], sparsity.derived_at[::-1], strict=True
    ):
        if group & {sparsity.flow_a[flow], sparsity.flow_b[flow]}:
            group.add(node)
    return group


def _listed(flows: list[tuple[float, object]]) -> str:
    total = f"{sum(rate for rate, _ in flows):.13g} W/K"
    names = [f"{describe(flow)} {rate:g}" for rate, flow in flows[:_MOST_NAMED]]
    if len(flows) > _MOST_NAMED:
        names.append(f"and {len(flows) - _MOST_NAMED} more")
    return f"{total} ({', '.join(names)})" if names else total


def _about_stiffness(mass: int, layout: Layout, values: NetworkValues) -> str:
    """Blames the largest conductance or flow that went into the mass's pivot."""
    sparsity, below = layout.sparsity, {mass}
    for node in reversed(range(mass)):
        if sparsity.parents[node] in below:
            below.add(node)
    slots = sparsity.junction_slots
    suspects = [
        (values.conductance[slot], "conductance", junction)
        for junction, slot in zip(layout.objects(Junction), slots, strict=True)
        if sparsity.near[slot] in below
    ]
    suspects += [
        (abs(values.rate[at]), "flow", flow)
        for at, flow in enumerate(layout.flows())
        if below & {sparsity.flow_a[at], sparsity.flow_b[at]}
    ]
    if not suspects:
        name = describe(layout.nodes[sparsity.slots.index(mass)])
        return f"{name}: its heat capacity is too extreme to be solved"
    size, kind, link = max(suspects, key=lambda suspect: suspect[0])
    return (
        f"{describe(link)}: a {kind} of {size:g} W/K is too large "
        "beside the others to be solved; make the two nodes one"
    )
