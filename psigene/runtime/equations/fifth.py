"""The Runge-Kutta method of Dormand and Prince, of order 5 with an estimate of order 4."""

from math import sqrt

from ..objects.marks import unchecked
from .groups import Floats
from .steps import Step
from .system import System

A31, A32 = 3 / 40, 9 / 40
A41, A42, A43 = 44 / 45, -56 / 15, 32 / 9
A51, A52, A53, A54 = 19372 / 6561, -25360 / 2187, 64448 / 6561, -212 / 729
A61, A62, A63, A64, A65 = 9017 / 3168, -355 / 33, 46732 / 5247, 49 / 176, -5103 / 18656
B1, B3, B4, B5, B6 = 35 / 384, 500 / 1113, 125 / 192, -2187 / 6784, 11 / 84
E1, E3, E4 = 71 / 57600, -71 / 16695, 71 / 1920
E5, E6, E7 = -17253 / 339200, 22 / 525, -1 / 40
D1, D3 = -12715105075 / 11282082432, 87487479700 / 32700410799
D4, D5 = -10690763975 / 1880347072, 701980252875 / 199316789632
D6, D7 = -1453857185 / 822651844, 69997945 / 29380423


@unchecked
class FifthOrder:
    """The stages `k` are rates. The first and the last are those at the step's ends."""

    def __init__(self, size: int) -> None:
        self._stages = [[0.0] * size for _ in range(5)]
        self._trial: Floats = [0.0] * size

    def attempt(self, system: System, step: Step) -> None:
        """Fill in the end of `step`, and its errors."""
        t, h, places = step.start, step.length, range(system.size)
        y, u, new, errors = step.old, self._trial, step.new, step.errors
        k1, k7 = step.old_rates, step.new_rates
        k2, k3, k4, k5, k6 = self._stages
        for i in places:
            u[i] = y[i] + h * 0.2 * k1[i]
        system.rates(t + 0.2 * h, u, k2)
        for i in places:
            u[i] = y[i] + h * (A31 * k1[i] + A32 * k2[i])
        system.rates(t + 0.3 * h, u, k3)
        for i in places:
            u[i] = y[i] + h * (A41 * k1[i] + A42 * k2[i] + A43 * k3[i])
        system.rates(t + 0.8 * h, u, k4)
        for i in places:
            u[i] = y[i] + h * (A51 * k1[i] + A52 * k2[i] + A53 * k3[i] + A54 * k4[i])
        system.rates(t + 8 / 9 * h, u, k5)
        for i in places:
            early = A61 * k1[i] + A62 * k2[i] + A63 * k3[i]
            u[i] = y[i] + h * (early + A64 * k4[i] + A65 * k5[i])
        system.rates(t + h, u, k6)
        for i in places:
            early = B1 * k1[i] + B3 * k3[i] + B4 * k4[i]
            new[i] = y[i] + h * (early + B5 * k5[i] + B6 * k6[i])
        system.rates(t + h, new, k7)
        for i in places:
            early = E1 * k1[i] + E3 * k3[i] + E4 * k4[i]
            errors[i] = h * (early + E5 * k5[i] + E6 * k6[i] + E7 * k7[i])

    def fastest_rate(self, step: Step) -> float:
        return fastest_rate(self._trial, self._stages[4], step)

    def shape(self, step: Step) -> None:
        """Fill in the curve of the step that was attempted last."""
        h, k1, k7 = step.length, step.old_rates, step.new_rates
        _, k3, k4, k5, k6 = self._stages
        a, b, c = step.curve
        for i in range(len(a)):
            change = step.new[i] - step.old[i]
            early = D1 * k1[i] + D3 * k3[i] + D4 * k4[i]
            a[i] = h * k1[i] - change
            c[i] = -h * (early + D5 * k5[i] + D6 * k6[i] + D7 * k7[i])
            b[i] = change - h * k7[i] - a[i] - c[i]


@unchecked
def fastest_rate(values: Floats, rates: Floats, step: Step) -> float:
    """An estimate in 1/s, from a trial that has the same time as the end of `step`."""
    new, new_rates, rise, run = step.new, step.new_rates, 0.0, 0.0
    for i in range(len(values)):
        up, along = new_rates[i] - rates[i], new[i] - values[i]
        rise += up * up
        run += along * along
    return sqrt(rise / run) if run > 0.0 else 0.0
