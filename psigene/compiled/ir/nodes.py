"""The IR itself, in static single assignment form.

A function is a list of blocks. A block takes parameters, runs its instructions in order,
and ends by going to another block or by returning. Each register is assigned once and
holds one machine word. Nothing here refers to a Python object, so the printed form says
all that there is to say about the machine code.

| instruction | meaning |
| --- | --- |
| `slot INDEX` | the address that stands at this index of the state's directory |
| `load BASE INDEX`, `store BASE INDEX VALUE` | an item of an array; see `Memory` |
| `exit_if TEST` | a side exit, which returns its number if the test holds |
| `pass_on NUMBER` | the side exit that an invoked function has taken, unless the number is 0 |
| `call`, `invoke` | a call of a C function, or of another function of the module |
| `jump`, `branch`, `exit`, `return` | the end of a block |

All other instructions calculate, and have no effect besides their result.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

F64, I64, I1 = "f64", "i64", "i1"
"""The machine words: a float, a signed integer and a truth value."""

TERMINATORS = frozenset({"jump", "branch", "exit", "return"})
EFFECTS = TERMINATORS | {"store", "exit_if", "pass_on", "call", "invoke"}


@dataclass(eq=False, slots=True)
class Register:
    """The result of one instruction, or a parameter of a block."""

    word: str
    number: int

    def __str__(self) -> str:
        return f"r{self.number}"


@dataclass(eq=False, slots=True)
class Literal:
    """An operand that is known when compiling."""

    word: str
    value: Any

    def __str__(self) -> str:
        return repr(self.value)


Operand = Register | Literal


class Memory(NamedTuple):
    """How a load or a store reaches its item."""

    format: str
    """The item's type code, as the module `array` has it, or `?` for a truth value."""

    region: str
    """Accesses to different regions never touch the same bytes."""

    def __str__(self) -> str:
        return f"{self.format} {self.region!a}"


def word_of(format: str) -> str:
    """The word that an array's item is loaded as."""
    return F64 if format == "d" else I1 if format == "?" else I64


class Instruction(NamedTuple):
    """One step. `detail` is its memory, its callee, its exit or the blocks it leads to."""

    op: str
    result: Register | None
    operands: tuple[Operand, ...]
    detail: Any = None

    def __str__(self) -> str:
        target = f"{self.result}: {self.result.word} = " if self.result else ""
        detail = "" if self.detail is None else f" [{self.detail}]"
        return f"{target}{' '.join([self.op, *map(str, self.operands)])}{detail}"


@dataclass(eq=False, slots=True)
class Block:
    """Instructions that run from first to last, unless a side exit is taken."""

    number: int
    parameters: list[Register] = field(default_factory=list)
    instructions: list[Instruction] = field(default_factory=list)

    @property
    def successors(self) -> tuple[int, ...]:
        last = self.instructions[-1] if self.instructions else None
        return last.detail if last and last.op in ("jump", "branch") else ()

    def lines(self) -> Iterator[str]:
        parameters = ", ".join(f"{each}: {each.word}" for each in self.parameters)
        yield f"  block {self.number}({parameters}):"
        yield from (f"    {each}" for each in self.instructions)


@dataclass(eq=False)
class Function:
    """It takes the state and the parameters of its first block, and returns an integer."""

    name: str
    blocks: dict[int, Block] = field(default_factory=dict)
    is_exported: bool = False
    """Whether Python calls it."""

    is_apart: bool = False
    """Whether it stays a function of its own."""

    is_shared: bool = False
    """Whether LLVM decides that. Any other function is merged into its callers."""

    def instructions(self) -> Iterator[Instruction]:
        return (each for block in self.blocks.values() for each in block.instructions)

    @property
    def size(self) -> int:
        return sum(len(block.instructions) for block in self.blocks.values())

    def __str__(self) -> str:
        kinds = {
            "export": self.is_exported,
            "function": self.is_apart,
            "shared": self.is_shared,
        }
        kind = next((name for name, is_so in kinds.items() if is_so), "inline")
        heading = f"{kind} {self.name}"
        lines = (line for block in self.blocks.values() for line in block.lines())
        return "\n".join([heading, *lines])


def text_of(module: list[Function]) -> str:
    """The printed form of some functions that are compiled together."""
    return "\n\n".join(map(str, module))
