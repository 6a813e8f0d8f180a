"""Reads as tables of positions: forward each number is looked up, and backward its gradient goes where it was read."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from ..arrays import Array, Positions
from ..structures import Read
from .slots import Slot

MOST_REMEMBERED = 100_000


def stored_sources(op: Read, slot: Slot) -> tuple[Positions, Slot]:
    """Where each number of the result comes from, in the order in which the slot stores them; and that storage."""
    if not (slot.base and slot.order):
        return op.sources, slot
    return op.sources.reshape(slot.shape).transpose(np.argsort(slot.order)).ravel(), slot.base


def by_table(sources: Positions, fill: float) -> Callable[[Array, Array], None]:
    """Looking each position up is quicker than padding an array and copying short runs out of it."""
    padding = np.flatnonzero(sources < 0)

    def read(x: Array, out: Array) -> None:
        rows = out.reshape(len(out), -1)
        x.reshape(len(out), -1).take(sources, 1, rows, "clip")
        if len(padding):
            rows[:, padding] = fill

    return read


def through_read(every_source: Positions, start: int, stop: int) -> Callable[[Array, Array], object]:
    """To the argument that has the positions from `start` to `stop`. Where one was read twice, the gradients add up."""
    size, targets = stop - start, np.flatnonzero((every_source >= start) & (every_source < stop))
    sources = every_source[targets] - start
    reads = np.bincount(sources, minlength=size)
    if (reads == 1).all():
        order = targets[sources.argsort()]
        return lambda grad, out: grad.reshape(len(out), -1).take(order, 1, out.reshape(len(out), -1), "clip")

    def scatter(grad: Array, out: Array) -> None:
        out.fill(0)
        out.reshape(len(out), -1)[:, sources] = grad.reshape(len(out), -1)[:, targets]

    if reads.max() <= 1:
        return scatter
    # Padding, and what belongs to other arguments, is gathered in one more place than the argument has.
    places = np.full(len(every_source), size)
    places[targets] = sources

    @lru_cache(maxsize=1)
    def every(rows: int) -> Positions:
        return np.ravel(places + np.arange(rows)[:, None] * (size + 1))

    def gather(grad: Array, out: Array) -> None:
        rows = len(out)
        where = (every if rows * len(places) <= MOST_REMEMBERED else every.__wrapped__)(rows)
        out.reshape(rows, -1)[...] = np.bincount(where, grad.ravel(), rows * (size + 1)).reshape(rows, -1)[:, :size]

    return gather
