"""Side exits: the places at which a kernel leaves one call to Python."""

import ast
from types import CodeType
from typing import NamedTuple

RARE_BRANCH = (
    "keep it in a branch that is seldom taken, "
    "or give it a computation of its own with a longer interval"
)

_GUARD = "a guard met an error, a first assignment, a new type or a huge int"


class Obstacle(NamedTuple):
    """Something outside the compiled subset, and what to do about it."""

    reason: str
    remedy: str = RARE_BRANCH


RANDOM_DRAW = Obstacle(
    "this draws a random number",
    "draw the numbers beforehand, into a list or an array, and read them by an index",
)


class Exit(NamedTuple):
    """An obstacle, or else a guard against an error or a value that does not fit."""

    place: tuple[str, int] | None
    """The file and the line, in the innermost function of the user's own."""

    obstacle: Obstacle | None = None
    origin: tuple[CodeType, ast.AST] | None = None
    """The very expression or statement that the obstacle is in."""

    @property
    def reason(self) -> str:
        return self.obstacle.reason if self.obstacle else _GUARD


class DeadEnd(Exception):
    """The block has ended, so whatever would follow in it cannot be reached."""


class Exits:
    """The exits of a program by their numbers. These are even, to leave room for a flag."""

    FIRST = 8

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
