"""The operations that work entry by entry. This table is the only place where their derivatives are stated.

An entry here is a function of the language at once: it is traced, explained, checked and exported with nothing else
to touch. In TeX and in PyTorch's spelling, #0, #1, … are the arguments; in a slope's TeX, the next is the result.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import log
from typing import Any, NamedTuple

import numpy as np

from . import activations as f
from .activations import LEAK, sigmoid, softplus, weigh
from .arrays import HALF, ONE, ZERO, Array, add, divide, exp, maximum, multiply, put, reciprocal, subtract


class Operand(NamedTuple):
    """A slope that is one of the operation's own numbers: an argument or, after those, the result."""

    position: int


class Formula(NamedTuple):
    tex: str
    compute: Callable[..., Any]
    """(each argument, the result, out)"""


Slope = float | Operand | Formula | None
"""∂result/∂argument. None passes no gradient back."""


def slope_of(slope: Slope, operands: list[Array]) -> Array:
    """`operands` are the arguments and the result, in one shape."""
    if isinstance(slope, Operand):
        return operands[slope.position]
    found = np.empty(operands[-1].shape)
    if isinstance(slope, Formula):
        slope.compute(*operands, found)
        return found
    return put(slope or 0.0, found)


@dataclass(frozen=True)
class Scalar:
    tex: str
    torch: str
    value: Callable[..., Any]
    """(each argument, out)"""
    slopes: tuple[Slope, ...]
    """One for each argument."""
    kink: Callable[..., Array] | None = None
    """From the arguments: a number that is 0 where the slope jumps, and tells the two sides apart by its sign."""
    undefined: Callable[..., Any] | None = None
    """From the arguments: whether they lie outside the operation's domain."""
    from_result: Callable[[Array], Array] | None = None
    """The slope as textbooks give it, from the result alone, if that is not how it is computed here."""
    typed: bool = True
    """Whether equations can call it by name."""


def function(tex: str, torch: str, value: Any, slope: Any, written: str | None = None, **more: Any) -> Scalar:
    """A function of one argument. Its slope is `written` out, or else is its own symbol with a prime."""
    return Scalar(f"{tex}(#0)", torch, value, (Formula(written or f"{tex}'(#0)", slope),), **more)


def activation(name: str, torch: str, value: Any, slope: Any, **more: Any) -> Scalar:
    return function(rf"\operatorname{{{name}}}", torch, value, slope, **more)


def logarithm(tex: str, name: str, base: float) -> Scalar:
    slope, written = lambda x, y, out: reciprocal(x * log(base), out), rf"\frac{{1}}{{#0\cdot \ln({base:g})}}"
    return function(tex, f"torch.{name}(#0)", getattr(np, name), slope, written, undefined=not_positive)


def comparison(tex: str, sign: str, compare: np.ufunc) -> Scalar:
    """1 where it holds, and 0 elsewhere."""
    return Scalar(f"[#0{tex} #1]", f"(#0 {sign} #1).double()", compare, (None, None), kink=subtract, typed=False)


def chooser(name: str, choose: np.ufunc, wins: np.ufunc, sign: str) -> Scalar:
    """The gradient is routed to the argument that was chosen. In a tie each gets half, as in PyTorch."""
    first = Formula(f"[#0{sign}#1]", lambda a, b, y, out: add(wins(a, b), HALF * (a == b), out))
    second = Formula(f"[#1{sign}#0]", lambda a, b, y, out: add(wins(b, a), HALF * (a == b), out))
    torch = f"torch.{choose.__name__}(#0, #1)"
    return Scalar(rf"\{name}(#0,#1)", torch, lambda a, b, out: choose(a, b, out=out), (first, second), kink=subtract)


def itself(x: Array) -> Array:
    return x


def not_positive(x: Array) -> Any:
    return x <= 0


SCALARS: dict[str, Scalar] = {
    "add": Scalar("(#0+#1)", "#0 + #1", add, (1.0, 1.0)),
    "subtract": Scalar("(#0-#1)", "#0 - #1", subtract, (1.0, -1.0)),
    "multiply": Scalar(r"#0\cdot #1", "#0 * #1", multiply, (Operand(1), Operand(0))),
    "divide": Scalar(
        r"\frac{#0}{#1}",
        "#0 / #1",
        divide,
        (
            Formula(r"\frac{1}{#1}", lambda a, b, y, out: reciprocal(b, out)),
            Formula(r"\left(-\frac{#0}{{#1}^{2}}\right)", lambda a, b, y, out: np.negative(divide(y, b, out), out)),
        ),
        undefined=lambda a, b: b == 0,
    ),
    "power": Scalar(
        "{#0}^{#1}",
        "#0 ** #1",
        np.power,
        (
            Formula(r"#1\cdot {#0}^{#1-1}", lambda a, b, y, out: put(weigh(b, a ** (b - ONE)), out)),
            Formula(r"#2\cdot \ln(#0)", lambda a, b, y, out: put(np.where((a == 0) & (b >= 0), 0, y * np.log(a)), out)),
        ),
        undefined=lambda a, b: ((a < 0) & (b != np.floor(b))) | ((a == 0) & (b < 0)),
    ),
    "square": Scalar("{#0}^{2}", "#0 ** 2", np.square, (Formula(r"2\cdot #0", lambda x, y, out: add(x, x, out)),)),
    "negative": Scalar("(-#0)", "-#0", np.negative, (-1.0,)),
    "linear": Scalar("#0", "#0", np.positive, (1.0,)),
    "detach": Scalar(r"\operatorname{detach}(#0)", "#0.detach()", np.positive, (None,)),
    "sigmoid": function(r"\sigma", "torch.sigmoid(#0)", sigmoid, f.sigmoid_slope, from_result=lambda a: a * (1 - a)),
    "tanh": function(r"\tanh", "torch.tanh(#0)", np.tanh, f.tanh_slope, from_result=lambda a: 1 - a * a),
    "relu": activation("ReLU", "torch.relu(#0)", f.relu, f.relu_slope, kink=itself),
    "leaky_relu": activation(
        "LReLU",
        f"F.leaky_relu(#0, {LEAK})",
        lambda z, out: maximum(z, LEAK * z, out=out),
        lambda z, a, out: maximum(np.sign(z), LEAK, out=out),
        kink=itself,
    ),
    "elu": activation("ELU", "F.elu(#0)", f.elu, lambda z, a, out: exp(np.minimum(z, ZERO), out)),
    # PyTorch takes softplus to be z itself above the threshold, which at its default of 20 is off by 2e-9.
    "softplus": activation("softplus", "F.softplus(#0, threshold=40)", softplus, lambda z, a, out: sigmoid(z, out)),
    "silu": activation(
        "SiLU",
        "F.silu(#0)",
        lambda z, out: multiply(z, sigmoid(z), out),
        lambda z, a, out: add(sigmoid(z), z * f.exact_sigmoid_slope(z), out),
    ),
    "gelu": activation("GELU", "F.gelu(#0)", lambda z, out: multiply(z, f.normal_share(z), out), f.gelu_slope),
    "exp": Scalar("e^{#0}", "torch.exp(#0)", exp, (Operand(1),)),
    "log": function(
        r"\ln", "torch.log(#0)", np.log, lambda x, y, out: reciprocal(x, out), r"\frac{1}{#0}", undefined=not_positive
    ),
    "log2": logarithm(r"\log_{2}", "log2", 2),
    "log10": logarithm(r"\log_{10}", "log10", 10),
    "sqrt": Scalar(
        r"\sqrt{#0}",
        "torch.sqrt(#0)",
        np.sqrt,
        (Formula(r"\frac{1}{2\cdot #1}", lambda x, y, out: divide(HALF, y, out)),),
        undefined=lambda x: x < 0,
    ),
    # The last step of a norm or a standard deviation, which PyTorch gives the slope 0 at 0.
    "root": Scalar(
        r"\sqrt{#0}",
        "torch.sqrt(torch.relu(#0))",
        np.sqrt,
        (Formula(r"\frac{1}{2\cdot #1}", lambda x, y, out: put(np.where(y == 0, 0, HALF / y), out)),),
        kink=itself,
        undefined=lambda x: x < 0,
        typed=False,
    ),
    "sin": function(r"\sin", "torch.sin(#0)", np.sin, lambda x, y, out: np.cos(x, out), r"\cos(#0)"),
    "cos": function(r"\cos", "torch.cos(#0)", np.cos, lambda x, y, out: np.negative(np.sin(x), out), r"(-\sin(#0))"),
    "tan": function(r"\tan", "torch.tan(#0)", np.tan, lambda x, y, out: add(ONE, y * y, out), "(1+{#1}^{2})"),
    "abs": Scalar(
        r"\lvert #0\rvert",
        "torch.abs(#0)",
        np.abs,
        (Formula(r"\operatorname{sign}(#0)", lambda x, y, out: np.sign(x, out)),),
        kink=itself,
    ),
    "sign": Scalar(r"\operatorname{sign}(#0)", "torch.sign(#0)", np.sign, (None,), kink=itself),
    "maximum": chooser("max", np.maximum, np.greater, ">"),
    "minimum": chooser("min", np.minimum, np.less, "<"),
    "clamp": Scalar(
        r"\operatorname{clamp}(#0,#1,#2)",
        "torch.clamp(#0, #1, #2)",
        lambda x, low, high, out: np.clip(x, low, high, out=out),
        (
            Formula(r"[#1\le #0\le #2]", lambda x, low, high, y, out: put((low <= x) & (x <= high), out)),
            Formula("[#0<#1]", lambda x, low, high, y, out: put((x < low) & (low < high), out)),
            Formula("[#0>#2]", lambda x, low, high, y, out: put((x > high) | (high < low), out)),
        ),
        kink=lambda x, low, high: (x - low) * (high - x),
    ),
    "where": Scalar(
        r"\operatorname{where}(#0,#1,#2)",
        "torch.where(#0 != 0, #1, #2)",
        lambda holds, a, b, out: put(np.where(holds, a, b), out),
        (
            None,
            Formula(r"[#0\ne 0]", lambda holds, a, b, y, out: put(holds != 0, out)),
            Formula("[#0=0]", lambda holds, a, b, y, out: put(holds == 0, out)),
        ),
        kink=lambda holds, a, b: holds,
    ),
    "greater": comparison(">", ">", np.greater),
    "less": comparison("<", "<", np.less),
    "greater_equal": comparison(r"\ge", ">=", np.greater_equal),
    "less_equal": comparison(r"\le", "<=", np.less_equal),
    "equal": comparison("=", "==", np.equal),
    "not_equal": comparison(r"\ne", "!=", np.not_equal),
}


def share(tex: str, torch: str, value: Any, *slopes: Slope, **more: Any) -> Scalar:
    return Scalar(tex, torch, value, slopes, typed=False, **more)


def half_square(y: Array, target: Array, out: Array) -> Array:
    return multiply(np.square(subtract(y, target, out), out), HALF, out)


def binary_entropy(y: Array, target: Array, z: Array, out: Array) -> Array:
    return add(target * softplus(-z), (ONE - target) * softplus(z), out)


BINARY_ENTROPY = r"[-#1\cdot \ln(#0)-(1-#1)\cdot \ln(1-#0)]"
WITH_LOGITS = 'F.binary_cross_entropy_with_logits(#2, #1, reduction="none")'

# One output's share of a built-in loss, from that output and its target.
SCALARS |= {
    "half_squared_error": share(
        r"\tfrac{1}{2}(#0-#1)^2",
        "0.5 * (#0 - #1) ** 2",
        half_square,
        Formula("(#0-#1)", lambda y, t, c, out: subtract(y, t, out)),
        None,
    ),
    "squared_error": share(
        "(#0-#1)^2",
        "(#0 - #1) ** 2",
        lambda y, t, out: np.square(subtract(y, t, out), out),
        Formula(r"2\cdot (#0-#1)", lambda y, t, c, out: add(subtract(y, t, out), out, out)),
        None,
    ),
    "absolute_error": share(
        r"\lvert #0-#1\rvert",
        "(#0 - #1).abs()",
        lambda y, t, out: np.abs(y - t, out),
        Formula(r"\operatorname{sign}(#0-#1)", lambda y, t, c, out: np.sign(y - t, out)),
        None,
        kink=subtract,
    ),
    "cross_entropy": share(
        r"[-#1\cdot \ln(#0)]",
        "-#1 * torch.log(#0)",
        lambda y, t, out: put(weigh(-t, np.log(y)), out),
        Formula(r"\left(-\frac{#1}{#0}\right)", lambda y, t, c, out: put(weigh(-t, 1 / y), out)),
        None,
    ),
    # The third argument is the z of y = σ(z), which still has its digits when y has rounded to 0 or 1.
    "binary_cross_entropy": share(
        BINARY_ENTROPY,
        WITH_LOGITS,
        binary_entropy,
        Formula(
            r"\left(\frac{1-#1}{1-#0}-\frac{#1}{#0}\right)",
            lambda y, t, z, c, out: subtract(weigh(1 - t, 1 + exp(z)), weigh(t, 1 + exp(-z)), out),
        ),
        None,
        None,
    ),
}

# A logarithm taken together with the sigmoid p = σ(z) before it; see `language/stability.py`.
SCALARS |= {
    "binary_cross_entropy_from_z": share(
        BINARY_ENTROPY,
        WITH_LOGITS,
        binary_entropy,
        None,
        None,
        Formula("(#0-#1)", lambda y, t, z, c, out: subtract((ONE - t) * sigmoid(z), t * sigmoid(-z), out)),
    ),
    "log_sigmoid": share(
        r"\ln(#1)",
        "F.logsigmoid(#0)",
        lambda z, p, out: np.negative(softplus(-z), out),
        Formula("(1-#1)", lambda z, p, y, out: sigmoid(-z, out)),
        None,
    ),
    "log_complement": share(
        r"\ln(1-#1)",
        "F.logsigmoid(-#0)",
        lambda z, p, out: np.negative(softplus(z), out),
        Formula("(-#1)", lambda z, p, y, out: np.negative(p, out)),
        None,
    ),
}

ACTIVATIONS = ("sigmoid", "tanh", "relu", "leaky_relu", "elu", "softplus", "silu", "linear", "softmax")
"""The functions that a user can choose for a built-in layer."""
