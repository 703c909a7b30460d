"""Run a scenario, and record or plot what happens."""

import argparse
import math
from contextlib import suppress
from pathlib import Path
from typing import get_args

from ..diagnostics import Mistake
from ..durations import UNITS_HELP, parse_duration
from ..runtime.simulation import Backend


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("scenario", type=Path, help="a .toml file, or a .py file with build(sim)")
    add("--until", type=_duration, metavar="DURATION", help="when to end, such as 7d")
    add("--speed", type=_speed, help="simulated seconds a second; flat out by default")
    add("--backend", choices=get_args(Backend), help="auto, unless the scenario says")
    add(
        "--set",
        type=_setting,
        action="append",
        default=[],
        metavar="OBJECT.ATTRIBUTE=VALUE",
        help="replace a value of the scenario; may be repeated",
    )
    add("--out", type=Path, metavar="FILE", help="record to a .csv or .parquet file")
    add("--plot", type=Path, metavar="FILE", help="draw to a .png, .svg or .pdf file")


def run(options: argparse.Namespace) -> int:
    from ..study import Scenario, running

    scenario = Scenario.load(options.scenario)
    sim = scenario.build(
        dict(options.set), backend=options.backend, speed=options.speed
    )
    until = scenario.settings.until if options.until is None else options.until
    if until is None and sim.speed is None:
        help = 'pass --until 1d, or put until = "1 d" at the top of the scenario'
        raise Mistake(f"nothing says when {options.scenario} ends", help=help)
    outcome = running.run(scenario, sim, until, options.out, options.plot)
    print(outcome.summary)
    return 128 + outcome.signal if outcome.signal else 0


def _duration(text: str) -> float:
    try:
        return parse_duration(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(f"{error}; {UNITS_HELP}") from None


def _speed(text: str) -> float:
    with suppress(ValueError):
        if 0 < float(text) < math.inf:
            return float(text)
    raise argparse.ArgumentTypeError(f"`{text}` is not a number above zero")


def _setting(text: str) -> tuple[str, str]:
    target, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"`{text}` is not OBJECT.ATTRIBUTE=VALUE")
    return target.strip(), value.strip()
