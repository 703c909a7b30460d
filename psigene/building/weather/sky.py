"""The service that gives each window the sun of its weather."""

from pathlib import Path
from typing import Any, NamedTuple

from ...runtime import describe, formulas, simulation_of
from .climate import Climate, climate_of


class Aperture(NamedTuple):
    """The names of the members through which the sky reads and writes a window.

    It reads the relation `weather`, where None stands for the simulation's only one, and
    `area`, `azimuth`, `tilt`, `g_value` and `shading_factor`. It writes:

    - `irradiance`: an Annual of W/m² on the window.
    - `offset`: the seconds to add to the simulated time, for a look into that Annual.
    - `faced`: the azimuth and the tilt that it was computed for.
    - `linked`: the value of `weather` that it was computed for.
    """

    weather: str | None
    area: str
    azimuth: str
    tilt: str
    g_value: str
    shading_factor: str
    irradiance: str
    offset: str
    faced: tuple[str, str]
    linked: str | None = None


_LIMITS = {
    "area": (0, float("inf")),
    "azimuth": (0, 360),
    "tilt": (0, 180),
    "g_value": (0, 1),
    "shading_factor": (0, 1),
}


class Sky:
    """Pairs windows with weather once their links are complete."""

    def __init__(self) -> None:
        self._weathers: list[tuple[object, Climate]] = []
        self._windows: list[tuple[Any, Aperture]] = []

    def add_weather(self, obj: object, file: Path | str | None) -> Climate:
        climate = climate_of(file)
        self._weathers = [each for each in self._weathers if each[0] is not obj]
        self._weathers.append((obj, climate))
        return climate

    def add_window(self, obj: object, aperture: Aperture) -> None:
        self._windows.append((obj, aperture))

    def prepare(self) -> None:
        simulation = simulation_of(self)
        self._weathers = [each for each in self._weathers if each[0] in simulation]
        self._windows = [each for each in self._windows if each[0] in simulation]
        climates = {id(obj): climate for obj, climate in self._weathers}
        for window, aperture in self._windows:
            link = aperture.weather
            weather = formulas.read([window], link)[0] if link else None
            climate = _climate_for(window, link, weather, climates)
            if aperture.linked:
                setattr(window, aperture.linked, weather)
            given = {name: _checked(window, aperture, name) for name in _LIMITS}
            irradiance = climate.irradiance(given["azimuth"], given["tilt"])
            setattr(window, aperture.irradiance, irradiance)
            for attribute, angle in zip(
                aperture.faced, ("azimuth", "tilt"), strict=True
            ):
                setattr(window, attribute, given[angle])
            setattr(window, aperture.offset, climate.offset(simulation.start))


def sky(obj: object) -> Sky:
    """Return the sky of the simulation that `obj` is in. Raises LookupError if there is none.

    Its `add_window(obj, aperture)` gives a window sun. Its `add_weather(obj, file)`
    returns the climate of an EPW file, or a synthetic one for None. A climate's
    `column(name)` is an Annual of one of Epw's columns, and its `offset(start)` is the
    time in it of time 0.
    """
    return simulation_of(obj).service(Sky)


def _climate_for(
    window: Any, link: str | None, weather: object, climates: dict[int, Climate]
) -> Climate:
    if weather is None and len(climates) == 1:
        return next(iter(climates.values()))
    if id(weather) in climates:
        return climates[id(weather)]
    if weather is not None:
        problem = f"its `{link}` is no Weather of this simulation"
    elif climates:
        problem = f"there are {len(climates)} with Weather; link one as its `weather`"
    else:
        problem = "no object in the simulation has the Weather pattern"
    raise ValueError(f"{describe(window)} needs sun, but {problem}")


def _checked(window: Any, aperture: Aperture, name: str) -> float:
    value = formulas.read([window], getattr(aperture, name))[0]
    low, high = _LIMITS[name]
    if value is None or not low <= value <= high:
        problem = f"{name} is {value}, outside {low} to {high}"
        raise ValueError(f"{describe(window)}: {problem}")
    return float(value)
