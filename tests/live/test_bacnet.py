import csv
import io
import math
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from threading import Event, Thread
from typing import Annotated

import controllers
import httpx
import pytest
from brokers import running, wait_for
from controllers import BOOLEAN, ENUMERATED, NULL, REAL, TEXT, UNSIGNED, WHOLE, Failure
from psigene import Simulation
from psigene.live import Publication, bacnet, publish
from psigene.live.bacnet import crossing, subscriptions
from psigene.live.bacnet.units import UNITS

CHECKOUT = Path(__file__).parents[2]
DEVICE = {"type": 8, "instance": 999_001}
WHO_IS = bytes.fromhex("810b0008 0100 1008")
# These two names get one instance number.
TWINS = ("ctc.flow", "gez.flow")


class Mode(Enum):
    OFF = "off"
    ECO = "eco"
    FULL = "full"


@dataclass
class Unit:
    temperature: Annotated[float, "°C"] = 20.5
    setpoint: Annotated[float, "°C"] = 21.0
    valve: float = 0.25
    stage: int = 1
    is_running: bool = True
    is_enabled: bool = False
    mode: Mode = Mode.ECO
    label: str = "Küche"


def add_unit(sim, name="unit"):
    unit = sim.add(Unit(), name)
    for member in ("temperature", "is_running"):
        publish(unit, Publication(member, readable=True))
    for member in ("stage", "is_enabled", "mode", "label"):
        publish(unit, Publication(member, readable=True, writable=True))
    limits = {"minimum": 5, "maximum": 30.1}
    publish(unit, Publication("setpoint", readable=True, writable=True, **limits))
    publish(unit, Publication("valve", writable=True))
    return unit


def add_sensor(sim, name, **traits):
    unit = sim.add(Unit())
    publish(unit, Publication("temperature", name, readable=True, **traits))
    return unit


def objects_in(text, client):
    rows = csv.DictReader(io.StringIO(text))
    return {row["name"]: client.object(row["type"], row["instance"]) for row in rows}


def between_events(sim, work):
    done = Event()
    sim.post(lambda: (work(), done.set()))
    assert done.wait(20)


@pytest.fixture(scope="module")
def controller():
    with controllers.started() as made:
        yield made


@pytest.fixture
def client(controller):
    controller.forget()
    return controller


@pytest.fixture
def sim():
    made = Simulation(speed=1, backend="python")
    add_unit(made)
    return made


@pytest.fixture
def serve(sim, client, monkeypatch):
    """Serves and runs the simulation, and gives its objects as the list has them."""
    monkeypatch.setattr(subscriptions, "PERIOD", 0.01)
    with ExitStack() as stack:

        def start(address="127.0.0.1:0", **options):
            listed = bacnet.point_list(sim, options.get("numbers"))
            client.device = stack.enter_context(bacnet.serve(sim, address, **options))
            stack.enter_context(running(sim))
            return objects_in(listed, client)

        yield start


@pytest.fixture
def at(serve):
    return {name.removeprefix("unit."): obj for name, obj in serve().items()}


@pytest.fixture
def udp():
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as made:
        made.settimeout(20)
        yield made


def refusal(call, *arguments, **options):
    with pytest.raises(Failure) as caught:
        call(*arguments, **options)
    return caught.value.args[-1]


def test_a_controller_discovers_the_device_and_its_objects(serve, client):
    listed = serve(device=77, name="Rig")
    client.ask("whoIs", {"lowLimit": 78, "highLimit": 99})
    client.ask("whoIs", {"lowLimit": 70, "highLimit": 77})
    assert client.heard()["deviceId"] == 77
    device = client.read(client.object("device", 2**22 - 1), "object-identifier")
    assert client.read(device, "object-name") == "Rig"
    assert client.call("heard") == []
    assert client.read(device, "object-list") == [device, *listed.values()]
    names = client.read_many(*((obj, ["object-name"]) for obj in listed.values()))
    assert [each["object-name"] for each in names] == list(listed)


def test_each_type_of_point_is_an_object_of_its_kind(at, client):
    found = {
        name: (client.name("ObjectType", obj["type"]), client.read(obj))
        for name, obj in at.items()
    }
    assert found == {
        "temperature": ("analog-input", 20.5),
        "valve": ("analog-output", 0.25),
        "setpoint": ("analog-value", 21),
        "stage": ("analog-value", 1),
        "is_running": ("binary-input", 1),
        "is_enabled": ("binary-value", 0),
        "mode": ("multi-state-value", 2),
        "label": ("characterstring-value", "Küche"),
    }
    assert client.read(at["mode"], "state-text") == ["OFF", "ECO", "FULL"]
    assert client.read(at["setpoint"], "min-pres-value") == 5


def test_every_listed_property_can_be_read(at, client):
    for obj in (DEVICE, *at.values()):
        groups = ((obj, [group]) for group in ("all", "required", "optional"))
        whole, required, optional = client.read_many(*groups)
        assert whole == required | optional
        assert "errorCode" not in str(whole)
        listed = client.read(obj, "property-list")
        assert whole.keys() - {
            client.name("PropertyIdentifier", n) for n in listed
        } == {
            "object-identifier",
            "object-name",
            "object-type",
        }
    [required] = client.read_many((at["temperature"], ["required"]))
    assert {"status-flags", "event-state", "out-of-service", "units"} < required.keys()


def test_units_are_those_that_the_client_knows(sim, serve, client):
    for unit in (*UNITS, "W/(m² K)", "m³/s", "furlong"):
        add_sensor(sim, f"in {unit}", unit=unit)
    listed = serve()
    answers = client.read_many(*((listed[f"in {unit}"], ["units"]) for unit in UNITS))
    found = [client.name("EngineeringUnits", each["units"]) for each in answers]
    assert found == list(UNITS.values())
    numbers = [client.read(listed[f"in {u}"], "units") for u in ("W/(m² K)", "m³/s")]
    assert numbers == [141, 85]
    assert client.read_many((listed["in furlong"], ["units", "description"])) == [
        {"units": 95, "description": f"Unit#{len(UNITS) + 3}.temperature in furlong"}
    ]


def test_what_does_not_exist_is_an_error_of_its_own(at, client):
    missing, sensor = client.object("analog-input", 1), at["temperature"]
    assert refusal(client.read, missing) == "unknown-object"
    assert refusal(client.write, missing, REAL, 1) == "unknown-object"
    assert refusal(client.subscribe, missing) == "unknown-object"
    assert refusal(client.read, sensor, "priority-array") == "unknown-property"
    assert refusal(client.read, sensor, arrayIndex=1) == "property-is-not-an-array"
    index = refusal(client.read, at["mode"], "state-text", arrayIndex=4)
    assert index == "invalid-array-index"
    gone, there = client.read_many((missing, ["all"]), (sensor, ["present-value"]))
    assert client.name("ErrorCode", gone["all"]["errorCode"]) == "unknown-object"
    assert there == {"present-value": 20.5}


def test_writes_of_each_type_reach_the_model(at, client, sim):
    client.write(at["setpoint"], REAL, 30.1)  # As a REAL, it is above the maximum.
    client.write(at["valve"], REAL, 0.3)
    client.write(at["stage"], REAL, 3)
    client.write(at["is_enabled"], ENUMERATED, 1)
    client.write(at["mode"], UNSIGNED, 3)
    client.write(at["label"], TEXT, "温室")
    assert sim["unit"] == Unit(20.5, 30.1, 0.3, 3, True, True, Mode.FULL, "温室")
    assert client.read(at["valve"], "current-command-priority") == 16


def test_priorities_and_relinquishing(at, client, sim):
    setpoint = at["setpoint"]
    client.write(setpoint, REAL, 18, priority=12)
    client.write(setpoint, REAL, 25, priority=3)
    client.write(setpoint, REAL, 19)
    between_events(sim, lambda: setattr(sim["unit"], "setpoint", 22.0))
    array = client.read(setpoint, "priority-array")
    assert array == [None, None, 25, *[None] * 8, 18, None, None, None, 19]
    assert client.read(setpoint, "priority-array", arrayIndex=12) == 18
    assert client.read(setpoint, "relinquish-default") == 22
    for options, expected in [({"priority": 3}, 18), ({"priority": 12}, 19), ({}, 22)]:
        client.write(setpoint, NULL, None, **options)
        assert client.read(setpoint) == sim["unit"].setpoint == expected


def test_a_wrong_write_gets_the_standard_error_and_changes_nothing(at, client, sim):
    for name, tag, value, options, error in [
        ("setpoint", REAL, 30.2, {}, "value-out-of-range"),
        ("setpoint", REAL, "NaN", {}, "value-out-of-range"),
        ("stage", REAL, 1.5, {}, "value-out-of-range"),
        ("mode", UNSIGNED, 0, {}, "value-out-of-range"),
        ("mode", UNSIGNED, 4, {}, "value-out-of-range"),
        ("is_enabled", ENUMERATED, 2, {}, "value-out-of-range"),
        ("setpoint", TEXT, "22", {}, "invalid-data-type"),
        ("is_enabled", BOOLEAN, True, {}, "invalid-data-type"),
        ("setpoint", REAL, 22, {"priority": 17}, "parameter-out-of-range"),
        ("setpoint", REAL, 22, {"arrayIndex": 1}, "property-is-not-an-array"),
        ("setpoint", REAL, 22, {"name": "relinquish-default"}, "write-access-denied"),
        ("setpoint", BOOLEAN, True, {"name": "out-of-service"}, "write-access-denied"),
        ("setpoint", REAL, -1, {"name": "cov-increment"}, "value-out-of-range"),
        ("mode", REAL, 1, {"name": "cov-increment"}, "unknown-property"),
    ]:
        assert refusal(client.write, at[name], tag, value, **options) == error
    assert sim["unit"] == Unit()


def test_several_writes_stop_at_the_first_that_fails(at, client, sim):
    def order(name, value):
        values = [{"type": REAL, "value": value}]
        written = {
            "property": {"id": 85, "index": WHOLE},
            "value": values,
            "priority": 9,
        }
        return {"objectId": at[name], "values": [written]}

    client.ask("writePropertyMultiple", [order("setpoint", 24), order("stage", 2)])
    with pytest.raises(Failure):
        orders = [order("valve", 1), order("setpoint", 99), order("stage", 5)]
        client.ask("writePropertyMultiple", orders)
    assert sim["unit"] == Unit(setpoint=24, stage=2, valve=1)


def test_an_input_takes_a_write_only_out_of_service(at, client, sim):
    sensor = at["temperature"]
    assert refusal(client.write, sensor, REAL, 5) == "write-access-denied"
    assert (
        refusal(client.write, sensor, ENUMERATED, 1, "reliability")
        == "write-access-denied"
    )
    client.write(sensor, BOOLEAN, True, "out-of-service")
    sim["unit"].temperature = 23.0
    assert client.read(sensor) == 20.5
    client.write(sensor, REAL, 5)
    client.write(sensor, ENUMERATED, 1, "reliability")
    assert (client.read(sensor), sim["unit"].temperature) == (5, 23)
    assert client.read(sensor, "status-flags") == {"fault", "out-of-service"}
    client.write(sensor, BOOLEAN, False, "out-of-service")
    assert (client.read(sensor), client.read(sensor, "status-flags")) == (23, set())


def test_a_value_that_a_real_cannot_hold_is_a_fault(at, client, sim):
    names = ["present-value", "status-flags", "reliability"]
    for value, shown, reliability in [
        (math.nan, "NaN", 7),
        (None, "NaN", 7),
        (1e39, pytest.approx(3.4028235e38), 2),
        (-1e39, pytest.approx(-3.4028235e38), 3),
    ]:
        sim["unit"].temperature = value
        [found] = client.read_many((at["temperature"], names))
        assert list(found.values()) == [shown, {"fault"}, reliability]


def test_a_writable_point_that_cannot_be_read_is_a_fault_and_the_run_goes_on(
    at, client, sim
):
    sim["unit"].setpoint = "warm"
    assert client.read(at["setpoint"], "status-flags") == {"fault"}
    client.write(at["setpoint"], REAL, 20)
    assert client.read(at["setpoint"], "status-flags") == set()


def test_a_restored_snapshot_keeps_what_a_controller_has_set_up(sim, client):
    sensor = objects_in(bacnet.point_list(sim), client)["unit.temperature"]
    snapshot = sim.snapshot()
    with bacnet.serve(sim, "127.0.0.1:0") as client.device:
        with running(sim):
            client.write(sensor, BOOLEAN, True, "out-of-service")
        sim.restore(snapshot)
        with running(sim):
            assert client.read(sensor, "status-flags") == {"out-of-service"}


@pytest.mark.parametrize("confirmed", [False, True])
def test_a_subscriber_hears_of_values_and_of_the_fault_flag_alone(
    at, client, sim, confirmed
):
    client.subscribe(at["is_running"], confirmed=confirmed)
    assert client.heard()["kind"] == (
        "covNotify" if confirmed else "covNotifyUnconfirmed"
    )
    for value, flags in [(False, set()), (None, {"fault"}), (False, set())]:
        sim["unit"].is_running = value
        assert client.notified() == (0, flags)


def test_a_change_within_the_increment_is_not_notified(at, client):
    client.write(at["setpoint"], REAL, 2, "cov-increment")
    client.subscribe(at["setpoint"])
    assert client.notified() == (21, set())
    client.write(at["setpoint"], REAL, 22)
    # Its first notification shows that a round has passed.
    client.subscribe(at["mode"])
    assert client.notified() == (2, set())
    client.write(at["setpoint"], REAL, 23)
    assert client.notified() == (23, set())


def test_subscriptions_are_renewed_cancelled_expire_and_are_bounded(
    at, client, monkeypatch
):
    def count():  # The client cannot decode a list of more than one.
        return str(client.read(DEVICE, "active-cov-subscriptions")).count("recipient")

    monkeypatch.setattr(subscriptions, "MOST_SUBSCRIPTIONS", 2)
    for name, lifetime in [("mode", 0), ("valve", 5), ("valve", 600)]:
        client.subscribe(at[name], lifetime=lifetime)
        assert client.heard()["timeRemaining"] == pytest.approx(lifetime, rel=0.8)
    assert refusal(client.subscribe, at["label"]) == "no-space-to-add-list-element"
    client.subscribe(at["mode"], cancel=True)
    assert count() == 1
    monkeypatch.setattr(subscriptions, "monotonic", lambda: time.monotonic() + 600)
    wait_for(lambda: count() == 0)


def test_a_subscriber_that_never_answers_holds_up_nobody(serve, client, udp):
    listed = serve()
    sensor = listed["unit.temperature"]
    for process in range(300):  # That is more than there are numbers for requests.
        body = f"0a{process:04x} 1c{sensor['instance']:08x} 2901 3900"
        udp.sendto(datagram(f"0005{process % 256:02x}05 {body}"), client.device[:2])
        while udp.recv(2000)[6] != 0x20:
            pass
    client.subscribe(sensor, confirmed=True)
    assert client.notified() == (20.5, set())


def test_points_come_and_go(at, client, sim):
    revision = client.read(DEVICE, "database-revision")
    client.subscribe(at["temperature"])
    assert client.notified() == (20.5, set())
    between_events(sim, lambda: sim.remove(sim["unit"]))
    assert client.notified() == ("NaN", {"fault"})
    assert refusal(client.read, at["temperature"]) == "unknown-object"
    between_events(sim, lambda: (add_unit(sim, "other"), add_unit(sim)))
    assert client.notified() == (20.5, set())
    assert client.read(at["mode"], "object-name") == "unit.mode"
    assert client.read(DEVICE, "object-list", arrayIndex=0) == 17
    assert client.read(DEVICE, "database-revision") == revision + 2


def test_a_number_never_moves_to_a_newcomer(sim, serve, client, caplog):
    first = add_sensor(sim, TWINS[0])
    number = serve()[TWINS[0]]
    between_events(sim, lambda: add_sensor(sim, TWINS[1]))
    assert client.read(number, "object-name") == TWINS[0]
    between_events(sim, lambda: sim.remove(first))
    assert refusal(client.read, number) == "unknown-object"
    assert caplog.text.count(f"BACnet leaves out {TWINS[1]}") == 1


def test_a_clash_is_refused_until_a_list_settles_it(
    sim, serve, client, tmp_path, caplog
):
    add_sensor(sim, TWINS[0])
    before = objects_in(bacnet.point_list(sim), client)
    add_sensor(sim, TWINS[1])
    with pytest.raises(ValueError, match=f"{TWINS[0]} and {TWINS[1]} would both be"):
        serve()
    assert "--bacnet-numbers" in caplog.text
    (tmp_path / "points.csv").write_text(bacnet.point_list(sim), "utf-8")
    after = serve(numbers=tmp_path / "points.csv")
    assert after == before | {TWINS[1]: after[TWINS[1]]}
    assert tuple(client.read(after[name], "object-name") for name in TWINS) == TWINS


def test_a_long_object_list_is_read_in_segments_or_by_index(sim, serve, client, udp):
    for index in range(1000):
        add_sensor(sim, f"room{index}.co2")
    whole = [DEVICE, *serve().values()]
    assert client.read(DEVICE, "object-list") == whole
    assert client.read(DEVICE, "object-list", arrayIndex=0) == len(whole)
    assert client.read(DEVICE, "object-list", arrayIndex=len(whole)) == whole[-1]
    # This client takes segments of 480 octets. Six more are the lower layers' headers.
    udp.sendto(datagram("0273010c 0c023fffff 194c"), client.device[:2])
    assert len(udp.recv(2000)) == 486
    # This one takes no segments, so it gets an abort that says so.
    udp.sendto(datagram("0003020c 0c023fffff 194c"), client.device[:2])
    assert udp.recv(2000)[6:] == bytes([0x71, 2, 4])


def datagram(apdu):
    content = bytes.fromhex(f"0104 {apdu}")
    return b"\x81\x0a" + (len(content) + 4).to_bytes(2) + content


def test_who_has_finds_an_object_by_name(at, client, udp):
    udp.sendto(datagram(f"1007 3d0a00{b'unit.mode'.hex()}"), client.device[:2])
    identifier = at["mode"]["type"] << 22 | at["mode"]["instance"]
    assert identifier.to_bytes(4) in udp.recv(2000)


def test_broken_messages_leave_the_device_answering(at, client, udp, caplog):
    whole = "0005010f 0c%08x 1955 3e4441b000003f 4908" % (
        2 << 22 | at["setpoint"]["instance"]
    )
    whole = whole.replace(" ", "")
    for length in range(0, len(whole) - 4, 2):
        udp.sendto(datagram(whole[:length]), client.device[:2])
        udp.sendto(datagram(whole)[: length // 2], client.device[:2])
    assert client.read(at["setpoint"]) == 21
    assert not caplog.records


def test_a_request_that_cannot_be_carried_out_is_told_why(at, client, udp):
    setpoint = f"0c{2 << 22 | at['setpoint']['instance']:08x}"
    for request, answer in [
        ("0c", "6001 00"),  # It lacks its parameters, and is rejected.
        (f"1a {setpoint} 1955", "6001 09"),  # ReadRange is not offered.
        (f"0f {setpoint} 1955 3e450541b00000003f", "50010f 9102 9109"),  # five octets
        (
            f"10 {setpoint} 1e 0955 2e4442c600002f 1f",  # 99 is out of range.
            f"500110 0e910291250f 1e {setpoint} 1955 1f",
        ),
    ]:
        udp.sendto(datagram(f"000501 {request}"), client.device[:2])
        assert udp.recv(2000)[6:] == bytes.fromhex(answer)


def test_a_write_that_no_run_takes_up_is_refused_for_good(sim, client, monkeypatch):
    monkeypatch.setattr(crossing, "PATIENCE", 0.01)
    setpoint = objects_in(bacnet.point_list(sim), client)["unit.setpoint"]
    with bacnet.serve(sim, "127.0.0.1:0") as client.device:
        assert refusal(client.write, setpoint, REAL, 25) == "device-busy"
        sim.run(0)
    assert sim["unit"].setpoint == 21


def test_a_setter_that_raises_ends_the_run(sim, client):
    class Fuse:
        load: float = property(lambda self: 0.0, lambda self, value: 1 / 0)

    def run():
        with pytest.raises(ZeroDivisionError):
            sim.run(20)
        ended.set()

    publish(sim.add(Fuse(), "fuse"), Publication("load", writable=True))
    load, ended = objects_in(bacnet.point_list(sim), client)["fuse.load"], Event()
    with bacnet.serve(sim, "127.0.0.1:0") as client.device:
        Thread(target=run).start()
        assert refusal(client.write, load, REAL, 1) == "operational-problem"
        assert ended.wait(20)


def test_a_port_that_is_taken_is_an_error_even_if_its_holder_would_share(sim, udp):
    for option in (socket.SO_REUSEADDR, socket.SO_REUSEPORT):
        udp.setsockopt(socket.SOL_SOCKET, option, True)
    udp.bind(("127.0.0.1", 0))
    port = udp.getsockname()[1]
    with (
        pytest.raises(ValueError, match=f"port {port}: Address already in use"),
        bacnet.serve(sim, f"127.0.0.1:{port}"),
    ):
        pass


linux = pytest.mark.skipif(
    sys.platform != "linux", reason="it needs all of 127.0.0.0/8"
)


@linux
def test_it_listens_only_at_the_address_given(sim, udp):
    with bacnet.serve(sim, "127.0.0.1:0") as (host, port, _):
        # Either would be taken if the device listened more widely.
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as other:
            other.bind(("127.255.255.255", port))
        udp.bind(("127.0.0.2", port))
        udp.sendto(WHO_IS, (host, port))
        assert udp.recv(2000)[6:8] == b"\x10\x00"


@linux
def test_with_a_prefix_it_hears_broadcasts_and_answers_the_sender(sim, udp):
    udp.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, True)
    udp.bind(("127.0.0.1", 0))
    with bacnet.serve(sim, "127.0.0.1/8:0") as (host, port, _):
        udp.sendto(WHO_IS, ("127.255.255.255", port))
        answer, sender = udp.recvfrom(2000)
    assert (answer[6:8], sender) == (b"\x10\x00", (host, port))


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"address": "47808"}, "such as 127.0.0.1:47808, not '47808'"),
        ({"address": ":47808"}, "such as"),
        ({"address": "127.0.0.1:65536"}, "such as"),
        ({"address": "127.0.0.1/33:0"}, "such as"),
        ({"device": 2**22 - 1}, "from 0 to 4194302"),
        ({"name": ""}, "printable text"),
        ({"name": "unit.mode"}, "both named 'unit.mode'"),
    ],
)
def test_wrong_options_are_refused(sim, options, problem):
    options = {"address": "127.0.0.1:0"} | options
    with pytest.raises(ValueError, match=problem), bacnet.serve(sim, **options):
        pass


def test_the_house_in_lockstep_shares_its_priorities_with_http(house_process, client):
    process, url = house_process("--paused", "--bacnet", "127.0.0.1:0")
    client.device = process.stdout.readline().removeprefix("BACnet at ").strip()
    # They are spelled out, since installed controllers depend on these numbers.
    temperature = client.object("analog-input", 1774454)
    power = client.object("analog-value", 1713567)
    with httpx.Client(base_url=f"{url}/api", trust_env=False) as http:
        client.write(power, REAL, 1500, priority=5)
        http.put("/points/kitchen_radiator.power", json={"value": 100})
        assert client.read(power, "priority-array", arrayIndex=8) == 100
        order = {
            "seconds": 600,
            "read": ["kitchen_radiator.power", "kitchen.temperature"],
        }
        watts, degrees = http.post("/advance", json=order).json()["values"].values()
    assert (watts, degrees) == (1500, pytest.approx(client.read(temperature)))
    client.write(power, NULL, None, priority=5)
    assert client.read(power) == 100


def test_bacnet_alone_makes_a_run_live(client, tmp_path):
    (tmp_path / "pins.csv").write_text(
        "name,type,instance\nkitchen.setpoint,analog-value,1"
    )
    command = [sys.executable, "-m", "psigene", "run", "examples/house/house.toml"]
    command += [
        "--bacnet",
        "127.0.0.1:0",
        "--bacnet-device",
        "0",
        "--bacnet-name",
        "House",
    ]
    command += ["--bacnet-numbers", tmp_path / "pins.csv"]
    with subprocess.Popen(
        command, cwd=CHECKOUT, stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            client.device = process.stdout.readline().split()[-1]
            asked = [client.object("device", 0), client.object("analog-value", 1)]
            names = [client.read(obj, "object-name") for obj in asked]
            assert names == ["House", "kitchen.setpoint"]
            process.terminate()
            assert process.wait(20) == 143
        finally:
            process.kill()
