"""The losses, each beside its derivative."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .activations import sigmoid, softplus
from .arrays import HALF, ONE, Array, subtract


@dataclass(frozen=True)
class Loss:
    """A loss C = Σ over output units of a share, on `[row, unit]` arrays; a row is one sample at one step."""

    score: Callable[[Array, Array], tuple[Array, Array]]
    """(y, target) → (each unit's share of C, ∂C/∂y). With `after`, it takes z and gives ∂C/∂z instead."""
    after: str | None = None
    """The activation that this loss must follow. It is computed from z, where it cannot overflow."""
    output_grad: Callable[[Array, Array], Array] | None = None
    """With `after`: (z, target) → ∂C/∂y, which is traced although the backward pass does not go through it."""
    kinked: bool = False
    """Whether the derivative jumps where y equals the target."""


def half_squared_error(y: Array, target: Array) -> tuple[Array, Array]:
    error = y - target
    return HALF * error * error, error


def squared_error(y: Array, target: Array) -> tuple[Array, Array]:
    error = y - target
    return error * error, error + error


def mean_squared_error(y: Array, target: Array) -> tuple[Array, Array]:
    error, units = y - target, y.shape[-1]
    return error * error / units, 2 * error / units


def absolute_error(y: Array, target: Array) -> tuple[Array, Array]:
    error = y - target
    return np.abs(error), np.sign(error)


def weighted_sum(y: Array, target: Array) -> tuple[Array, Array]:
    return target * y, target.copy()


def binary_cross_entropy(z: Array, target: Array) -> tuple[Array, Array]:
    # The gradient is y − target, written so that it does not round to 0 when y rounds to 1.
    other, minus_z = ONE - target, -z
    return target * softplus(minus_z) + other * softplus(z), other * sigmoid(z) - target * sigmoid(minus_z)


def binary_cross_entropy_output_grad(z: Array, target: Array) -> Array:
    return weigh(1 - target, 1 + np.exp(z)) - weigh(target, 1 + np.exp(-z))


def log_softmax(z: Array) -> Array:
    shifted: Array = z - z.max(axis=-1, keepdims=True)
    return subtract(shifted, np.log(np.exp(shifted).sum(axis=-1, keepdims=True)))


def cross_entropy(z: Array, target: Array) -> tuple[Array, Array]:
    log_y = log_softmax(z)
    return -target * log_y, np.exp(log_y) * target.sum(axis=-1, keepdims=True) - target


def cross_entropy_output_grad(z: Array, target: Array) -> Array:
    return weigh(-target, np.exp(-log_softmax(z)))


def weigh(weight: Array, value: Array) -> Array:
    """weight · value, where a weight of 0 removes even an infinite value."""
    return np.where(weight == 0, 0.0, weight * value)


LOSSES: dict[str, Loss] = {
    "half_squared_error": Loss(half_squared_error),
    "squared_error": Loss(squared_error),
    "mean_squared_error": Loss(mean_squared_error),
    "absolute_error": Loss(absolute_error, kinked=True),
    "binary_cross_entropy": Loss(binary_cross_entropy, "sigmoid", binary_cross_entropy_output_grad),
    "cross_entropy": Loss(cross_entropy, "softmax", cross_entropy_output_grad),
    "weighted_sum": Loss(weighted_sum),
}
