"""What tells a binding from the others of its pattern, for names and comments."""

import os
import re
from collections.abc import Iterator
from itertools import count

from ...pedit import Assignment, Kind
from ..model import Binding, Model
from .values import snake_case

_PLAIN = re.compile(r"[\w. ]{1,40}")


def telling_lines(model: Model, binding: Binding) -> list[Assignment]:
    """The lines of its `Bind` block that have a plain value, the most telling first."""
    written = binding.written
    roles, others = written.pattern.roles, model.siblings(written)
    lines = [
        line
        for name, line in written.given.items()
        if name != written.pattern.target.name and _PLAIN.fullmatch(line.value.text)
    ]
    return sorted(
        lines,
        key=lambda line: (
            sum(_has(other, line) for other in others),
            roles[line.role.text].kind is Kind.EXPRESSION
            or line.value.text[0].isdigit(),
        ),
    )


def distinctions(model: Model, binding: Binding) -> Iterator[str]:
    """Ever more words to set a name apart by, from what is bound."""
    values = (
        line.value.text.rpartition(".")[2] for line in telling_lines(model, binding)
    )
    words = [word.strip("_") for word in values if word.strip("_").isidentifier()]
    pattern = snake_case(binding.written.pattern.name)
    yield from ("_".join(words[:length]) for length in range(1, len(words) + 1))
    yield pattern
    # Only bindings that name the very same members get this far.
    yield from (f"{pattern}_{number}" for number in count(2))


def label_of(model: Model, binding: Binding, class_name: str) -> str:
    """The comment above a binding's code, from which a traceback finds the binding."""
    written = binding.written
    label = f"# Bind {written.pattern.name}"
    label += f" as {written.name}" if written.name else ""
    label += f" on {written.target.name}" if written.target.name != class_name else ""
    others = [each for each in model.siblings(written) if each.name == written.name]
    shown: list[str] = []
    for line in telling_lines(model, written):
        if (others or not (shown or written.name)) and len(shown) < 3:
            shown.append(f"{line.role.text} = {line.value.text}")
            others = [other for other in others if _has(other, line)]
    label += f": {', '.join(shown)}" if shown else ""
    path = written.place.source.path if written.place else model.path
    if path != model.path:
        name = model.packaged.get(path) or os.path.relpath(path, model.path.parent)
        label += f" (in {name.replace(os.sep, '/')})"
    return label


def _has(binding: Binding, line: Assignment) -> bool:
    own = binding.given.get(line.role.text)
    return own is not None and own.value.text == line.value.text
