"""The service that gives each window the sun of its weather."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from ...runtime import describe, formulas, simulation_of
from ...runtime.formulas import text_of
from .annual import NO_WEATHER
from .climate import Climate, climate_of

T = TypeVar("T")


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


class Sunlight:
    """The sun on one window, which the sky fills in before the first event."""

    def __init__(self) -> None:
        self._irradiance, self._offset = NO_WEATHER, 0.0
        self._azimuth, self._tilt = 0.0, 0.0
        self._weather: object = None

    def at(
        self, now: float, azimuth: float, tilt: float = 90.0, weather: object = None
    ) -> float:
        """Return the W/m² at the time `now`.

        Raises ValueError unless `azimuth`, `tilt` and `weather` are still those of the window.
        """
        if azimuth != self._azimuth or tilt != self._tilt:
            raise ValueError("it was turned during the run; remove it and add it again")
        if weather is not self._weather:
            raise ValueError(
                "its weather changed during the run; remove it and add it again"
            )
        return self._irradiance.at(now + self._offset)


class Sky:
    """Pairs windows with weather once their links are complete."""

    is_selective = True

    def __init__(self) -> None:
        self._weathers: list[tuple[object, Climate]] = []
        self._windows: list[tuple[Any, Aperture]] = []

    def add_weather(self, obj: object, file: Path | str | None) -> Climate:
        simulation_of(self).mind(obj)
        climate = climate_of(file)
        self._weathers = [each for each in self._weathers if each[0] is not obj]
        self._weathers.append((obj, climate))
        return climate

    def add_window(self, obj: object, aperture: Aperture) -> None:
        simulation_of(self).mind(obj)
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
                _write(window, aperture.linked, weather)
            given = {name: _checked(window, aperture, name) for name in _LIMITS}
            irradiance = climate.irradiance(given["azimuth"], given["tilt"])
            _write(window, aperture.irradiance, irradiance)
            for attribute, angle in zip(
                aperture.faced, ("azimuth", "tilt"), strict=True
            ):
                _write(window, attribute, given[angle])
            _write(window, aperture.offset, climate.offset(simulation.start))


def sky(obj: object) -> Sky:
    """Return the sky of the simulation that `obj` is in. Raises LookupError if there is none.

    Its `add_window(obj, aperture)` gives a window sun. Its `add_weather(obj, file)`
    returns the climate of an EPW file, or a synthetic one for None. A climate's
    `column(name)` is an Annual of one of Epw's columns, and its `offset(start)` is the
    time in it of time 0.
    """
    return simulation_of(obj).service(Sky)


def add_window(
    obj: T,
    *,
    sunlight: Callable[[T], Sunlight],
    weather: Callable[[T], object] | None = None,
    area: Callable[[T], float],
    azimuth: Callable[[T], float],
    tilt: Callable[[T], float] | None = None,
    g_value: Callable[[T], float],
    shading_factor: Callable[[T], float] | None = None,
) -> None:
    """Have the `sunlight` of the window `obj` filled in for its `azimuth` and `tilt`.

    `weather` leads to an object with that pattern, unless the simulation has only one.
    The run refuses an `area`, `g_value` or `shading_factor` outside its range.
    """
    own = text_of(sunlight)
    aperture = Aperture(
        text_of(weather) if weather else None,
        text_of(area),
        text_of(azimuth),
        text_of(tilt or "90"),
        text_of(g_value),
        text_of(shading_factor or "1"),
        irradiance=f"{own}._irradiance",
        offset=f"{own}._offset",
        faced=(f"{own}._azimuth", f"{own}._tilt"),
        linked=f"{own}._weather",
    )
    sky(obj).add_window(obj, aperture)


def _write(window: object, path: str, value: object) -> None:
    formulas.writer(path)([window], [value])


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
