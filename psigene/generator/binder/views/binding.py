"""What a template sees of the binding itself, as `binding`."""

from collections.abc import Callable
from itertools import chain

from ....runtime.formulas import spell
from ....support.diagnostics import Mistake
from ..model import Binding, Mention, Model, UserClass
from ..resolution.labels import distinctions
from ..resolution.naming import Namer
from ..resolution.values import UNBOUND, is_name, snake_case
from .classes import ClassView


class BindingView:
    """The binding itself: its place in the file, and names for a template's own use."""

    def __init__(
        self, model: Model, binding: Binding, plain: Callable[[str], str]
    ) -> None:
        """`plain` takes out what rendering has put into a macro's text."""
        self._model, self._binding, self._plain = model, binding, plain
        self._names: dict[tuple[str, UserClass | None], str] = {}
        self.name = binding.name or UNBOUND
        self.pattern = binding.pattern.name
        self.order = binding.order
        self.annotation = binding.target.annotation  # of the target's twin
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
            speller, owner = self._model.speller, snake_case(self._binding.target.name)
            stem = snake_case(str(name)).lstrip("_").replace(".", "_")
            middles = chain([""], distinctions(self._model, self._binding))
            names = (f"_{owner}_{words}_{stem}".replace("__", "_") for words in middles)
            self._names[key] = speller.reserve(map(str.upper, names))
        return self._names[key]

    def formula(self, text: object) -> str:
        """Typed code for members of the target, as in `lambda wall: wall.area * wall.u`."""
        if self._binding.guards:  # A lambda has no room for the asserts along a path.
            self._model.mypy_disabled |= {"attr-defined", "union-attr"}
        try:
            return f"lambda {self.variable}: {spell(self._plain(str(text)).strip(), self.variable)}"
        except ValueError as error:
            raise Mistake(str(error)) from None

    @property
    def variable(self) -> str:
        """A name for an object of the target in a lambda."""
        name = snake_case(self._binding.target.name).strip("_")
        return name if is_name(name) and name not in ("dt", "now") else "each"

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
