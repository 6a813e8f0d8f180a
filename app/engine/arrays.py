"""The array types that the engine computes with."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]
Positions = NDArray[np.intp]
Shape = tuple[int, ...]

# NumPy converts a Python float on every call, which costs more than the arithmetic on a small layer.
ZERO, HALF, ONE = np.array(0.0), np.array(0.5), np.array(1.0)

# NumPy's own annotations lose the type of the result when `out` may be None.
add: Callable[..., Array] = np.add
subtract: Callable[..., Array] = np.subtract
multiply: Callable[..., Array] = np.multiply
divide: Callable[..., Array] = np.divide
reciprocal: Callable[..., Array] = np.reciprocal
exp: Callable[..., Array] = np.exp
maximum: Callable[..., Array] = np.maximum
add_up: Callable[..., Array] = np.add.reduce
largest: Callable[..., Array] = np.maximum.reduce
smallest: Callable[..., Array] = np.minimum.reduce
"""Each of these three takes (x, axes, None, out, keepdims)."""
einsum: Callable[..., Array] = np.einsum
logaddexp: Callable[..., Array] = np.logaddexp


quietly = np.errstate(all="ignore")
"""Overflow is a result here, not an error: use this to decorate every function that runs a network."""


def put(result: Any, out: Array) -> Array:
    """Fill `out`, as a ufunc would have."""
    out[...] = result
    return out
