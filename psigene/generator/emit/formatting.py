"""Formatting a module with black, which takes most of the time for a large one."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

_WORTH_SHARING = 100_000  # characters; black needs about half a second for them
_TWIN = "\n\n@psigene.twin("
# From this line black infers which trailing commas the oldest Python in question allows.
_FUTURE = "from __future__ import annotations\n"
_HELPER = (
    "import black, gc, sys; gc.disable(); code = sys.stdin.buffer.read().decode(); "
    "sys.stdout.buffer.write(black.format_str(code, mode=black.Mode()).encode())"
)


def formatted(draft: str) -> str:
    """The code as black has it. Another process takes the later classes of a long draft."""
    # That process starts later, so it gets the smaller part.
    cut = draft.find(_TWIN, len(draft) * 11 // 20)
    if len(draft) < _WORTH_SHARING or cut < 0:
        return _here(draft)
    with ThreadPoolExecutor() as pool:
        rest = pool.submit(_elsewhere, _FUTURE + draft[cut:])
        return _here(draft[:cut]) + rest.result().removeprefix(_FUTURE)


def _here(code: str) -> str:
    import black

    return black.format_str(code, mode=black.Mode())


def _elsewhere(code: str) -> str:
    command = [sys.executable, "-P", "-c", _HELPER]
    result = subprocess.run(
        command, input=code.encode(), capture_output=True, check=False
    )
    # If it has failed, the same work here raises the error with its traceback.
    return _here(code) if result.returncode else result.stdout.decode()
