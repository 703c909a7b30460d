"""One hoist, which takes about a minute for a round trip."""

from psigene import Simulation

from generated.hoist import Hoist

UNTIL = 1500


def build(sim: Simulation) -> None:
    sim.add(Hoist(), "hoist")
