"""The service that gives each plane the sun of its weather."""

import logging
from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from ...runtime import describe, formulas, simulation_of
from ...runtime.formulas import text_of
from .climate import Climate, climate_of
from .daylight import Plane, darkness
from .site import Site

T = TypeVar("T")
_NEAR_ZONE = 2.5  # hours


class Aperture(NamedTuple):
    """The names of the members through which the sky reads and writes a window.

    It reads the relation `weather`, where None stands for the simulation's only one, and
    `area`, `azimuth`, `tilt`, `g_value` and `shading_factor`. It writes:

    - `irradiance`: an object whose `at(time)` gives the W/m² on the window, as an Annual does.
    - `offset`: the seconds to add to the simulated time for that.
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
    """The sun on one plane, which the sky fills in before the first event."""

    def __init__(self) -> None:
        self._plane, self._offset = Plane(darkness(), 0.0, 0.0), 0.0
        self._weather: object = None

    def at(
        self, now: float, azimuth: float, tilt: float = 90.0, weather: object = None
    ) -> float:
        """Return the W/m² at the time `now`, for an `azimuth` and a `tilt` in degrees.

        Raises ValueError for an angle out of range, or if `weather` is not what it was.
        """
        if weather is not self._weather:
            raise ValueError(
                "its weather changed during the run; remove it and add it again"
            )
        plane = self._plane
        if azimuth != plane.azimuth or tilt != plane.tilt:
            plane.turn(azimuth, tilt)
        return plane.at(now + self._offset)

    def expected(
        self, time: float, issued: float, azimuth: float, tilt: float = 90.0
    ) -> float:
        """Return the W/m² at `time` by the forecast that is `issued` earlier.

        `azimuth` and `tilt` are as for `at`. Raises ValueError before the first event.
        """
        probe = self._plane.daylight.probe
        if probe is None:
            raise ValueError("a plane has no sun to forecast before `sim.run(0)`")
        if azimuth != probe.azimuth or tilt != probe.tilt:
            probe.turn(azimuth, tilt)
        probe.daylight.foresee(time + self._offset, time - issued)
        return probe.at(time + self._offset)


class Sky:
    """Pairs planes with weather once their links are complete."""

    is_selective = True

    def __init__(self) -> None:
        self._sites: list[Site] = []
        self._windows: list[tuple[Any, Aperture]] = []

    def add_weather(self, obj: object, file: Path | str | None) -> Climate:
        simulation = simulation_of(self)
        simulation.mind(obj)
        climate = climate_of(file)
        _warn_of_far_zone(obj, climate, simulation.start)
        self._sites = [each for each in self.sites() if each.owner is not obj]
        self._sites.append(Site(obj, climate, climate.offset(simulation.start)))
        return climate

    def add_window(self, obj: object, aperture: Aperture) -> None:
        simulation_of(self).mind(obj)
        self._windows.append((obj, aperture))

    def sites(self) -> list[Site]:
        return [each for each in self._sites if each.is_present]

    def site_of(self, weather: object) -> Site:
        return site_for(weather, weather, self.sites())

    def prepare(self) -> None:
        simulation, self._sites = simulation_of(self), self.sites()
        self._windows = [each for each in self._windows if each[0] in simulation]
        for window, aperture in self._windows:
            link = aperture.weather
            weather = formulas.read([window], link)[0] if link else None
            site = site_for(window, weather, self._sites)
            if aperture.linked:
                _write(window, aperture.linked, weather)
            given = {name: _checked(window, aperture, name) for name in _LIMITS}
            angles = given["azimuth"], given["tilt"]
            _write(window, aperture.irradiance, Plane(site.daylight(), *angles))
            for attribute, angle in zip(aperture.faced, angles, strict=True):
                _write(window, attribute, angle)
            _write(window, aperture.offset, site.offset)


def sky(obj: object) -> Sky:
    """Return the sky of the simulation that `obj` is in. Raises LookupError if there is none.

    Its `add_window(obj, aperture)` gives a window sun. Its `add_weather(obj, file)`
    returns the climate of an EPW file, or a synthetic one for None. A climate's
    `column(name)` is an Annual of one of Epw's columns, and its `offset(start)` is the
    time in it of time 0. After that, `site_of(obj)` returns the Site of that weather.
    """
    return simulation_of(obj).service(Sky)


def add_window(
    obj: T,
    *,
    sunlight: Callable[[T], Sunlight],
    weather: Callable[[T], object] | None = None,
    area: Callable[[T], float] | None = None,
    azimuth: Callable[[T], float],
    tilt: Callable[[T], float] | None = None,
    g_value: Callable[[T], float] | None = None,
    shading_factor: Callable[[T], float] | None = None,
) -> None:
    """Have the `sunlight` of `obj` filled in for its `azimuth` and `tilt`.

    `weather` leads to an object with that pattern, unless the simulation has only one.
    The run refuses an `area`, `g_value` or `shading_factor` outside its range.
    """
    own = text_of(sunlight)
    aperture = Aperture(
        text_of(weather) if weather else None,
        text_of(area or "1"),
        text_of(azimuth),
        text_of(tilt or "90"),
        text_of(g_value or "1"),
        text_of(shading_factor or "1"),
        irradiance=f"{own}._plane",
        offset=f"{own}._offset",
        faced=(f"{own}._plane.azimuth", f"{own}._plane.tilt"),
        linked=f"{own}._weather",
    )
    sky(obj).add_window(obj, aperture)


def _warn_of_far_zone(obj: object, climate: Climate, start: datetime | None) -> None:
    """A run may keep to UTC on purpose, but hardly to the clocks of another continent."""
    ahead = start and start.utcoffset()
    place = climate.year.location
    if ahead and abs(ahead / timedelta(hours=1) - place.utc_offset) > _NEAR_ZONE:
        logging.getLogger("psigene").warning(
            f"the start is in UTC{start:%z}, but the weather of {describe(obj)} is for "
            f"UTC{place.utc_offset:+g}, so its noon is hours off that of the schedules"
        )


def _write(window: object, path: str, value: object) -> None:
    formulas.writer(path)([window], [value])


def site_for(obj: object, weather: object, sites: list[Site]) -> Site:
    """That of the `weather` which `obj` links to, where None stands for the only one."""
    if weather is None and len(sites) == 1:
        return sites[0]
    for site in sites:
        if site.owner is weather:
            return site
    if weather is not None:
        problem = f"{describe(weather)} is no Weather of this simulation"
    elif sites:
        problem = f"there are {len(sites)} with Weather; link one as its `weather`"
    else:
        problem = "no object in the simulation has the Weather pattern; add one, such as the part Outdoors"
    raise ValueError(f"{describe(obj)} needs weather, but {problem}")


def _checked(window: Any, aperture: Aperture, name: str) -> float:
    value = formulas.read([window], getattr(aperture, name))[0]
    low, high = _LIMITS[name]
    if value is None or not low <= value <= high:
        problem = f"{name} is {value}, outside {low} to {high}"
        raise ValueError(f"{describe(window)}: {problem}")
    return float(value)
