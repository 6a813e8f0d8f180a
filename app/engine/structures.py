"""What a graph is made of: nodes, each of which applies, folds or reads the nodes before it.

Every array here is `[row, *shape]`. A row is one sample at one step: the samples of step 0, then those of step 1, and
so on. What all rows share, such as a weight, has one row. Each structure says how to find its `value`; `edges.py`
says which numbers that took, and with what slopes.
"""

from dataclasses import dataclass, field
from functools import cached_property
from math import prod
from typing import Any, Literal, NamedTuple

import numpy as np

from .arrays import Array, Positions, Shape, einsum
from .folds import FOLDS, NORMALISERS
from .moves import MOVES
from .scalars import SCALARS

Rows = Literal["shared", "sample", "step"]
"""Whether a node has one row, one for each sample, or one for each sample at each step."""
Place = int | Literal["loss"] | None
"""A layer's position, the equations of the loss, or None for the network's own inputs, targets and losses."""
Labels = tuple[int, ...]
"""A name for each axis, as in Einstein's notation. Axes of the same name run together."""


@dataclass(frozen=True, eq=False)
class Given:
    """A number that is not computed. A constant brings its own."""

    role: Literal["parameter", "constant", "state", "inputs", "targets", "buffer", "mask"]
    constant: Array | None = None
    drop: float = 0.0
    """For dropout's mask: the probability of a 0."""


@dataclass(frozen=True)
class Apply:
    """An entry of `SCALARS`, applied entry by entry to arguments that broadcast."""

    name: str

    def value(self, *arguments: Array, out: Array) -> None:
        SCALARS[self.name].value(*(aligned(array, out.ndim) for array in arguments), out)


@dataclass(frozen=True)
class Fold:
    """An entry of `FOLDS`, over some axes. The rows count as axis 0, which batch norm alone folds."""

    name: str
    axes: Shape

    def kept(self, shape: Shape) -> Shape:
        """The result's shape, with a 1 where an axis was folded."""
        return tuple(1 if axis in self.axes else size for axis, size in enumerate(shape, 1))

    def value(self, x: Array, *, out: Array) -> None:
        FOLDS[self.name].value(x, self.axes, out.reshape(len(out), *self.kept(x.shape[1:])))


@dataclass(frozen=True)
class Product:
    """A sum of products over the labels that the result lacks: `W @ x` is (1, 2), (2,) → (1,). The rows' label is 0."""

    left: Labels
    right: Labels
    result: Labels

    def value(self, a: Array, b: Array, *, out: Array) -> None:
        out[...] = einsum(a, (0, *self.left), b, (0, *self.right), (0, *self.result))


@dataclass(frozen=True)
class Normalise:
    """An entry of `NORMALISERS`, along one axis."""

    name: str
    axis: int

    def value(self, *arguments: Array, out: Array) -> None:
        NORMALISERS[self.name].value(self.axis, *arguments, out)


@dataclass(frozen=True, eq=False)
class Read:
    """An entry of `MOVES`: an index, a slice, a transpose, a window."""

    name: str
    detail: Any
    shapes: tuple[Shape, ...]
    """Those of the arguments."""

    def value(self, *arguments: Array, out: Array) -> None:
        out[...] = MOVES[self.name](self.detail, *arguments)

    @cached_property
    def starts(self) -> list[int]:
        """Where each argument begins when all are laid end to end, and where the last ends."""
        return list(map(int, np.cumsum([0, *map(prod, self.shapes)])))

    @cached_property
    def sources(self) -> Positions:
        """For each entry of the result, its position among the arguments laid end to end; −1 in padding."""
        pairs = zip(self.starts, self.shapes, strict=False)
        numbered = [np.arange(start, start + prod(shape)).reshape(1, *shape) for start, shape in pairs]
        return np.array(MOVES[self.name](self.detail, *numbered)).ravel()


@dataclass(frozen=True)
class Lookup:
    """A read whose positions are numbers of the graph: `E[k]`. The further arguments index the axes from `axis` on."""

    axis: int

    def sources(self, table: Array, *indexes: Array) -> Positions:
        """For each entry of the result, its position in `table`, rows included; −1 where an index is no position."""
        depth, after = max(index.ndim for index in indexes), table.shape[self.axis + len(indexes) :]
        position: Any = 0
        wrong: Any = False
        for index, size in zip(indexes, table.shape[self.axis :], strict=False):
            index = aligned(index, depth)
            fits = (index == np.floor(index)) & (index >= -size) & (index < size)
            position, wrong = position * size + np.where(fits, index, 0).astype(np.intp) % size, wrong | ~fits
        # From here on the axes are: the row, those before the indexed ones, the indexes' own, those after.
        position, wrong = (part.reshape(len(part), 1, -1, 1) for part in (position, wrong))
        before = np.arange(prod(table.shape[: self.axis])).reshape(len(table), -1, 1, 1)
        found = before * prod(table.shape[self.axis :]) + position * prod(after) + np.arange(prod(after))
        return np.where(wrong, -1, found).ravel()

    def value(self, table: Array, *indexes: Array, out: Array) -> None:
        sources = self.sources(table, *indexes)
        out[...] = np.where(sources < 0, np.nan, table.ravel()[sources]).reshape(out.shape)


@dataclass(frozen=True)
class Previous:
    """A read of the step before. Its arguments are the state, and what stands in for it before the first step."""

    direction: int = 1
    """−1 in a layer that runs backward in time, where the step before is t + 1."""


@dataclass(frozen=True)
class Regroup:
    """A read that makes a sample's steps the first axis of one row, or makes that axis rows again."""

    into: Rows

    def move(self, array: Any, samples: int) -> Any:
        if self.into == "sample":
            return array.reshape(-1, samples, *array.shape[1:]).swapaxes(0, 1)
        return array.swapaxes(0, 1).reshape(-1, *array.shape[2:])

    def value(self, x: Array, *, out: Array) -> None:
        out[...] = self.move(x, len(out))


@dataclass(frozen=True)
class Total:
    """The loss L: each row's C times its weight, which is 1, the 1/N of a mean, or 0 where there is no target."""


Operation = Given | Apply | Fold | Product | Normalise | Read | Lookup | Previous | Regroup | Total


class Rule(NamedTuple):
    op: Operation
    args: "tuple[Node, ...]" = ()


@dataclass(eq=False, slots=True)
class Node:
    """One operation of the equations, or one given."""

    op: Operation
    args: "tuple[Node, ...]" = field(repr=False)
    shape: Shape
    """For one row."""
    rows: Rows
    layer: Place
    name: str = ""
    traced: bool = False
    """Whether it has an address. The others are read through, as a literal or a transpose made on the way is."""
    named: bool = False
    """Whether it is a given or a whole line, as opposed to an operation within one."""
    line: str = ""
    """The name of the line that it is part of."""
    span: tuple[int, int] | None = None
    """Where the text has it, in characters."""
    written: Rule | None = None
    """What the text says, where `op` and `args` are a steadier way to the same number."""

    @property
    def size(self) -> int:
        return prod(self.shape)

    @property
    def rule(self) -> Rule:
        return Rule(self.op, self.args)

    @property
    def as_written(self) -> Rule:
        return self.written or self.rule

    @property
    def role(self) -> str | None:
        return self.op.role if isinstance(self.op, Given) else None

    @property
    def is_read(self) -> bool:
        """Whether each of its entries is a copy of some other number."""
        return isinstance(self.op, Read | Lookup | Previous | Regroup)

    @property
    def function(self) -> str | None:
        """The name of the function of one argument that gives it, if one does."""
        op, args = self.as_written
        return op.name if isinstance(op, Apply | Normalise) and len(args) == 1 else None


def passes_back(rule: Rule, argument: int) -> bool:
    """Whether any gradient goes from a result to that argument."""
    op = rule.op
    if isinstance(op, Apply):
        return SCALARS[op.name].slopes[argument] is not None
    return argument == 0 or not isinstance(op, Normalise | Lookup)


def aligned(array: Array, axes: int) -> Array:
    """Broadcasting lines axes up from the last, but the rows must stay first."""
    return array.reshape(len(array), *[1] * (axes - array.ndim), *array.shape[1:])


ADD, MULTIPLY, COPY = Apply("add"), Apply("multiply"), Apply("linear")
