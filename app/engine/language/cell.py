"""A text of equations, parsed, with what can be told of it before any shape is known."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from ..arrays import Shape
from ..memory import Memory
from .mistakes import LIMITS
from .syntax import Line, Parser

INPUT, SEQUENCE = "x", "X"
PREFIXES = {"np": "np", "numpy": "np", "torch": "torch", "nn": "torch", "F": "F", "math": "math"}
"""The libraries whose names may stand before a function."""

Reads = Literal["input", "units", "nothing"]
"""What a built-in layer's parameter multiplies, which fixes its shape: `[unit, input]`, `[unit, unit]` or `[unit]`."""


@dataclass(frozen=True, eq=False)
class Cell:
    """What a layer, a loss or a graph computes. The last line gives its output."""

    text: str
    lines: list[Line]

    @property
    def output(self) -> str:
        return self.lines[-1].name

    @cached_property
    def assigned(self) -> Counter[str]:
        """How many lines define each name."""
        return Counter(line.name for line in self.lines)

    @cached_property
    def free(self) -> tuple[str, ...]:
        """The names that are read before any line defines them, in order."""
        found: dict[str, None] = {}
        defined = {"inf"}
        for line in self.lines:
            owners = {step.parts[0] for step in line.steps if step.kind in ("method", "attribute") and step.what != "T"}
            for step in line.steps:
                if step.kind == "name" and step.what not in defined and not (step in owners and step.what in PREFIXES):
                    found[step.what] = None
            defined.add(line.name)
        return tuple(found)

    @cached_property
    def states(self) -> tuple[str, ...]:
        """The results that the next step reads, the last line's first. State h starts from "h0"."""
        read = {step.what for line in self.lines for step in line.steps if step.kind in ("previous", "next")}
        return tuple(dict.fromkeys(line.name for line in reversed(self.lines) if line.name in read))

    @cached_property
    def parameters(self) -> dict[str, Reads]:
        """Those of a built-in layer, which are named by its text alone."""
        products = (step.parts for line in self.lines for step in line.steps if step.what == "@")
        reads: dict[str, Reads] = {left.what: "input" if right.what == INPUT else "units" for left, right in products}
        return {name: reads.get(name, "nothing") for name in self.free if name != INPUT}

    def shapes(self, inputs: int, units: int) -> dict[str, Shape]:
        shape = {"input": (units, inputs), "units": (units, units), "nothing": (units,)}
        return {name: shape[reads] for name, reads in self.parameters.items()}

    def traced_name(self, given: str) -> str:
        """A given that a line assigns again is the first of that name."""
        return f"{given}#1" if given in self.assigned else given


CHARACTER_WORK = 40_000
"""Parsing, building and compiling one character of a new text takes about as long as this many multiplications."""
CELLS: Memory[tuple[str, bool], Cell] = Memory(1_000_000)


def read_cell(text: str, *, timed: bool, afford: Callable[[int], object] = int) -> Cell:
    """Raises `Mistake`. The same text gives the same object for as long as it is remembered."""
    if found := CELLS.get((text, timed)):
        return found
    afford(CHARACTER_WORK * min(len(text), LIMITS["characters"]))
    return CELLS.keep((text, timed), Cell(text, Parser(text, timed).lines()), len(text))
