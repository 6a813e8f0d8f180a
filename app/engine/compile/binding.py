"""Binds a call to its arrays. Once their sizes are known, a small call may have a quicker spelling."""

from collections.abc import Callable
from functools import partial
from math import prod
from typing import Any

import numpy as np

from ..arrays import Array, put
from .products import summed_stacks

Bound = Callable[[], object]
SMALL = 300
"""Up to so many numbers, it costs a ufunc more to broadcast an array than it costs to copy that out first."""


def bind(function: Callable[..., Any], *arrays: Array) -> list[Bound]:
    *args, out = arrays
    if function is put:
        return [partial(out.__setitem__, ..., *args)]
    if function in (np.matmul, summed_stacks) and all(array.size == prod(array.shape[-2:]) for array in arrays):
        left, right, found = (array.reshape(array.shape[-2:]) for array in arrays)
        if found.flags.c_contiguous:
            return [partial(left.dot, right, found)]
        if found.flags.f_contiguous:
            return [partial(right.T.dot, left.T, found.T)]
    if isinstance(function, np.ufunc) and not function.signature and out.size <= SMALL:
        whole = [array if array.shape in (out.shape, ()) else np.empty(out.shape) for array in args]
        copies = [bind(put, array, spare)[0] for array, spare in zip(args, whole, strict=True) if spare is not array]
        return [*copies, partial(function, *whole, out)]
    return [partial(function, *arrays)]
