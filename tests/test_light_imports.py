import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = """
import sys
from contextlib import redirect_stdout, suppress

before = set(sys.modules)
with suppress(SystemExit), redirect_stdout(sys.stderr):
    {statement}
print(*{{name.partition(".")[0] for name in sys.modules.keys() - before}})
"""


@pytest.mark.parametrize(
    "statement",
    [
        "import psigene",
        "from psigene.cli import main; main(['--help'])",
        "import generated.house",
        "import psigene.parts.generated",
    ],
)
def test_nothing_but_the_standard_library_is_loaded(statement):
    command = [sys.executable, "-c", SCRIPT.format(statement=statement)]
    loaded = subprocess.check_output(command, cwd=Path(__file__).parents[1], text=True)
    # That one is standard too, but its name depends on the platform.
    packages = {n for n in loaded.split() if not n.startswith("_sysconfigdata")}
    packages -= sys.stdlib_module_names
    assert packages - {"examples", "generated"} == {"psigene"}
