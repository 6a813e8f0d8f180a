"""The two kinds of equation that a layer is declared with. Each knows its value and what it passes back.

Nothing is computed here. An equation answers with `Call`s over named arrays, which `program.py` puts in order:
"x" is the layer's input, "h₋" is h at the previous step, "∂z" is ∂C/∂z, and "Wᵀ" is W transposed.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Literal, NamedTuple

import numpy as np

from .activations import FUNCTIONS
from .arrays import Array

INPUT = "x"
PREVIOUS = "₋"
ONES = "1"
"""The name of a vector with a 1 for each row: a product with it sums over samples and steps."""


class Call(NamedTuple):
    """`function(*arrays named by arguments, out)`."""

    function: Callable[..., Array]
    arguments: tuple[str, ...]


# Remembering these names saves building and hashing a string at each use.
@cache
def grad(name: str) -> str:
    return "∂" + name


def slope(name: str) -> str:
    """The name of the slope of the activation that gives this quantity."""
    return name + "′"


@cache
def transposed(name: str) -> str:
    """The name of a matrix turned over, or of a bias laid as a row."""
    return name + "ᵀ"


def sum_of_outer_products(backward: Array, forward: Array, out: Array | None = None) -> Array:
    """∂C/∂wᵢⱼ = Σ over samples and steps of ∂C/∂zᵢ · aⱼ."""
    return backward.T.dot(forward, out)


@dataclass(frozen=True)
class Matrix:
    """The term `parameter · of`."""

    parameter: str
    of: str

    @property
    def reads(self) -> tuple[str, ...]:
        return (self.of,)

    def value(self) -> Call:
        return Call(np.ndarray.dot, (self.of, transposed(self.parameter)))

    def pass_back(self, total: str) -> Iterator[tuple[str, Call]]:
        yield self.of, Call(np.ndarray.dot, (grad(total), self.parameter))
        yield self.parameter, Call(sum_of_outer_products, (grad(total), self.of))


@dataclass(frozen=True)
class Bias:
    """The term `parameter`."""

    parameter: str

    @property
    def reads(self) -> tuple[str, ...]:
        return ()

    def value(self) -> str:
        return transposed(self.parameter)

    def pass_back(self, total: str) -> Iterator[tuple[str, Call]]:
        yield self.parameter, Call(np.ndarray.dot, (ONES, grad(total)))


@dataclass(frozen=True)
class Product:
    """The term `left ⊙ right`."""

    left: str
    right: str

    @property
    def reads(self) -> tuple[str, ...]:
        return (self.left, self.right)

    def value(self) -> Call:
        return Call(np.multiply, (self.left, self.right))

    def pass_back(self, total: str) -> Iterator[tuple[str, Call]]:
        yield self.left, Call(np.multiply, (grad(total), self.right))
        yield self.right, Call(np.multiply, (grad(total), self.left))


Term = Matrix | Bias | Product


@dataclass(frozen=True)
class Sum:
    """`name = term + term + …`"""

    name: str
    terms: tuple[Term, ...]

    @property
    def reads(self) -> tuple[str, ...]:
        return tuple(name for term in self.terms for name in term.reads)

    def pass_back(self) -> Iterator[tuple[str, Call]]:
        for term in self.terms:
            yield from term.pass_back(self.name)


@dataclass(frozen=True)
class Activation:
    """`name = function(of)`"""

    name: str
    function: str
    of: str

    @property
    def reads(self) -> tuple[str, ...]:
        return (self.of,)

    def value(self) -> Call:
        return Call(FUNCTIONS[self.function].apply, (self.of,))

    def slope(self) -> Call:
        return Call(FUNCTIONS[self.function].slope, (self.of, self.name))

    def pass_back(self) -> Iterator[tuple[str, Call]]:
        yield self.of, Call(FUNCTIONS[self.function].chain, (grad(self.name), slope(self.name)))


Equation = Sum | Activation

Reads = Literal["input", "units", "nothing"]
"""What a parameter multiplies, which fixes its shape: `[unit, input]`, `[unit, unit]` or `[unit]`."""


@dataclass(frozen=True, eq=False)
class Cell:
    """What a layer computes at one step. The last equation gives its output."""

    equations: tuple[Equation, ...]

    @cached_property
    def output(self) -> str:
        return self.equations[-1].name

    @cached_property
    def quantities(self) -> dict[str, Equation]:
        return {equation.name: equation for equation in self.equations}

    @cached_property
    def states(self) -> tuple[str, ...]:
        """The quantities that the next step reads, the output first. State h starts from "h0"."""
        read = {name for equation in self.equations for name in equation.reads}
        return tuple(name for name in reversed(self.quantities) if name + PREVIOUS in read)

    @cached_property
    def parameters(self) -> dict[str, Reads]:
        found: dict[str, Reads] = {}
        for equation in self.equations:
            for term in equation.terms if isinstance(equation, Sum) else ():
                if isinstance(term, Matrix):
                    found[term.parameter] = "input" if term.of == INPUT else "units"
                elif isinstance(term, Bias):
                    found[term.parameter] = "nothing"
        return found

    def shapes(self, inputs: int, units: int) -> dict[str, tuple[int, ...]]:
        shape = {"input": (units, inputs), "units": (units, units), "nothing": (units,)}
        return {name: shape[reads] for name, reads in self.parameters.items()}
