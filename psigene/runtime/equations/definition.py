"""What a binding states about the equations of a class."""

from typing import NamedTuple


class Definition(NamedTuple):
    """The fields of `Equations`, which describes them."""

    states: tuple[str, ...]
    crossings: tuple[str, ...]
    method: str
    tolerance: float
    absolute_tolerances: tuple[float, ...]
    longest_step: float
