"""Shards: some copies of an environment each, in this process or in a worker of their own."""

import os
import pickle
import select
import sys
import time
import traceback
import warnings
import weakref
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import IO, Any, cast

import cloudpickle
from gymnasium.vector import SyncVectorEnv

from ..generator.project import Project
from ..study.scenarios.models import activate
from ..support.processes import start_worker, stop_worker, take_pipes

Maker = Callable[[], SyncVectorEnv]

# Waking a process takes as long as several steps, so each side stays awake for this long.
_VIGIL = 500e-6


class LocalShard:
    """Its work is done when its answer is asked for, while the workers do theirs."""

    def __init__(self, make: Maker) -> None:
        self._copies = make()
        self._work: Callable[[], Any] = lambda: None

    def ask(self, method: str, *arguments: Any, **options: Any) -> None:
        self._work = partial(getattr(self._copies, method), *arguments, **options)

    def answer(self) -> Any:
        return self._work()

    def close(self) -> None:
        self._copies.close()


class RemoteShard:
    """Its first answer tells that its copies have been made."""

    def __init__(self, project: Project, make: Maker) -> None:
        request = pickle.dumps((project, cloudpickle.dumps(make)))
        process = start_worker(__name__)
        self.close = weakref.finalize(self, stop_worker, process)
        self._requests = cast(IO[bytes], process.stdin)
        self._answers = cast(IO[bytes], process.stdout)
        self._is_asked = False
        self._send(request)

    def ask(self, method: str, *arguments: Any, **options: Any) -> None:
        if self._is_asked:  # Ctrl-C has come before the last answer.
            with suppress(Exception):
                self.answer()
        dumps = pickle.dumps if method == "step" else cloudpickle.dumps
        self._send(dumps((method, arguments, options)))

    def answer(self) -> Any:
        try:
            result, error = pickle.loads(_receive(self._answers))
        except (EOFError, OSError):
            raise _lost() from None
        self._is_asked = False
        if error:
            raise error
        return result

    def _send(self, request: bytes) -> None:
        self._is_asked = True
        try:
            _send(self._requests, request)
        except OSError:
            raise _lost() from None


def main(_: str) -> None:
    """A worker makes its copies, and then answers until its pipe is closed."""
    requests, answers = take_pipes()
    made: list[SyncVectorEnv] = []
    # The caller's process has warned already, when it checked the actions.
    warnings.filterwarnings("ignore", "an action for")

    def serve(request: bytes) -> Any:
        if not made:
            return made.append(_make(*pickle.loads(request)))
        method, arguments, options = pickle.loads(request)
        return getattr(made[0], method)(*arguments, **options)

    with suppress(EOFError, OSError):
        while True:
            _send(answers, _outcome(serve, _receive(requests)))


def _make(project: Project, maker: bytes) -> SyncVectorEnv:
    activate(project)  # The options may refer to the model's modules.
    make: Maker = pickle.loads(maker)
    return make()


def _outcome(serve: Callable[[bytes], Any], request: bytes) -> bytes:
    try:
        return pickle.dumps((serve(request), None))
    except Exception as error:  # noqa: BLE001 - The caller raises it.
        told = traceback.format_exc()
        error.add_note(f"in a worker process:\n{told}")
        with suppress(Exception):  # Not every exception can travel.
            pickle.loads(packed := cloudpickle.dumps((None, error)))
            return bytes(packed)
        return pickle.dumps((None, RuntimeError(f"in a worker process:\n{told}")))
    finally:
        sys.stdout.flush()


def _send(pipe: IO[bytes], message: bytes) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def _receive(pipe: IO[bytes]) -> bytes:
    if sys.platform != "win32":  # There, only sockets can be polled.
        poller, end = select.poll(), time.perf_counter() + _VIGIL
        poller.register(pipe, select.POLLIN)
        while not poller.poll(0) and time.perf_counter() < end:
            os.sched_yield()
    return cast(bytes, pickle.load(pipe))


def _lost() -> RuntimeError:
    return RuntimeError("a worker process has died; make a new VectorEnv")
