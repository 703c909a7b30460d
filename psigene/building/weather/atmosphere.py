"""What follows from the weather's columns: the air's density and the sky's temperature."""

from typing import TYPE_CHECKING, TypeVar

from ..network.quantities import ABSOLUTE_ZERO

if TYPE_CHECKING:
    from .epw import Records

Values = TypeVar("Values", float, "Records")

KELVIN = -ABSOLUTE_ZERO
STEFAN_BOLTZMANN = 5.670374419e-8  # W/(m² K⁴)
AIR_SPECIFIC_HEAT = 1006.0  # J/(kg K)
_GAS_CONSTANT = 287.05  # J/(kg K), of dry air


def pressure_at(elevation: float) -> float:
    """Pa, in the standard atmosphere."""
    return float(101_325 * (1 - 2.25577e-5 * elevation) ** 5.2559)


def air_density(pressure: float, temperature: Values) -> Values:
    return pressure / (_GAS_CONSTANT * (temperature + KELVIN))


def sky_temperature(infrared: "Records") -> "Records":
    """That of a black sky which sends so many W/m² down."""
    return (infrared / STEFAN_BOLTZMANN) ** 0.25 - KELVIN


def estimated_infrared(
    dry_bulb: "Records", dew_point: "Records", cover: "Records"
) -> "Records":
    """By Clark and Allen (1978), with Walton's factor for an opaque `cover` in tenths."""
    import numpy as np

    clear = 0.787 + 0.764 * np.log((dew_point + KELVIN) / 273)
    clouds = 1 + 0.0224 * cover - 0.0035 * cover**2 + 0.00028 * cover**3
    emittance: Records = (clear * clouds).clip(max=1)
    return emittance * STEFAN_BOLTZMANN * (dry_bulb + KELVIN) ** 4


def dew_point(dry_bulb: "Records", relative_humidity: "Records") -> "Records":
    """By Magnus's formula."""
    import numpy as np

    share = relative_humidity.clip(1, 100) / 100
    exponent: Records = np.log(share) + 17.62 * dry_bulb / (243.12 + dry_bulb)
    return 243.12 * exponent / (17.62 - exponent)
