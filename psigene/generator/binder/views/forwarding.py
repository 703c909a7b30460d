"""A generated method that calls others: what it takes, passes on and returns."""

import ast
import keyword
from collections.abc import Iterator
from inspect import Parameter, Signature
from typing import Any

from ....support.diagnostics import Mistake, Place
from ..model import ClassMember, Model
from ..reflection.signatures import spell_arguments, spell_parameters, spellable
from ..reflection.spelling import SourceText
from ..resolution.values import Expression, parse_arguments


class Forwarding:
    """The plan of a generated method that calls other methods.

    Templates use `parameters`, `returns`, `results`, `to` and `local`.
    """

    def __init__(
        self,
        model: Model,
        method: ClassMember,
        callees: list[ClassMember],
        given: Expression | None,
    ) -> None:
        self._model, self._method, self._given = model, method, given
        self._arguments = parse_arguments(given.text) if given else []
        # The callees are noted before any is generated, since one may call this method
        # back.
        method.callees = callees
        declared = method.stub and method.stub.signature
        method.signature = declared or (self._named([]) if given else None)
        self._known = list(self._settled(callees, {method}))
        signatures = [each.signature for each in self._known if each.signature]
        if given and not declared:
            method.signature = self._named(signatures)
        fullest = max(signatures, key=lambda s: len(s.parameters), default=Signature())
        self._signature = spellable(method.signature or fullest, model.speller)
        self._taken = {
            "self",
            *self._signature.parameters,
            *(given.names if given else ()),
        }

    @property
    def parameters(self) -> str:
        return ", ".join(spell_parameters(self._signature, self._model.speller) or ())

    @property
    def results(self) -> list[str]:
        """The types that the callees return, as far as they are known."""
        spell = self._model.speller.type
        types = (
            "Any" if each.suspends else each.annotation or spell(each.hint)
            for each in self._known
        )
        return list(dict.fromkeys(types))

    @property
    def returns(self) -> str:
        """What the user's declaration returns; empty if there is none that tells."""
        stub = self._method.stub
        return self._model.speller.type(stub.hint) if stub and not stub.untyped else ""

    def local(self, name: object) -> str:
        """A new name for a variable, which hides nothing that the method needs."""
        free = str(name)
        while (
            free in self._taken
            or keyword.iskeyword(free)
            or self._model.speller.knows(free)
        ):
            free += "_"
        self._taken.add(free)
        return free

    def to(self, callee: Any) -> str:
        """Code for the call, as in `update(dt)`, of a member or of a mere name."""
        trail = getattr(callee, "trail", None)
        if trail and trail.member.kind != "method":
            return str(callee)
        signature = trail and trail.member.signature
        passed = self._given.bare if self._given else self._passed_on(signature)
        call = f"{callee}({passed})"
        if trail and signature:
            self._check(call, trail.member, signature, callee.place)
        return call

    def _settled(
        self, callees: list[ClassMember], seen: set[ClassMember]
    ) -> Iterator[ClassMember]:
        """The callees, and behind those that are still being generated, their own."""
        for each in callees:
            if each not in seen:
                seen.add(each)
                if each.owner:
                    self._model.complete(each.owner)
                if each.owner is None or each.defined or each.signature:
                    yield each
                if not each.defined:
                    yield from self._settled(each.callees, seen)

    def _named(self, callees: list[Signature]) -> Signature:
        """The parameters that the bare names among the arguments stand for."""
        assert self._given
        scope = self._given.scope
        reserved = {"self", *(vars(scope.module) if scope else ())}
        hints: dict[str, Any] = {}
        for at, (key, value, annotation) in enumerate(self._arguments):
            if annotation:
                hints[ast.unparse(value)] = SourceText(ast.unparse(annotation))
            elif isinstance(value, ast.Name) and value.id not in reserved:
                hints.setdefault(value.id, _hint_at(key or at, callees))
        kind = Parameter.POSITIONAL_OR_KEYWORD
        return Signature([Parameter(n, kind, annotation=h) for n, h in hints.items()])

    def _passed_on(self, callee: Signature | None) -> str:
        """By name where the names agree, or else in order."""
        ours = self._signature.parameters
        if callee is None:
            return ", ".join(spell_arguments(self._signature))
        if callee.parameters.keys() <= ours.keys():
            return ", ".join(spell_arguments(callee))
        if ours.keys() <= callee.parameters.keys():
            return ", ".join(f"{name}={name}" for name in ours)
        return ", ".join(spell_arguments(self._signature))

    def _check(
        self, call: str, callee: ClassMember, signature: Signature, place: Place | None
    ) -> None:
        arguments = parse_arguments(call.partition("(")[2][:-1])
        if any(a.key == "**" or isinstance(a.value, ast.Starred) for a in arguments):
            return
        try:
            signature.bind(
                *(a for a in arguments if not a.key),
                **{a.key: a for a in arguments if a.key},
            )
        except TypeError as error:
            raise Mistake(
                f"`{self._method.name}` cannot call `{call}`: {error}",
                self._given.place if self._given else place,
                context=("the method is declared here", callee.place),
            ) from None


def _hint_at(position: int | str, callees: list[Signature]) -> Any:
    """The type that the first callee to tell wants at a position or under a keyword."""
    for signature in callees:
        for at, each in enumerate(signature.parameters.values()):
            if position in (at, each.name) and each.annotation is not Any:
                return each.annotation
    return Any
