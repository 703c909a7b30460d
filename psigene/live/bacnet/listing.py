"""The point list: a CSV file for whoever sets up a controller, and to pin numbers."""

import csv
import io
import logging
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ...study.sinks import cell
from ...support.tables import read_table
from ..points import Point
from .numbering import INSTANCES, TYPES, Clash, Identifier, Numbering, family_of
from .units import engineering_units

_COLUMNS = "name type instance writable units minimum maximum states description"
_ABSENT = "not in the scenario; its number is reserved"

_log = logging.getLogger("psigene")


def description_of(point: Point) -> str:
    """It keeps the model's own unit, for which BACnet may have no name."""
    return f"{point.object}.{point.attribute}" + (
        f" in {point.unit}" if point.unit else ""
    )


def csv_of(points: Iterable[Point], numbering: Numbering) -> str:
    rows = [_row(point, at) for point, at in _numbered(list(points), numbering).items()]
    present = {row["name"] for row in rows}
    rows += [
        {"name": name, **identifier._asdict(), "description": _ABSENT}
        for name, identifier in numbering.pins.items()
        if name not in present
    ]
    text = io.StringIO()
    writer = csv.DictWriter(text, _COLUMNS.split(), lineterminator="\n")
    writer.writeheader()
    for row in rows:
        writer.writerow({k: cell(v) if type(v) is str else v for k, v in row.items()})
    return text.getvalue()


def read_pins(path: Path) -> dict[str, Identifier]:
    try:
        table = read_table(path, "instance")
    except OSError as error:
        raise ValueError(f"cannot read {path}: {error.strerror}") from None
    pins: dict[str, Identifier] = {}
    lines: dict[str | Identifier, int] = {}
    columns = map(table.column, ("name", "type", "instance"))
    for (line, name), (_, type_), (_, number) in zip(*columns, strict=True):
        if type_ not in TYPES:
            raise table.error(line, f"`{type_}` is none of {', '.join(TYPES)}")
        # A table with gaps is often saved as floats.
        number = number.removesuffix(".0")
        if not (number.isdecimal() and len(number) < 10 and int(number) in INSTANCES):
            limits = f"an instance is from 0 to {INSTANCES[-1]}"
            raise table.error(line, f"{limits}, not `{number}`")
        # This undoes what keeps a spreadsheet from taking the name for a formula.
        name = name[1:] if cell(name[1:]) == name else name
        pins[name] = identifier = Identifier(type_, int(number))
        for key in (name, identifier):
            if (first := lines.setdefault(key, line)) != line:
                raise table.error(line, f"{key} is on line {first} already")
    return pins


def _numbered(points: list[Point], numbering: Numbering) -> dict[Point, Identifier]:
    found, clashes = {}, []
    for point in points:
        try:
            found[point] = numbering.claim(point)
        except Clash as clash:
            clashes.append(clash)
    if clashes:
        _log.warning(
            "%s, so this list gives the second another number (%d in all); "
            "save it, and run with --bacnet-numbers FILE",
            clashes[0],
            len(clashes),
        )
    return {each: found.get(each) or numbering.claim_spare(each) for each in points}


def _row(point: Point, identifier: Identifier) -> dict[str, Any]:
    states = enumerate(point.choices or (), start=1)
    return {
        "name": point.name,
        **identifier._asdict(),
        "writable": "yes" if point.writable else "no",
        "units": engineering_units(point) if family_of(point) == "analog" else None,
        "minimum": point.minimum,
        "maximum": point.maximum,
        "states": " | ".join(f"{number}: {text}" for number, text in states),
        "description": description_of(point),
    }
