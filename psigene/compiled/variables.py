"""Variables of the kernel. What one pass learns about them, the next one uses."""

from collections.abc import Hashable, MutableSet

from . import kinds
from .kinds import Kind, Value
from .writer import Writer

_ZEROS = {"d": "0.0", "q": "0", "?": "False"}


class Variable:
    """A place for values of several kinds. It takes the kind that holds them all."""

    def __init__(self, writer: Writer, key: Hashable, hint: str) -> None:
        self._writer = writer
        self._key = writer.owner, key
        self._name = writer.fresh(hint)

    @property
    def _kind(self) -> Kind | None:
        return self._writer.module.variables.get(self._key)

    def set(self, value: Value) -> None:
        writer, kind = self._writer, kinds.join(self._kind, value.kind)
        if kind != self._kind:
            writer.module.variables[self._key], writer.store.changed = kind, True
        if words := writer.convert(value, kind).words:
            writer.line(f"{', '.join(self._names())} = {', '.join(words)}")

    def select(self, test: Value, this: Value, that: Value) -> None:
        """Set it to one of two values, without a branch. It has been set to both."""
        writer, kind = self._writer, self._kind
        assert kind
        sides = [writer.convert(value, kind).words for value in (this, that)]
        for name, *words in zip(self._names(), *sides, strict=True):
            writer.line(f"{name} = select({test.code}, {', '.join(words)})")

    def get(self) -> Value:
        if self._kind is None:
            self._writer.fail()
        return Value(self._kind, self._names())

    def clear(self) -> None:
        """Give it some value, so that it has one on every way through the kernel."""
        words = self._kind.words if self._kind else ""
        for name, word in zip(self._names(), words, strict=True):
            self._writer.line(f"{name} = {_ZEROS[word]}")

    def _names(self) -> tuple[str, ...]:
        count = len(self._kind.words) if self._kind else 0
        return tuple(self._name + (f"_{at}" if at else "") for at in range(count))


class Local(Variable):
    """A function's variable. Until that proves too little, it only names a value."""

    def __init__(self, writer: Writer, key: Hashable, hint: str) -> None:
        super().__init__(writer, key, hint)
        self._hint = hint
        self._value: Value | None = None
        self.varies = self._key in writer.module.varying
        self._is_unsure = self._key in writer.module.unsure
        if self._is_unsure:
            writer.line(f"{self._name}_is_set = False")
            self.clear()

    def assign(self, value: Value, has_value: bool) -> None:
        if has_value:
            self._learn(self._writer.module.varying)
        if not self.varies:
            self._value = self._writer.copy(value, self._hint)
            return
        self.set(value)
        if self._is_unsure:
            self._writer.line(f"{self._name}_is_set = True")

    def read(self, has_value: bool) -> Value:
        module = self._writer.module
        if not has_value:
            self._learn(module.unsure if self.varies else module.varying)
            self._writer.fail_if(f"not {self._name}_is_set")
        if self._value and not self.varies:
            return self._value
        value = self.get()
        self._writer.changeable.update(value.words)
        return value

    def _learn(self, lessons: MutableSet[Hashable]) -> None:
        self._writer.store.changed |= self._key not in lessons
        lessons.add(self._key)
