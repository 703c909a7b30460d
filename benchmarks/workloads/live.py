"""A served simulation, with its clients in another process."""

import json
import math
import multiprocessing
import selectors
import socket
import statistics
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from psigene import Simulation, live

from ..harness import Figure, ratio

HOUSE = Path(__file__).parents[2] / "examples/house/house.toml"
CLIENTS, POINTS, PERIOD = 20, 1_000, 0.1


class Gauge:
    def __init__(self, phase: float) -> None:
        self.phase, self.value, self.rate = phase, 0.0, 0.1

    def move(self) -> None:
        self.phase += self.rate
        self.value = math.sin(self.phase)


def measure(quick: bool) -> Iterator[Figure]:
    from psigene.study import Scenario

    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as clients:
        cycles = 300 if quick else 2_000
        order = {"seconds": PERIOD, "write": {"g0.rate": 0.2}, "read": ["g0.value"]}
        yield _lockstep("lockstep", clients, _gauges(1), order, cycles, at_most=2)
        house = Scenario.load(HOUSE).build(backend="python")
        order = {
            "seconds": 30,
            "write": {"kitchen_radiator.power": 300},
            "read": ["kitchen.temperature"],
        }
        yield _lockstep("lockstep, house", clients, house, order, cycles)
        yield from _streaming(clients, 5 if quick else 20)
    build, rounds = Scenario.load(HOUSE).build, 3 if quick else 7
    yield _history(
        "history, day in Python", partial(build, backend="python"), "1 d", rounds
    )
    compiled = partial(build, backend="compiled")
    yield _history("history, day compiled", compiled, "1 d", rounds)
    yield _history("history, year compiled", compiled, "365 d", rounds)
    yield _history("history, 10,000 points", partial(_gauges, 10_000), "10 s", rounds)


def _gauges(count: int) -> Simulation:
    sim = Simulation(speed=1, backend="python")
    for index in range(count):
        gauge = sim.add(Gauge(index), f"g{index}")
        live.publish(gauge, live.Publication("value", readable=True))
        sim.every(PERIOD, gauge.move)
    live.publish(sim["g0"], live.Publication("rate", writable=True))
    return sim


def _lockstep(
    label: str,
    clients: ProcessPoolExecutor,
    sim: Simulation,
    order: dict[str, Any],
    cycles: int,
    at_most: float = math.inf,
) -> Figure:
    sim.pause()
    with _empty_server() as bare, live.serve(sim) as server:
        empty, cycle = _run(
            sim, clients, _time_requests, bare, server.port, order, cycles
        )
    if not math.isclose(sim.now, cycles * order["seconds"]):
        raise AssertionError(f"{label}: the cycles led to {sim.now} s")
    detail = f"empty request {empty * 1e6:.0f} µs, cycle {cycle * 1e6:.0f} µs"
    return Figure(label, cycle / empty, "x", detail, at_most=at_most)


def _history(
    label: str, build: Callable[[], Simulation], span: str, rounds: int
) -> Figure:
    """The same advance with a server and without, in turns, as the least CPU time.

    Each server is new, so its history takes all the samples that it can afford.
    """
    sim, served, alone = build(), [], []
    sim.advance(span)

    def timed() -> float:
        start = time.thread_time()
        sim.advance(span)
        return time.thread_time() - start

    for _ in range(rounds):
        alone.append(timed())
        with live.serve(sim):
            sim.advance(0)
            served.append(timed())
    return ratio(label, {"served": min(served), "alone": min(alone)})


def _streaming(clients: ProcessPoolExecutor, seconds: float) -> Iterator[Figure]:
    sim, lateness = _gauges(POINTS), []
    # It comes last in each instant, so its lag includes the other events' work.
    sim.every(PERIOD, lambda: lateness.append(sim.lag))
    with live.serve(sim) as server:
        events = _run(sim, clients, _listen, server.port, seconds)
    late = statistics.quantiles(lateness, n=100, method="inclusive")
    detail = f"median {late[49] * 1e3:.2f} ms"
    yield Figure("lateness, 99th percentile", late[98] * 1e3, "ms", detail, at_most=10)
    yield Figure("missed deadlines", sim.missed_deadlines, "", at_most=0)
    yield Figure("updates, slowest client", events / seconds, "/s", at_least=9)


def _run(
    sim: Simulation,
    clients: ProcessPoolExecutor,
    job: Callable[..., Any],
    *more: object,
) -> Any:
    future = clients.submit(job, *more)
    future.add_done_callback(lambda _: sim.post(sim.stop))
    sim.run()
    return future.result()


@contextmanager
def _empty_server() -> Iterator[int]:
    from fastapi import FastAPI
    from psigene.live.http.server import listen, web_server

    app = FastAPI()

    @app.post("/api/advance")
    async def nothing() -> None:
        pass

    with listen("127.0.0.1", 0) as listener:
        web = web_server(app)
        thread = threading.Thread(target=web.run, args=[[listener]])
        thread.start()
        try:
            yield listener.getsockname()[1]
        finally:
            web.should_exit = True
            thread.join()


# In the clients' process, on bare sockets: a library's time would flatter the ratio.


def _time_requests(bare: int, port: int, order: object, cycles: int) -> list[float]:
    """The median round trip to each server, which take turns."""
    sides = [(_connect(bare), ""), (_connect(port), json.dumps(order))]
    times: list[list[float]] = [[], []]
    for _ in range(cycles // 50):
        for (link, body), taken in zip(sides, times, strict=True):
            request = _request("POST /api/advance", body)
            taken += [_round_trip(link, request) for _ in range(50)]
    for link, _ in sides:
        link.close()
    return [statistics.median(each) for each in times]


def _round_trip(link: socket.socket, request: bytes) -> float:
    start = time.perf_counter()
    link.sendall(request)
    answer = link.recv(65_536)
    if not answer.startswith(b"HTTP/1.1 200"):
        raise AssertionError(answer)
    while not answer.endswith((b"}", b"null")):
        answer = link.recv(65_536)
    return time.perf_counter() - start


def _listen(port: int, seconds: float) -> int:
    """How many updates reach the client that gets fewest."""
    counts, end = [0] * CLIENTS, time.monotonic() + seconds
    with selectors.DefaultSelector() as selector:
        for index in range(CLIENTS):
            link = _connect(port)
            link.sendall(_request("GET /api/stream", ""))
            selector.register(link, selectors.EVENT_READ, (index, link))
        while time.monotonic() < end:
            for key, _ in selector.select(PERIOD):
                index, link = key.data
                counts[index] += link.recv(2**20).count(b"data: ")
        for key in selector.get_map().values():
            key.data[1].close()
    return min(counts)


def _connect(port: int) -> socket.socket:
    return socket.create_connection(("127.0.0.1", port), timeout=10)


def _request(line: str, body: str) -> bytes:
    head = f"{line} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}"
    return f"{head}\r\n\r\n{body}".encode()
