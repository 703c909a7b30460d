"""Starting the compiler worker, and talking to it."""

import atexit
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from ...support.processes import shielded

# An empty module stands in for the package. Its own would import the whole runtime, which
# the worker does not need, and that takes as long as compiling a small model.
_START = f"""
import sys, types
sys.modules["psigene"] = package = types.ModuleType("psigene")
package.__path__ = [sys.argv[1]]
from {__package__}.worker import main
main()
"""

_spare: list["subprocess.Popen[bytes]"] = []
if hasattr(os, "register_at_fork"):  # A child must not talk to its parent's worker.
    os.register_at_fork(after_in_child=_spare.clear)


@contextmanager
def standing_by() -> Iterator[None]:
    """Have a worker load LLVM while its job is still being prepared."""
    _spare.append(process := _start())
    try:
        yield
    finally:
        with suppress(ValueError):  # A job has taken it.
            _spare.remove(process)
            atexit.unregister(process.kill)
            with process:
                process.kill()


def run(job: bytes) -> bytes:
    """The object file for some pickled IR. Raises RuntimeError if the worker fails."""
    try:
        process = _spare.pop()
    except IndexError:
        process = _start()
    code, complaint = process.communicate(job)
    atexit.unregister(process.kill)
    if process.returncode:
        raise RuntimeError(
            complaint.decode(errors="replace").strip() or "it was killed"
        )
    return code


def _start() -> "subprocess.Popen[bytes]":
    package = os.path.abspath(os.path.join(__file__, *[os.pardir] * 3))
    process = subprocess.Popen(
        [sys.executable, "-P", "-c", _START, package],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path[1:])},
        **shielded(),  # Ctrl-C is meant for the simulation.
    )
    atexit.register(process.kill)
    return process
