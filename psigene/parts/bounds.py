"""What a scenario may give a part. A number beyond these is surely in another unit."""

from dataclasses import dataclass
from typing import Annotated


@dataclass(frozen=True)
class Between:
    """Bounds for `Annotated`. Either may be left out."""

    ge: float | None = None
    le: float | None = None
    or_zero: bool = False


Rating = Annotated[float, "W", Between(100, or_zero=True)]
Depth = Annotated[float, "m", Between(0, 20)]
