"""2,000 shoppers, each with five friends."""

import random

from psigene import Simulation

from generated.market import Shopper

UNTIL = 2000 * 86_400


def build(sim: Simulation) -> None:
    shoppers = [sim.add(Shopper(brand=number % 3)) for number in range(2000)]
    draw = random.Random(0)
    for shopper in shoppers:
        shopper.friends = draw.sample(shoppers, 5)


def outcome(sim: Simulation) -> float:
    """The number of purchases."""
    return sum(shopper.purchases for shopper in sim)
