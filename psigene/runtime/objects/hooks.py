"""Intercepting the assignments to one attribute, for observers and overrides.

A descriptor is put on the class, so its other attributes are as fast as before.
"""

import dataclasses
import inspect
import threading
import weakref
from collections.abc import Callable
from functools import partial
from types import FunctionType
from typing import Any

from .marks import association, revision, typed_by_site
from .registry import Member, find_member

UNSET: Any = object()
Hook = Callable[[Member, str, Any, Any], None]
"""Gets the object's member, the attribute's name, its old value or UNSET, and the new."""

_lock = threading.RLock()  # The garbage collector may end an override in any thread.


def add_hook(cls: type, name: str, hook: Hook, *, first: bool = False) -> None:
    """Call `hook` after each assignment to `name` on an object in a simulation."""
    hooked = _install(cls, name)
    if hook not in hooked.hooks:
        hooked.hooks = (hook, *hooked.hooks) if first else (*hooked.hooks, hook)
        revision.number += 1


def hooked_at(cls: type, name: str) -> "Hooked | None":
    """What intercepts the assignments to an attribute, if anything does."""
    found = getattr(cls.__setattr__, "table", {}).get(name)
    found = found or inspect.getattr_static(cls, name, None)
    return found if isinstance(found, Hooked) else None


def assign_quietly(cls: type, name: str, objects: list[Any], values: list[Any]) -> None:
    """Give each object of `cls` its value, and call no hook. An override still holds."""
    hooked = hooked_at(cls, name)
    for obj, value in zip(objects, values, strict=True):
        if hooked is None or override_of(obj, name):
            setattr(obj, name, value)
        else:
            hooked._store(obj, value)


def unhooked(member: Any, absent: Any) -> Any:
    """What a class would have in place of this member, if nothing were intercepted."""
    if isinstance(member, Hooked):
        return absent if member.inherited is UNSET else member.inherited
    is_pydantic_hook = (
        type(member) is FunctionType
        and "table" in vars(member)
        and member.__module__ == __name__
    )
    return member.inherited if is_pydantic_hook else member


@typed_by_site
class Override:
    """An override in force. It keeps what the model has assigned meanwhile."""

    def __init__(self, wanted: Any) -> None:
        self.wanted = wanted


class Interception:
    """The class intercepts the attribute only for as long as one of these exists.

    So other simulations of the class get their speed back. It is apart from the
    `Override`, which a kernel may keep alive after its release.
    """

    def __init__(self, cls: type, name: str) -> None:
        self.__setstate__({"cls": cls, "name": name})

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.cls, self.name = state["cls"], state["name"]
        with _lock:
            hooked = hooked_at(self.cls, self.name) or _install(self.cls, self.name)
            hooked.overrides += 1
        weakref.finalize(self, hooked.forget_override).atexit = False


@association
def override_of(obj: object, name: str) -> Override | None:
    member = find_member(obj)
    return member.extras.get((Override, name)) if member and member.extras else None


class Hooked:
    """A descriptor that reports assignments, or diverts them while overridden.

    `inherited` is what the class had under this name, or UNSET. There is no `__get__`,
    so Python reads the object's `__dict__` itself. Without an entry there a read would
    give the descriptor, so the subclasses serve the other cases.
    """

    def __init__(self, name: str, inherited: Any, hooks: tuple[Hook, ...]) -> None:
        self.name, self.inherited, self.hooks = name, inherited, hooks
        self.overrides = 0
        self.uninstall: Callable[[], None] | None = None

    @property
    def is_plain(self) -> bool:
        """Whether an assignment that is not diverted only goes to the object's `__dict__`."""
        return not self.hooks and type(self)._store is Hooked._store

    def forget_override(self) -> None:
        with _lock:
            self.overrides -= 1
            if not self.overrides and not self.hooks and self.uninstall:
                self.uninstall()

    def __set__(self, obj: object, value: object) -> None:
        member = find_member(obj)
        if member is None:
            self._store(obj, value)
            return
        name = self.name
        if member.extras and (override := member.extras.get((Override, name))):
            override.wanted = value
            return
        old = getattr(obj, name, UNSET)
        self._store(obj, value)
        new = getattr(obj, name)  # a setter or a validator may have changed it
        for hook in self.hooks:
            hook(member, name, old, new)

    def __delete__(self, obj: object) -> None:
        raise AttributeError(
            f"a pattern watches {self.name!r}, so it cannot be deleted"
        )

    def _store(self, obj: object, value: object) -> None:
        obj.__dict__[self.name] = value


class _BeforeDefault(Hooked):
    """For an entry of `__dict__` that may be missing, or has a default in the class."""

    def __get__(self, obj: object, cls: type | None = None) -> Any:
        if obj is not None and self.name in obj.__dict__:
            return obj.__dict__[self.name]
        default = self.inherited
        if default is UNSET:
            raise AttributeError(f"{self.name!r} has no value yet")
        return default.__get__(obj, cls) if hasattr(default, "__get__") else default


class _BeforeDescriptor(Hooked):
    """For a slot or a property."""

    def __get__(self, obj: object, cls: type | None = None) -> Any:
        return self.inherited.__get__(obj, cls)

    def _store(self, obj: object, value: object) -> None:
        self.inherited.__set__(obj, value)


class _BeforeSetattr(Hooked):
    def _store(self, obj: object, value: object) -> None:
        self.inherited(obj, self.name, value)


def _install(cls: type, name: str) -> Hooked:
    by_setattr = hasattr(cls, "__pydantic_validator__")
    return _hook_setattr(cls, name) if by_setattr else _hook_attribute(cls, name)


def _hook_attribute(cls: type, name: str) -> Hooked:
    inherited = inspect.getattr_static(cls, name, UNSET)
    hooks: tuple[Hook, ...] = ()
    # An earlier descriptor is replaced and not changed, since it may be a base's.
    if isinstance(inherited, Hooked):
        inherited, hooks = inherited.inherited, inherited.hooks
    kind: type[Hooked] = _BeforeDefault
    if inspect.isdatadescriptor(inherited):
        kind = _BeforeDescriptor
    elif inherited is UNSET and _always_assigns(cls.__bases__[0], name):
        kind = Hooked
    hooked = kind(name, inherited, hooks)
    hooked.uninstall = partial(_put_back, cls, hooked, vars(cls).get(name, UNSET))
    setattr(cls, name, hooked)
    return hooked


def _put_back(cls: type, hooked: Hooked, member: Any) -> None:
    if vars(cls).get(hooked.name) is not hooked:
        return
    if member is UNSET:
        delattr(cls, hooked.name)
    else:
        setattr(cls, hooked.name, member)


def _always_assigns(cls: Any, name: str) -> bool:
    """Whether `name` is a parameter of a constructor that `dataclass` wrote."""
    code = getattr(cls.__init__, "__code__", None)
    if not (dataclasses.is_dataclass(cls) and code and code.co_filename == "<string>"):
        return False
    return name in code.co_varnames and name in (
        each.name for each in dataclasses.fields(cls)
    )


def _hook_setattr(cls: Any, name: str) -> Hooked:
    """pydantic writes straight to `__dict__`, past any descriptor."""
    inherited = getattr(cls.__setattr__, "inherited", cls.__setattr__)
    table: dict[str, Hooked] = dict(getattr(cls.__setattr__, "table", {}))
    hooks = table[name].hooks if name in table else ()
    table[name] = _BeforeSetattr(name, inherited, hooks)

    def __setattr__(obj: object, name: str, value: object) -> None:
        if name in table:
            table[name].__set__(obj, value)
        else:
            inherited(obj, name, value)

    vars(__setattr__).update(inherited=inherited, table=table)
    cls.__setattr__ = __setattr__
    return table[name]
