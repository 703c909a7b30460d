"""A real mosquitto on loopback, and what the tests need around it."""

import getpass
import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from threading import Event, Thread

import pytest
from paho.mqtt.client import CallbackAPIVersion, Client


def program(name):
    found = shutil.which(name) or shutil.which(name, path="/usr/sbin")
    if not found:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up(f"{name} is not installed")
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def certificate(folder, days=1):
    """Make a self-signed certificate for 127.0.0.1, and return its file and its key's."""
    key, request, signed = (folder / f"{n}.pem" for n in ("key", "request", "signed"))
    new = "req -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    new += " -addext subjectAltName=IP:127.0.0.1"
    sign = f"x509 -req -copy_extensions copy -days {days}"
    for command in (
        [*new.split(), "-keyout", key, "-out", request],
        [*sign.split(), "-key", key, "-in", request, "-out", signed],
    ):
        subprocess.run([program("openssl"), *command], check=True)
    return signed, key


def wait_for(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)


@contextmanager
def running(sim):
    thread = Thread(target=sim.run, daemon=True)
    thread.start()
    try:
        yield
        assert thread.is_alive()
    finally:
        sim.post(sim.stop)
        thread.join(20)


class Broker:
    def __init__(self, folder):
        self.program, self.config = program("mosquitto"), folder / "mosquitto.conf"
        self.port = free_port()
        self.url = f"mqtt://127.0.0.1:{self.port}/lab"
        self.process, self.clients = None, []

    def start(self, settings="allow_anonymous true"):
        head = f"user {getpass.getuser()}\nlistener {self.port} 127.0.0.1"
        self.config.write_text(f"{head}\n{settings}\n")
        self.process = subprocess.Popen([self.program, "-c", self.config])
        wait_for(self._listens)

    def start_with_tls(self, days=1):
        """Start with a new self-signed certificate, and return its file."""
        signed, key = certificate(self.config.parent, days)
        self.start(f"allow_anonymous true\ncertfile {signed}\nkeyfile {key}")
        self.url = self.url.replace("mqtt:", "mqtts:")
        return signed

    def _listens(self):
        assert self.process.poll() is None
        return listens(self.port)

    def stop(self):
        while self.clients:
            client = self.clients.pop()
            client.disconnect()
            client.loop_stop()
        if self.process:
            self.process.kill()
            self.process.wait()

    def watch(self):
        """A client whose `seen` holds the latest JSON on each topic."""
        client, ready = Client(CallbackAPIVersion.VERSION2), Event()
        client.seen = {}

        def note(_, __, message):
            if not message.topic.endswith("/set"):
                client.seen[message.topic] = json.loads(message.payload or '"cleared"')

        client.on_message, client.on_subscribe = note, lambda *_: ready.set()
        client.connect("127.0.0.1", self.port)
        client.subscribe("#")
        client.loop_start()
        self.clients.append(client)
        assert ready.wait(20)
        return client


@contextmanager
def broker_in(folder):
    broker = Broker(folder)
    try:
        yield broker
    finally:
        broker.stop()
