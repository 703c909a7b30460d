"""Steinebach's Rosenbrock method Rodas5P, of order 5 with an estimate of order 4.

It is stable at any length of step. Each of its eight stages solves a linear system with
the same matrix, and none iterates.
"""

from math import sqrt

from ..objects.marks import unchecked
from .groups import Floats
from .jacobian import Jacobian
from .steps import Step
from .system import System

GAMMA = 0.21193756319429014
# The stages' times, and the weights of the rates' own change with time.
T2, T3 = 0.6358126895828704, 0.4095798393397535
T4, T5 = 0.9769306725060716, 0.4288403609558664
D2, D3 = -0.42387512638858027, -0.3384627126235924
D4, D5 = 1.8046452872882734, 2.325825639765069
# The weights of earlier stages in a stage's trial values.
A31, A32 = 2.849394379747939, 0.45842242204463923
A41, A42, A43 = -6.954028509809101, 2.489845061869568, -10.358996098473584
A51, A52 = 2.8029986275628964, 0.5072464736228206
A53, A54 = -0.3988312541770524, -0.04721187230404641
A61, A62, A63 = -7.502846399306121, 2.561846144803919, -11.627539656261098
A64, A65 = -0.18268767659942256, 0.030198172008377946
# Their weights in its right-hand side.
C21, C31, C32 = -14.155112264123755, -17.97296035885952, -2.859693295451294
C41, C42, C43 = 147.12150275711716, -1.41221402718213, 71.68940251302358
C51, C52 = 165.43517024871676, -0.4592823456491126
C53, C54 = 42.90938336958603, -5.961986721573306
C61, C62, C63 = 24.854864614690072, -3.0009227002832186, 47.4931110020768
C64, C65 = 5.5814197821558125, -0.6610691825249471
C71, C72, C73 = 30.91273214028599, -3.1208243349937974, 77.79954646070892
C74, C75, C76 = 34.28646028294783, -19.097331116725623, -28.087943162872662
C81, C82, C83 = 37.80277123390563, -3.2571969029072276, 112.26918849496327
C84, C85 = 66.9347231244047, -40.06618937091002
C86, C87 = -54.66780262877968, -9.48861652309627
# Each stage's weights in the three terms of the curve.
CURVE = (
    (25.948786856663858, -9.91568850695171, 11.419903575922262),
    (-2.5579724845846235, -0.9689944594115154, 2.8879645146136994),
    (10.433815404888879, 3.0438037242978453, 72.92137995996029),
    (-2.3679251022685204, -24.495224566215796, 80.12511834622643),
    (0.524948541321073, 20.176138334709044, -52.072871366152654),
    (1.1241088310450404, 15.98066361424651, -59.78993625266729),
    (0.4272876194431874, -6.789040303419874, -0.15582684282751913),
    (-0.17202221070155493, -6.710236069923372, 4.883087185713722),
)


@unchecked
class Rodas:
    """The stages `k` are changes of the states. The last is the estimate of the error."""

    def __init__(self, system: System) -> None:
        self.jacobian = Jacobian(system)
        self._stages = [[0.0] * system.size for _ in range(8)]
        self._drift: Floats = [0.0] * system.size  # of the rates with time alone

    def linearise(self, system: System, step: Step) -> None:
        """Take the derivatives at the start of `step`, which serve all its attempts."""
        self.jacobian.update(system, step)
        now, h, drift = system.origin + step.start, step.length, self._drift
        # This balances the rounding of a late time against the curvature of the rates.
        delay = (now + max(1e-8 * sqrt(h * max(now, h)), 1e-15 * now)) - now
        system.rates(step.start + delay, step.old, drift)
        for i in range(system.size):
            drift[i] = (drift[i] - step.old_rates[i]) / delay

    def attempt(self, system: System, step: Step) -> None:
        """Fill in the end of `step`, and its errors."""
        t, h, places = step.start, step.length, range(system.size)
        y, u, d, factors = step.old, step.new, self._drift, self.jacobian.factors
        k1, k2, k3, k4, k5, k6, k7, k8 = self._stages
        r = 1.0 / h
        factors.update(self.jacobian.entries, r / GAMMA)
        for i in places:
            k1[i] = step.old_rates[i] + h * GAMMA * d[i]
        factors.solve(k1)
        for i in places:
            u[i] = y[i] + 3.0 * k1[i]
        system.rates(t + T2 * h, u, k2)
        for i in places:
            k2[i] += h * D2 * d[i] + r * C21 * k1[i]
        factors.solve(k2)
        for i in places:
            u[i] = y[i] + A31 * k1[i] + A32 * k2[i]
        system.rates(t + T3 * h, u, k3)
        for i in places:
            k3[i] += h * D3 * d[i] + r * (C31 * k1[i] + C32 * k2[i])
        factors.solve(k3)
        for i in places:
            u[i] = y[i] + A41 * k1[i] + A42 * k2[i] + A43 * k3[i]
        system.rates(t + T4 * h, u, k4)
        for i in places:
            k4[i] += h * D4 * d[i] + r * (C41 * k1[i] + C42 * k2[i] + C43 * k3[i])
        factors.solve(k4)
        for i in places:
            u[i] = y[i] + A51 * k1[i] + A52 * k2[i] + A53 * k3[i] + A54 * k4[i]
        system.rates(t + T5 * h, u, k5)
        for i in places:
            early = C51 * k1[i] + C52 * k2[i] + C53 * k3[i] + C54 * k4[i]
            k5[i] += h * D5 * d[i] + r * early
        factors.solve(k5)
        for i in places:
            early = A61 * k1[i] + A62 * k2[i] + A63 * k3[i] + A64 * k4[i]
            u[i] = y[i] + early + A65 * k5[i]
        system.rates(t + h, u, k6)
        for i in places:
            early = C61 * k1[i] + C62 * k2[i] + C63 * k3[i] + C64 * k4[i]
            k6[i] += r * (early + C65 * k5[i])
        factors.solve(k6)
        for i in places:
            u[i] += k6[i]
        system.rates(t + h, u, k7)
        for i in places:
            early = C71 * k1[i] + C72 * k2[i] + C73 * k3[i] + C74 * k4[i]
            k7[i] += r * (early + C75 * k5[i] + C76 * k6[i])
        factors.solve(k7)
        for i in places:
            u[i] += k7[i]
        system.rates(t + h, u, k8)
        for i in places:
            early = C81 * k1[i] + C82 * k2[i] + C83 * k3[i] + C84 * k4[i]
            k8[i] += r * (early + C85 * k5[i] + C86 * k6[i] + C87 * k7[i])
        factors.solve(k8)
        for i in places:
            u[i] += k8[i]
            step.errors[i] = k8[i]
        system.rates(t + h, u, step.new_rates)

    def shape(self, step: Step) -> None:
        """Fill in the curve of the step that was attempted last."""
        a, b, c = step.curve
        for i in range(len(a)):
            a[i] = b[i] = c[i] = 0.0
        for at in range(8):
            k, (in_a, in_b, in_c) = self._stages[at], CURVE[at]
            for i in range(len(a)):
                a[i] += in_a * k[i]
                b[i] += in_b * k[i]
                c[i] += in_c * k[i]
