"""How much brighter or duller a forecast has the sun. A kernel runs this."""

from collections.abc import Callable
from typing import NamedTuple

from ...runtime import with_error
from .annual import Annual

_CLEAR = 1100.0  # W/m²; about the most that the sun brings to a plane that faces it


class Clouds(NamedTuple):
    """A forecast's `error` as a share, by the simulated time and the time of issue.

    The Annuals are those of a `SunTable`, in which the simulation starts at `offset`.
    """

    error: Callable[[float, float], float]
    offset: float
    up: Annual
    beam: Annual
    total: Annual

    def factor(self, time: float, issued: float) -> float:
        """What all light is multiplied by. An error takes it no higher than a clear sky does."""
        error = self.error(time, issued)
        if error <= 0.0:
            return with_error(1.0, error, 0.0)
        span = self.up.span(time + self.offset)
        by_beam = _CLEAR / max(self.beam.within(span), 1.0)
        by_total = _CLEAR * self.up.within(span) / max(self.total.within(span), 1.0)
        return with_error(1.0, error, 0.0, min(by_beam, by_total))
