"""Run a campus for a day."""

import argparse
from datetime import timedelta
from statistics import fmean

from psigene import Simulation

from generated.campus import Radiator

from .scenario import build

parser = argparse.ArgumentParser(prog="python -m examples.campus", description=__doc__)
parser.add_argument("houses", type=int, nargs="?", default=10)
houses = parser.parse_args().houses
if houses < 1:
    parser.error("a campus needs at least one house")

sim = Simulation()
build(sim, houses)
radiators = [each for each in sim if isinstance(each, Radiator)]

for hour in range(0, 25, 3):
    sim.run(until=timedelta(hours=hour))
    mean = fmean(each.room.temperature for each in radiators)
    power = sum(each.power for each in radiators) / 1000
    print(f"{hour:2} h  {mean:5.2f} °C  {power:8.1f} kW")
