"""Side exits: the places at which a kernel leaves one call to Python."""

import ast
from collections.abc import Hashable
from types import CodeType
from typing import NamedTuple

from ..state.types import Origin

RARE_BRANCH = (
    "keep it in a branch that is seldom taken, "
    "or give it a computation of its own with a longer interval"
)

_GUARD = "an exception, a new attribute, a new key of a defaultdict, a new type or a huge int"


class Obstacle(NamedTuple):
    """Something outside the compiled subset, and what to do about it."""

    reason: str
    remedy: str = RARE_BRANCH


TOO_LONG = Obstacle("this computation is too long to compile", "split it into several")
NUMPY_DRAW = Obstacle(
    "this draws a random number with NumPy",
    "draw it from `psigene.random_of(self)`, a `random.Random` or the module `random`",
)


class Exit(NamedTuple):
    """An obstacle, or else a guard against an error or a value that does not fit."""

    place: tuple[str, int] | None
    """The file and the line, in the innermost function of the user's own."""

    obstacle: Obstacle | None = None
    origin: tuple[CodeType, ast.AST] | None = None
    """The very expression or statement that the obstacle is in."""

    cause: str = _GUARD
    """What a guard has met."""

    @property
    def reason(self) -> str:
        return self.obstacle.reason if self.obstacle else self.cause


class DeadEnd(Exception):
    """The block has ended, so whatever would follow in it cannot be reached."""


class Restart(Exception):
    """Earlier code of the procedure must be different, so it is translated again."""


class Escape(Restart):
    """The new collections of these origins must be real, at a site or else their own."""

    def __init__(self, origins: frozenset[Origin], site: Hashable = None) -> None:
        self.origins, self.site = origins, site


class Exits:
    """The exits of a program by their numbers. These are even, to leave room for a flag."""

    FULL = 8
    """This is no side exit: a table has no room left, and Python must see to that."""

    FIRST = 12

    def __init__(self) -> None:
        self._numbers: dict[Exit, int] = {}
        self._exits: list[Exit] = []

    def number(self, exit: Exit) -> int:
        if exit not in self._numbers:
            self._numbers[exit] = self.FIRST + 2 * len(self._exits)
            self._exits.append(exit)
        return self._numbers[exit]

    def __getitem__(self, number: int) -> Exit:
        return self._exits[(number - self.FIRST) // 2]
