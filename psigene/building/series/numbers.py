"""Times that are written as numbers: since the start, or since 1970."""

import re
from datetime import UTC

from ...runtime.durations import UNITS, parse_duration
from ...support.tables import CsvCell, CsvTable
from .dates import Times
from .zones import UNIX_EPOCH

_UNIT_WORDS = {
    "s": "s|secs?|seconds?",
    "ms": "ms|milliseconds?",
    "min": "mins?|minutes?",
    "h": "h|hrs?|hours?",
    "d": "d|days?",
}
_UNIX_TIMES = (315_532_800, 4_102_444_800)  # 1980 and 2100
_SPREADSHEET_DAYS = (25_569, 73_051)  # 1970 and 2100


def unit_in(heading: str) -> str | None:
    for word in reversed(_words(heading)):
        for unit, spellings in _UNIT_WORDS.items():
            if re.fullmatch(spellings, word):
                return unit
    return None


def read_numbers(
    table: CsvTable, heading: str, cells: list[CsvCell], decimal: str | None
) -> Times:
    """Durations, Unix times, or numbers in the heading's unit."""
    line, sample = cells[0]
    if re.search(r"[^\W\deE]|[:/]|\d-", sample):
        kind = "a duration such as `90 min` or a known form of date; set `timeFormat`"
        return Times(table.interpret(cells, kind, {"": parse_duration}), by_clock=False)
    numbers, unit = table.numbers(cells, decimal), unit_in(heading)
    per_second = {None: (1, 10**3, 10**6, 10**9), "s": (1,), "ms": (10**3,)}
    for count in per_second.get(unit, ()):
        if _UNIX_TIMES[0] <= numbers[0] / count <= _UNIX_TIMES[1]:
            seconds = [number / count for number in numbers]
            return Times(seconds, [UNIX_EPOCH] * len(cells), [UTC] * len(cells))
    if not unit and (_words(heading) not in (["time"], ["t"]) or _are_days(numbers)):
        fix = (
            "write dates, put one in the heading, as in `time (h)`, or set `timeColumn`"
        )
        raise table.error(line, f"`{sample}` under `{heading}` has no unit; {fix}")
    scale = UNITS[unit or "s"]
    return Times([float(number * scale) for number in numbers], by_clock=False)


def _words(heading: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", heading.lower())


def _are_days(numbers: list[float]) -> bool:
    """Whether these could be a spreadsheet's dates, which count days since 1900."""
    step = (numbers[-1] - numbers[0]) / len(numbers)
    return _SPREADSHEET_DAYS[0] <= numbers[0] <= _SPREADSHEET_DAYS[1] and step < 7
