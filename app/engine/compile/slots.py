"""Places for arrays, and the calls that fill them. A program is made of these; a sweep gives each its memory."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from ..arrays import Array, Shape
from ..structures import Rows

Extent = Rows | Literal["one step", "history"]
"""Besides a node's rows: those of one step, used again at each, and `[step + 1, sample]` for a state."""


@dataclass(eq=False, slots=True)
class Slot:
    shape: Shape
    """For one row."""
    rows: Extent
    fill: Any = None
    """What it starts with, if it may be read before anything has been written."""
    base: "Slot | None" = None
    view: Callable[[Array], Array] | None = None
    """With `base`: how to see this array in that one."""
    whole: bool = False
    """Whether the view holds all of the base's numbers, and only arranges them otherwise."""
    order: Shape = ()
    """If the view is a transposition: which axis of the base each axis is. Reshaping such a view would copy it."""

    def seen(self, view: Callable[[Array], Array]) -> "Slot":
        return Slot(self.shape, self.rows, None, self, view, True)

    def shaped(self, shape: Shape) -> "Slot":
        if shape == self.shape:
            return self
        return Slot(shape, self.rows, None, self, lambda array: array.reshape(-1, *shape), True)

    def turned(self, order: Shape) -> "Slot":
        shape, axes = tuple(self.shape[axis] for axis in order), (0, *(axis + 1 for axis in order))
        return Slot(shape, self.rows, None, self, lambda array: array.transpose(axes), True, order)

    def another(self) -> "Slot":
        """A new one that lies in memory as this does."""
        return self.base.another().turned(self.order) if self.base and self.order else Slot(self.shape, self.rows)

    def aligned(self, axes: int) -> "Slot":
        """For broadcasting to a row of so many axes."""
        return self if self.rows == "shared" else self.shaped((1,) * (axes - len(self.shape)) + self.shape)

    def part(self, start: int, stop: int) -> "Slot":
        return Slot((stop - start, *self.shape[1:]), self.rows, None, self, lambda array: array[:, start:stop])

    def steps(self, which: slice) -> "Slot":
        """Some steps of a history."""
        return Slot(self.shape, "step", None, self, lambda array: array[which].reshape(-1, *self.shape))

    def step(self, which: int) -> "Slot":
        return Slot(self.shape, "sample", None, self, lambda array: array[which])

    @property
    def itself(self) -> "Slot":
        """The slot that this one is another arrangement of."""
        return self.base.itself if self.base and self.whole else self


class Call(NamedTuple):
    """`function(*operands)`, which fills the last of them."""

    function: Callable[..., Any]
    operands: tuple[Slot, ...]


def call(function: Callable[..., Any], *operands: Slot) -> Call:
    return Call(function, operands)


class Arrays(dict[Slot, Array]):
    """Each slot's array, made when it is first asked for."""

    __slots__ = ("numbers", "rows")

    def __init__(self, steps: int, samples: int) -> None:
        self.rows: dict[Extent, Shape] = {
            "shared": (1,),
            "sample": (samples,),
            "step": (steps * samples,),
            "one step": (samples,),
            "history": (steps + 1, samples),
        }
        self.numbers = 0

    def __missing__(self, slot: Slot) -> Array:
        if slot.view and slot.base:
            array = slot.view(self[slot.base])
        else:
            array = np.empty(self.rows[slot.rows] + slot.shape)
            self.numbers += array.size
            if slot.fill is not None:
                array[...] = slot.fill
        self[slot] = array
        return array
