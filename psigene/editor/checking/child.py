"""The inside of the child process: it shields itself, and answers request after request."""

import faulthandler
import gc
import io
import os
import pickle
import sys
import sysconfig
import threading
import traceback
from importlib.util import source_from_cache
from pathlib import Path
from queue import SimpleQueue
from typing import Any, BinaryIO, NoReturn

from ...support.processes import kill_group
from .checks import Checks
from .messages import (
    IMPORT_MARK,
    LENGTH,
    Answer,
    Importing,
    Opened,
    Request,
    Written,
    packed,
    stamp_of,
)

_LIBRARIES = tuple(
    sysconfig.get_path(name) + os.sep for name in ("stdlib", "purelib", "platlib")
)
_ACCESSES = ("open", "os.listdir", "os.scandir")
_SOURCES = (".py", ".pyc", ".bind", ".pedit", ".j2", ".toml")


class _NoInput(io.RawIOBase):
    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> NoReturn:
        raise OSError("it reads standard input, and an editor has none to give")


class _Child:
    def __init__(self) -> None:
        # The pipes move to descriptors that the user's code does not know.
        self._requests = os.fdopen(os.dup(0), "rb")
        self._answers = os.fdopen(os.dup(1), "wb")
        self._output = os.dup(2)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        sys.stdin = io.TextIOWrapper(io.BufferedReader(_NoInput()), "utf-8")
        self._opened: set[str] = set()
        self._root = os.path.join(os.getcwd(), "")

    def serve(self, time_limit: float) -> NoReturn:
        inbox: SimpleQueue[Request] = SimpleQueue()
        threading.Thread(target=_listen, args=(self._requests, inbox)).start()
        faulthandler.enable(self._output)
        sys.addaudithook(self._hear)
        checks = Checks(self._tell_import, self._tell_opened)
        gc.freeze()
        while True:
            request = inbox.get()
            # This watchdog needs no interpreter lock, so it also ends a loop in C.
            faulthandler.dump_traceback_later(time_limit, exit=True, file=self._output)
            for answer in checks.answers(request):
                self._tell(answer)
            faulthandler.cancel_dump_traceback_later()

    def _tell(self, answer: Answer) -> None:
        self._answers.write(packed(answer))
        self._answers.flush()

    def _tell_import(self, module: str | None) -> None:
        os.write(self._output, IMPORT_MARK)
        self._tell(Importing(module))

    def _tell_opened(self, path: str | Path) -> None:
        name = os.path.abspath(path)
        if name not in self._opened and not name.startswith(_LIBRARIES):
            self._opened.add(name)
            is_bytecode = name.endswith(f".{sys.implementation.cache_tag}.pyc")
            file = Path(source_from_cache(name) if is_bytecode else name)
            self._tell(Opened(file, stamp_of(file)))

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        """Note what is read. Of data files, only the project's own are worth watching."""
        if event not in _ACCESSES or isinstance(arguments[0], int):
            return
        name = os.path.abspath(os.fsdecode(arguments[0] or "."))
        if event != "open":
            self._tell_opened(name)
        elif name.startswith(self._root) or name.endswith(_SOURCES):
            if arguments[2] & (os.O_WRONLY | os.O_RDWR):
                self._tell(Written(Path(name)))
            else:
                self._tell_opened(name)


def _listen(requests: BinaryIO, inbox: SimpleQueue[Request]) -> None:
    try:
        while True:
            (length,) = LENGTH.unpack(requests.read(LENGTH.size))
            inbox.put(pickle.loads(requests.read(length)))
    finally:
        # The server has gone, so this process ends with all that it has started.
        kill_group(os.getpid())


if __name__ == "__main__":
    try:
        _Child().serve(float(sys.argv[1]))
    finally:
        traceback.print_exc()
        os._exit(1)  # An ordinary exit would wait for the threads.
