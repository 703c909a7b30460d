"""1,000 points, each polled once a second by the client from npm, during a paced run."""

import csv
import json
import statistics
import subprocess
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from psigene import Simulation, live
from psigene.live import bacnet

from ..harness import Figure
from .live import Gauge

POLL = Path(__file__).parents[2] / "tests/live/bacnet_client/poll.js"
POINTS = 1_000
# At this speed, an event misses its deadline when it is 50 ms late. At 1 it would have 3 s.
SPEED = 60
PERIOD = 0.1 * SPEED


def measure(quick: bool) -> Iterator[Figure]:
    seconds = 3 if quick else 20
    yield from _polled("by 50", 50, seconds, at_least=100)
    yield from _polled("singly", 1, seconds)


def _polled(label: str, batch: int, seconds: int, **target: float) -> Iterator[Figure]:
    sim, lateness = Simulation(speed=SPEED, backend="python"), []
    for index in range(POINTS):
        gauge = sim.add(Gauge(index), f"g{index}")
        live.publish(gauge, live.Publication("value", readable=True))
        sim.every(PERIOD, gauge.move)
    # It comes last in each instant, so its lag includes the other events' work.
    sim.every(PERIOD, lambda: lateness.append(sim.lag * 1e3))
    rows = csv.DictReader(bacnet.point_list(sim).splitlines())
    objects = json.dumps([{"type": 0, "instance": int(r["instance"])} for r in rows])
    with bacnet.serve(sim, "127.0.0.1:0") as device, ThreadPoolExecutor(1) as pool:
        command = ["node", str(POLL), str(device), str(seconds), str(batch)]
        polling = pool.submit(subprocess.check_output, command, input=objects.encode())
        polling.add_done_callback(lambda _: sim.post(sim.stop))
        sim.run()
    latencies = json.loads(polling.result())
    share = 100 * len(latencies) / (POINTS * seconds)
    yield Figure(f"{label}: missed deadlines", sim.missed_deadlines, "", at_most=0)
    yield Figure(
        f"{label}: polls answered", share, "%", "within their second", **target
    )
    yield _percentile(f"{label}: latency, 99th", latencies)
    yield _percentile(f"{label}: lateness, 99th", lateness)


def _percentile(label: str, milliseconds: list[float]) -> Figure:
    cuts = statistics.quantiles(milliseconds, n=100, method="inclusive")
    return Figure(label, cuts[98], "ms", f"median {cuts[49]:.2f} ms")
