"""A shopper, who earns a little every day and sometimes spends it."""

from __future__ import annotations

from dataclasses import dataclass, field

import psigene

PRICES = (4.0, 5.0, 7.0)


@dataclass(eq=False)
class Shopper:
    brand: int
    savings: float = 10.0
    purchases: int = 0
    friends: list[Shopper] = field(default_factory=list)

    def shop(self) -> None:
        draw = psigene.random_of(self)
        self.savings += draw.uniform(0.5, 2.5)
        mood = draw.random()
        if mood < 0.02:
            self.brand = draw.randrange(len(PRICES))
        elif mood < 0.3:
            self.brand = draw.choice(self.friends).brand
        if self.savings >= PRICES[self.brand] and draw.random() < 0.6:
            self.savings -= PRICES[self.brand]
            self.purchases += 1
