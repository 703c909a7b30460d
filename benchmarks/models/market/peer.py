"""The market as a plain Python loop, with one random stream for everyone."""

import random

from ...long_runs import Runner

PRICES = (4.0, 5.0, 7.0)


class Shopper:
    def __init__(self, brand: int) -> None:
        self.brand, self.savings, self.purchases = brand, 10.0, 0
        self.friends: list[Shopper] = []

    def shop(self, draw: random.Random) -> None:
        self.savings += draw.uniform(0.5, 2.5)
        mood = draw.random()
        if mood < 0.02:
            self.brand = draw.randrange(len(PRICES))
        elif mood < 0.3:
            self.brand = draw.choice(self.friends).brand
        if self.savings >= PRICES[self.brand] and draw.random() < 0.6:
            self.savings -= PRICES[self.brand]
            self.purchases += 1


def start() -> Runner:
    shoppers, draw = [Shopper(number % 3) for number in range(2000)], random.Random(0)
    for shopper in shoppers:
        shopper.friends = draw.sample(shoppers, 5)
    day = 0

    def run_until(seconds: float) -> None:
        nonlocal day
        while (day + 1) * 86_400 <= seconds:
            day += 1
            for shopper in shoppers:
                shopper.shop(draw)

    return Runner(run_until, lambda: sum(each.purchases for each in shoppers))
