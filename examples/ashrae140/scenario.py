"""A year of one case. Choose it, and the weather, with `--set study.case` and `outdoors.file`."""

from dataclasses import dataclass
from datetime import datetime

from psigene import Simulation
from psigene.parts.generated import Outdoors

from examples.ashrae140 import building
from examples.ashrae140.cases import CASES

start = datetime(2023, 1, 1)
warm_up = "14 d"
until = "365 d"
default_step = "10 min"
backend = "compiled"

_GLASS = 6.0  # m², of one window
summary = {
    **{
        f"annual_{load}": {"integral": f"plant.{load}", "times": 1e-6, "unit": "h"}
        for load in ("heating", "cooling")
    },
    **{
        f"peak_{load}": {"maximum": f"plant.{load}", "times": 1e-3, "over": "1 h"}
        for load in ("heating", "cooling")
    },
    "max_temperature": {"maximum": "zone.temperature", "over": "1 h"},
    "min_temperature": {"minimum": "zone.temperature", "over": "1 h"},
    "mean_temperature": {"mean": "zone.temperature"},
    **{
        f"incident_solar_{side}": {
            "integral": f"zone_{side}.irradiance",
            "times": 1e-3,
            "unit": "h",
        }
        for side in ("horizontal", *building.AZIMUTHS)
    },
    "transmitted_solar": {
        "integral": "window_2.transmitted",
        "times": 1e-3 / _GLASS,
        "unit": "h",
    },
}


@dataclass
class Study:
    case: str = "600"


def build(sim: Simulation) -> None:
    sim.add(Outdoors(), "outdoors")
    building.build(sim, CASES[sim.add(Study(), "study").case])
