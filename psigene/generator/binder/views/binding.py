"""What a template sees of the binding itself, as `binding`."""

from ....support.diagnostics import Mistake
from ..model import Binding, Mention, Model, UserClass
from ..resolution.naming import Namer, snake_case
from ..resolution.values import UNBOUND
from .classes import ClassView


class BindingView:
    """The binding itself: its place in the file, and names for a template's own use."""

    def __init__(self, model: Model, binding: Binding) -> None:
        self._model, self._binding = model, binding
        self._names: dict[tuple[str, UserClass | None], str] = {}
        self.name = binding.name or UNBOUND
        self.pattern = binding.pattern.name
        self.order = binding.order
        self.place = binding.place

    def given(self, role: str) -> bool:
        """Whether the user bound a role, as opposed to leaving it to its default."""
        return role in self._binding.given

    def member(self, name: object, at: ClassView | None = None) -> str:
        """A free member name like `name`, the same each time it is asked for."""
        cls = at.subject if at else self._binding.target
        key = str(name), cls
        if key not in self._names:
            self.require_twin(cls)
            namer = Namer(self._model, self._binding)
            self._names[key] = namer.claim_like(cls, str(name), "method").name
        return self._names[key]

    def constant(self, name: object) -> str:
        """A free name for the module level, such as `_TANK_UPDATE`."""
        key = str(name), None
        if key not in self._names:
            words = f"_{snake_case(self._binding.target.name)}_{snake_case(str(name)).lstrip('_')}"
            self._names[key] = self._model.speller.fresh(
                words.replace(".", "_").upper()
            )
        return self._names[key]

    def mention(self, priority: object, what: object, when: object) -> None:
        """Have `psigene explain` list what a service runs, which no template shows."""
        mention = Mention(str(priority), str(what), str(when))
        self._binding.mentions.append(mention)

    def require_twin(self, cls: UserClass) -> None:
        if self._model.exported.get(cls.name) is not cls.cls:
            raise Mistake(
                f"{self.pattern} must add to {cls.name}, which is not in the model",
                self.place,
                f"add {cls.cls.__module__} to `Classes`",
            )
