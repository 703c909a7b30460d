"""Which file an `Include` means."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ...runtime import find_in_package
from ...support.diagnostics import Mistake
from ..project import Project


class Included(NamedTuple):
    """A file or a folder that an `Include` names. It need not exist."""

    path: Path
    name: str  # as it was written, but without quotes
    is_packaged: bool


def locate(written: str, including: Path) -> Included:
    """Look from the including file, and then in the packages that its project can import."""
    name = written.strip("\"'").replace("\\", "/")
    near = (including.parent / name).resolve()
    if not os.path.exists(near) and (packaged := _in_packages(name, including)):
        return Included(packaged, name, is_packaged=True)
    return Included(near, name, is_packaged=False)


def _in_packages(name: str, including: Path) -> Path | None:
    if not name.partition("/")[0].isidentifier() or "/" not in name:
        return None
    # Wrong settings are reported by whoever asked for the project first.
    with suppress(Mistake):
        for home in Project.around(including).import_paths:
            if os.path.exists(home / name):
                return (home / name).resolve()
    return find_in_package(name)
