"""Formatting a module with black, which takes most of the time for a large one.

black goes a second time through any text that it has changed. So a long draft is given to
it class by class, and a class that is in order already costs half as much.
"""

import re
from contextlib import suppress
from functools import lru_cache

_LONG = 50_000  # characters
_FIRST_TWIN = "\n\n@psigene.twin("
_BETWEEN = re.compile(r"\n\n(?=@psigene\.twin\(|_[A-Z])")


@lru_cache(maxsize=64)
def formatted(draft: str) -> str:
    """The code as black has it."""
    import black
    from black.mode import TargetVersion
    from black.parsing import InvalidInput

    if len(draft) > _LONG and (cut := draft.find(_FIRST_TWIN)) >= 0:
        pieces = [draft[:cut], *_BETWEEN.split(draft[cut:].strip("\n"))]
        # These are the versions that black infers from the module's `__future__` import.
        oldest = TargetVersion.PY37.value
        mode = black.Mode({each for each in TargetVersion if each.value >= oldest})
        with suppress(InvalidInput):  # A cut has fallen within a string.
            return "\n\n".join(black.format_str(f"{p}\n", mode=mode) for p in pieces)
    return black.format_str(draft, mode=black.Mode())
