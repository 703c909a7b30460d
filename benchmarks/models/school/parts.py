"""The rooms, fabric and plant of the school."""

from dataclasses import dataclass


@dataclass
class Outdoors:
    temperature: float = 5.0


@dataclass
class Timetable:
    attendance: float = 0.0

    def setpoint(self) -> float:
        return 20.5 if self.attendance > 0 else 19.0


@dataclass
class Room:
    timetable: Timetable
    area: float
    seats: int = 0
    temperature: float = 19.0
    humidity: float = 6.0  # in g/kg
    degree_hours: float = 0.0

    def heat_capacity(self) -> float:
        return 16_000 * self.area

    def pupils(self) -> float:
        return self.seats * self.timetable.attendance

    def gain(self) -> float:
        lights = 7 * self.area if self.timetable.attendance > 0 else 0.0
        return 60 * self.pupils() + lights

    def rate_comfort(self, dt: float) -> None:
        if self.pupils() > 0:
            self.degree_hours += max(abs(self.temperature - 21) - 1.5, 0.0) * dt / 3600


@dataclass
class Masonry:
    """A wall or a roof that stores heat between its two faces."""

    inside: Room
    beyond: Room | Outdoors
    area: float
    u_value: float
    temperature: float = 16.0

    def heat_capacity(self) -> float:
        return 180_000 * self.area

    def inward(self) -> float:
        return 4.0 * self.area

    def outward(self) -> float:
        return self.area / (1 / self.u_value - 1 / 4.0)


@dataclass
class Glazing:
    room: Room
    outdoors: Outdoors
    area: float
    azimuth: float
    g_value: float = 0.3

    def loss(self) -> float:
        return 1.6 * self.area


@dataclass
class Boiler:
    outdoors: Outdoors
    temperature: float = 35.0
    firing: float = 0.0
    rating: float = 60_000.0
    fuel: float = 0.0  # in kWh

    def flow_temperature(self) -> float:
        return min(max(36 - 0.5 * self.outdoors.temperature, 28.0), 45.0)

    def output(self) -> float:
        return self.firing * self.rating

    def burn(self, dt: float) -> None:
        efficiency = 0.98 - 0.002 * (self.temperature - 30)
        self.fuel += self.output() / efficiency * dt / 3.6e6


@dataclass
class HeatedFloor:
    """A screed with a water loop. Unless it is `modulating`, the valve moves no water."""

    room: Room
    boiler: Boiler
    modulating: bool = True
    temperature: float = 22.0
    demand: float = 0.0
    valve: float = 0.3

    def heat_capacity(self) -> float:
        return 110_000 * self.room.area

    def surface(self) -> float:
        return 10.8 * self.room.area

    def loop(self) -> float:
        position = self.valve if self.modulating else 0.3
        return 8 * self.room.area * position * (2 - position)

    def drive_valve(self, dt: float) -> None:
        self.valve += (self.demand - self.valve) * dt / (180 + dt)


@dataclass
class Damper:
    """It airs a room by its humidity. Unless it is `modulating`, the flow is fixed."""

    room: Room
    outdoors: Outdoors
    modulating: bool = True
    opening: float = 0.1

    def flow(self) -> float:
        return 0.003 * self.room.area * (self.opening if self.modulating else 0.3)

    def cold_air(self) -> float:
        return 0.35 * self.flow()  # The exchanger recovers the rest of the heat.

    def dry(self, dt: float) -> None:
        room = self.room
        vapour = 0.011 * room.pupils() + 0.0002 * room.area
        removed = 1.2 * self.flow() * (room.humidity - 4.0)
        room.humidity += (vapour - removed) * dt / (12 * room.area)
