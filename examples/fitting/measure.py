"""Writes measured.csv. Nothing was measured: SciPy simulates the hut, and noise is added."""

from pathlib import Path

import numpy as np
import pandas
from scipy.integrate import solve_ivp

FILE = Path(__file__).with_name("measured.csv")
HEAT_LOSS, HEAT_CAPACITY = 120.0, 6e6
NOISE = 0.05  # K


def measurements() -> pandas.DataFrame:
    times = np.arange(0, 3 * 86400 + 1, 900)
    hours = times / 3600
    outside = np.round(2 - hours / 24 - 4 * np.cos((hours - 4) * np.pi / 12), 2)
    heating = np.where((hours % 24 >= 6) & (hours % 24 < 20), 3500, 0)

    def rate(time: float, inside: np.ndarray) -> np.ndarray:
        loss = HEAT_LOSS * (inside - np.interp(time, times, outside))
        return np.asarray((heating[int(time // 900)] - loss) / HEAT_CAPACITY)

    span = 0.0, float(times[-1])
    inside = solve_ivp(rate, span, [18.0], t_eval=times, max_step=30).y[0]
    inside += np.random.default_rng(1).normal(0, NOISE, len(times))
    dates = pandas.date_range(
        "2025-02-03", periods=len(times), freq="15min", name="time"
    )
    columns = {"outside": outside, "heating": heating, "inside": inside.round(2)}
    return pandas.DataFrame(columns, dates)


if __name__ == "__main__":
    measurements().to_csv(FILE)
