import json
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import httpx
import pytest
from psigene import Simulation, live
from psigene.live import Publication

HOUSE = Path(__file__).parents[2] / "examples/house"
LEVEL, INFLOW = "/api/points/tank.level", "/api/points/tank.inflow"


@dataclass
class Tank:
    level: float = 0.0
    inflow: float = 1.0
    note: str = ""
    secret: float = 7.0

    def fill(self):
        self.level += self.inflow
        self.inflow = 1.0


@pytest.fixture
def plant():
    sim = Simulation(speed=1)
    tank = sim.add(Tank(), "tank")
    live.publish(tank, Publication("level", readable=True))
    live.publish(tank, Publication("inflow", None, True, True, minimum=0, maximum=9))
    sim.every(1, tank.fill)
    sim.pause()
    return sim


@pytest.fixture
def client(plant, client_of):
    return client_of(plant)


def advance(client, seconds, **more):
    return client.post("/api/advance", json={"seconds": seconds, **more})


def events(response):
    return (json.loads(line[5:]) for line in response.iter_lines() if line)


def test_an_advance_takes_a_duration_as_text(client):
    assert advance(client, "0.5 min").json()["time"] == 30
    for text in "30", "8 d", "soon":
        assert advance(client, text).status_code == 422


def test_a_write_overrides_the_model_until_it_is_released(client):
    assert client.put(INFLOW, json={"value": 3}).json()["overridden"]
    answer = advance(client, 10, read=["tank.level"]).json()
    assert answer == {"time": 10, "values": {"tank.level": 30}}
    assert client.delete(INFLOW).json()["value"] == 1
    advance(client, 5)
    listing = client.get("/api/points", params={"name": "tank.level"}).json()
    assert [point["value"] for point in listing["points"]] == [35]


def test_bad_requests_give_a_reason_and_change_nothing(client):
    before = client.get("/api/points").json()
    values = [
        "true",
        '"3"',
        "NaN",
        "-Infinity",
        "1e999",
        "9" * 400,
        "null",
        "[1]",
        "10",
    ]
    bodies = [f'{{"value": {each}}}' for each in values]
    good = {"tank.inflow": 2}
    answers = [
        *(
            client.put(INFLOW, content=b)
            for b in [*bodies, "", "{}", b"\xff", "[" * 9999]
        ),
        *(client.put("/api/speed", content=b) for b in [*bodies[:6], '{"value": 0}']),
        *(advance(client, each, write=good) for each in (-1, True, "1", 1e9, None)),
        advance(client, 1, write=good, read=["nothing"]),
        advance(client, 1, write=good | {"tank.level": 1}),
        client.put("/api/points", json={"values": good | {"tank.secret": 1}}),
        client.put(LEVEL, json={"value": 1}),
        client.delete(LEVEL),
        client.get("/api/points/tank.secret"),
    ]
    assert [a.text for a in answers if a.status_code not in (404, 422)] == []
    assert all(each.json()["detail"] for each in answers)
    assert client.get("/api/points").json() == before


def test_the_house_obeys_an_override_on_either_back_end(house_process):
    energies = []
    for backend in ("python", "compiled"):
        _, url = house_process("--paused", "--backend", backend)
        with httpx.Client(base_url=url, timeout=60) as client:
            advance(client, 3600)
            power = "kitchen_radiator.power"
            answer = advance(client, 3600, write={power: 123}, read=[power]).json()
            assert answer == {"time": 7200, "values": {power: 123}}
            energies.append(client.get("/api/points/meter.energy").json()["value"])
    assert energies[0] == pytest.approx(energies[1])


def test_a_paused_run_shows_what_is_due_at_its_start(house_process):
    _, url = house_process("--paused", "--set", "kitchen.setpoint=30")
    power = httpx.get(f"{url}/api/points/kitchen_radiator.power", timeout=20).json()
    assert power["value"] == 1500
    assert httpx.get(f"{url}/api/status").json()["time"] == 0


def test_names_may_hold_anything(plant, client_of):
    name = "a/b ?#%2F<ü>\n"
    live.publish(plant["tank"], Publication("note", name, True, True))
    path = f"/api/points/{quote(name, safe='')}"
    answer = client_of(plant).put(path, json={"value": "é"}).json()
    assert (answer["name"], answer["value"]) == (name, "é")


def test_the_clock_is_controlled(client):
    assert client.put("/api/speed", json={"value": 50}).json()["speed"] == 50
    assert not client.post("/api/resume").json()["paused"]
    assert advance(client, 1).status_code == 409
    stopped = client.post("/api/pause").json()
    assert stopped["paused"]
    assert client.get("/api/status").json()["time"] == stopped["time"] > 0


def test_advances_take_turns(client):
    with ThreadPoolExecutor(4) as pool:
        answers = pool.map(lambda _: advance(client, 5000).json()["time"], range(8))
    assert sorted(answers) == list(range(5000, 40_001, 5000))


def test_the_stream_has_all_values_and_then_changes(client):
    with client.stream("GET", "/api/stream") as response:
        stream = events(response)
        assert next(stream)["values"] == {"tank.level": 0, "tank.inflow": 1}
        client.put(INFLOW, json={"value": 2})
        event = next(each for each in stream if each["values"])  # not a heartbeat
    assert event["values"] == {"tank.inflow": 2}
    assert event["overridden"] == ["tank.inflow"]


def test_a_client_that_never_reads_holds_up_nothing(plant):
    tank = plant["tank"]
    live.publish(tank, Publication("note", readable=True))
    plant.every(1, lambda: setattr(tank, "note", f"{plant.now}" * 200_000))
    with socket.socket() as stuck, ThreadPoolExecutor() as pool:
        with live.serve(plant) as server, httpx.Client(base_url=server.url) as client:
            pool.submit(plant.run)
            try:
                stuck.connect(("127.0.0.1", server.port))
                stuck.sendall(b"GET /api/stream HTTP/1.1\r\nHost: localhost\r\n\r\n")
                times = [advance(client, 1).json()["time"] for _ in range(40)]
            finally:
                plant.post(plant.stop)
        stuck.settimeout(10)
        received = b"".join(iter(lambda: stuck.recv(2**20), b""))
    assert times[-1] == 40
    assert 0 < received.count(b"data: ") < 30


def test_foreign_hosts_and_origins_are_refused(client):
    for header in (
        {"Host": "other.example"},
        {"Host": "localhost.other.example"},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ):
        assert client.post("/api/resume", headers=header).status_code == 403
    own = {"Origin": str(client.base_url).rstrip("/")}
    assert client.get("/api/status", headers=own).json()["paused"]


def test_large_bodies_are_refused_even_in_chunks(client):
    chunks = [b" " * 2**16] * 17 + [b'{"value": 2}']
    assert client.put(INFLOW, content=b"".join(chunks)).status_code == 413
    assert client.put(INFLOW, content=iter(chunks)).status_code == 413
    assert client.put(INFLOW, content=iter(chunks[-2:])).status_code == 200


def test_a_token_is_sent_as_a_header_or_traded_for_a_cookie(plant, client_of):
    client = client_of(plant, token="sesame")
    for path in ("/", "/?token=x", "/docs", "/api/stream", f"{LEVEL}?token=sesame"):
        assert client.get(path).status_code == 401
    for token, status in (("sesame", 200), ("x", 401)):
        header = {"Authorization": f"Bearer {token}"}
        assert client.get(LEVEL, headers=header).status_code == status
    cookie = client.get("/?token=sesame").headers["set-cookie"].lower()
    assert "httponly" in cookie and "samesite=lax" in cookie
    assert client.get(LEVEL).status_code == 200


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "other.example"])
def test_other_addresses_need_a_token(plant, host, monkeypatch):
    monkeypatch.delattr(socket, "create_server")  # so that a fault opens nothing
    with pytest.raises(ValueError, match="needs a token"), live.serve(plant, host=host):
        pass


def test_requests_fail_once_the_model_has_raised(plant, client_of):
    plant.at(3, lambda: 1 / 0)
    client = client_of(plant)
    assert "ZeroDivisionError" in advance(client, 5).json()["detail"]
    assert client.get(LEVEL).status_code == 503
    assert [type(each) for each in client.failures] == [ZeroDivisionError]


def test_an_advance_past_the_end_finishes_the_run(plant, client_of):
    client = client_of(plant, until=10)
    assert advance(client, 60).json()["time"] == 10
    client.run.join(10)
    assert advance(client, 1).status_code == 503
    assert client.get("/api/stream").status_code == 503


def test_the_page_and_the_docs_are_served(client):
    assert "default-src 'self'" in client.get("/").headers["content-security-policy"]
    assert client.get("/page/%2e%2e/api.py").status_code == 404
    assert client.get("/docs").status_code == 200
    assert (
        "requestBody"
        in client.get("/openapi.json").json()["paths"]["/api/advance"]["post"]
    )


def test_a_port_in_use_is_one_line(folder):
    folder.write("empty.py", "def build(sim): pass")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        outcome = folder.psigene("run", "empty.py", "--serve", taken.getsockname()[1])
    assert outcome.status == 1
    assert "in use" in outcome.err and outcome.err.count("\n") == 1


def test_ctrl_c_ends_the_run_with_a_stream_open(house_process):
    process, url = house_process()
    with httpx.stream("GET", f"{url}/api/stream", timeout=20) as response:
        stream = events(response)
        assert next(stream)["status"]["speed"] == 1
        time.sleep(0.1)
        process.send_signal(signal.SIGINT)
        assert process.wait(10) == 130
    assert process.stderr.read() == ""


@pytest.mark.parametrize("pace", ["--paused", "--speed=6000"])
def test_the_example_controller_holds_the_set_points(house_process, pace):
    _, url = house_process(pace)
    # These two start between warmer walls, and a radiator cannot cool.
    warmer = {"utility.setpoint": 20, "hall.setpoint": 20}
    httpx.put(f"{url}/api/points", json={"values": warmer}, timeout=20)
    command = [sys.executable, "-IS", HOUSE / "controller.py", url, "--hours", "6"]
    lines = subprocess.check_output(command, text=True, timeout=60).splitlines()
    errors = [abs(float(line.split()[1])) for line in lines]
    assert len(errors) == 9
    assert max(errors) < 0.2


def test_a_mistyped_point_gets_a_suggestion(client):
    assert "did you mean `tank.level`?" in client.get(f"{LEVEL}l").json()["detail"]
