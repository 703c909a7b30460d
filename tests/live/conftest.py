import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx
import pytest
from psigene import live

CHECKOUT = Path(__file__).parents[2]


@contextmanager
def _served(sim, until=None, **options):
    failures = []

    def run():
        try:
            sim.run(until)
        except Exception as error:  # noqa: BLE001 - for the test to look at
            failures.append(error)

    with (
        live.serve(sim, **options) as server,
        httpx.Client(base_url=server.url, timeout=20, trust_env=False) as client,
    ):
        client.failures, client.run = failures, threading.Thread(target=run)
        client.run.start()
        try:
            yield client
        finally:
            sim.post(sim.stop)
            client.run.join()


@pytest.fixture
def client_of():
    """Serves and runs a simulation, and gives an HTTP client for it."""
    with ExitStack() as stack:
        yield lambda sim, **options: stack.enter_context(_served(sim, **options))


@pytest.fixture
def house_process():
    """Starts `psigene run` on the house, and gives the process and its URL."""
    with ExitStack() as stack:

        def start(*options):
            command = ["run", "examples/house/house.toml", "--serve", "0", *options]
            process = subprocess.Popen(
                [sys.executable, "-m", "psigene", *command],
                cwd=CHECKOUT,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                text=True,
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            line = process.stdout.readline()
            assert line.startswith("serving at "), process.stderr.read()
            return process, line.split()[-1]

        yield start
