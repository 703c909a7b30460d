"""Real answers, checked against the schema that the same server gives."""

import json
from dataclasses import dataclass
from typing import Literal

import pytest
from jsonschema import Draft202012Validator
from psigene import Simulation, live
from psigene.live import Publication

POINT = "/api/points/{name}"


@dataclass
class Valve:
    flow: float = float("nan")
    mode: Literal["open", "shut"] = "open"


class Contract:
    """Makes requests, and holds both them and their answers to the schema."""

    def __init__(self, client):
        self.client = client
        self.schema = client.get("/openapi.json").json()
        # A key that the schema does not name is a mismatch too.
        for model in self.schema["components"]["schemas"].values():
            model["additionalProperties"] = False

    def ask(self, status, method, path, name="", **request):
        operation = self.schema["paths"][path][method]
        with self.client.stream(method, path.format(name=name), **request) as answer:
            kind = answer.headers["content-type"].partition(";")[0]
            data = next(answer.iter_lines()).removeprefix("data: ")
        assert answer.status_code == status, data
        self._check(json.loads(data), operation["responses"][str(status)], kind)
        if status == 200 and "json" in request:
            self._check(request["json"], operation["requestBody"], "application/json")

    def operations(self):
        return [(m, path) for path, each in self.schema["paths"].items() for m in each]

    def _check(self, value, message, kind):
        schema = message["content"][kind]["schema"]
        assert schema
        whole = schema | {"components": self.schema["components"]}
        Draft202012Validator(whole).validate(value)


@pytest.fixture
def plant():
    sim = Simulation(speed=1)
    valve = sim.add(Valve(), "valve")
    live.publish(valve, Publication("flow", "flow", readable=True))
    live.publish(valve, Publication("mode", "mode", True, True))
    sim.at(1000, lambda: 1 / 0)
    sim.pause()
    return sim


def test_answers_and_errors_match_the_schema(plant, client_of):
    ask = Contract(client_of(plant)).ask
    for path in ("/api/points", "/api/status", "/api/history", "/api/stream"):
        ask(200, "get", path)
    ask(404, "get", "/api/points", params={"name": "nothing"})
    ask(404, "get", "/api/history", params={"name": "nothing"})
    ask(422, "get", "/api/history", params={"since": "noon"})
    ask(422, "get", "/api/stream", params={"history": "perhaps"})
    ask(404, "get", POINT, "nothing")
    ask(200, "get", POINT, "flow")
    for status, name in ((200, "mode"), (404, "nothing"), (422, "flow")):
        ask(status, "put", POINT, name, json={"value": "shut"})
        ask(status, "delete", POINT, name)
        ask(status, "put", "/api/points", json={"values": {name: "shut"}})
        step = {"seconds": "1 min", "write": {name: "shut"}, "read": ["flow"]}
        ask(status, "post", "/api/advance", json=step)
    ask(413, "put", "/api/points", content=b" " * (2**20 + 1))
    ask(422, "put", "/api/speed", json={"value": 0})
    ask(200, "put", "/api/speed", json={"value": 2})
    ask(200, "post", "/api/resume")
    ask(409, "post", "/api/advance", json={"seconds": 1})
    ask(200, "post", "/api/pause")
    ask(500, "post", "/api/advance", json={"seconds": 2000})
    ask(503, "get", POINT, "flow")


def test_the_token_is_declared_only_where_it_is_needed(plant, client_of):
    client = client_of(plant, token="sesame")
    client.headers["Authorization"] = "Bearer sesame"
    contract = Contract(client)
    [[scheme]] = contract.schema["security"]
    declared = contract.schema["components"]["securitySchemes"][scheme]
    assert declared == {"type": "http", "scheme": "bearer"}
    for operation in contract.operations():
        contract.ask(401, *operation, headers={"Authorization": "Bearer wrong"})
        contract.ask(403, *operation, headers={"Origin": "null"})
    assert "security" not in Contract(client_of(Simulation(speed=1))).schema


def test_every_error_is_declared_in_the_one_form_that_it_has(plant, client_of):
    schema = Contract(client_of(plant)).schema
    forms = {
        response["content"]["application/json"]["schema"]["$ref"]
        for path in schema["paths"].values()
        for operation in path.values()
        for status, response in operation["responses"].items()
        if status != "200"
    }
    assert forms == {"#/components/schemas/Problem"}
