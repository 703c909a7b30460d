import pickle
from contextlib import closing, contextmanager

import pytest
from brokers import broker_in, running, wait_for
from psigene import Simulation
from psigene.live import Points, mqtt, serve
from psigene.live.remote import Remotes

MODEL = """
from dataclasses import dataclass

@dataclass
class Room:
    temperature: float = 18.0
    setpoint: float = 20.0

@dataclass
class Panel:
    measured: float = -1.0
    wanted: float = -1.0
    label: str = "none"
    address: str = ""
"""
BINDINGS = """
Bind SensuatorServer; target = Room; attribute = temperature; End
Bind SensuatorServer; target = Room; attribute = setpoint; maximum = 30; End
Bind SensuatorClient; target = Panel; attribute = measured; name = "a/b #1.temperature"
    write = force; connected = is_measuring
End
Bind SensuatorClient; target = Panel; attribute = label; name = "a/b #1.setpoint"
    connected = has_label
End
Bind AttributeProxy; target = Panel; attribute = wanted; name = "a/b #1.setpoint"
    release = let_go; connected = is_linked
End
""".replace("; ", "\n")


@pytest.fixture
def app(folder):
    return folder.load(MODEL, BINDINGS)


@pytest.fixture
def house():
    return Simulation(speed=1)


@pytest.fixture
def room(app, house):
    return house.add(app.Room(), "a/b #1")


@pytest.fixture(params=["mqtt", "http"])
def published(request, tmp_path, house, room):
    """Runs the house for the length of a block, always at the same address."""
    port = 0

    @contextmanager
    def over_http():
        nonlocal port
        with serve(house, port=port) as server, running(house):
            port = server.port
            yield f"http://127.0.0.1:{port}"

    @contextmanager
    def over_mqtt():
        with mqtt.connect(house, broker.url), running(house):
            yield broker.url

    if request.param == "http":
        yield over_http
    else:
        with broker_in(tmp_path) as broker:
            broker.start()
            yield over_mqtt


@pytest.fixture
def desk():
    sim = Simulation(speed=1)
    with closing(sim.service(Remotes)):
        yield sim


def run_until(sim, condition):
    wait_for(lambda: sim.run(until=sim.now + 0.01) or condition())


def test_reading_writing_and_releasing(app, published, house, room, desk, caplog):
    with published() as url:
        panel = desk.add(app.Panel())
        panel.address = url
        assert (panel.measured, panel.is_measuring) == (-1, False)
        run_until(desk, lambda: panel.is_measuring and panel.is_linked)
        assert (panel.measured, panel.wanted) == (18, 20)
        house.post(lambda: setattr(room, "setpoint", 21.0))  # no echo holds it
        run_until(desk, lambda: panel.wanted == 21)
        panel.force(3)
        panel.wanted = 25
        run_until(desk, lambda: (room.setpoint, panel.measured) == (25, 3))
        panel.wanted = 31
        run_until(desk, lambda: panel.wanted == 25 and "refused" in caplog.text)
        panel.let_go()
        run_until(desk, lambda: room.setpoint == panel.wanted == 21)
        panel.wanted = 26
        panel.let_go()
        run_until(desk, lambda: room.setpoint == panel.wanted == 21)
        assert (panel.label, panel.has_label) == ("none", False)
        assert caplog.text.count("is no str") == 1


def test_the_other_side_comes_back(app, published, room, desk):
    with published() as url:
        panel = desk.add(app.Panel(address=url))
        run_until(desk, lambda: panel.is_measuring)
    run_until(desk, lambda: not panel.is_measuring)
    room.temperature, panel.wanted = 4.0, 23
    assert panel.measured == 18
    with published():
        run_until(desk, lambda: (panel.measured, room.setpoint) == (4, 23))
        assert panel.is_measuring


def test_a_connection_is_shared_and_closing_sends_the_rest(app, published, room, desk):
    with published() as url:
        first = desk.add(app.Panel(address=url))
        run_until(desk, lambda: first.is_linked)
        second = desk.add(app.Panel(address=url + "/"))
        run_until(desk, lambda: second.is_linked)
        remotes = desk.service(Remotes)
        assert len({link.connection for link in remotes.links.values()}) == 1
        first.wanted = 12
        remotes.close()
        wait_for(lambda: room.setpoint == 12)
        assert not second.is_linked


def test_a_copy_of_the_service_never_connects(app, published, room, desk):
    with published() as url:
        panel = desk.add(app.Panel(address=url))
        run_until(desk, lambda: panel.is_linked)
        other = Simulation(speed=1)
        other.services[Remotes] = pickle.loads(pickle.dumps(desk.service(Remotes)))
        twin = other.add(app.Panel(address=url))
        twin.wanted = 9
        other.run(until=0.3)
        assert (twin.is_linked, twin.measured, room.setpoint) == (False, -1, 20)
        assert panel.is_linked


def test_a_bad_certificate_is_named(app, desk, tmp_path_factory, monkeypatch, caplog):
    for host, days, is_trusted, reason in (
        ("127.0.0.1", 1, False, "is not trusted"),
        ("localhost", 1, True, "is for another host"),
        ("127.0.0.1", -1, True, "has expired"),
    ):
        with broker_in(tmp_path_factory.mktemp("broker")) as broker:
            certificate = broker.start_with_tls(days)
            if is_trusted:
                monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
            # The handshake fails before the protocol matters, so a broker does for both.
            for scheme in ("mqtts", "https"):
                url = f"{scheme}://{host}:{broker.port}"
                desk.add(app.Panel(address=url))
                complaint = f"{url}, still trying: its certificate {reason}"
                run_until(desk, lambda complaint=complaint: complaint in caplog.text)


def test_without_an_address(app, sim, caplog):
    panel = sim.add(app.Panel(), "panel")
    sim.run(until=1)
    assert (panel.measured, panel.is_measuring) == (-1, False)
    assert "panel.measured stays unconnected" in caplog.text


def test_a_bad_address(app, sim):
    sim.add(app.Panel(address="me:secret"), "panel")
    with pytest.raises(ValueError, match=r"panel\.address: an address is") as raised:
        sim.run(until=1)
    assert "secret" not in str(raised.value)


def test_a_periodic_controller_on_each_back_end(folder, tmp_path, make_sim, house):
    control = (
        "\n    def control(self) -> None:\n        self.wanted = self.measured + 1\n"
    )
    binding = "Bind ContinuousComputation\ntarget = Panel\ncompute = control\nEnd"
    app = folder.load(MODEL + control, BINDINGS + binding)
    room, sim = house.add(app.Room(), "a/b #1"), make_sim()
    with serve(house) as server, running(house), closing(sim.service(Remotes)):
        sim.add(app.Panel(address=server.url))
        wait_for(lambda: sim.advance(60) or room.setpoint == 19)


def test_both_sides_survive_a_restore(app, published, house, room, desk):
    at_home = house.snapshot()
    with published() as url:
        panel = desk.add(app.Panel(address=url))
        unopened = desk.snapshot()
        run_until(desk, lambda: panel.measured == 18)
        opened = desk.snapshot()
        house.post(lambda: setattr(room, "temperature", 4.0))
        run_until(desk, lambda: panel.measured == 4)
        for snapshot in opened, unopened:
            desk.restore(snapshot)
            run_until(desk, lambda: panel.measured == 4 and panel.is_measuring)
        house.post(lambda: house.restore(at_home))
        run_until(desk, lambda: panel.measured == 18)
        panel.wanted = 25
        run_until(desk, lambda: room.setpoint == 25)


def test_points_and_connections_outlast_an_earlier_snapshot(app, published):
    sim = Simulation(speed=1)
    empty = sim.snapshot()
    points = sim.service(Points)
    with published() as url, closing(sim.service(Remotes)) as remotes:
        for name in "first", "second":
            sim.add(app.Room(), name)
            panel = sim.add(app.Panel(address=url))
            run_until(sim, lambda panel=panel: panel.measured == 18)
            assert {point.object for point in points.by_name.values()} == {name}
            sim.restore(empty)
            assert not points.by_name and sim.service(Remotes) is remotes
