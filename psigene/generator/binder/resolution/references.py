"""What the names in a user's expression refer to, as far as annotations tell."""

import ast

from ..model import ClassMember, Model, UserClass
from ..reflection import hints
from ..reflection.construction import is_pydantic

_LOOPS = ast.comprehension | ast.For


class References:
    """Looks up `self.room.heater` and the like, for code in a method of one class."""

    def __init__(self, model: Model, cls: UserClass, tree: ast.AST) -> None:
        self._model, self._cls = model, cls
        self._loops = _loop_variables(tree)

    def holders(self, node: ast.expr) -> list[UserClass]:
        """The classes that the value of `node` may have; none if that is unknown."""
        match node:
            case ast.Name("self"):
                return self._with_subclasses(self._cls.cls)
            case ast.Name(name) if name in self._loops:
                return self._linked(self._loops[name], many=True, keyed=False)
            case ast.Subscript(whole, index) if not isinstance(index, ast.Slice):
                return self._linked(whole, many=True, keyed=True)
        return self._linked(node, many=False, keyed=False)

    def members(self, node: ast.AST) -> list[ClassMember]:
        """What an attribute access may give, with the overrides in subclasses."""
        if not isinstance(node, ast.Attribute):
            return []
        found = (holder.find(node.attr) for holder in self.holders(node.value))
        # A member of a binding that has failed is of no known kind.
        return [each for each in found if each and (each.defined or not each.owner)]

    def is_missing(self, node: ast.Attribute) -> bool:
        """Whether it is certain that the object has no such attribute."""
        holders = self.holders(node.value)
        if not holders or any(self._may_have(each, node.attr) for each in holders):
            return False
        scopes = {each.scope for each in self._model.classes}
        return not any(node.attr in scope.assigned_from_outside for scope in scopes)

    def _may_have(self, holder: UserClass, name: str) -> bool:
        cls = holder.cls
        if holder.find(name) or hasattr(cls, name):
            return True
        if holder not in self._model.classes or getattr(cls, "_is_protocol", False):
            return True
        if is_pydantic(cls) and vars(cls)["model_config"].get("extra") == "allow":
            return True
        return any(
            self._model.describe(base).scope.may_create(base.__name__, name)
            for base in cls.__mro__[:-1]
            if not base.__module__.startswith(("pydantic", "typing", "abc"))
        )

    def _linked(self, node: ast.expr, many: bool, keyed: bool) -> list[UserClass]:
        classes: list[type] = []
        for member in self.members(node):
            shape = hints.shape_of(member.hint)
            fits = shape.many == many and (keyed or not shape.keyed)
            if member.kind == "method" or not fits or not shape.classes:
                return []
            classes += shape.classes
        return [c for cls in dict.fromkeys(classes) for c in self._with_subclasses(cls)]

    def _with_subclasses(self, cls: type) -> list[UserClass]:
        family = [self._model.describe(cls), *self._model.descendants(cls)]
        return list(dict.fromkeys(family))


def _loop_variables(tree: ast.AST) -> dict[str, ast.expr]:
    """What each runs over. One whose name is used twice is left out."""
    nodes = list(ast.walk(tree))
    bound = [n.id for n in nodes if isinstance(n, ast.Name) and _is_stored(n)]
    bound += [n.arg for n in nodes if isinstance(n, ast.arg)]
    variables: dict[str, ast.expr] = {}
    for loop in (node for node in nodes if isinstance(node, _LOOPS)):
        if isinstance(loop.target, ast.Name) and bound.count(loop.target.id) == 1:
            # In `for x in x.parts`, the second `x` is another one.
            reads = {n.id for n in ast.walk(loop.iter) if isinstance(n, ast.Name)}
            if reads <= {"self", *variables}:
                variables[loop.target.id] = loop.iter
    return variables


def _is_stored(name: ast.Name) -> bool:
    return isinstance(name.ctx, ast.Store)
