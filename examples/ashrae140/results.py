"""Running cases, and picking the figures that the standard asks of each."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from psigene.study import Scenario, summarise

from .cases import CASES, DIFFERENCES

Figures = dict[str, float]
_WITH_TRANSMITTED_SUN = ("600", "610", "620", "630", "660", "670")


def solve(scenario: Scenario, name: str, weather: Path) -> Figures:
    """Loads are in MWh and kW, temperatures in °C, and sun in kWh/m²."""
    summary = summarise(scenario, {"study.case": name, "outdoors.file": weather})
    return dict(_reported(name, summary.figures))


def load_scenario() -> Scenario:
    return Scenario.load(Path(__file__).with_name("scenario.py"))


def differences(results: Mapping[str, Figures]) -> Iterator[tuple[str, Figures]]:
    """Of the yearly loads, for each pair of the acceptance test that has been run."""
    for pair in DIFFERENCES:
        first, second = pair.split("-")
        if first in results and second in results:
            loads = ["annual_heating", "annual_cooling"][CASES[first].is_night_cooled :]
            yield pair, {q: results[first][q] - results[second][q] for q in loads}


def _reported(name: str, figures: Figures) -> Iterator[tuple[str, float]]:
    case = CASES[name]
    for quantity, value in figures.items():
        if quantity.endswith("temperature"):
            is_asked = case.has_sun_zone or not case.has_plant
        elif quantity.startswith("incident"):
            is_asked = name == "600"
        elif quantity.startswith("transmitted"):
            is_asked = name in _WITH_TRANSMITTED_SUN
            quantity += "_" + case.glazed[-1]
        else:
            is_asked = case.has_plant
        if is_asked:
            yield quantity, value
