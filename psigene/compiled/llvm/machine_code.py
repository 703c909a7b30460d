"""Getting the machine code of some IR: from memory, from the disk, or from the worker."""

import ctypes
import os
import pickle
import threading
from typing import Any

from ..ir.nodes import Function, text_of
from . import cache, workers
from .symbols import PREFIX, address_of

_MOST_LOADED = 64
_TURN = 0.01  # seconds

_loaded: dict[str, "MachineCode"] = {}
if hasattr(os, "register_at_fork"):  # A child has no thread to finish what was begun.
    os.register_at_fork(after_in_child=_loaded.clear)


class MachineCode:
    """One module, which a thread fetches or has compiled, and then loads."""

    def __init__(self, functions: list[Function], text: str) -> None:
        self.failure: str | None = None
        self._engine: Any = None  # It owns the memory that the code is in.
        self._functions: dict[tuple[str, bool], Any] = {}
        self._is_compiling = False
        self._done = threading.Event()
        self._process = os.getpid()
        work = (functions, text)
        threading.Thread(target=self._obtain, args=work, daemon=True).start()

    def wait(self, seconds: float) -> bool:
        """Whether it is ready or has failed, after waiting for about that long."""
        if not self._done.is_set() and self._process != os.getpid():
            self.failure = "the process was forked while it compiled"
            return True
        # Loading needs the interpreter, so it crawls unless the caller stands back.
        return self._done.wait(seconds if self._is_compiling else max(seconds, _TURN))

    def function(self, name: str, count: int, *, needs_python: bool = False) -> Any:
        """An exported function that takes the state and `count` integers.

        Other threads run meanwhile, unless it `needs_python`.
        """
        if (key := (name, needs_python)) not in self._functions:
            make = ctypes.PYFUNCTYPE if needs_python else ctypes.CFUNCTYPE
            # ctypes turns an int into a pointer twice as fast as into an integer.
            shape = make(ctypes.c_int64, *[ctypes.c_void_p] * (1 + count))
            self._functions[key] = shape(self._engine.get_function_address(name))
        return self._functions[key]

    def _obtain(self, functions: list[Function], text: str) -> None:
        try:
            path = cache.path_for(text)
            if not (code := cache.read(path)):
                self._is_compiling = True
                cache.write(path, code := _run_worker(functions))
                self._is_compiling = False
            self._load(code, functions)
        except Exception as error:  # noqa: BLE001 - Python can always take its place.
            self.failure = str(error) or repr(error)
        finally:
            self._done.set()

    def _load(self, code: bytes, functions: list[Function]) -> None:
        from llvmlite import binding as llvm

        from .target import target_machine

        every = (each for function in functions for each in function.instructions())
        for name in {each.detail for each in every if each.op in ("call", "math")}:
            if not address_of(name):  # Loading would abort the process over it.
                raise LookupError(f"this Python has no C function {name}")
            llvm.add_symbol(PREFIX + name, address_of(name))
        engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())
        engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        engine.finalize_object()
        self._engine = engine


def machine_code_of(functions: list[Function]) -> MachineCode:
    """Start to obtain it, unless that has been done."""
    text = text_of(functions)
    code = _loaded.pop(text, None)
    if code is None or code.failure:
        code = MachineCode(functions, text)
    _loaded[text] = code
    if len(_loaded) > _MOST_LOADED:
        del _loaded[next(iter(_loaded))]
    return code


def _run_worker(functions: list[Function]) -> bytes:
    return workers.run(pickle.dumps(functions))
