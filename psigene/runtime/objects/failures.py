"""What goes wrong in a call of the user's code, and how it is told."""

import inspect
import re
from contextlib import suppress
from functools import partial
from itertools import pairwise, starmap
from traceback import walk_tb
from types import AsyncGeneratorType, CoroutineType, FrameType, GeneratorType

from .marks import rewritten
from .origins import origin_of
from .parts import Part
from .registry import find_member, name_of

_SUSPENDABLE = frozenset({GeneratorType, CoroutineType, AsyncGeneratorType})
_RUNTIME, _ENGINE = "psigene.runtime", "psigene.compiled"
_GENERATED = "generated from "


def describe_callback(callback: object) -> str:
    """Name a callback in a message, with its object if it has one."""
    arguments: tuple[object, ...] = ()
    while isinstance(callback, partial):
        arguments = callback.args + arguments
        callback = callback.func
    owner = getattr(callback, "__self__", None)
    if isinstance(owner, Part) and type(owner).__repr__ is not object.__repr__:
        return repr(owner)
    if find_member(owner):
        return f"{name_of(owner)}.{getattr(callback, '__name__', '')}"
    title = getattr(callback, "__qualname__", None) or repr(callback)
    subject = next(filter(find_member, arguments), None)
    return title if subject is None else f"{title} on {name_of(subject)}"


def note_origin(error: BaseException, call: str, now: float) -> None:
    """Add the call that failed and the time, and the object in which it did so."""
    for frame, _ in reversed(list(walk_tb(error.__traceback__))):
        if name := _subject_of(frame):
            if not re.search(rf"(^| ){re.escape(name)}([., ]|$)", call):
                call = f"{_title(frame, name)}, called from {call}"
            break
    error.add_note(f"in {call} at t = {now:.15g} s")
    note_binding(error)


def has_origin(error: BaseException) -> bool:
    notes = getattr(error, "__notes__", ())
    return any(re.fullmatch(r"in .* at t = \S+ s", each) for each in notes)


def note_binding(error: BaseException) -> None:
    """Add the binding behind the innermost generated code that an error has passed."""
    if not any(each.startswith(_GENERATED) for each in getattr(error, "__notes__", ())):
        stops = reversed(list(walk_tb(error.__traceback__)))
        if origin := next(filter(None, starmap(origin_of, stops)), None):
            error.add_note(_GENERATED + origin)


def hide_machinery(error: BaseException) -> None:
    """Take the frames that only lead to the user's code out of the traceback."""
    entries, entry = [], error.__traceback__
    while entry:
        entries.append(entry)
        entry = entry.tb_next
    theirs = [each for each in entries if not _is_machinery(each.tb_frame)]
    if theirs:
        for outer, inner in pairwise(theirs):
            outer.tb_next = inner
        error.__traceback__ = theirs[0]


def _is_machinery(frame: FrameType) -> bool:
    # The loops that psigene writes for itself are in no module.
    return str(frame.f_globals.get("__name__", _RUNTIME)).startswith(
        (_RUNTIME, _ENGINE)
    )


def _subject_of(frame: FrameType) -> str | None:
    """The name of the member that a function is called on, or that it encloses."""
    code = frame.f_code
    if _is_machinery(frame):
        return None
    first = (
        ("self",) if code in rewritten else code.co_varnames[: min(code.co_argcount, 1)]
    )
    for variable in first + code.co_freevars:
        with suppress(Exception):  # The user's `__getattr__` may raise anything.
            if find_member(obj := frame.f_locals[variable]):
                return name_of(obj)
    return None


def _title(frame: FrameType, name: str) -> str:
    code = frame.f_code
    is_method = code.co_varnames[:1] == ("self",) or code in rewritten
    return f"{name}.{code.co_name}" if is_method else f"{code.co_name} on {name}"


def refuse_suspended(result: object) -> None:
    """Raise a TypeError if a call has only made a generator or a coroutine."""
    if type(result) in _SUSPENDABLE:
        if isinstance(result, CoroutineType):
            result.close()  # Otherwise Python would warn about it too.
        raise TypeError(_never_runs(result))


def refuse_suspending(function: object) -> None:
    """Raise a TypeError if calling `function` would not run its body."""
    if (
        inspect.isgeneratorfunction(function)
        or inspect.iscoroutinefunction(function)
        or inspect.isasyncgenfunction(function)
    ):
        raise TypeError(_never_runs(function))


def _never_runs(suspendable: object) -> str:
    name = getattr(suspendable, "__qualname__", suspendable)
    return (
        f"`{name}` is a generator or a coroutine, so calling it does not run its body; "
        "to run a generator method, bind it to Process or pass it to psigene.spawn()"
    )
