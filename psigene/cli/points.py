"""List a scenario's points as CSV, with their BACnet types and instance numbers."""

import argparse
import io
import sys
from contextlib import redirect_stdout

from ..support.diagnostics import Mistake
from .common import add_bacnet_numbers, add_scenario


def configure(parser: argparse.ArgumentParser) -> None:
    add_scenario(parser)
    add_bacnet_numbers(parser)


def run(options: argparse.Namespace) -> int:
    from ..live.bacnet import point_list
    from ..study import Scenario

    with redirect_stdout(sys.stderr):  # What a model prints must stay out of the list.
        sim = Scenario.load(options.scenario).assemble({}, backend="python")
    if isinstance(sys.stdout, io.TextIOWrapper):  # The list is read back as UTF-8.
        sys.stdout.reconfigure(encoding="utf-8", errors=sys.stdout.errors)
    try:
        print(point_list(sim, options.bacnet_numbers), end="")
    except ValueError as error:
        raise Mistake(str(error)) from None
    return 0
