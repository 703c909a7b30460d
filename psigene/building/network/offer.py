"""The network's step for the compiled back end: `Balance.step`, and loops that feed it.

The loops are closures. Their code depends only on the bindings' formulas and is made
once, so offering another copy of a network compiles nothing.

The kernel has arrays of its own, all of which follow from the objects' values. Nothing
is handed over when it starts or ends. If anything is wrong, the kernel simply fails, and
the step in Python then finds the cause.
"""

import math
import sys
from collections.abc import Callable
from copy import copy
from functools import cache
from typing import Any

from ...runtime import define
from ...runtime.formulas import spell
from ...runtime.offers import Offer, Reading
from .arrays import BUFFERS
from .balance import Balance
from .layout import BoundLinks, Layout
from .quantities import BoundQuantity, Quantity
from .sparsity import packed
from .unrolled import solver_for

# This loop has no way round its body, so `explain` sees when an obstacle stops every step.
_READ = """\
def bind(factors, slots, objects, values, first):
    def read():
        at = 0
        while True:
            obj = objects[at]
            value, slot = float({formula}), slots[first + at]
{store}
            at += 1
            if at == len(objects):
                return
    return read
"""
# Adding zero turns -0.0 into 0.0, as the Python back end does.
_STORE = """\
            assert {is_allowed}
            values[slot] = value + 0.0
"""
# A value that is refused must not be stored, or it would pass as unchanged next time.
_STORE_FACTORED = """\
            if value != values[slot]:
                if not ({is_allowed}):
                    raise ValueError
                factors.invalidate(slot)
                values[slot] = value
"""
_CHECK_LINKS = """\
def bind(objects, {targets}):
    def check():
        for at, obj in enumerate(objects):
{tests}
    return check
"""
_CHECK = """\
def bind(objects):
    def check():
        for obj in objects:
            {call}
    return check
"""
_STEP = """\
def bind(balance, slots, {outputs}):
    def step(dt, now):
        balance.step(dt)
{writes}
        return True
    return step
"""
_WRITE = """\
        for at, obj in enumerate(objects_{n}):
            value = values_{n}[slots[first_{n} + at]]
            assert {is_allowed}
            {attribute} = value
"""


def offer_for(layout: Layout) -> Offer:
    # A back end may watch the objects that its kernel reads, so copies share only arrays.
    sparsity = copy(packed(layout.sparsity))
    balance = Balance(sparsity, BUFFERS)
    if sparsity.designs:
        balance.solver = solver_for(tuple(design for design, _ in sparsity.designs))

    def arguments(bound: BoundQuantity) -> tuple[Any, ...]:
        return bound.objects, getattr(balance.values, bound.quantity.array), bound.first

    readings = [_link_check(links) for links in layout.links]
    readings += (Reading(_check(call)(objects)) for objects, call in layout.checks)
    for bound in (each for each in layout.inputs if each.objects):
        bind = _reading(bound.quantity, bound.formula)
        read = bind(balance.factors, sparsity.slots, *arguments(bound))
        readings.append(Reading(read, mirrors=bound.is_computed))
    bind = _step(tuple((each.quantity, each.formula) for each in layout.outputs))
    outputs = (part for bound in layout.outputs for part in arguments(bound))
    step = bind(balance, sparsity.slots, *outputs)
    return Offer(readings, step, attend=lambda dt: False, leave=lambda: None)


def _link_check(links: BoundLinks) -> Reading:
    comparisons = [f"{spell(relation)} is" for relation in links.targets]
    comparisons += [f"{spell(number)} ==" for number in links.numbers]
    bind = _comparison_of(tuple(comparisons))
    return Reading(
        bind(links.objects, *links.targets.values(), *links.numbers.values())
    )


@cache
def _comparison_of(comparisons: tuple[str, ...]) -> Callable[..., Any]:
    targets = [f"targets_{n}" for n in range(len(comparisons))]
    tests = [
        f"            assert {comparison} {name}[at]"
        for comparison, name in zip(comparisons, targets, strict=True)
    ]
    return _factory(_CHECK_LINKS, targets=", ".join(targets), tests="\n".join(tests))


@cache
def _check(call: str) -> Callable[..., Any]:
    return _factory(_CHECK, call=spell(call))


@cache
def _reading(quantity: Quantity, formula: str) -> Callable[..., Any]:
    template = _STORE_FACTORED if quantity.is_factored else _STORE
    store = template.format(is_allowed=_test_of(quantity))
    return _factory(_READ, formula=spell(formula), store=store)


@cache
def _step(outputs: tuple[tuple[Quantity, str], ...]) -> Callable[..., Any]:
    names = [f"objects_{n}, values_{n}, first_{n}" for n in range(len(outputs))]
    writes = [
        _WRITE.format(n=n, attribute=spell(formula), is_allowed=_test_of(quantity))
        for n, (quantity, formula) in enumerate(outputs)
    ]
    return _factory(_STEP, outputs=", ".join(names), writes="".join(writes))


def _test_of(quantity: Quantity) -> str:
    """Code that tells without a branch whether `value` makes sense. NaN never does."""
    largest = min(quantity.highest, sys.float_info.max)
    if quantity.lowest == -math.inf:
        return (
            "value == value" if quantity.may_be_infinite else f"abs(value) <= {largest}"
        )
    above = f"value >= {quantity.lowest}"
    return above if quantity.may_be_infinite else f"({above}) & (value <= {largest})"


def _factory(template: str, **parts: str) -> Callable[..., Any]:
    return define(template.format(**parts), {"__name__": __name__})
