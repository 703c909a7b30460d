"""The Runge-Kutta method DOP853, of order 8, for long stretches without an instant."""

from math import sqrt

from ..objects.marks import unchecked
from .fifth import fastest_rate
from .groups import Floats
from .steps import Step
from .system import System

# The stages' times.
T2, T3, T4 = 0.05260015195876773, 0.0789002279381516, 0.1183503419072274
T5, T6, T7 = 0.2816496580927726, 0.3333333333333333, 0.25
T8, T9, T10 = 0.3076923076923077, 0.6512820512820513, 0.6
T11 = 0.8571428571428571
# The weights of earlier stages in each stage's trial values, and in the result.
A2_1 = 0.05260015195876773
A3_1, A3_2 = 0.0197250569845379, 0.0591751709536137
A4_1, A4_3 = 0.02958758547680685, 0.08876275643042054
A5_1, A5_3, A5_4 = 0.2413651341592667, -0.8845494793282861, 0.924834003261792
A6_1, A6_4, A6_5 = 0.037037037037037035, 0.17082860872947386, 0.12546768756682242
A7_1, A7_4, A7_5 = 0.037109375, 0.17025221101954405, 0.06021653898045596
A7_6 = -0.017578125
A8_1, A8_4, A8_5 = 0.03709200011850479, 0.17038392571223998, 0.10726203044637328
A8_6, A8_7 = -0.015319437748624402, 0.008273789163814023
A9_1, A9_4, A9_5 = 0.6241109587160757, -3.3608926294469414, -0.868219346841726
A9_6, A9_7, A9_8 = 27.59209969944671, 20.154067550477894, -43.48988418106996
A10_1, A10_4, A10_5 = 0.47766253643826434, -2.4881146199716677, -0.590290826836843
A10_6, A10_7, A10_8 = 21.230051448181193, 15.279233632882423, -33.28821096898486
A10_9 = -0.020331201708508627
A11_1, A11_4, A11_5 = -0.9371424300859873, 5.186372428844064, 1.0914373489967295
A11_6, A11_7, A11_8 = -8.149787010746927, -18.52006565999696, 22.739487099350505
A11_9, A11_10 = 2.4936055526796523, -3.0467644718982196
A12_1, A12_4, A12_5 = 2.273310147516538, -10.53449546673725, -2.0008720582248625
A12_6, A12_7, A12_8 = -17.9589318631188, 27.94888452941996, -2.8589982771350235
A12_9, A12_10, A12_11 = -8.87285693353063, 12.360567175794303, 0.6433927460157636
B1, B6, B7 = 0.054293734116568765, 4.450312892752409, 1.8915178993145003
B8, B9, B10 = -5.801203960010585, 0.3111643669578199, -0.1521609496625161
B11, B12 = 0.20136540080403034, 0.04471061572777259
# Their weights in the estimates of the errors of orders 5 and 3.
E1, E6, E7 = 0.01312004499419488, -1.2251564463762044, -0.4957589496572502
E8, E9, E10 = 1.6643771824549864, -0.35032884874997366, 0.3341791187130175
E11, E12 = 0.08192320648511571, -0.022355307863886294
F1, F6, F7 = -0.18980075407240762, 4.450312892752409, 1.8915178993145003
F8, F9, F10 = -5.801203960010585, -0.4226823213237919, -0.1521609496625161
F11, F12 = 0.20136540080403034, 0.02265179219836082


@unchecked
class EighthOrder:
    """The stages `k` are rates. It has no curve, so it cannot serve crossings."""

    def __init__(self, size: int) -> None:
        self._stages = [[0.0] * size for _ in range(11)]
        self._trial: Floats = [0.0] * size

    def attempt(self, system: System, step: Step) -> None:
        """Fill in the end of `step`, and its errors."""
        t, h, places = step.start, step.length, range(system.size)
        y, u, new, k1 = step.old, self._trial, step.new, step.old_rates
        k2, k3, k4, k5, k6, k7, k8, k9, k10, k11, k12 = self._stages
        for i in places:
            u[i] = y[i] + h * A2_1 * k1[i]
        system.rates(t + T2 * h, u, k2)
        for i in places:
            u[i] = y[i] + h * (A3_1 * k1[i] + A3_2 * k2[i])
        system.rates(t + T3 * h, u, k3)
        for i in places:
            u[i] = y[i] + h * (A4_1 * k1[i] + A4_3 * k3[i])
        system.rates(t + T4 * h, u, k4)
        for i in places:
            u[i] = y[i] + h * (A5_1 * k1[i] + A5_3 * k3[i] + A5_4 * k4[i])
        system.rates(t + T5 * h, u, k5)
        for i in places:
            u[i] = y[i] + h * (A6_1 * k1[i] + A6_4 * k4[i] + A6_5 * k5[i])
        system.rates(t + T6 * h, u, k6)
        for i in places:
            mean = A7_1 * k1[i] + A7_4 * k4[i] + A7_5 * k5[i] + A7_6 * k6[i]
            u[i] = y[i] + h * mean
        system.rates(t + T7 * h, u, k7)
        for i in places:
            mean = A8_1 * k1[i] + A8_4 * k4[i] + A8_5 * k5[i] + A8_6 * k6[i]
            mean += A8_7 * k7[i]
            u[i] = y[i] + h * mean
        system.rates(t + T8 * h, u, k8)
        for i in places:
            mean = A9_1 * k1[i] + A9_4 * k4[i] + A9_5 * k5[i] + A9_6 * k6[i]
            mean += A9_7 * k7[i] + A9_8 * k8[i]
            u[i] = y[i] + h * mean
        system.rates(t + T9 * h, u, k9)
        for i in places:
            mean = A10_1 * k1[i] + A10_4 * k4[i] + A10_5 * k5[i] + A10_6 * k6[i]
            mean += A10_7 * k7[i] + A10_8 * k8[i] + A10_9 * k9[i]
            u[i] = y[i] + h * mean
        system.rates(t + T10 * h, u, k10)
        for i in places:
            mean = A11_1 * k1[i] + A11_4 * k4[i] + A11_5 * k5[i] + A11_6 * k6[i]
            mean += A11_7 * k7[i] + A11_8 * k8[i] + A11_9 * k9[i] + A11_10 * k10[i]
            u[i] = y[i] + h * mean
        system.rates(t + T11 * h, u, k11)
        for i in places:
            mean = A12_1 * k1[i] + A12_4 * k4[i] + A12_5 * k5[i] + A12_6 * k6[i]
            mean += A12_7 * k7[i] + A12_8 * k8[i] + A12_9 * k9[i] + A12_10 * k10[i]
            mean += A12_11 * k11[i]
            u[i] = y[i] + h * mean
        system.rates(t + h, u, k12)
        for i in places:
            mean = B1 * k1[i] + B6 * k6[i] + B7 * k7[i] + B8 * k8[i]
            mean += B9 * k9[i] + B10 * k10[i] + B11 * k11[i] + B12 * k12[i]
            new[i] = y[i] + h * mean
        system.rates(t + h, new, step.new_rates)
        self._estimate_errors(system, step)

    def _estimate_errors(self, system: System, step: Step) -> None:
        """The fall from order 3 to order 5 tells how much further it is to order 8."""
        h, errors, k1 = step.length, step.errors, step.old_rates
        _, _, _, _, k6, k7, k8, k9, k10, k11, k12 = self._stages
        absolute, relative, old, new = (
            system.absolute,
            system.relative,
            step.old,
            step.new,
        )
        fifth = third = 0.0
        for i in range(system.size):
            scale = absolute[i] + relative[i] * max(abs(old[i]), abs(new[i]))
            mean = E1 * k1[i] + E6 * k6[i] + E7 * k7[i] + E8 * k8[i]
            mean += E9 * k9[i] + E10 * k10[i] + E11 * k11[i] + E12 * k12[i]
            errors[i] = h * mean
            mean = F1 * k1[i] + F6 * k6[i] + F7 * k7[i] + F8 * k8[i]
            mean += F9 * k9[i] + F10 * k10[i] + F11 * k11[i] + F12 * k12[i]
            rough = h * mean / scale
            fine = errors[i] / scale
            fifth += fine * fine
            third += rough * rough
        share = sqrt(fifth / (fifth + 0.01 * third)) if fifth > 0.0 else 1.0
        for i in range(system.size):
            errors[i] *= share

    def fastest_rate(self, step: Step) -> float:
        return fastest_rate(self._trial, self._stages[10], step)
