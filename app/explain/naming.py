"""Two ways to name the numbers of a run of like terms: those of one term, or all of them at once with letters."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Protocol

import numpy as np

from ..document import symbols
from ..document.address import Number
from ..engine.arrays import Array, Positions
from ..engine.structures import Node
from .explanation import Factor, computed
from .traced import Traced

LETTERS = "klmpqrsuvw"


class Namer(Protocol):
    at: int
    """The term whose numbers are meant."""
    general: bool
    """Whether symbols are to stand for every term."""

    def __call__(self, node: Node, positions: Positions, grad: bool = False) -> Factor:
        """`positions` has one for each term."""


class OneTerm:
    general = False

    def __init__(self, traced: Traced, at: int) -> None:
        self.traced, self.at = traced, at

    def __call__(self, node: Node, positions: Positions, grad: bool = False) -> Factor:
        return self.traced.factor(Number(node, int(positions[self.at])), grad)


class EveryTerm:
    """Whatever differs from term to term gets a letter. `summed` is the node and positions that the sum runs over."""

    at, general = 0, True

    def __init__(self, traced: Traced, *summed: tuple[Node, Positions], letters: str = LETTERS) -> None:
        self.traced, self.free = traced, iter(letters + LETTERS * 3)
        self.letters: dict[str, Positions] = {}
        for node, positions in summed:
            if len(positions) > 1:
                self.marks(node, positions, np.arange(len(positions)))
        self.sign = "".join(rf"\sum_{{{letter}}} " for letter in self.letters)

    def marks(self, node: Node, positions: Positions, chosen: Positions) -> list[symbols.Mark]:
        samples = self.traced.network.samples
        row, *entry = np.unravel_index(positions, (positions.max() // node.size + 1, *node.shape))
        return [
            self._mark(*axis, chosen)
            for axis in ((row % samples, "n"), (row // samples, "t"), *((one, "") for one in entry))
        ]

    def _mark(self, along: Positions, own: str, chosen: Positions) -> symbols.Mark:
        constant = bool((along == along[0]).all())
        for letter, known in self.letters.items():
            if (letter == own or letter not in "nt") and (not constant or (own == letter and len(chosen) < len(known))):
                apart = along - known[chosen]
                if (apart == apart[0]).all():
                    return f"{letter}{apart[0]:+d}" if apart[0] else letter
        if constant:
            return int(along[0])
        letter = own if own and own not in self.letters else next(one for one in self.free if one not in self.letters)
        self.letters[letter] = np.zeros(max(map(len, [chosen, *self.letters.values()])), np.intp)
        self.letters[letter][chosen[: len(along)] % len(self.letters[letter])] = along
        return letter

    def __call__(self, node: Node, positions: Positions, grad: bool = False) -> Factor:
        traced = self.traced
        if len(positions) == 1:
            return traced.factor(Number(node, int(positions[0])), grad)
        source, found, chosen = traced.source_of(node, positions)
        factor = traced.factor(Number(node, int(positions[chosen[0]] if len(chosen) else positions[0])), grad)
        if source.traced:
            tex = symbols.node_symbol(traced.network, source, *self.marks(source, found, chosen))
            factor.tex = symbols.gradient(traced.network, source, tex) if grad else tex
        elif not source.traced and np.ptp(traced.values[node].flat[positions]) != 0:
            factor.tex = "c_{" + ",".join(self.letters) + "}"
        return factor


def placed(form: str) -> list[int]:
    """The operands that a form has places for."""
    return sorted(set(map(int, re.findall(r"#(\d)", form))))


@lru_cache(maxsize=256)
def renumbered(form: str) -> tuple[str, list[int]]:
    used = placed(form)
    return re.sub(r"#(\d)", lambda found: f"#{used.index(int(found[1]))}", form), used


def formed(values: Array | float, name: Namer, form: str, operands: Mapping[int, tuple[Node, Positions]]) -> Factor:
    """A factor that follows from those of the `operands` that its form has places for."""
    form, used = renumbered(form)
    value = values if isinstance(values, float) else values[name.at]
    return computed(value, form, *(name(*operands[at]) for at in used))


def side_by_side(factors: list[Factor]) -> str:
    """Symbols need no sign between them, but a number does."""
    return "".join(
        (r"\cdot " if one.tex[0].isdigit() else r"\,") * bool(at) + one.tex for at, one in enumerate(factors)
    )
