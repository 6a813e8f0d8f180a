"""Moves a convolution's windows in runs, several times faster than number by number.

They are stored as `orders.py` says: for each place within the window, the image itself, shifted.
"""

from functools import partial
from math import prod
from operator import itemgetter

import numpy as np
from numpy.lib.stride_tricks import as_strided

from ..arrays import Array, put
from ..moves import Window
from ..structures import Read
from .slots import Call, Slot, call

SHORTEST_RUN = 8


class Shifts:
    """The calls that fill the windows from the image, and the image's gradient from theirs."""

    def __init__(self, op: Read, windows: Slot) -> None:
        stored = windows.base if windows.base and windows.order else windows
        self.window: Window = op.detail
        self.stored, self.count = stored, len(self.window.size)
        self.outer, places = stored.shape[: -2 * self.count], stored.shape[-self.count :]
        along = list(zip(op.shapes[0][-self.count :], self.window.padding, strict=True))
        self.padded = tuple(length + sum(pads) for length, pads in along)
        self.inside = (..., *(slice(before, before + length) for length, (before, _) in along))
        by_offset = windows.order[-self.count :] == tuple(range(len(self.outer), len(self.outer) + self.count))
        self.pays = by_offset and places[-1] >= SHORTEST_RUN and prod(self.padded) <= 1.6 * prod(places)
        """Otherwise the runs are too short, or the shifted images mostly empty."""

    def _as_windows(self, images: Array) -> Array:
        """`[…, *place within the window, *place]`, where an axis of length 1 stands for all places within."""
        count, strides = self.count, np.array(images.strides)
        along = strides[-count:]
        within = strides[-2 * count : -count] * (np.array(images.shape[-2 * count : -count]) > 1)
        steps = *strides[: -2 * count], *(within + along * self.window.dilation), *(along * self.window.stride)
        return as_strided(images, (len(images), *self.stored.shape), steps)

    def forward(self, x: Slot) -> Call:
        images = Slot((*self.outer, *[1] * self.count, *self.padded), x.rows, self.window.fill)
        inside = images.shaped(self.outer + self.padded).seen(itemgetter(self.inside))
        return call(copy_twice, x, inside, images.seen(self._as_windows), self.stored)

    def backward(self, out: Slot) -> list[Call]:
        """Each place within the window gives a shifted image of its own, and these are added."""
        size, count = self.window.size, prod(self.window.size)
        images, total = Slot(self.outer + size + self.padded, out.rows, 0.0), Slot(self.outer + self.padded, out.rows)
        as_stack = partial(stack_of, prod(self.padded))
        each, summed = images.seen(partial(as_stack, count)), total.seen(partial(as_stack, 1))
        return [
            call(put, self.stored, images.seen(self._as_windows)),
            call(np.matmul, Slot((count,), "shared", 1.0), each, summed),
            call(put, total.seen(itemgetter(self.inside)), out),
        ]


def stack_of(columns: int, rows: int, array: Array) -> Array:
    return array.reshape(-1, rows, columns)


def copy_twice(x: Array, inside: Array, windows: Array, out: Array) -> None:
    inside[...] = x
    out[...] = windows
