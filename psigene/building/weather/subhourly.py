"""Spreading the means of radiation smoothly over their records, without changing them.

The method is that of Rymes and Myers (2001): average with the neighbours, restore each
record's mean, and repeat.
"""

import numpy as np
from numpy.typing import NDArray

from .epw import Records

_ROUNDS = 15
_OVERSHOOT = 1.1  # of the brightest record nearby


def spread(means: Records, is_lit: NDArray[np.bool_]) -> Records:
    """A value for each part of each record, given in which parts the sun is up."""
    lit = is_lit.reshape(len(means), -1)
    # Light that a file has while the sun is down throughout stays where it is.
    lit = lit | ~lit.any(axis=1, keepdims=True)
    level = means / lit.mean(axis=1)
    nearby = np.maximum.reduce([np.roll(level, 1), level, np.roll(level, -1)])
    ceiling = lit * (_OVERSHOOT * nearby)[:, None]
    values: Records = lit * level[:, None]
    for _ in range(_ROUNDS):
        averaged = (np.roll(values, 1) + values + np.roll(values, -1)) / 3
        values = np.minimum(averaged, ceiling)
        values *= (means / values.mean(axis=1).clip(1e-300))[:, None]
    return values.ravel()
