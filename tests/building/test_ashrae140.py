"""The fabric cases of ASHRAE 140, through the example's command."""

import subprocess
import sys
from pathlib import Path

import pytest

from examples.ashrae140.comparison import compare

CHECKOUT = Path(__file__).parents[2]


def command(*arguments):
    call = [sys.executable, "-m", "examples.ashrae140", *map(str, arguments)]
    return subprocess.run(
        call, cwd=CHECKOUT, capture_output=True, text=True, check=False
    )


def test_all_limits_are_met_and_most_other_values_are_in_range(shared):
    folder = shared / "ashrae140"
    results = command("--weather", folder / "725650TYCST.epw").stdout.splitlines()
    rows = compare(results, folder / "reference.csv")
    assert len(rows) == len(results) == 152
    assert [row.is_met for row in rows if row.has_limits] == [True] * 40
    others = [row.is_met for row in rows if not row.has_limits]
    assert sum(others) >= 0.9 * len(others)


@pytest.mark.parametrize(
    ("arguments", "message"), [(["601"], "no case '601'"), (["600ff"], "nowhere.epw")]
)
def test_mistakes(arguments, message):
    outcome = command("--weather", "nowhere.epw", *arguments)
    assert outcome.returncode and message in outcome.stderr
    assert "Traceback" not in outcome.stderr
