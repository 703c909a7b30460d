"""A BACnet controller, played by the client from npm."""

import json
import os
import re
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from brokers import program, wait_for

CLIENT = Path(__file__).with_name("bacnet_client")
WHOLE = 2**32 - 1  # as an index
NULL, BOOLEAN, UNSIGNED, REAL, TEXT, ENUMERATED = 0, 1, 2, 4, 7, 9


class Failure(Exception):
    """Its arguments are an error's class and code, or else the client's own words."""


class Controller:
    """Its methods take the names that the client's own enums have, in lower case."""

    def __init__(self, process):
        self._process, self._heard, self.device = process, [], None
        self.enums = self.call("enums")

    def call(self, method, *arguments):
        print(json.dumps([method, *arguments]), file=self._process.stdin, flush=True)
        answer = json.loads(self._process.stdout.readline())
        if "error" not in answer:
            return answer.get("result")
        if found := re.search(r"Class:(\d+) - Code:(\d+)", answer["error"]):
            raise Failure(*map(self.name, ("ErrorClass", "ErrorCode"), found.groups()))
        raise Failure(answer["error"])

    def ask(self, method, *arguments):
        return self.call(method, {"address": str(self.device)}, *arguments)

    def name(self, enum, number):
        return self.enums[enum][str(number)].lower().replace("_", "-")

    def number(self, enum, name):
        return self.enums[enum][name.upper().replace("-", "_")]

    def object(self, type_, instance):
        return {"type": self.number("ObjectType", type_), "instance": int(instance)}

    def property(self, name):
        return self.number("PropertyIdentifier", name)

    def read(self, obj, name="present-value", **options):
        answer = self.ask("readProperty", obj, self.property(name), options)
        return _plain(answer["values"])

    def read_many(self, *asked):
        """For each pair of an object and names, a dict of what was answered."""
        orders = [
            {
                "objectId": obj,
                "properties": [{"id": self.property(n), "index": WHOLE} for n in names],
            }
            for obj, names in asked
        ]
        return [
            {
                self.name("PropertyIdentifier", each["id"]): _plain(each["value"])
                for each in result["values"]
            }
            for result in self.ask("readPropertyMultiple", orders)["values"]
        ]

    def write(self, obj, tag, value, name="present-value", **options):
        values = [{"type": tag, "value": value}]
        self.ask("writeProperty", obj, self.property(name), values, options)

    def subscribe(self, obj, process=1, cancel=False, confirmed=False, lifetime=0):
        self.ask("subscribeCov", obj, process, cancel, confirmed, lifetime)

    def heard(self):
        """The next message that came unasked."""
        wait_for(lambda: self._heard.extend(self.call("heard")) or self._heard)
        return self._heard.pop(0)

    def notified(self):
        """The value and the status flags of the next notification."""
        return tuple(_plain(each["value"]) for each in self.heard()["values"])

    def forget(self):
        self.call("heard")
        self._heard.clear()


def _plain(values):
    found = [each["value"] for each in values]
    if len(found) != 1:
        return found
    if isinstance(found[0], dict) and found[0].get("bitsUsed") == 4:
        flags = ("in-alarm", "fault", "overridden", "out-of-service")
        return {f for bit, f in enumerate(flags) if found[0]["value"][0] >> bit & 1}
    return found[0]


@contextmanager
def started():
    command = [program("node"), CLIENT / "relay.js"]
    if not (CLIENT / "node_modules").exists():
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up("the BACnet client is not installed; run `make client`")
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as process:
        try:
            yield Controller(process)
        finally:
            process.kill()
