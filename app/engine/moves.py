"""The ways of moving numbers about without changing them. Axis 0 holds the rows, and is left as it is.

No derivative is stated here: moving the positions 0, 1, 2, … in place of the numbers tells where each came from.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .arrays import Shape


class Window(NamedTuple):
    """Each field has an entry for each of the last axes."""

    size: Shape
    stride: Shape
    padding: tuple[tuple[int, int], ...]
    dilation: Shape
    fill: float
    """What the padding holds."""


def windows(window: Window, a: Any) -> Any:
    """`[…, *place]` becomes `[…, *place of the window, *place within it]`."""
    count = len(window.size)
    if any(map(any, window.padding)):
        fill = window.fill if a.dtype.kind == "f" else -1
        a = np.pad(a, [(0, 0)] * (a.ndim - count) + list(window.padding), constant_values=fill)
    reach = [(size - 1) * gap + 1 for size, gap in zip(window.size, window.dilation, strict=True)]
    every: Any = sliding_window_view(a, reach, tuple(range(-count, 0)))
    return every[..., *(slice(None, None, step) for step in (*window.stride, *window.dilation))]


def alike(arrays: tuple[Any, ...]) -> list[Any]:
    """What all rows share is repeated for each."""
    rows = max(map(len, arrays))
    return [a if len(a) == rows else a.repeat(rows, 0) for a in arrays]


MOVES: dict[str, Callable[..., Any]] = {
    "index": lambda index, a: a[:, *index],
    "transpose": lambda axes, a: a.transpose(0, *(axis + 1 for axis in axes)),
    "reshape": lambda shape, a: a.reshape(len(a), *shape),
    "flip": lambda axes, a: np.flip(a, tuple(axis + 1 for axis in axes)),
    "concat": lambda axis, *arrays: np.concatenate(alike(arrays), axis + 1),
    "stack": lambda axis, *arrays: np.stack(alike(arrays), axis + 1),
    "window": windows,
}
"""Each takes its detail, and then the arrays."""
