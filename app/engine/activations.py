"""The activation functions, each beside its slope."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .arrays import HALF, ONE, ZERO, Array, add, divide, exp, logaddexp, maximum, multiply, reciprocal, subtract

LEAK = 0.01
MANY = 600
"""Up to this many numbers, what counts is how many NumPy calls are made, not the arithmetic in them."""


@dataclass(frozen=True)
class Function:
    """A function a = f(z) over `[row, unit]` arrays. Like a NumPy ufunc, each part fills `out` if given one."""

    tex: str
    apply: Callable[..., Array]
    """(z, out) → a."""
    slope: Callable[..., Array]
    """(z, a, out) → what the backward pass keeps of this function: f′(z), or a itself for softmax."""
    chain: Callable[..., Array] = np.multiply
    """(∂C/∂a, slope, out) → ∂C/∂z."""
    kinked: bool = False
    """Whether the slope jumps at z = 0."""

    @property
    def elementwise(self) -> bool:
        return self.chain is np.multiply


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


def tanh_slope(z: Array, a: Array, out: Array | None = None) -> Array:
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


def relu(z: Array, out: Array | None = None) -> Array:
    return maximum(z, ZERO, out=out)


def relu_slope(z: Array, a: Array, out: Array | None = None) -> Array:
    return np.sign(a, out)


def leaky_relu(z: Array, out: Array | None = None) -> Array:
    return maximum(z, LEAK * z, out=out)


def leaky_relu_slope(z: Array, a: Array, out: Array | None = None) -> Array:
    return maximum(np.sign(z), LEAK, out=out)


def elu(z: Array, out: Array | None = None) -> Array:
    return add(maximum(z, ZERO), np.expm1(np.minimum(z, ZERO)), out)


def elu_slope(z: Array, a: Array, out: Array | None = None) -> Array:
    return exp(np.minimum(z, ZERO), out)


def softplus(z: Array, out: Array | None = None) -> Array:
    return logaddexp(ZERO, z, out)


def softplus_slope(z: Array, a: Array, out: Array | None = None) -> Array:
    return sigmoid(z, out)


def silu(z: Array, out: Array | None = None) -> Array:
    return multiply(z, sigmoid(z), out)


def silu_slope(z: Array, a: Array, out: Array | None = None) -> Array:
    return add(sigmoid(z), z * sigmoid_slope(z, a), out)


def linear_slope(z: Array, a: Array, out: Array | None = None) -> Array:
    out = np.empty(z.shape) if out is None else out
    out.fill(1)
    return out


def softmax(z: Array, out: Array | None = None) -> Array:
    e = exp(z - z.max(axis=-1, keepdims=True))
    return divide(e, e.sum(axis=-1, keepdims=True), out)


def softmax_slope(z: Array, a: Array, out: Array | None = None) -> Array:
    return np.positive(a, out)


def softmax_chain(grad: Array, a: Array, out: Array | None = None) -> Array:
    # Every output depends on every z: ∂aₖ/∂zᵢ = aₖ(δₖᵢ − aᵢ).
    return multiply(a, grad - (grad * a).sum(axis=-1, keepdims=True), out)


def complement(z: Array, out: Array | None = None) -> Array:
    return subtract(ONE, z, out)


def complement_slope(z: Array, a: Array, out: Array | None = None) -> Array:
    return np.negative(linear_slope(z, a), out)


ACTIVATIONS: dict[str, Function] = {
    "sigmoid": Function(r"\sigma", sigmoid, sigmoid_slope),
    "tanh": Function(r"\tanh", np.tanh, tanh_slope),
    "relu": Function(r"\operatorname{ReLU}", relu, relu_slope, kinked=True),
    "leaky_relu": Function(r"\operatorname{LReLU}", leaky_relu, leaky_relu_slope, kinked=True),
    "elu": Function(r"\operatorname{ELU}", elu, elu_slope),
    "softplus": Function(r"\operatorname{softplus}", softplus, softplus_slope),
    "silu": Function(r"\operatorname{SiLU}", silu, silu_slope),
    "linear": Function(r"\operatorname{id}", np.positive, linear_slope),
    "softmax": Function(r"\operatorname{softmax}", softmax, softmax_slope, softmax_chain),
}
"""The functions that a user can choose for a layer."""

FUNCTIONS: dict[str, Function] = {**ACTIVATIONS, "complement": Function("1-", complement, complement_slope)}
"""The functions that an equation can apply."""
