"""Optional dependencies, which are imported when they are used."""

import importlib
from types import ModuleType


class MissingExtra(ImportError):
    """An optional dependency is not installed. Its text is one line for the user."""


def require(
    module: str, purpose: str, *, extra: str, package: str | None = None
) -> ModuleType:
    """Import `module`, or say what `purpose`, such as "plotting", needs installed.

    `package` is what pip must install, if that is not the module's first part.
    """
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        if not f"{module}.".startswith(f"{error.name}."):
            raise  # it is installed but broken, and installing it would not help
        package = package or module.partition(".")[0]
        raise MissingExtra(
            f"{purpose} needs {package}: run `pip install {package}`, "
            f'or `pip install ".[{extra}]"` in the psigene clone',
            name=error.name,
        ) from None
