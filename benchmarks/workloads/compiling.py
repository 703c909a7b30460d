"""Starting the house compiled, against `python -c "import numba"`; each in a new process."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator

from ..harness import Figure
from ..long_runs import seconds_of

_FIRST_STEP = """
import time
from psigene.study import Recorder, Scenario
sim = Scenario.load("examples/house/house.toml").build(backend="compiled")
Recorder(sim, "*.temperature", every=3600)
sim.run(until=0)
start = time.perf_counter()
sim.run(until=30)
assert sim.is_compiled
print(time.perf_counter() - start)
"""


def measure(quick: bool) -> Iterator[Figure]:
    importing, cold, warm = [], [], []
    for _ in range(1 if quick else 3):
        with tempfile.TemporaryDirectory() as cache:
            importing.append(seconds_of(lambda: _python("import numba", "")))
            cold.append(float(_python(_FIRST_STEP, cache)))
            warm.append(float(_python(_FIRST_STEP, cache)))
    for label, times, target in ("cold", cold, 15), ("warm", warm, 3):
        detail = f"import {min(importing):.2f} s, start {min(times):.2f} s"
        yield Figure(label, min(times) / min(importing), "x", detail, at_most=target)


def _python(script: str, cache: str) -> bytes:
    environment = os.environ | {"NUMBA_CACHE_DIR": cache}
    return subprocess.check_output([sys.executable, "-c", script], env=environment)
