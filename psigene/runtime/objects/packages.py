"""Files that packages bring, such as `psigene/parts/parts.bind`."""

import os
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path


def find_in_package(name: str) -> Path | None:
    """What a path leads to whose first folder is an importable package. Nothing is imported."""
    package, _, rest = name.partition("/")
    # A module that was made by hand has no specification, which is an error here.
    with suppress(ValueError):
        spec = find_spec(package) if package.isidentifier() else None
        for home in (spec and spec.submodule_search_locations) or ():
            if os.path.exists(path := Path(home, rest)):
                return path.resolve()
    return None
