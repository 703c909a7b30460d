"""The site, zones, walls and windows."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, ClassVar

from .bounds import Between, Depth
from .calendar import Calendar, Measurement, Timetable


@dataclass(eq=False)
class Outdoors:
    """The weather of an EPW `file`, or a made-up year without one.

    Its forecast for a day ahead is off by about `temperature_error`, and by the share `sun_error`.
    """

    file: Path | None = None
    temperature_error: Annotated[float, "K"] = 0.0
    sun_error: float = 0.0
    temperature: Annotated[float, "°C"] = field(init=False)
    air_density: Annotated[float, "kg/m³"] = field(init=False)


@dataclass(eq=False)
class Ground:
    """Soil at a given `temperature`, for a floor or a cellar's wall to lie against."""

    temperature: Annotated[float, "°C"] = 10.0


@dataclass(eq=False)
class Layer:
    """One material of a wall. Without a `density` it stores no heat."""

    thickness: Annotated[float, "m", Between(le=5)]
    conductivity: Annotated[float, "W/(m K)"]
    density: Annotated[float, "kg/m³"] = 0.0
    specific_heat: Annotated[float, "J/(kg K)", Between(100)] = 1000.0


@dataclass(eq=False)
class Zone:
    """A room, or rooms that share their air.

    With a `calendar`, that sets its `occupancy` and its set points. A link such as
    `setpoint_from` sets that one attribute, and wins over the calendar. Its `equipment` is
    the load of lights and plugs at full occupancy, and the share `standby` of that stays on.
    """

    driven_attributes: ClassVar = (
        "occupancy",
        "setpoint",
        "cooling_setpoint",
        "air_changes",
        "other_gains",
    )

    floor_area: Annotated[float, "m²"]
    height: Annotated[float, "m", Between(le=100)] = 2.7
    calendar: Calendar | None = None
    weather: Outdoors | None = None
    air_changes: Annotated[float, "1/h", Between(0, 200)] = 0.2
    furniture: Annotated[float, "J/(m² K)"] = 10_000.0
    occupants: float = 0.0
    heat_per_person: Annotated[float, "W"] = 75.0
    equipment: Annotated[float, "W/m²"] = 0.0
    standby: float = 0.2
    other_gains: Annotated[float, "W"] = 0.0
    radiant_share: float = 0.5
    occupancy: Annotated[float, Between(0, 1)] = 1.0
    setpoint: Annotated[float, "°C"] = 20.0
    cooling_setpoint: Annotated[float, "°C"] = 26.0
    temperature: Annotated[float, "°C"] = 20.0
    co2: Annotated[float, "ppm"] = 420.0
    occupancy_from: Timetable | Measurement | None = None
    setpoint_from: Timetable | Measurement | None = None
    cooling_setpoint_from: Timetable | Measurement | None = None
    air_changes_from: Timetable | Measurement | None = None
    other_gains_from: Timetable | Measurement | None = None

    @property
    def volume(self) -> Annotated[float, "m³"]:
        return self.floor_area * self.height

    @property
    def people(self) -> float:
        return self.occupants * self.occupancy

    @property
    def electricity(self) -> Annotated[float, "W"]:
        use = self.standby + (1 - self.standby) * self.occupancy
        return self.equipment * self.floor_area * use

    def gains(self) -> float:
        return self.people * self.heat_per_person + self.electricity + self.other_gains

    def furnishing(self) -> float:
        return self.furniture * self.floor_area

    def follow_time(self) -> None:
        if self.calendar is not None:
            self.occupancy = self.calendar.occupancy
            self.setpoint = self.calendar.heating_setpoint
            self.cooling_setpoint = self.calendar.cooling_setpoint
        if self.occupancy_from is not None:
            self.occupancy = self.occupancy_from.value
        if self.setpoint_from is not None:
            self.setpoint = self.setpoint_from.value
        if self.cooling_setpoint_from is not None:
            self.cooling_setpoint = self.cooling_setpoint_from.value
        if self.air_changes_from is not None:
            self.air_changes = self.air_changes_from.value
        if self.other_gains_from is not None:
            self.other_gains = self.other_gains_from.value


@dataclass(eq=False)
class Wall:
    """A wall of `layers`, from the inside out. Its `area` includes its windows.

    It is outdoors, unless another zone, its own zone or the ground lies `beyond` it.
    """

    zone: Zone
    layers: list[Layer]
    area: Annotated[float, "m²"]
    azimuth: Annotated[float | None, "°"] = None
    beyond: Zone | Ground | Outdoors | None = None
    tilt: Annotated[float, "°"] = 90.0
    absorptance: float = 0.6
    inner_absorptance: float = 0.6
    emittance: float = 0.9
    wind_exposure: float = 0.75


@dataclass(eq=False)
class Roof(Wall):
    """A wall above its zone: a roof, or a ceiling."""

    tilt: Annotated[float, "°"] = 0.0


@dataclass(eq=False)
class Floor(Wall):
    """A wall below its zone. It must be said whether the ground or what else lies `beyond`."""

    beyond: Zone | Ground | Outdoors = field(kw_only=True)
    tilt: Annotated[float, "°"] = 180.0


@dataclass(eq=False)
class Window:
    """Glass in a `wall`, perhaps with an `overhang` and `fins` of these depths, and blinds."""

    wall: Wall
    width: Annotated[float, "m"]
    height: Annotated[float, "m"]
    u_value: Annotated[float, "W/(m² K)"] = 1.3
    g_value: float = 0.6
    transmittance: float | None = None
    panes: int = 2
    sill: Depth = 0.9
    overhang: Depth = 0.0
    overhang_gap: Depth = 0.0
    overhang_left: Annotated[float, "m"] = 0.0
    overhang_right: Annotated[float, "m"] = 0.0
    fins: Depth = 0.0
    fin_gap: Depth = 0.0
    shading_factor: float = 1.0


@dataclass(eq=False)
class IdealUnit:
    """Heats and cools the air of a `zone` to its set points, with no lag, by electricity."""

    zone: Zone
    max_heating: Annotated[float, "W"] = math.inf
    max_cooling: Annotated[float, "W"] = math.inf
    heating_cop: float = 1.0
    cooling_cop: float = 3.0
    power: Annotated[float, "W"] = 0.0

    @property
    def heating(self) -> Annotated[float, "W"]:
        return max(self.power, 0.0)

    @property
    def cooling(self) -> Annotated[float, "W"]:
        return max(0.0, -self.power)

    @property
    def electricity(self) -> Annotated[float, "W"]:
        return self.heating / self.heating_cop + self.cooling / self.cooling_cop


@dataclass(eq=False)
class Cooler(IdealUnit):
    """An ideal unit that only cools."""

    max_heating: Annotated[float, "W"] = 0.0
