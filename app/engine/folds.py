"""The operations that work along axes, each with its derivative: sums and their kin, and softmax and its kin."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from math import prod
from typing import Any

import numpy as np

from .activations import log_softmax, softmax
from .arrays import Array, Shape, add_up, divide, largest, multiply, put, smallest


@dataclass(frozen=True)
class Folding:
    """Many numbers x become one number y. The folded axes are kept, with length 1."""

    tex: str
    torch: str
    """#0 is the array, and #1 the keywords that say which axes."""
    value: Callable[[Array, Shape, Array], Any]
    """(x, axes, out)"""
    slope: Callable[[Array, Shape, Array, Array], Any] | None = None
    """(x, axes, y, out) → ∂y/∂x. Without it the slope is 1, or 1/n for an average."""
    slope_tex: str = ""
    """#0 is the entry, #1 the result, #2 the mean of the entries, and {n} their number."""
    averages: bool = False
    kinked: bool = False


def count(x: Array, axes: Shape) -> int:
    return prod(x.shape[axis] for axis in axes)


def mean(x: Array, axes: Shape, out: Array | None = None) -> Array:
    total = add_up(x, axes, None, out, True)
    return divide(total, x.size // total.size, total)


def shared_by_ties(x: Array, axes: Shape, y: Array, out: Array) -> Array:
    chosen = x == y
    return divide(chosen, chosen.sum(axes, keepdims=True), out)


def given_to_first(x: Array, axes: Shape, y: Array, out: Array) -> Array:
    """Along the last axis."""
    if x.flags.c_contiguous:
        return put(x.argmax(-1, keepdims=True) == np.arange(x.shape[-1]), out)
    # `argmax` would first copy the entries together. Of those that equal the result, the first has the highest rank.
    rank = (x == y).view(np.uint8) * countdown(x.shape[-1])
    return put(rank == largest(rank, axes, None, None, True), out)


@lru_cache(maxsize=16)
def countdown(count: int) -> Any:
    return np.arange(count, 0, -1, dtype=np.min_scalar_type(count))


def maximum(x: Array, axes: Shape, out: Array) -> Array:
    return largest(x, axes, None, out, True)


FOLDS: dict[str, Folding] = {
    "sum": Folding(r"\sum", "#0.sum(#1)", lambda x, axes, out: add_up(x, axes, None, out, True)),
    "mean": Folding(
        r"\operatorname{mean}",
        "#0.mean(#1)",
        mean,
        averages=True,
    ),
    "var": Folding(
        r"\operatorname{var}",
        "#0.var(#1, correction=0)",
        lambda x, axes, out: mean(np.square(x - mean(x, axes)), axes, out),
        lambda x, axes, y, out: multiply(x - mean(x, axes), 2 / count(x, axes), out),
        r"\tfrac{2}{{n}}(#0-#2)",
    ),
    "max": Folding(r"\max", "#0.amax(#1)", maximum, shared_by_ties, "[#0=#1]", kinked=True),
    "min": Folding(
        r"\min",
        "#0.amin(#1)",
        lambda x, axes, out: smallest(x, axes, None, out, True),
        shared_by_ties,
        "[#0=#1]",
        kinked=True,
    ),
    # Pooling gives a tie to the first, as PyTorch's does.
    "first_max": Folding(r"\max", "#0.max(#1).values", maximum, given_to_first, "[#0=#1]", kinked=True),
}


@dataclass(frozen=True)
class Normaliser:
    """A function of p = softmax(z) along one axis. Each has the slopes ∂yᵢ/∂zⱼ = uᵢ(δᵢⱼ − pⱼ), with its own u."""

    torch: str
    value: Callable[..., Any]
    """(axis, each argument, out)"""
    parts: Callable[..., tuple[Any, Array]]
    """(axis, each argument, the result) → (u, p)"""


NORMALISERS: dict[str, Normaliser] = {
    "softmax": Normaliser(
        "torch.softmax(#0, dim={axis})", lambda axis, z, out: softmax(z, axis, out), lambda axis, z, y: (y, y)
    ),
    "log_softmax": Normaliser(
        "F.log_softmax(#0, dim={axis})",
        lambda axis, z, out: put(log_softmax(z, axis), out),
        lambda axis, z, y: (np.ones(y.shape), np.exp(y)),
    ),
    # These two take a logarithm together with the softmax p before it; see `language/stability.py`.
    "log_of_softmax": Normaliser(
        "F.log_softmax(#0, dim={axis})",
        lambda axis, z, p, out: put(log_softmax(z, axis), out),
        lambda axis, z, p, y: (np.ones(y.shape), p),
    ),
    "cross_entropy": Normaliser(
        "-#2 * F.log_softmax(#0, dim={axis})",
        lambda axis, z, p, target, out: put(np.where(target == 0, 0.0, -target * log_softmax(z, axis)), out),
        lambda axis, z, p, target, y: (-target, p),
    ),
}
