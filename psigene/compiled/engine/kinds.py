"""Kinds of event: the timers whose callbacks are of one variant, or the calls of one class."""

from collections import Counter
from types import CodeType
from typing import Any, NamedTuple

from ...runtime import Computation, Machine, Simulation
from ...runtime.backend import Frame
from ..frontend.context import is_runtimes
from ..frontend.procedures import Procedure, Procedures
from ..state.classify import variant_of
from ..state.types import Kind, Variant
from .native import events

_MANY = 8  # So many pending timers of a kind are a sign that more will come.


class EventKind(NamedTuple):
    """What a program does for the events of one kind."""

    variant: Variant
    procedure: Procedure

    @property
    def title(self) -> str:
        return title_of(self.variant)

    @property
    def is_process(self) -> bool:
        return any(map(_is_frame, _leaves(self.variant)))

    @property
    def is_users(self) -> bool:
        """False for the runtime's own small events, such as the end of a patience."""
        if self.title in (_SENT, _CLOSING) or self.is_process:
            return True
        parts = list(_leaves(self.variant))
        codes = [each for each in parts if isinstance(each, CodeType)]
        is_known = any(isinstance(each, Computation | Machine) for each in parts)
        return not any(map(is_runtimes, codes)) and bool(
            codes or is_known or any(map(_is_users_class, parts))
        )

    @property
    def compiles(self) -> bool:
        return self.procedure.effects.completes or not self.procedure.obstacles


def kinds_in(procedures: Procedures) -> dict[Variant, EventKind]:
    """Those that the procedure `fire` tells apart."""
    callees = procedures.function_effects("fire").callees
    codes = events.call_back.__code__, events.Call.make.__code__
    return {
        variant: EventKind(variant, procedures[shared.name])
        for (code, layouts, _), shared in procedures.unit.shared.items()
        if code in codes and shared.name in callees
        for variant in layouts[1]
    }


def pending_kinds(simulation: Simulation) -> dict[Variant, bool]:
    """The variants of the pending callbacks, each with whether it is plain to see as frequent."""
    counts = Counter[Variant]()
    for timer in simulation.timers.pending.values():
        if timer.callback is not None:
            counts[variant_of(timer.callback)] += _MANY if timer.period > 0 else 1
    return {variant: count >= _MANY for variant, count in counts.items()}


def title_of(variant: Variant) -> str:
    """Such as `Pump.restart`, or `Ship.unload(dt)`, from what the callback is made of."""
    parts = list(_leaves(variant))
    owner = next((each.__name__ for each in parts if _is_users_class(each)), None)
    for part in parts:
        if isinstance(part, Computation):
            return f"{owner}.{part.call}"
        if _is_frame(part):
            return f"the process {part.step.__qualname__}"
        if isinstance(part, Machine):
            return f"the timeouts of {owner}.{part.attribute}"
    code = next((each for each in parts if isinstance(each, CodeType)), None)
    if code is None:
        return owner or _OWN_TITLES.get(variant.cls.__name__, variant.cls.__name__)
    if code.co_name == "<lambda>":
        return f"the lambda in line {code.co_firstlineno}"
    return (
        f"{owner}.{code.co_name}"
        if owner
        else _OWN_TITLES.get(code.co_qualname, code.co_qualname)
    )


_SENT, _CLOSING = "sent events", "conditions and equations, at the end of an instant"
_OWN_TITLES = {
    "Delivery": _SENT,
    "Instants._open": "equations and time-weighted means, at the start of an instant",
    "Instants._close": _CLOSING,
}


def _leaves(key: Any) -> Any:
    if not isinstance(key, Variant):
        yield key
    elif key.typing:
        for each in key.typing.keys:
            yield from _leaves(each)
    else:
        yield (
            getattr(key.subject, "__code__", key.subject)
            if key.kind is not Kind.NUMBER
            else None
        )


def _is_frame(part: object) -> bool:
    return isinstance(part, type) and issubclass(part, Frame)


def _is_users_class(part: object) -> bool:
    return isinstance(part, type) and not part.__module__.startswith(
        ("psigene", "builtins")
    )
