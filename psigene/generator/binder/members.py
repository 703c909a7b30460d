"""A member of a class, be it the user's or one that a binding generates."""

import inspect
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from ...support.diagnostics import Place

if TYPE_CHECKING:
    from .model import Binding

MemberKind = Literal["attribute", "property", "method"]


@dataclass(eq=False)
class Member:
    name: str
    kind: MemberKind
    place: Place | None = None
    hint: Any = Any  # of the value, or of what a method returns
    signature: inspect.Signature | None = None  # without self, with evaluated hints
    read_only: str | None = None  # the reason
    declared: bool = False  # only announced, for a pattern to fill
    fillable: bool = False  # a field without a value, which an explicit name may fill
    suspends: bool = False  # a generator or a coroutine: a call does not run its body
    untyped: bool = False
    inferred: bool = False  # the hint is a guess from a first value

    # For generated members:
    owner: "Binding | None" = None
    stub: "Member | None" = None  # the user's declaration that it fills
    shared: bool = False
    defined: bool = False
    annotation: str | None = None  # as the template wrote it
    initial: str | None = None  # source of the value that it starts with
    callees: list["Member"] = field(default_factory=list)  # that it forwards to
