"""The arithmetic of the activations, where a one-line formula would be slow or lose digits. `scalars.py` lists them.

Like a NumPy ufunc, each function fills `out`. A slope takes the argument z and the result a.
"""

from collections.abc import Callable
from math import erfc, pi, sqrt

import numpy as np

from .arrays import HALF, ONE, ZERO, Array, add, divide, exp, logaddexp, maximum, multiply, reciprocal, subtract

LEAK = 0.01
MANY = 600
"""Up to this many numbers, what counts is how many NumPy calls are made, not the arithmetic in them."""


def sigmoid(z: Array, out: Array | None = None) -> Array:
    e = np.negative(z)
    return reciprocal(add(exp(e, e), ONE, e), out)


def sigmoid_slope(z: Array, a: Array, out: Array | None = None) -> Array:
    if z.size > MANY:
        return mend_saturated(multiply(a, ONE - a, out), z, exact_sigmoid_slope)
    return exact_sigmoid_slope(z, out)


def exact_sigmoid_slope(z: Array, out: Array | None = None) -> Array:
    # This equals a(1 − a), which rounds to 0 from z = 37 on although the slope is still 1e-16 there.
    c = np.cosh(z)
    return divide(HALF, add(c, ONE, c), out)


def tanh_slope(z: Array, a: Array, out: Array) -> Array:
    if z.size > MANY:
        squared = np.square(a, out)
        return mend_saturated(subtract(ONE, squared, squared), z, exact_tanh_slope)
    return exact_tanh_slope(z, out)


def exact_tanh_slope(z: Array, out: Array | None = None) -> Array:
    # This equals 1 − a², which rounds to 0 from |z| = 19 on.
    c = np.cosh(z)
    return np.square(reciprocal(c, c), out)


def mend_saturated(slope: Array, z: Array, exact: Callable[[Array], Array]) -> Array:
    """The textbook's form of a slope is several times cheaper, but loses digits where the slope is small."""
    saturated = slope < 0.01
    slope[saturated] = exact(z[saturated])
    return slope


def relu(z: Array, out: Array) -> Array:
    # NumPy compares with an array of zeros four times as fast as with one zero.
    out.fill(0)
    return maximum(z, out, out=out)


def relu_slope(z: Array, a: Array, out: Array) -> Array:
    return np.greater(z, ZERO, out) if z.size > MANY else np.sign(a, out)


def softplus(z: Array, out: Array | None = None) -> Array:
    return logaddexp(ZERO, z, out)


def elu(z: Array, out: Array) -> Array:
    return add(maximum(z, ZERO), np.expm1(np.minimum(z, ZERO)), out)


def normal_share(z: Array) -> Array:
    """Φ(z): the share of a standard normal distribution below z. NumPy has no error function."""
    each = np.fromiter(map(erfc, (z / -sqrt(2)).ravel().tolist()), np.float64, z.size)
    return multiply(HALF, each.reshape(z.shape))


def gelu_slope(z: Array, a: Array, out: Array) -> Array:
    return add(normal_share(z), z * exp(-HALF * z * z) / sqrt(2 * pi), out)


def weigh(weight: Array, value: Array) -> Array:
    """weight · value, where a weight of 0 removes even an infinite value."""
    return np.where(weight == 0, 0.0, weight * value)


def log_softmax(z: Array, axis: int) -> Array:
    shifted: Array = z - z.max(axis=axis, keepdims=True)
    return subtract(shifted, np.log(np.exp(shifted).sum(axis=axis, keepdims=True)))


def softmax(z: Array, axis: int, out: Array | None = None) -> Array:
    e = exp(z - z.max(axis=axis, keepdims=True))
    return divide(e, e.sum(axis=axis, keepdims=True), out)
