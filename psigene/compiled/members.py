"""Attributes and methods of objects, found by Python's rules for each class in turn."""

from collections import namedtuple
from enum import Enum
from functools import partial
from types import FunctionType, MemberDescriptorType, ModuleType
from typing import TYPE_CHECKING, Any

from ..runtime.objects.hooks import Hooked
from . import kinds
from .columns import Column
from .guards import MISSING
from .kinds import Items, Kind, Known, Link, Scalar, Symbol, Value
from .refusal import Refusal
from .store import Table
from .writer import Cells, DeadEnd

if TYPE_CHECKING:
    from .expressions import Expressions

Arguments = tuple[list[Value], dict[str, Value]]
_METHODS = (FunctionType, staticmethod, classmethod)
_STORAGE = (
    MemberDescriptorType,
    type(vars(namedtuple("Probe", "x"))["x"]),
)


class Members:
    def __init__(self, code: "Expressions") -> None:
        self.code = code
        self.writer = code.writer
        self.guards = code.writer.store.guards

    def get(self, owner: Value, name: str, after: type | None = None) -> Value:
        match owner.kind:
            case Link():
                return self._dispatch(owner, name, after, partial(self._get, name))
            case Known(None):
                self.writer.fail()
            case Known(known) if (
                known is self.writer.store.simulation and name == "now"
            ):
                return self.writer.now()
            case Known(ModuleType() | type() as holder):
                return self._of_namespace(holder, name)
            case Symbol(classes, optional=False) if (
                name == "value" and len(classes) == 1
            ):
                return self._enum_value(owner, *classes)
        raise Refusal(f"this reads `{name}` of {owner.kind.name}")

    def set(self, owner: Value, name: str, value: Value) -> None:
        if owner.kind == kinds.NONE:
            self.writer.fail()
        if not isinstance(owner.kind, Link):
            raise Refusal(f"this assigns to `{name}` of {owner.kind.name}")
        for table in owner.kind.tables:
            self._check_assignable(table, name)
        self._dispatch(owner, name, None, partial(self._set, name, value))

    def method(
        self, owner: Value, name: str, arguments: Arguments, after: type | None
    ) -> Value:
        match owner.kind:
            case Link():
                return self._dispatch(
                    owner, name, after, partial(self._call, name, arguments)
                )
            case Known(known) if known is self.writer.store.simulation:
                return self._service(name, *arguments)
            case Items(column, classes) if name == "values" and classes <= {dict}:
                return Value(Items(column, frozenset([set])), owner.words)
            case Items(_, classes) if name == "get" and classes == {dict}:
                values, keywords = arguments
                if keywords or len(values) not in (1, 2):
                    self.writer.fail()
                return self.code.iteration.get(owner, *values)
            case Items() | Symbol() | Scalar():
                raise Refusal(f"this calls `{name}` of {owner.kind.name}")
        return self.code.calls.call(self.get(owner, name), *arguments)

    def _dispatch(
        self, owner: Value, name: str, after: type | None, act: "partial[Value]"
    ) -> Value:
        """Do `act` for the object, in one branch for each meaning that `name` can have."""
        assert isinstance(owner.kind, Link)
        writer, frame, tables = self.writer, self.code.frame, owner.kind.tables
        row, *choice = writer.settle(owner).words
        writer.read_tables.update(tables)
        if owner.kind.optional:
            writer.fail_if(f"{row} < 0")
        cases: dict[object, tuple[Any, list[Table]]] = {}
        for table in tables:
            found = self._find(table, name, after)
            cases.setdefault(self._meaning(table, name, found), (found, []))[1].append(
                table
            )
        objects = [
            (Value(Link(tuple(alike)), (row, *choice)[: 1 + (len(alike) > 1)]), found)
            for found, alike in cases.values()
        ]
        if len(objects) == 1:
            return act(*objects[0])
        result, ends = (
            frame.variable((frame.site, name, act.func.__name__), "result"),
            list[bool](),
        )
        for at, (obj, found) in enumerate(objects):
            test = " or ".join(
                f"{choice[0]} == {table.number}" for table in _tables(obj)
            )
            header = (
                f"{'elif' if at else 'if'} {test}:" if objects[at + 1 :] else "else:"
            )
            with writer.block(header, ends):
                result.set(act(obj, found))
        if not any(ends):
            raise DeadEnd
        return result.get()

    def _meaning(self, table: Table, name: str, found: Any) -> object:
        """Equal for classes that can share the code for `name`."""
        if type(found) in (property, FunctionType, staticmethod):
            return found
        return (
            table
            if type(found) is classmethod
            else self._column(table, name, found).kind
        )

    def _cells(self, obj: Value, name: str) -> Cells:
        tables = _tables(obj)
        columns = [table.column(name) for table in tables]
        return Cells(columns, [table.number for table in tables], obj.words[-1])

    def _get(self, name: str, obj: Value, found: Any) -> Value:
        if type(found) is property and found.fget:
            return self.code.calls.inline(found.fget, [obj], {})
        if isinstance(found, (*_METHODS, property)):
            raise Refusal(f"this reads `{name}`, which is no plain attribute")
        return self.writer.load(self._cells(obj, name), obj.code)

    def _set(self, name: str, value: Value, obj: Value, found: Any) -> Value:
        label = f"`{_tables(obj)[0].cls.__name__}.{name}`"
        if type(found) is property:
            if found.fset is None:
                self.writer.fail()
            self.code.calls.inline(found.fset, [obj, value], {})
            return Value(kinds.NONE)
        if not _is_plain(value.kind):
            raise Refusal(f"this assigns {value.kind.name} to {label}")
        if isinstance(found, _METHODS) or not _is_plain(
            _tables(obj)[0].column(name).kind
        ):
            raise Refusal(f"this assigns to {label}, which is no number and no enum")
        is_shared = found is not MISSING and not isinstance(found, _STORAGE)
        if is_shared and not all(t.cls.__dictoffset__ for t in _tables(obj)):
            self.writer.fail()  # slots leave no room for a value of its own
        if self.code.calls.only_reading:
            raise Refusal(f"this assigns to {label} while a service reads a value")
        self.writer.save(self._cells(obj, name), obj.code, value)
        return Value(kinds.NONE)

    def _call(self, name: str, arguments: Arguments, obj: Value, found: Any) -> Value:
        calls, (values, keywords) = self.code.calls, arguments
        if not isinstance(found, _METHODS):
            return calls.call(self._get(name, obj, found), values, keywords)
        for table in _tables(obj):
            table.methods.add(name)
        if isinstance(found, FunctionType):
            return calls.inline(found, [obj, *values], keywords)
        first = [Value(Known(table.cls))] * isinstance(found, classmethod)
        return calls.inline(found.__func__, first + values, keywords)

    def _find(self, table: Table, name: str, after: type | None) -> Any:
        classes = table.cls.__mro__
        if isinstance(self.guards.lookup(classes, "__getattribute__"), FunctionType):
            raise Refusal(f"{table.cls.__name__} has a `__getattribute__`")
        found = self.guards.lookup(
            classes[classes.index(after) + 1 if after else 0 :], name
        )
        if after and not isinstance(found, (*_METHODS, property)):
            raise Refusal(f"this reads `{name}` through super()")
        return found.inherited if isinstance(found, Hooked) else found

    def _check_assignable(self, table: Table, name: str) -> None:
        cls = table.cls
        if isinstance(self.guards.lookup(cls.__mro__, name), Hooked):
            raise Refusal(f"`{cls.__name__}.{name}` is observed")
        if not self._assigns_plainly(cls):
            raise Refusal(f"{cls.__name__} is frozen, or has a `__setattr__`")

    def _column(self, table: Table, name: str, found: object) -> Column:
        cls = table.cls
        if hasattr(type(found), "__get__") and not isinstance(found, _STORAGE):
            what = type(found).__name__.replace("_", " ")
            raise Refusal(f"`{cls.__name__}.{name}` is a {what}, not a plain attribute")
        fallback = self.guards.lookup(cls.__mro__, "__getattr__")
        if fallback is not MISSING and not _is_pydantics(fallback):
            raise Refusal(f"{cls.__name__} has a `__getattr__`")
        return table.column(name)

    def _assigns_plainly(self, cls: Any) -> bool:
        assign = self.guards.lookup(cls.__mro__, "__setattr__")
        if _is_pydantics(assign):
            checked = {"frozen", "validate_assignment"} & {
                k for k, v in cls.model_config.items() if v
            }
            return not checked and not any(
                each.frozen for each in cls.model_fields.values()
            )
        return not isinstance(assign, FunctionType) and not issubclass(cls, tuple)

    def _of_namespace(self, holder: Any, name: str) -> Value:
        if (
            isinstance(holder, type)
            and issubclass(holder, Enum)
            and name in holder.__members__
        ):
            return self.code.constant(holder[name], name)
        owners = holder.__mro__ if isinstance(holder, type) else [vars(holder)]
        found = self.guards.lookup(owners, name)
        found = found.__func__ if isinstance(found, staticmethod) else found
        is_descriptor = hasattr(type(found), "__get__") and not isinstance(
            found, FunctionType
        )
        if found is MISSING or is_descriptor:
            raise Refusal(f"this uses `{holder.__name__}.{name}`")
        return self.code.constant(found, name)

    def _enum_value(self, member: Value, cls: Any) -> Value:
        if not issubclass(cls, Enum):
            self.writer.fail()
        result = self.code.frame.variable(self.code.frame.site, "value")
        for at, each in enumerate(cls):
            number = self.code.constant(each, each.name).code
            with self.writer.block(
                f"{'elif' if at else 'if'} {member.code} == {number}:"
            ):
                result.set(self.code.constant(each.value, f"{each.name}_value"))
        with self.writer.block("else:"):  # a combination of flags
            self.writer.fail()
        return result.get()

    def _service(
        self, name: str, positional: list[Value], keywords: dict[str, Value]
    ) -> Value:
        services = self.writer.store.simulation.services
        match name, [each.kind for each in positional]:
            case "service", [Known(cls)] if cls in services and not keywords:
                return self.code.constant(services[cls], cls.__name__)
        raise Refusal(f"this calls the simulation's `{name}`")


def _tables(obj: Value) -> tuple[Table, ...]:
    assert isinstance(obj.kind, Link)
    return obj.kind.tables


def _is_plain(kind: Kind | None) -> bool:
    """Whether a kernel can assign values of this kind, and hand them back to Python."""
    return kind in (None, kinds.NONE) or (
        isinstance(kind, Scalar | Symbol) and kind != kinds.SPAN
    )


def _is_pydantics(method: object) -> bool:
    return getattr(method, "__module__", None) == "pydantic.main"
