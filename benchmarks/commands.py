"""What a command costs, in a process of its own."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float  # of the processor, which other programs disturb less than the clock
    memory: float  # the peak, in any one unit


def python(folder: Path, *arguments: str) -> Cost:
    """Run the interpreter in `folder`. Whatever it caches goes beside that."""
    environment = os.environ | {"XDG_CACHE_HOME": str(folder.with_name("cache"))}
    command = [sys.executable, *arguments]
    with TemporaryFile("w+") as output:
        child = subprocess.Popen(
            command, cwd=folder, env=environment, stdout=output, stderr=output
        )
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            output.seek(0)
            raise AssertionError(f"{' '.join(arguments)} failed:\n{output.read()}")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)


def psigene(folder: Path, *arguments: str) -> Cost:
    return python(folder, "-m", "psigene", *arguments)
