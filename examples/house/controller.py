"""Holds the house at its set points from outside, with a PI controller for each room.

    psigene run examples/house/house.toml --serve 8000 --paused
    python examples/house/controller.py http://127.0.0.1:8000 --hours 24

A paused house is stepped in lockstep; a running one is followed at its own pace.
"""

import argparse
import json
import os
import time
from dataclasses import dataclass
from http.client import HTTPConnection
from typing import Any
from urllib.parse import quote, urlsplit

STEP = 60.0  # simulated seconds between decisions
GAIN = 800.0  # W/K
RESET_TIME = 3600.0


class House:
    def __init__(self, url: str) -> None:
        self.connection = HTTPConnection(urlsplit(url).netloc, timeout=60)
        token = os.environ.get("PSIGENE_TOKEN")
        self.headers = {"Authorization": f"Bearer {token}"} if token else {}

    def ask(self, method: str, path: str, body: object = None) -> Any:
        data = None if body is None else json.dumps(body).encode()
        self.connection.request(method, f"/api/{path}", data, self.headers)
        response = self.connection.getresponse()
        answer = json.load(response)
        if response.status != 200:
            raise SystemExit(f"{method} {path}: {answer['detail']}")
        return answer

    def read(self) -> tuple[float, dict[str, float]]:
        answer = self.ask("GET", "points")
        return answer["time"], {p["name"]: p["value"] for p in answer["points"]}


@dataclass
class Loop:
    room: str
    actuator: str
    limit: float
    integral: float = 0.0

    def error(self, values: dict[str, float]) -> float:
        return values[f"{self.room}.setpoint"] - values[f"{self.room}.temperature"]

    def power(self, values: dict[str, float], dt: float) -> float:
        push = GAIN * self.error(values)
        self.integral = self.within_limits(self.integral + push * dt / RESET_TIME)
        return self.within_limits(push + self.integral)

    def within_limits(self, power: float) -> float:
        return min(max(power, 0.0), self.limit)


def control(house: House, loops: list[Loop], seconds: float) -> dict[str, float]:
    status = house.ask("GET", "status")
    now, values = house.read()
    before, end = now, now + seconds
    while now < end:
        powers = {loop.actuator: loop.power(values, now - before) for loop in loops}
        before = now
        if status["paused"]:
            order = {"write": powers, "seconds": STEP, "read": list(values)}
            answer = house.ask("POST", "advance", order)
            now, values = answer["time"], answer["values"]
        else:
            house.ask("PUT", "points", {"values": powers})
            time.sleep(STEP / status["speed"] if status["speed"] else 0)
            now, values = house.read()
    return values


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("url")
    parser.add_argument("--hours", type=float, default=24, help="of simulated time")
    options = parser.parse_args()
    house = House(options.url)
    loops = [
        Loop(point["object"].removesuffix("_radiator"), point["name"], point["maximum"])
        for point in house.ask("GET", "points")["points"]
        if point["attribute"] == "power"
    ]
    try:
        values = control(house, loops, options.hours * 3600)
    finally:  # back to the thermostats
        house.connection.close()  # Ctrl-C may have come in the midst of a request
        for loop in loops:
            house.ask("DELETE", f"points/{quote(loop.actuator)}")
    for loop in loops:
        print(f"{loop.room:<10}{-loop.error(values):+.2f} K")


if __name__ == "__main__":
    main()
