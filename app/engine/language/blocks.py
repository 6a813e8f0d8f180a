"""Convolution, pooling and layer norm, as windows, products and folds. None of them needs a derivative of its own.

The arguments and defaults are those of `torch.nn.functional`. A plain vector or matrix is a signal, image or kernel of
one channel.
"""

from collections.abc import Callable
from math import inf, prod
from typing import Any

from ..arrays import Shape
from ..moves import Window
from ..structures import Node
from .builder import Builder, both
from .mistakes import Mistake, enforce, spelled


def for_each_axis(build: Builder, given: Any, axes: int, name: str, least: int = 1) -> Shape:
    found = build.wholes(given)
    if len(found) not in (1, axes) or min(found) < least:
        raise Mistake("window_option", name=name, least=least, axes=axes)
    return found * (axes // len(found))


def windows_of(build: Builder, a: Node, size: Shape, stride: Any, padding: Any, dilation: Any, fill: float) -> Node:
    """`[…, *place of the window, *place within it]`"""
    axes = len(size)
    if len(a.shape) < axes:
        raise Mistake("window_axes", axes=axes, shape=spelled(a.shape))
    stride, dilation = for_each_axis(build, stride, axes, "stride"), for_each_axis(build, dilation, axes, "dilation")
    reach = [(length - 1) * gap for length, gap in zip(size, dilation, strict=True)]
    if padding == "same" and max(stride) == 1:
        pads = tuple((length // 2, length - length // 2) for length in reach)
    else:
        pads = tuple(
            (pad, pad) for pad in for_each_axis(build, 0 if padding == "valid" else padding, axes, "padding", 0)
        )
    padded = [length + sum(pad) for length, pad in zip(a.shape[-axes:], pads, strict=True)]
    enforce("entries", build.entries + prod(a.shape[:-axes]) * prod(padded))
    places = [(length - far - 1) // step + 1 for length, far, step in zip(padded, reach, stride, strict=True)]
    if min(places) < 1:
        raise Mistake("window_size", **both(a.shape[-axes:], size))
    window = Window(size, stride, pads, dilation, fill)
    return build.read("window", window, [a], (*a.shape[:-axes], *places, *size), traced=False)


def convolution(axes: int) -> Callable[..., Node]:
    def convolve(
        build: Builder, input: Any, weight: Any, bias: Any = None, stride: Any = 1, padding: Any = 0, dilation: Any = 1
    ) -> Node:
        x, kernel = build.node(input), build.node(weight)
        outer, channels = x.shape[:-axes], kernel.shape[:-axes]
        fits = len(x.shape) >= axes <= len(kernel.shape) and len(outer) <= 2 >= len(channels)
        if not fits or (outer[-1:] or (1,)) != (channels[-1:] or (1,)):
            raise Mistake("convolution", **both(x.shape, kernel.shape))
        seen = windows_of(build, x, kernel.shape[-axes:], stride, padding, dilation, 0.0)
        batch, source, channel, place, within = 1, 2, 3, (4, 5)[:axes], (6, 7)[:axes]
        left = (*(batch, source)[2 - len(outer) :], *place, *within)
        right = (*(channel, source)[2 - len(channels) :], *within)
        # With a kernel of one channel, the input's axis of one channel stays.
        result = [label for label in (batch, channel if channel in right else source) if label in left + right]
        if channel not in right and len(channels) == 1:
            result = [label for label in result if label != source]
        found = build.product(seen, left, kernel, right, (*result, *place))
        if bias is None:
            return found
        b = build.node(bias)
        if b.size != (channels[0] if channel in right else 1) or len(b.shape) > 1:
            raise Mistake("convolution_bias", **both(b.shape, kernel.shape))
        return build.apply("add", found, build.reshape(b, (b.size, *[1] * axes) if b.size > 1 else (), traced=False))

    return convolve


def pool(build: Builder, fold: str, axes: int, a: Any, size: Any, stride: Any, padding: Any, dilation: Any) -> Node:
    size = for_each_axis(build, size, axes, "kernel_size")
    pads = for_each_axis(build, padding, axes, "padding", 0)
    if any(2 * pad > length for pad, length in zip(pads, size, strict=True)):
        raise Mistake("pool_padding")
    fill = 0.0 if fold == "mean" else -inf
    seen = windows_of(build, build.node(a), size, size if stride is None else stride, pads, dilation, fill)
    return build.fold(fold, build.reshape(seen, (*seen.shape[:-axes], prod(size)), traced=False), -1)


def max_pool(axes: int) -> Callable[..., Node]:
    return lambda build, input, kernel_size, stride=None, padding=0, dilation=1: pool(
        build, "first_max", axes, input, kernel_size, stride, padding, dilation
    )


def avg_pool(axes: int) -> Callable[..., Node]:
    return lambda build, input, kernel_size, stride=None, padding=0: pool(
        build, "mean", axes, input, kernel_size, stride, padding, 1
    )


def layer_norm(
    build: Builder, input: Any, normalized_shape: Any = None, weight: Any = None, bias: Any = None, eps: Any = 1e-5
) -> Node:
    x, apply = build.node(input), build.apply
    shape = x.shape[-1:] if normalized_shape is None else build.wholes(normalized_shape)
    if not shape or x.shape[-len(shape) :] != shape:
        raise Mistake("layer_norm", **both(x.shape, shape))
    axes = list(range(-len(shape), 0))
    centred = apply("subtract", x, build.fold("mean", x, axes, True))
    found = apply("divide", centred, apply("sqrt", apply("add", build.fold("var", x, axes, True), eps)))
    found = found if weight is None else apply("multiply", found, weight)
    return found if bias is None else apply("add", found, bias)


FUNCTIONS: dict[str, Callable[..., Node]] = {"layer_norm": layer_norm} | {
    f"{name}{axes}d": make(axes)
    for name, make in (("conv", convolution), ("max_pool", max_pool), ("avg_pool", avg_pool))
    for axes in (1, 2)
}
