"""The past of a served simulation's points.

`sampler` chooses when to read them, and `samples` keeps what was read within bounds.
"""

from .sampler import Sampler
from .samples import MOST_SAMPLES, Record

__all__ = ["MOST_SAMPLES", "Record", "Sampler"]
