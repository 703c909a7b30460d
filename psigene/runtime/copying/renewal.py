"""Values that cannot be rewound, such as an `itertools.count`, are replaced by copies."""

from typing import Any

from .copier import Copier, Uncopyable
from .keepers import Keeper
from .kinds import kind_of
from .ways import way_of


class Renewal(Keeper):
    """Keeps unused copies of the `opaque` values, and gives their holders new ones.

    `found` has all values of the snapshot by id, and `keepers` are those of the others.
    """

    def __init__(
        self, opaque: list[Any], found: dict[int, Any], keepers: list[Keeper]
    ) -> None:
        # The copies refer to the model's own objects, and not to copies of these.
        self._kept = {k: v for k, v in found.items() if not kind_of(type(v)).is_opaque}
        pairs = zip(opaque, self._copies(opaque), strict=True)
        unused = {id(value): copy for value, copy in pairs if copy is not value}
        for holder in self._kept.values():
            kind = kind_of(type(holder))
            fixed = kind.keeper.fixed_parts if kind.keeper else kind.parts
            for part in fixed(holder):
                if id(part) in unused:
                    raise Uncopyable(part)
        places = (place for keeper in keepers for place in keeper.places())
        held = [(store, unused[id(old)]) for store, old in places if id(old) in unused]
        self.values = [store for store, _ in held]
        self.saved = [copy for _, copy in held]

    def restore(self) -> None:
        copies = self._copies(self.saved) if self.saved else []
        for store, copy in zip(self.values, copies, strict=True):
            store(copy)

    def _copies(self, values: list[Any]) -> list[Any]:
        copier = Copier(self._kept.copy(), way_of)
        copies: list[Any] = copier.copy_all(values)
        for function in copier.functions:
            # The survey could not see its variables.
            if getattr(function, "__closure__", None):
                raise Uncopyable(function)
        return copies
