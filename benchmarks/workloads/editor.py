"""The language server after a keystroke, as a share of a cold `psigene check`."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from ..editor import Editor
from ..factory import write_factory
from ..harness import Figure, ratio

HOUSE = Path(__file__).parents[2] / "examples" / "house" / "house.bind"
CLASSES, KEYSTROKES = 400, 30
_BETWEEN_KEYS = 0.1  # seconds, as a fast typist leaves them


def measure(quick: bool) -> Iterator[Figure]:
    yield from _house(5 if quick else 21)
    with TemporaryDirectory() as name:
        write_factory(folder := Path(name, "factory"), CLASSES)
        yield from _factory(folder / "factory.bind")


def _house(rounds: int) -> Iterator[Figure]:
    """Each round takes every case once. The slowest case's median counts."""
    text, block = HOUSE.read_text(), "\nBind TwoPointControl\n    target = Radiator\n"
    typo = text.replace("room.setpoint", "room.setpont")
    with closing(Editor(HOUSE)) as editor:
        edits = [
            lambda: editor.time_diagnostics(
                text.replace("0.5", f"0.{time.time_ns()}"), 0
            ),
            lambda: editor.time_diagnostics(typo, 1),
            lambda: editor.time_diagnostics(text + block + "    sen\nEnd", 1),
        ]
        completions = [
            partial(editor.time_completion, text + typed, "\n", expected)
            for typed, expected in (
                ("\nBind ", "Observer"),
                (block + "    ", "sensor"),
                (block + "    sensor = room.", "temperature"),
            )
        ]
        cases = [partial(_cold_check, HOUSE), *edits, *completions]
        times = [[_after_a_pause(case) for case in cases] for _ in range(rounds)]
    cold, *medians = map(median, zip(*times, strict=True))
    for label, slowest, target in (
        ("diagnostics", max(medians[: len(edits)]), 0.1),
        ("completion", max(medians[len(edits) :]), 0.05),
    ):
        yield ratio(label, {"server": slowest, "check": cold}, at_most=target)


def _factory(path: Path) -> Iterator[Figure]:
    """After the last key, at most the check under way and one more may remain."""
    text = path.read_text()
    typed = text + "\nBind ContinuousComputation\n    target = Press1\n    compute = "
    with closing(Editor(path)) as editor:
        one = min(editor.time_diagnostics(text + "#" * n, 0) for n in (1, 2, 3))
        keys = [
            partial(editor.time_completion, typed, f"\n# {number}", "work")
            for number in range(KEYSTROKES)
        ]
        completion = median(map(_after_a_pause, keys))
        last = editor.time_diagnostics(text, 0)
    cold = _cold_check(path)
    yield ratio(f"diagnostics, {CLASSES} classes", {"server": one, "check": cold})
    yield ratio(f"completion, {CLASSES} classes", {"server": completion, "check": cold})
    seconds = {"the last": last, "one alone": one}
    yield ratio(f"after {KEYSTROKES} keystrokes", seconds, at_most=3)


def _after_a_pause(case: Callable[[], float]) -> float:
    time.sleep(_BETWEEN_KEYS)
    return case()


def _cold_check(path: Path) -> float:
    start = time.perf_counter()
    command = [sys.executable, "-m", "psigene", "check", path]
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start
