"""1,000 gauges, whose turns to log are spread evenly over time."""

from psigene import Simulation

from generated.gauges import Gauge

UNTIL = 10_000
COUNT = 1000


def build(sim: Simulation, period: int) -> None:
    for number in range(COUNT):
        sim.add(Gauge(number, period, countdown=1 + number * period // COUNT))
