"""Which entries of each array a picture draws: all its matrices or one of them, and of a large one only some."""

from math import prod
from typing import Any

import numpy as np

from ...engine.arrays import Array, Positions
from ...engine.structures import Node
from .axes import Axes

MOST_CELLS = 48
"""Of an array with more rows or columns than this, only every second, third, … is sent."""


class Sheets:
    def __init__(self, axes: Axes, chosen: tuple[int, ...] | None) -> None:
        """`chosen` is the position along each of the stacks. One past the last stands for the last."""
        self.axes, self.stacked = axes, chosen is None
        wanted = (*(chosen or ()), *[0] * len(axes.stacks))
        self.chosen = [min(at, node.shape[axis] - 1) for at, (node, axis) in zip(wanted, axes.stacks, strict=False)]

    def sheet(self, node: Node) -> list[int]:
        """The indexes before the last two, of the one matrix that is drawn."""
        if self.stacked or node.size == 1:
            return []
        return [self.chosen[stack] if stack >= 0 else 0 for stack in self.axes.stacks_of(node)]

    def grid(self, node: Node) -> tuple[int, int]:
        """A vector is a column. Several matrices stand one under another."""
        shape = node.shape[len(self.sheet(node)) :]
        columns = shape[-1] if len(shape) > 1 else 1
        return prod(shape) // columns, columns

    def strides(self, node: Node) -> tuple[int, int]:
        rows, columns = self.grid(node)
        return -(-rows // MOST_CELLS), -(-columns // MOST_CELLS)

    def cells(self, node: Node, flat: Array) -> Array:
        """The entries that are drawn, row by row."""
        if node.size == 1:
            return flat
        down, across = self.strides(node)
        matrix: Array = flat.reshape(node.shape)[tuple(self.sheet(node))]
        return matrix.reshape(self.grid(node))[::down, ::across].ravel()

    def entries(self, node: Node) -> Positions:
        """The entry that each cell shows."""
        return self.cells(node, np.arange(node.size, dtype=float)).astype(np.intp)

    def cells_at(self, node: Node, positions: Positions) -> Positions:
        """The cell that shows each position; −1 where none does."""
        found, entries = np.full(node.size, -1), self.entries(node)
        found[entries] = np.arange(len(entries))
        return found[positions % node.size]

    def cells_near(self, node: Node, positions: Positions) -> Positions:
        """The cell that shows or stands for each position, whichever matrix that is in."""
        (rows, columns), (down, across) = self.grid(node), self.strides(node)
        row, column = np.divmod(positions % (rows * columns), columns)
        found: Positions = row // down * -(-columns // across) + column // across
        return found

    def describe(self, node: Node) -> dict[str, Any]:
        sheet = self.sheet(node)
        return {"every": self.strides(node)} | ({"sheet": sheet, "stacks": self.axes.stacks_of(node)} if sheet else {})
