"""Built-in operations, spelled out in the compiled subset step by step as Python does them.

The front end translates these functions like any other. A failed `assert` is a side exit.
"""

from . import draws, ordering  # noqa: F401 - They say what they replace when imported.
