"""The operations behind PyTorch's layers. Each is written out, and offers the built-in layer that does the same."""

from math import inf, prod
from typing import Any

import numpy as np

from ...engine.arrays import Shape
from .arithmetic import Rule, add, causal, is_causal, multiply, softmax
from .arranging import look_up, pad
from .tensors import Batch, Tensor, fold, for_one_sample, join, made, matmul, pointwise, reshape, swap, take, tensor
from .terms import PRODUCT, Offer, Piece, Term, Unsupported, is_constant


def offered(found: Tensor, a: Tensor, layer: dict[str, Any], stepwise: bool = False, **given: Tensor | None) -> Tensor:
    pieces = {name: Piece(one.term) for name, one in given.items() if one}
    found.term.offer(Offer(a.term, layer, pieces, stepwise))
    return found


def linear(a: Tensor, weight: Tensor, bias: Tensor | None, samples: int = 1) -> Tensor:
    if is_constant(a.term) and not a.batch and a.ndim == 2 and a.shape[0] == samples:
        # A first state, such as zeros(B, H).
        a = Tensor(for_one_sample(a, a.shape, Batch(0, samples)), a.shape, Batch(0, samples))
    a.axis(-1)
    if len(a.term.shape) == 1 and not weight.batch:
        found = made("{0:2} @ {1:1}", [weight.term, a.term], (*a.shape[:-1], *weight.shape[:-1]), a.batch, PRODUCT)
    else:
        found = matmul(a, swap(weight))
    found = add(found, bias) if bias else found
    layer = {"type": "dense", "activation": "linear", "bias": bool(bias)}
    return offered(found, a, layer, len(a.term.shape) > 1, W=weight, b=bias) if weight.ndim == 2 else found


def short(lengths: Any) -> Any:
    return lengths if isinstance(lengths, str | int) else lengths[0] if len(set(lengths)) == 1 else tuple(lengths)


def spelled(options: dict[str, Any], **defaults: Any) -> str:
    return "".join(f", {name}={value!r}" for name, value in options.items() if value != defaults.get(name))


def convolution(axes: int) -> Rule:
    def convolve(
        a: Tensor, weight: Tensor, bias: Any, stride: Any, padding: Any, dilation: Any, groups: int, shape: Shape
    ) -> Tensor:
        for dim in range(-axes - 1, 0):
            a.axis(dim)
        options = {"stride": short(stride), "padding": short(padding), "dilation": short(dilation)}
        more = spelled(options | {"groups": groups}, stride=1, padding=0, dilation=1, groups=1)
        form = f"conv{axes}d({{0}}, {{1}}{', {2}' * bool(bias)}{more})"
        found = made(form, [one.term for one in (a, weight, bias) if one], shape, a.batch)
        layer = {"type": f"conv{axes}d", **options, "activation": "linear", "bias": bool(bias)}
        return offered(found, a, layer, W=weight, b=bias) if groups == 1 and len(a.term.shape) == axes + 1 else found

    return convolve


def transposed_convolution(axes: int) -> Rule:
    def convolve(
        a: Tensor, weight: Tensor, bias: Any, stride: Any, padding: Any, dilation: Any, groups: int, shape: Shape
    ) -> Tensor:
        """A convolution, with the kernel turned round, of the input with zeros between its entries."""
        if groups > 1:
            raise Unsupported(f"groups={groups}")
        for at, dim in enumerate(range(a.ndim - axes, a.ndim)):
            reach = dilation[at % len(dilation)] * (weight.shape[2 + at] - 1)
            length, places = a.shape[dim], np.arange(shape[dim] + reach) - reach + padding[at % len(padding)]
            source, between = np.divmod(places, stride[at % len(stride)])
            source[(between > 0) | (source < 0) | (source >= length)] = length
            a = look_up(pad(a, [0, 0] * (axes - 1 - at) + [0, 1]), dim, tensor(source))
        swapped = swap(weight, 0, 1)
        turned = made(f"flip({{0}}, {list(range(2, 2 + axes))})", [swapped.term], swapped.shape, None)
        found: Tensor = convolution(axes)(a, turned, bias, 1, 0, dilation, 1, shape)
        return found

    return convolve


def pooling(name: str, axes: int) -> Rule:
    def pool(
        a: Tensor,
        kernel_size: Any,
        shape: Shape,
        stride: Any = (),
        padding: Any = 0,
        dilation: Any = 1,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        divisor_override: int | None = None,
    ) -> Tensor:
        for dim in range(-axes, 0):
            a.axis(dim)
        size = short(kernel_size)
        options = {"stride": short(stride or size), "padding": short(padding)}
        options |= {"dilation": short(dilation)} if name == "max_pool" else {}
        rare = {"ceil_mode": ceil_mode, "count_include_pad": count_include_pad, "divisor_override": divisor_override}
        unusual = spelled(rare, ceil_mode=False, count_include_pad=True)
        more = spelled(options, stride=size, padding=0, dilation=1) + unusual
        found = made(f"{name}{axes}d({{0}}, {size}{more})", [a.term], shape, a.batch)
        layer = {"type": name, "kernel_size": [size] * axes if isinstance(size, int) else size, **options}
        return found if unusual or len(a.term.shape) > axes + 1 else offered(found, a, layer)

    return pool


def adaptive(name: str, axes: int) -> Rule:
    def pool(a: Tensor, shape: Any) -> Any:
        out = shape[0] if name == "max" else shape
        pairs = list(zip(a.shape[-axes:], out[-axes:], strict=True))
        if all(length % count == 0 for length, count in pairs):
            a = pooling(f"{name}_pool", axes)(a, [length // count for length, count in pairs], out)
        else:
            for dim, (length, count) in enumerate(pairs, -axes):
                spans = (slice(at * length // count, -(-(at + 1) * length // count)) for at in range(count))
                parts = [fold(name.replace("avg", "mean"), take(a, dim, span), dim, True) for span in spans]
                a = join("concat", parts, dim)
        return [a, Unsupported("indices")] if name == "max" else a

    return pool


def embedding(weight: Tensor, indices: Tensor, padding_idx: int) -> Tensor:
    if padding_idx < 0:
        return offered(look_up(weight, 0, indices), indices, {"type": "embedding"}, True, E=weight)
    padding = (np.arange(weight.shape[0]) == padding_idx)[:, None]
    return look_up(pointwise("where({0}, detach({1}), {1})", padding, weight), 0, indices)


def affine(n: Tensor, weight: Tensor | None, bias: Tensor | None, trailing: int = 0) -> Tensor:
    for given, apply in ((weight, multiply), (bias, add)):
        n = apply(n, reshape(given, (*given.shape, *[1] * trailing))) if given else n
    return n


def layer_norm(a: Tensor, normalized_shape: list[int], weight: Any, bias: Any, eps: float) -> Tensor:
    a.axis(-len(normalized_shape)), a.axis(-1)
    given = {name: one.term for name, one in (("weight", weight), ("bias", bias)) if one}
    named = "".join(f", {f'{name}=' * (not weight)}{{{at}}}" for at, name in enumerate(given, 1))
    size = normalized_shape[0] if len(normalized_shape) == 1 else tuple(normalized_shape)
    form = f"layer_norm({{0}}, {size}{named}{spelled({'eps': eps}, eps=1e-5)})"
    found = made(form, [a.term, *given.values()], a.shape, a.batch)
    layer = {"type": "layer_norm", "normalized_shape": normalized_shape, "eps": eps}
    layer |= {"elementwise_affine": bool(weight), "bias": bool(bias)}
    stepwise = len(a.term.shape) > len(normalized_shape)
    return found if bias and not weight else offered(found, a, layer, stepwise, gamma=weight, beta=bias)


def normalised(a: Tensor, mean: Tensor, variance: Tensor, eps: float) -> Tensor:
    return pointwise("({0:3} - {1:2}) / sqrt({2:3} + {3})", a, mean, variance, eps, level=PRODUCT).called("n")


def batch_norm(
    a: Tensor, weight: Any, bias: Any, running_mean: Any, running_var: Any, training: bool, momentum: float, eps: float
) -> Tensor:
    axes = tuple(axis for axis in range(len(a.term.shape)) if axis != a.axis(1))
    over = f", axis={axes[0] if len(axes) == 1 else axes}" if axes else ""

    def statistic(name: str, kept: Tensor | None) -> Tensor:
        if training:
            follows = f", running={{1}}{spelled({'momentum': momentum}, momentum=0.1)}" if kept else ""
            term = Term(
                f"batch_{name}({{0}}{over}{follows})", tuple(one.term for one in (a, kept) if one), a.shape[1:2]
            )
            kept = Tensor(term.called("mu" if name == "mean" else "v"), term.shape)
        assert kept is not None
        return reshape(kept, (a.shape[1], *[1] * (a.ndim - 2)))

    n = normalised(a, statistic("mean", running_mean), statistic("var", running_var), eps)
    found = affine(n, weight, bias, a.ndim - 2)
    if not running_mean or a.dropped != 0 or a.ndim > 4 or bool(weight) != bool(bias):
        return found
    layer = {"type": "batch_norm", "eps": eps, "momentum": momentum, "affine": bool(weight), "training": training}
    return offered(found, a, layer, gamma=weight, beta=bias, running_mean=running_mean, running_var=running_var)


def group_norm(a: Tensor, num_groups: int, weight: Any, bias: Any, eps: float) -> Tensor:
    groups = reshape(a, (a.shape[0], num_groups, prod(a.shape[1:]) // num_groups))
    n = normalised(groups, fold("mean", groups, -1, True), fold("var", groups, -1, True), eps)
    return affine(reshape(n, a.shape), weight, bias, a.ndim - 2)


def instance_norm(a: Tensor, weight: Any, bias: Any, running_mean: Any, eps: float) -> Tensor:
    if running_mean:
        raise Unsupported("track_running_stats=True")
    return group_norm(a, a.shape[1], weight, bias, eps)


def rms_norm(a: Tensor, normalized_shape: list[int], weight: Any, eps: float | None) -> Tensor:
    square = fold("mean", pointwise("square({0})", a), range(-len(normalized_shape), 0), True)
    small = np.finfo(float).eps if eps is None else eps
    return affine(pointwise("{0:2} / sqrt({1:3} + {2})", a, square, small, level=PRODUCT), weight, None)


def dropout(a: Tensor, p: float, train: bool) -> Tensor:
    if not (train and p):
        return a
    return offered(pointwise(f"dropout({{0}}, {p!r})", a), a, {"type": "dropout", "p": p}, True)


def feature_dropout(a: Tensor, p: float, train: bool) -> Tensor:
    """One draw for each channel."""
    if not (train and p):
        return a
    return multiply(a, pointwise(f"dropout_mask({{0}}, {p!r})", fold("mean", a, range(2, a.ndim), True)))


def attention(
    query: Tensor, key: Tensor, value: Tensor, attn_mask: Any, dropout_p: float, masks: bool, **options: Any
) -> Tensor:
    scores = matmul(query.called("Q"), swap(key.called("K"), -2, -1))
    if options["scale"] is None:
        scores = pointwise("{0:2} / sqrt({1})", scores, query.shape[-1], level=PRODUCT)
    else:
        scores = multiply(scores, options["scale"])
    if options["is_causal"] or (masks and is_causal(attn_mask, scores, 1, 0)):
        scores = causal(scores)
    elif attn_mask:
        scores = pointwise("where({0}, {1}, {2})", attn_mask, scores, -inf) if masks else add(scores, attn_mask)
    weights = softmax(scores.called("S"), -1).called("A")
    return matmul(dropout(weights, dropout_p, True), value.called("V")).called("Z")


RULES: dict[str, Rule] = {
    "linear": linear,
    "embedding": embedding,
    "layer_norm": layer_norm,
    "batch_norm": batch_norm,
    "group_norm": group_norm,
    "instance_norm": instance_norm,
    "rms_norm": rms_norm,
    "dropout": dropout,
    "feature_dropout": feature_dropout,
    "scaled_dot_product_attention": attention,
    **{f"conv{axes}d": convolution(axes) for axes in (1, 2)},
    **{f"conv_transpose{axes}d": transposed_convolution(axes) for axes in (1, 2)},
    **{f"{name}_pool{axes}d": pooling(f"{name}_pool", axes) for name in ("max", "avg") for axes in (1, 2)},
    **{f"adaptive_{name}_pool{axes}d": adaptive(name, axes) for name in ("max", "avg") for axes in (1, 2)},
}
