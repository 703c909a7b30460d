"""Finds the heat loss and the heat capacity with which the hut follows the measurements."""

from pathlib import Path

import numpy as np
import pandas
from psigene.study import Recorder, Scenario
from scipy.optimize import least_squares

HERE = Path(__file__).parent
FITTED = ["hut.heat_loss", "hut.heat_capacity"]


def fit() -> tuple[dict[str, float], float]:
    """The best values, and the root mean square of the errors that remain, in K."""
    scenario = Scenario.load(HERE / "hut.toml")
    measured = pandas.read_csv(HERE / "measured.csv")["inside"].to_numpy()

    def errors(logarithms: np.ndarray) -> np.ndarray:
        values = dict(zip(FITTED, np.exp(logarithms), strict=True))
        sim = scenario.build(values | {"hut.temperature": measured[0]})
        recorder = Recorder(sim, "hut.temperature", every="15 min")
        sim.run(until="3 d")
        return np.asarray(recorder.to_dataframe()["hut.temperature"] - measured)

    hut = scenario.build()["hut"]
    # Logarithms keep both values above zero, and give them one scale.
    best = least_squares(errors, np.log([hut.heat_loss, hut.heat_capacity]))
    values = dict(zip(FITTED, np.exp(best.x).tolist(), strict=True))
    return values, float(np.sqrt(np.mean(best.fun**2)))
