import subprocess
import sys
from pathlib import Path


def test_the_fishery_follows_its_equations():
    stock, landed, opened, expected = 800.0, 0.0, 0, []
    for day in range(1, 361):
        caught = 4 * 0.004 * stock * (day > opened)
        stock += 0.01 * stock * (1 - stock / 1000) - caught
        landed += caught
        if day > opened and (day - opened) % 7 == 0 and stock < 300:
            opened = day + 120
        if day % 30 == 0:
            state = "open" if day >= opened else "closed"
            expected += f"day {day} {state} {stock:.0f} t landed {landed:.0f} t".split()
    printed = subprocess.check_output(
        [sys.executable, "-m", "examples.fishery"],
        cwd=Path(__file__).parents[2],
        text=True,
    )
    assert "closed" in expected
    assert printed.split() == expected
