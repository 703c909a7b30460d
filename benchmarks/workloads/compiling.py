"""Starting the house compiled, against `python -c "import numba"`; each in a new process."""

from collections.abc import Iterator
from tempfile import TemporaryDirectory

from ..commands import output_of
from ..harness import Figure, ratio
from ..long_runs import seconds_of

FIRST_STEP = "-m", "benchmarks.first_step"


def measure(quick: bool) -> Iterator[Figure]:
    importing, cold, warm, waits = [], [], [], []
    for _ in range(1 if quick else 3):
        with TemporaryDirectory() as cache:
            importing.append(seconds_of(lambda: output_of(cache, "-c", "import numba")))
            cold.append(float(output_of(cache, *FIRST_STEP)))
            warm.append(float(output_of(cache, *FIRST_STEP)))
        with TemporaryDirectory() as cache:
            waits.append(float(output_of(cache, *FIRST_STEP, "posts")))
    for label, times, target in ("cold", cold, 3.5), ("warm", warm, 3):
        seconds = {"start": min(times), "import": min(importing)}
        yield ratio(label, seconds, at_most=target)
    yield Figure("longest wait of a post", max(waits), "s", at_most=0.1)
