"""PyTorch's arithmetic, activations and reductions. A rule's arguments are named as in the operation's schema."""

from collections.abc import Callable
from dataclasses import replace
from math import inf, isclose, isfinite
from typing import Any

import numpy as np

from ...engine.activations import LEAK
from ...engine.arrays import Shape
from ...engine.scalars import ACTIVATIONS
from .tensors import Tensor, along, fold, matmul, permute, pointwise, reshape, tensor
from .terms import COMPARISON, POWER, PRODUCT, SUM, MixesSamples, Unsupported, is_constant

Rule = Callable[..., Any]


def activated(name: str, a: Tensor, found: Tensor | None = None) -> Tensor:
    """A dense layer or a convolution takes in the activation that follows it."""
    found = found or pointwise(f"{name}({{0}})", a)
    for offer in a.term.offers:
        known = name in ACTIVATIONS if offer.layer["type"] == "dense" else name != "softmax"
        if known and offer.layer.get("activation") == "linear":
            found.term.offer(replace(offer, layer=offer.layer | {"activation": name}))
    return found


def softmax(a: Tensor, dim: int) -> Tensor:
    found = along("softmax", a, dim).called("A" * (a.term.name == "S"))
    return activated("softmax", a, found) if found.term.kind == "pointwise" else found


def is_causal(mask: Any, scores: Tensor, seen: float, hidden: float) -> bool:
    if not isinstance(mask, Tensor) or not is_constant(mask.term) or min(mask.ndim, scores.ndim) < 2:
        return False
    if scores.batch and scores.batch.axis >= scores.ndim - 2:
        return False
    fits = mask.shape[-2:] == scores.shape[-2:] and np.broadcast_shapes(mask.shape, scores.shape) == scores.shape
    return fits and bool(np.all(mask.term.array == np.where(np.tri(mask.shape[-2], mask.shape[-1]), seen, hidden)))


def causal(scores: Tensor) -> Tensor:
    found = pointwise("causal({0})", scores).called("S")
    found.term.kind = "causal"
    return found


def scaled(a: Any, factor: float) -> Any:
    return a if factor == 1 else multiply(factor, a)


def pooling(found: Tensor, *operands: Any) -> Tensor:
    """Losses may be added and scaled, and are then still a sum or mean over the samples."""
    kinds = {one.pooled for one in operands if isinstance(one, Tensor)} - {None}
    if len(kinds) > 1 or (kinds and found.batch):
        raise MixesSamples
    if not kinds:
        return found
    return Tensor(replace(found.term, shape=()), found.shape, None, kinds.pop())


def adding(sign: str) -> Rule:
    def add(a: Any, other: Any, alpha: float = 1) -> Tensor:
        if sign == "+" and is_causal(other, a, 0, -inf):
            return causal(a)
        kinds = {tensor(one).pooled for one in (a, other)}
        if kinds == {"sum", None}:
            raise MixesSamples
        return pooling(pointwise(f"{{0:3}} {sign} {{1:2}}", a, scaled(other, alpha), level=SUM), a, other)

    return add


add, subtract = adding("+"), adding("-")


def as_mean(total: Any, divisor: float, samples: int) -> Tensor | None:
    """A sum over the samples that is divided by a multiple of their number, as in 1/(2m) Σ, is a mean in any batch."""
    rest = round(divisor / samples) if samples and isfinite(divisor) else 0
    if tensor(total).pooled != "sum" or not rest or not isclose(rest * samples, divisor):
        return None
    mean = Tensor(total.term, total.shape, None, "mean")
    return scaled(mean, rest) if abs(rest) == 1 else divide(mean, rest)


def multiply(a: Any, other: Any, mean_over: int = 0) -> Tensor:
    if tensor(a).pooled and tensor(other).pooled:
        raise MixesSamples
    if isinstance(other, int | float) and other and (mean := as_mean(a, 1 / other, mean_over)):
        return mean
    return pooling(pointwise("{0:2} * {1:1}", a, other, level=PRODUCT), a, other)


def divide(a: Any, other: Any, rounding_mode: str | None = None, mean_over: int = 0) -> Tensor:
    if rounding_mode:
        raise Unsupported("rounding_mode")
    if isinstance(other, int | float) and (mean := as_mean(a, other, mean_over)):
        return mean
    if tensor(other).pooled:
        raise MixesSamples
    return pooling(pointwise("{0:2} / {1:1}", a, other, level=PRODUCT), a)


def leaky_relu(a: Tensor, negative_slope: float) -> Tensor:
    plain = negative_slope == LEAK
    return activated("leaky_relu", a) if plain else pointwise("leaky_relu({0}, {1})", a, negative_slope)


def prelu(a: Tensor, weight: Tensor) -> Tensor:
    slopes = reshape(weight, (*weight.shape, *[1] * (a.ndim - 2)))
    return pointwise("where({0:3} > 0, {0}, {1:2} * {0:1})", a, slopes)


def softplus(a: Tensor, beta: float, threshold: float) -> Tensor:
    if beta == 1 and threshold >= 20:
        return activated("softplus", a)
    return pointwise("where({1} * {0:1} > {2}, {0}, softplus({1} * {0:1}) / {1})", a, beta, threshold)


def clamp(a: Tensor, min: Any = None, max: Any = None) -> Tensor:
    return pointwise("clamp({0}, {1}, {2})", a, -inf if min is None else min, inf if max is None else max)


def masked_fill(a: Tensor, mask: Tensor, value: Any) -> Tensor:
    return (
        causal(a) if value == -inf and is_causal(mask, a, 0, 1) else pointwise("where({0}, {1}, {2})", mask, value, a)
    )


def extreme(name: str) -> Rule:
    def choose(a: Tensor, other: Any = None, dim: Any = None, keepdim: bool = False) -> Any:
        if other is not None:
            return pointwise(f"{name}({{0}}, {{1}})", a, other)
        found = fold(name, a, dim, keepdim)
        return found if dim is None else [found, Unsupported("indices")]

    return choose


def folding(name: str) -> Rule:
    return lambda a, dim=None, keepdim=False: fold(name, a, dim, keepdim)


def spread(name: str) -> Rule:
    def of(a: Tensor, dim: Any = None, unbiased: bool = True, correction: Any = None, keepdim: bool = False) -> Tensor:
        fewer = int(unbiased if correction is None else correction)
        return fold(name, a, dim, keepdim, f", ddof={fewer}" * bool(fewer))

    return of


def norm(a: Tensor, ord: Any = None, p: Any = None, dim: Any = None, keepdim: bool = False) -> Tensor:
    if (order := next((one for one in (ord, p) if one is not None), 2)) not in (1, 2):
        raise Unsupported(f"ord={order}")
    return fold("norm", a, dim, keepdim) if order == 2 else fold("sum", pointwise("abs({0})", a), dim, keepdim)


def weight_norm(v: Tensor, g: Tensor, dim: int) -> Tensor:
    return divide(multiply(g, v), fold("norm", v, [axis for axis in range(v.ndim) if axis != dim], True))


def cosine_similarity(a: Tensor, x2: Tensor, dim: int, eps: float) -> Tensor:
    first, second = (divide(one, clamp(fold("norm", one, dim, True), eps)) for one in (a, x2))
    return fold("sum", multiply(first, second), dim)


def logsumexp(a: Tensor, dim: Any, keepdim: bool, shape: Shape) -> Tensor:
    top = pointwise("detach({0})", fold("max", a, dim, True))
    total = fold("sum", pointwise("exp({0:3} - {1:2})", a, top), dim, True)
    return reshape(pointwise("{0:3} + log({1})", top, total, level=SUM), shape)


def einsum(equation: str, tensors: list[Tensor]) -> Tensor:
    if "." in equation or "->" not in equation:
        raise Unsupported(equation)
    left, kept = equation.replace(" ", "").split("->")
    letters, product = list(dict.fromkeys(kept + left.replace(",", ""))), None
    for own, one in zip(left.split(","), tensors, strict=True):
        if len(set(own)) < len(own):
            raise Unsupported(equation)
        ordered = permute(one, [own.index(letter) for letter in letters if letter in own])
        wide = reshape(ordered, tuple(one.shape[own.index(letter)] if letter in own else 1 for letter in letters))
        product = wide if product is None else multiply(product, wide)
    assert product is not None
    return fold("sum", product, range(len(kept), len(letters))) if len(letters) > len(kept) else product


def comparing(sign: str) -> Rule:
    return lambda a, other: pointwise(f"{{0:3}} {sign} {{1:3}}", a, other, level=COMPARISON)


def of_one(form: str, level: int = 0) -> Rule:
    return lambda a: pointwise(form, a, level=level)


def activation(name: str) -> Rule:
    return lambda a: activated(name, a)


SIGNS = {"gt": ">", "lt": "<", "ge": ">=", "le": "<=", "eq": "==", "ne": "!="}
SAME_NAME = ("exp", "log", "log2", "log10", "sqrt", "square", "sin", "cos", "tan", "abs", "sign", "detach")
SELU = "1.0507009873554805 * where({0:3} > 0, {0}, 1.6732632423543772 * elu({0}))"

OF_LOSSES: dict[str, Rule] = {
    "add": add,
    "sub": subtract,
    "rsub": lambda a, other, alpha=1: subtract(other, a, alpha),
    "mul": multiply,
    "div": divide,
    "neg": lambda a: pooling(pointwise("-{0:1}", a, level=PRODUCT), a),
}
"""The rules that take a sum or a mean over the samples too."""

RULES: dict[str, Rule] = {
    **OF_LOSSES,
    **{name: of_one(f"{name}({{0}})") for name in SAME_NAME},
    **{name: activation(name) for name in ("relu", "sigmoid", "tanh", "silu")},
    **{name: comparing(sign) for name, sign in SIGNS.items()},
    **dict.fromkeys(("logical_not", "bitwise_not"), of_one("{0:3} == 0", COMPARISON)),
    **dict.fromkeys(("logical_and", "__and__", "bitwise_and"), multiply),
    **dict.fromkeys(("logical_or", "__or__", "bitwise_or", "maximum"), extreme("max")),
    **dict.fromkeys(("clamp", "clip", "clamp_min", "clamp_max"), clamp),
    **dict.fromkeys(("linalg_vector_norm", "linalg_norm", "norm"), norm),
    **dict.fromkeys(("softmax", "special_softmax"), softmax),
    "log_softmax": lambda a, dim: along("log_softmax", a, dim),
    "pow": lambda a, exponent: pointwise("{0:0}^{1:0}", a, exponent, level=POWER),
    "rsqrt": of_one("1 / sqrt({0})", PRODUCT),
    "reciprocal": of_one("1 / {0:1}", PRODUCT),
    "log1p": of_one("log(1 + {0:2})"),
    "expm1": of_one("exp({0}) - 1", SUM),
    "sinh": of_one("(exp({0}) - exp(-{0:1})) / 2", PRODUCT),
    "cosh": of_one("(exp({0}) + exp(-{0:1})) / 2", PRODUCT),
    "log_sigmoid": of_one("log(sigmoid({0}))"),
    "mish": of_one("{0:2} * tanh(softplus({0}))", PRODUCT),
    "selu": of_one(SELU, PRODUCT),
    "relu6": of_one("where({0:3} < 6, relu({0}), 6)"),
    "hardsigmoid": of_one("clamp({0:2} / 6 + 0.5, 0, 1)"),
    "hardswish": of_one("{0:2} * clamp({0:2} / 6 + 0.5, 0, 1)", PRODUCT),
    "hardtanh": lambda a, min_val, max_val: pointwise(
        "where({0:3} > {1}, where({0:3} < {2}, {0}, {2}), {1})", a, min_val, max_val
    ),
    "elu": lambda a, alpha: (
        activated("elu", a) if alpha == 1 else pointwise("where({0:3} > 0, {0}, {1} * elu({0}))", a, alpha)
    ),
    "gelu": lambda a, approximate: (
        activated("gelu", a) if approximate == "none" else pointwise('gelu({0}, approximate="tanh")', a)
    ),
    "leaky_relu": leaky_relu,
    "prelu": prelu,
    "softplus": softplus,
    "where": lambda condition, self, other: pointwise("where({0}, {1}, {2})", condition, self, other),
    "masked_fill": masked_fill,
    "max": extreme("max"),
    "min": extreme("min"),
    "minimum": extreme("min"),
    "amax": folding("max"),
    "amin": folding("min"),
    "sum": folding("sum"),
    "mean": folding("mean"),
    "var": spread("var"),
    "std": spread("std"),
    "logsumexp": logsumexp,
    "cosine_similarity": cosine_similarity,
    "pairwise_distance": lambda a, x2, p, eps, keepdim: norm(add(subtract(a, x2), eps), p, dim=-1, keepdim=keepdim),
    "_weight_norm": weight_norm,
    "einsum": einsum,
    "matmul": matmul,
    "mm": lambda a, mat2: matmul(a, mat2),
    "bmm": lambda a, mat2: matmul(a, mat2),
    "mv": lambda a, vec: matmul(a, vec),
    "dot": lambda a, tensor: matmul(a, tensor),
    "outer": lambda a, vec2: multiply(reshape(a, (*a.shape, 1)), vec2),
    "addmm": lambda a, mat1, mat2, beta, alpha: add(scaled(matmul(mat1, mat2), alpha), scaled(a, beta)),
    "baddbmm": lambda a, batch1, batch2, beta, alpha: add(scaled(matmul(batch1, batch2), alpha), scaled(a, beta)),
}
