"""The limits of docs/limits.md on what a client may ask of a served simulation."""

import threading
from contextlib import ExitStack

import httpx
import pytest
from psigene import Simulation, live


class Sign:
    text = ""


@pytest.fixture
def client():
    sim = Simulation(speed=1)
    live.publish(sim.add(Sign(), "sign"), live.Publication("text", None, True, True))
    sim.pause()
    limits = httpx.Limits(max_connections=None)
    with (
        live.serve(sim) as server,
        httpx.Client(base_url=server.url, trust_env=False, limits=limits) as client,
    ):
        (run := threading.Thread(target=sim.run)).start()
        yield client
        sim.post(sim.stop)
        run.join()


def test_an_advance_spans_a_week_at_most(client):
    assert client.post("/api/advance", json={"seconds": 604_800}).is_success
    assert "604800" in client.post("/api/advance", json={"seconds": 604_801}).text


def test_text_has_10_000_characters_at_most(client):
    point = "/api/points/sign.text"
    assert client.put(point, json={"value": "a" * 10_000}).is_success
    assert "at most 10000" in client.put(point, json={"value": "a" * 10_001}).text


def test_there_are_200_streams_at_most(client):
    with ExitStack() as stack:
        for _ in range(200):
            assert stack.enter_context(client.stream("GET", "/api/stream")).is_success
        with client.stream("GET", "/api/stream") as refusal:
            assert refusal.status_code == 503
