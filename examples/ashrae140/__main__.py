"""Simulate the fabric cases of ASHRAE 140, and print lines of case,quantity,value."""

import argparse
import sys
from pathlib import Path

from psigene.study import Mistake

from .cases import CASES
from .results import Figures, differences, load_scenario, solve


def show(name: str, figures: Figures) -> None:
    for quantity, value in figures.items():
        print(f"{name},{quantity},{value:.3f}", flush=True)


parser = argparse.ArgumentParser(
    prog="python -m examples.ashrae140", description=__doc__
)
parser.add_argument("--weather", type=Path, required=True, help="Denver's EPW file")
parser.add_argument(
    "cases", nargs="*", metavar="CASE", help="such as 600 or 900FF; by default all"
)
arguments = parser.parse_args()
# A difference such as 610-600 stands for its two cases.
names = [name for each in arguments.cases for name in each.upper().split("-")]
if unknown := [name for name in names if name not in CASES]:
    parser.error(f"no case {unknown[0]!r}; there are {', '.join(CASES)}")

results: dict[str, Figures] = {}
try:
    scenario = load_scenario()
    for name in dict.fromkeys(names or CASES):
        results[name] = solve(scenario, name, arguments.weather)
        show(name, results[name])
except (Mistake, OSError, ValueError) as error:
    sys.exit(f"error: {error}" if not isinstance(error, Mistake) else str(error))
for pair, figures in differences(results):
    show(pair, figures)
