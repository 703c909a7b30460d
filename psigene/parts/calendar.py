"""What follows the clock and the calendar: opening hours, prices, and values from tables."""

from dataclasses import dataclass, field
from datetime import date, time, timedelta
from pathlib import Path
from typing import Annotated, ClassVar, Literal

from .bounds import Between

_Hours = Annotated[float, "h", Between(0, 24)]
_Celsius = Annotated[float, "°C"]
_Dates = list[date | str]


@dataclass(eq=False)
class Calendar:
    """When a building is in use, and its set points.

    On `working_days` that are no `holidays`, it `opens` and `closes` so many hours after
    midnight. Meanwhile `is_open` is true and `occupancy` is `attendance`. `heating_setpoint` is
    `heating_comfort` from `preheat` hours before, and otherwise `heating_setback`.
    `cooling_setpoint` is `cooling_comfort` while it is open, and otherwise `cooling_setback`.
    """

    driven_attributes: ClassVar = (
        "is_open",
        "occupancy",
        "heating_setpoint",
        "cooling_setpoint",
    )

    working_days: str | list[str] = "Mon-Fri"
    opens: _Hours = 8.0
    closes: _Hours = 18.0
    holidays: _Dates = field(default_factory=list)
    attendance: Annotated[float, Between(0, 1)] = 1.0
    preheat: _Hours = 2.0
    heating_comfort: _Celsius = 21.0
    heating_setback: _Celsius = 16.0
    cooling_comfort: _Celsius = 26.0
    cooling_setback: _Celsius = 30.0
    is_open: bool = False
    occupancy: float = 0.0
    heating_setpoint: _Celsius = 16.0
    cooling_setpoint: _Celsius = 30.0

    def closing(self) -> float:
        """Return the hours from the midnight before it opens until it closes."""
        return self.closes + 24.0 if self.closes < self.opens else self.closes


@dataclass(eq=False)
class Tariff:
    """A `price` for a kWh by the time of use.

    It is `peak_price` from the hour `peak_from` to `peak_until`, on `peak_days` that are no
    `holidays`, and otherwise `off_peak_price`.
    """

    driven_attributes: ClassVar = ("price",)

    peak_price: float = 0.35
    off_peak_price: float = 0.20
    peak_from: _Hours = 7.0
    peak_until: _Hours = 21.0
    peak_days: str | list[str] = "Mon-Fri"
    holidays: _Dates = field(default_factory=list)
    price: float = 0.0


@dataclass(eq=False)
class Timetable:
    """A `value` that follows `rows`, such as `{ time = "6:00", value = 21, days = "Mon-Fri" }`.

    The keys, `holidays` and `forecast_error` are those of the pattern Schedule.
    """

    driven_attributes: ClassVar = ("value",)

    rows: list[dict[str, float | str | time | date | _Dates]]
    holidays: _Dates = field(default_factory=list)
    forecast_error: float = 0.0
    value: float = 0.0

    def __post_init__(self) -> None:
        values = (row["value"] for row in self.rows if "value" in row)
        if wrong := [each for each in values if not isinstance(each, float | int)]:
            raise ValueError(f"a row's value must be a number, but is {wrong[0]!r}")


@dataclass(eq=False)
class Measurement:
    """A `value` that follows a `column` of a CSV `file`.

    The other attributes are the options of the pattern TimeSeries.
    """

    driven_attributes: ClassVar = ("value",)

    file: Path
    column: str
    time_column: str | None = None
    time_format: str | None = None
    time_zone: str | None = None
    date_order: Literal["DMY", "MDY", "YMD"] | None = None
    decimal: Literal[".", ","] | None = None
    missing: str | None = None
    interpolate: bool | None = None
    repeat: float | timedelta = 0.0
    hold: bool = False
    max_gap: float | timedelta = 86400.0
    forecast_error: float = 0.0
    value: float = 0.0
