"""What differs between the systems when processes are started and piped together."""

import errno
import os
import signal
import subprocess
import sys
from contextlib import suppress
from typing import Any, BinaryIO

_LIBRARIES = ("OMP", "OPENBLAS", "MKL", "BLIS", "NUMEXPR")
_ENVIRONMENT = {
    **{f"{library}_NUM_THREADS": "1" for library in _LIBRARIES},
    "VECLIB_MAXIMUM_THREADS": "1",
    "PYTHONHASHSEED": "0",  # so that a set of names has one order in all workers
}
# Unlike multiprocessing, this does not run the caller's script again.
_START = """\
import sys
sys.path += [each for each in sys.argv[2:] if each not in sys.path]
from {module} import main
main(sys.argv[1])
"""


def processors() -> int:
    """How many this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def start_worker(module: str, argument: str = "") -> "subprocess.Popen[bytes]":
    """Start a process for one core, which calls `main(argument)` of the module."""
    code = _START.format(module=module)
    return subprocess.Popen(
        [sys.executable, "-P", "-c", code, argument, *sys.path],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | _ENVIRONMENT,
        **shielded(),  # Ctrl-C is meant for the caller.
    )


def stop_worker(process: "subprocess.Popen[bytes]") -> None:
    # Closing the pipe flushes it, which fails with EPIPE, or EINVAL on Windows.
    with suppress(OSError), process:
        process.kill()


def take_pipes() -> tuple[BinaryIO, BinaryIO]:
    """In a worker: the pipes of its requests and answers, out of the model's reach.

    What the model prints goes to standard error from now on.
    """
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return requests, answers


def shielded() -> dict[str, Any]:
    """The options of `Popen` that keep the terminal's Ctrl-C from reaching a child."""
    if sys.platform == "win32":
        return {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
    return {"start_new_session": True}


def kill_group(leader: int) -> None:
    """End a `shielded` child at once. Except on Windows, its own children end too."""
    with suppress(OSError):  # It has ended already.
        if sys.platform == "win32":
            os.kill(leader, signal.SIGTERM)
        else:
            os.killpg(leader, signal.SIGKILL)


def is_closed_pipe(error: OSError) -> bool:
    """Whether a write has failed because its reader has gone."""
    # Windows also reports a bad file name as EINVAL, but then it gives the name.
    is_invalid = error.errno == errno.EINVAL and error.filename is None
    is_windows = sys.platform == "win32"
    return isinstance(error, BrokenPipeError) or (is_windows and is_invalid)
