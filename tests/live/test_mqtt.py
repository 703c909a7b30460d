import socket
import subprocess

import pytest
from brokers import broker_in, program, running, wait_for
from psigene import Simulation
from psigene.live.mqtt import BrokerError, connect

MODEL = """
from dataclasses import dataclass

@dataclass
class Room:
    temperature: float = 18.0
    setpoint: float = 20.0
"""
BINDINGS = """
Bind SensorServer
    target = Room
    attribute = temperature
End
Bind SensuatorServer
    target = Room
    attribute = setpoint
    maximum = 30
End
"""
SETPOINT = "lab/den.setpoint"
EVERYTHING = {"lab/den.temperature": 18, SETPOINT: 20, "lab/$status": "online"}


@pytest.fixture
def unstarted(tmp_path):
    with broker_in(tmp_path) as broker:
        yield broker


@pytest.fixture
def broker(unstarted):
    unstarted.start()
    return unstarted


@pytest.fixture
def house(folder):
    sim = Simulation(speed=1)
    sim.add(folder.load(MODEL, BINDINGS).Room(), "den")
    return sim


def refusal(sim, url):
    with pytest.raises(BrokerError) as raised, connect(sim, url):
        pass
    return str(raised.value)


def test_the_last_values_are_retained(broker, house):
    house.at(0.01, lambda: setattr(house["den"], "temperature", 19.5))
    with connect(house, broker.url):
        house.run(until=0.01)
    seen = broker.watch().seen
    last = {"lab/den.temperature": 19.5, "lab/$status": "offline"}
    wait_for(lambda: seen == EVERYTHING | last)


def test_what_an_earlier_run_left_is_cleared_and_nothing_else(broker, house):
    attic = house.add(type(house["den"])(), "$attic/1")
    with connect(house, broker.url):
        house.run(until=0.01)
    house.remove(attic)
    client = broker.watch()
    others = {"lab/plan": [1], "lab/$own": 1, "lab/annex/den.setpoint": 2, "lab": 3}
    for topic, value in others.items():
        client.publish(topic, str(value), qos=1, retain=True).wait_for_publish(20)
    wait_for(lambda: client.seen.get("lab/$status") == "offline")
    with connect(house, broker.url), running(house):
        wait_for(lambda: client.seen["lab/$status"] == "online")
        ghosts = {
            f"lab/%24attic%2F1.{n}": "cleared" for n in ("setpoint", "temperature")
        }
        assert client.seen == EVERYTHING | others | ghosts


def test_writing_and_releasing(broker, house):
    client = broker.watch()
    with connect(house, broker.url), running(house):
        for payload, value in (
            ("22", 22),
            ('{"value": 23}', 23),
            ('{"release": true}', 20),
        ):
            client.publish(f"{SETPOINT}/set", payload)
            wait_for(lambda value=value: client.seen.get(SETPOINT) == value)
            assert house["den"].setpoint == value


def test_refusals_are_reported_and_change_nothing(broker, house, caplog):
    client = broker.watch()
    payloads = ["31", "NaN", '"hot"', "true", "null", "{}", '{"release": false}']
    payloads += [b"\xff", "[" * 50_000, " " * 70_000 + "1"]
    cases = [("den.setpoint", each) for each in payloads]
    cases += [("den.temperature", "1"), ("attic", "1")]
    with connect(house, broker.url), running(house):
        for name, payload in cases:
            client.publish(f"lab/{name}/set", payload)
            wait_for(lambda: "lab/$refused" in client.seen)
            report = client.seen.pop("lab/$refused")
            assert report["name"] == name
            assert report["reason"] in caplog.messages[-1]
    assert (house["den"].temperature, house["den"].setpoint) == (18, 20)


def test_a_retained_command_is_not_applied(broker, house):
    client = broker.watch()
    client.publish(f"{SETPOINT}/set", "25", qos=1, retain=True).wait_for_publish(20)
    with connect(house, broker.url), running(house):
        wait_for(lambda: "lab/$refused" in client.seen)
    assert "retained" in client.seen["lab/$refused"]["reason"]
    assert house["den"].setpoint == 20


def test_names_stay_text_and_leave_with_their_object(broker, house):
    odd = house.add(type(house["den"])(), "$a/+#%\n\0ü")
    topic = "lab/%24a%2F%2B%23%25%0A%00ü.setpoint"
    client = broker.watch()
    with connect(house, broker.url), running(house):
        client.publish(f"{topic}/set", "7")
        wait_for(lambda: client.seen.get(topic) == 7)
        house.post(lambda: house.remove(odd))
        wait_for(lambda: client.seen[topic] == "cleared")


def test_a_restart_of_the_broker(broker, house):
    ticks = []
    house.every(0.01, lambda: ticks.append(house.now))
    with connect(house, broker.url) as bridge, running(house):
        client = broker.watch()
        wait_for(lambda: client.seen == EVERYTHING)
        broker.stop()
        wait_for(lambda: not bridge.connected)
        house.post(lambda: setattr(house["den"], "temperature", 5.0))
        ticks.clear()
        wait_for(lambda: len(ticks) > 20)
        broker.start()
        client = broker.watch()
        wait_for(lambda: client.seen == EVERYTHING | {"lab/den.temperature": 5})
        client.publish(f"{SETPOINT}/set", "22")
        wait_for(lambda: house["den"].setpoint == 22)


def test_the_will_tells_of_a_broken_connection(broker, house):
    seen = broker.watch().seen
    with connect(house, broker.url) as bridge, running(house):
        wait_for(lambda: seen == EVERYTHING)
        bridge._client.socket().shutdown(socket.SHUT_RDWR)
        wait_for(lambda: seen["lab/$status"] == "offline")
        wait_for(lambda: seen == EVERYTHING)


def test_an_absent_broker(unstarted, house):
    text = refusal(house, unstarted.url.replace("//", "//me:secret@"))
    assert f"{unstarted.url}: Connection refused" in text
    assert "secret" not in text


def test_passwords(unstarted, house, tmp_path, caplog):
    file = tmp_path / "passwords"
    command = [program("mosquitto_passwd"), "-b", "-c", file, "me", "se/cret"]
    subprocess.run(command, check=True)
    unstarted.start(f"password_file {file}")
    text = refusal(house, unstarted.url.replace("//", "//me:wrong@"))
    assert "Not authorized" in text
    assert "wrong" not in text + caplog.text
    with connect(house, unstarted.url.replace("//", "//me:se%2Fcret@")) as bridge:
        assert bridge.connected
        assert "cret" not in f"{bridge.address} {bridge.address!r}"


def test_tls_is_verified(unstarted, house, monkeypatch, caplog):
    certificate = unstarted.start_with_tls()
    url = unstarted.url
    assert "certificate is not trusted" in refusal(house, url)
    assert "certificate verify failed" in refusal(house, url)
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    text = refusal(house, url.replace("127.0.0.1", "localhost"))
    assert "is for another host" in text and "mismatch" in text
    with connect(house, url) as bridge:
        assert bridge.connected
        unstarted.stop()
        unstarted.start_with_tls()
        wait_for(lambda: "certificate is not trusted" in caplog.text)


@pytest.mark.parametrize(
    "form",
    [
        "me:secret@{}",
        "http://me:secret@{}",
        "mqtt://me:secret",
        "mqtt://{}/secret@{}",
        "mqtt://{}/a+b",
        "mqtt://{}/a#",
    ],
)
def test_a_bad_address_is_not_quoted(unstarted, form):
    text = refusal(Simulation(), form.replace("{}", f"127.0.0.1:{unstarted.port}"))
    assert "an address is" in text or "a topic prefix" in text
    assert "secret" not in text


def test_the_command_line(unstarted, folder, house):
    folder.write("house.toml", 'model = "generated.app"\nuntil = "0.1 s"\n[Room.den]')
    url = unstarted.url.replace("//", "//me:secret@")
    status, _, error = folder.psigene("run", "house.toml", "--mqtt", url)
    assert (status, error.count("error:"), "secret" in error) == (1, 1, False)
    assert "Connection refused" in error
    unstarted.start()
    assert folder.psigene("run", "house.toml", "--mqtt", unstarted.url).status == 0
    seen = unstarted.watch().seen
    wait_for(lambda: seen == EVERYTHING | {"lab/$status": "offline"})
