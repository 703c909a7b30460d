"""What a command costs, in a process of its own."""

import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

# A process starts with its parent's peak of memory, so the parent must be small.
_METER = """
import resource, subprocess, sys
subprocess.run([sys.executable, *sys.argv[1:]], stdout=sys.stderr, check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
"""


class Cost(NamedTuple):
    seconds: float  # of the processor, which other programs disturb less than the clock
    memory: float  # the peak, in any one unit


def python(folder: Path, *arguments: str) -> Cost:
    """Run the interpreter in `folder`. Whatever it caches goes beside that."""
    environment = os.environ | {"XDG_CACHE_HOME": str(folder.with_name("cache"))}
    command = [sys.executable, "-c", _METER, *arguments]
    done = subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, check=False
    )
    if done.returncode:
        raise AssertionError(f"{' '.join(arguments)} failed:\n{done.stderr.decode()}")
    return Cost(*map(float, done.stdout.split()))


def psigene(folder: Path, *arguments: str) -> Cost:
    return python(folder, "-m", "psigene", *arguments)


def output_of(cache: Path | str, *arguments: str) -> str:
    """What the interpreter prints when it has `cache` as its only cache folder."""
    folders = dict.fromkeys(["NUMBA_CACHE_DIR", "XDG_CACHE_HOME"], str(cache))
    command = [sys.executable, *arguments]
    return subprocess.check_output(command, env=os.environ | folders, text=True)
