"""Run a scenario, and record, plot or serve what happens."""

import argparse
import math
import os
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, get_args

from ..runtime import Backend, Simulation
from ..support.diagnostics import Mistake
from .common import add_bacnet_numbers, add_scenario, add_span


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_scenario(parser)
    add_span(parser)
    add(
        "--speed",
        type=_speed,
        help="simulated seconds a second; by default flat out, or 1 if live",
    )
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
    add("--explain", action="store_true", help="then say where the time went")
    add = parser.add_argument_group("live").add_argument
    add("--serve", type=int, metavar="PORT", help="answer HTTP; 0 picks a free port")
    add("--host", help="where to listen; any but loopback needs a token")
    add("--token", help="what clients must send; or set PSIGENE_TOKEN")
    add("--public-url", metavar="URL", help="where a proxy offers it; needs a token")
    add("--paused", action="store_true", help="wait to be advanced or resumed")
    add("--mqtt", metavar="URL", help="publish the points at this broker")
    bacnet = parser.add_argument_group("BACnet/IP")
    add = bacnet.add_argument
    add("--bacnet", metavar="ADDRESS:PORT", help="be a device there, open to anyone")
    add(
        "--bacnet-device", type=int, metavar="N", help="its instance; 999001 by default"
    )
    add("--bacnet-name", metavar="TEXT", help="its name; psigene by default")
    add_bacnet_numbers(bacnet)


def run(options: argparse.Namespace) -> int:
    from ..study import Scenario, running
    from ..study.inputs import Inputs

    for name in ("host", "token", "public-url", "paused"):
        if options.serve is None and getattr(options, name.replace("-", "_")):
            raise Mistake(f"--{name} needs --serve", help="add --serve 8000")
    if options.bacnet is None and (given := _bacnet_options(options)):
        help = "add --bacnet 127.0.0.1:47808"
        raise Mistake(f"--bacnet-{next(iter(given))} needs --bacnet", help=help)
    is_live = (options.serve, options.mqtt, options.bacnet) != (None, None, None)
    speed = options.speed or (1.0 if is_live else None)
    inputs, outputs = Inputs(), (options.out, options.plot)
    if options.bacnet_numbers:
        inputs.paths.add(os.path.abspath(options.bacnet_numbers))
    with inputs.listening(*outputs):
        scenario = Scenario.load(options.scenario).with_warm_up(options.warm_up)
        sim = scenario.assemble(dict(options.set), backend=options.backend, speed=speed)
        if is_live:
            scenario.warm(sim)
    is_endless = sim.speed and options.until is None and scenario.settings.until is None
    until = None if is_endless else scenario.end(sim, options.until)
    with ExitStack() as stack:
        try:
            _go_live(sim, options, stack)
        except ValueError as error:
            raise Mistake(str(error)) from None
        outcome = running.run(
            scenario,
            sim,
            until,
            options.out,
            options.plot,
            inputs.paths,
            options.monthly,
        )
    print(outcome.summary)
    if options.explain:
        from ..compiled.report import as_it_stands

        print(f"\n{as_it_stands(sim)}")
    return 128 + outcome.signal if outcome.signal else 0


def _go_live(sim: Simulation, options: argparse.Namespace, stack: ExitStack) -> None:
    if options.paused:
        sim.pause()
        # What is due at the start comes first, or clients would read values that it replaces.
        sim.post(lambda: sim.advance(0))
    if options.mqtt is not None:
        from ..live.mqtt import connect

        stack.enter_context(connect(sim, options.mqtt))
    device = None
    if options.bacnet is not None:  # It is ready by the time that HTTP answers.
        from ..live import bacnet

        given = _bacnet_options(options)
        device = stack.enter_context(bacnet.serve(sim, options.bacnet, **given))
    if options.serve is not None:
        from ..live import serve

        token = options.token
        if token is None:
            token = os.environ.get("PSIGENE_TOKEN") or None
        host = options.host or "127.0.0.1"
        serving = serve(sim, options.serve, host, token, options.public_url)
        server = stack.enter_context(serving)
        print(f"serving at {server.url}", flush=True)
        if server.public_url:
            print(f"browsers open {server.public_url}", flush=True)
    if device:
        print(f"BACnet at {device}", flush=True)


def _bacnet_options(options: argparse.Namespace) -> dict[str, Any]:
    names = ("device", "name", "numbers")
    values = {name: getattr(options, f"bacnet_{name}") for name in names}
    return {name: value for name, value in values.items() if value is not None}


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
