"""A simulation's points as the objects of a BACnet/IP device."""

from contextlib import AbstractContextManager
from pathlib import Path

from ...runtime import Simulation
from ...support.extras import require
from ..points import Points
from .address import Endpoint
from .listing import csv_of, read_pins
from .numbering import Numbering

__all__ = ["point_list", "serve"]

DEVICE = 999_001
NAME = "psigene"


def serve(
    sim: Simulation,
    address: str,
    device: int = DEVICE,
    name: str = NAME,
    numbers: Path | str | None = None,
) -> AbstractContextManager[Endpoint]:
    """Answer BACnet/IP for as long as the `with` block lasts, in which the caller runs `sim`.

    `address` is `ADDRESS[/PREFIX][:PORT]`, where port 0 picks a free one, and a prefix
    such as `/24` also hears that subnet's broadcasts. `device` and `name` are the
    device's instance number and name. `numbers` is a CSV file, such as an earlier
    `point_list`, whose instance numbers are kept. The block gets an object with the
    `host` and the `port`.

    Raises ValueError if the address cannot be used, or if two points have one name or
    one number.
    """
    require("bacpypes3", "BACnet", extra="bacnet")
    from .server import serving

    return serving(sim, Endpoint.parse(address), device, name, _numbering(numbers))


def point_list(sim: Simulation, numbers: Path | str | None = None) -> str:
    """Return the BACnet objects of `sim` as the text of a CSV file.

    It keeps the instance numbers of the file `numbers`. Where two points would get one
    number, the later gets a free one, and a warning is logged: such a list holds only if
    `serve` is given it.
    """
    return csv_of(sim.service(Points).by_name.values(), _numbering(numbers))


def _numbering(numbers: Path | str | None) -> Numbering:
    return Numbering({} if numbers is None else read_pins(Path(numbers)))
