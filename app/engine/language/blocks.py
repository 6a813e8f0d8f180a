"""Convolution, pooling and layer norm, as windows, products and folds. None of them needs a derivative of its own.

The arguments and defaults are those of `torch.nn.functional`. A plain vector or matrix is a signal, image or kernel of
one channel.
"""

from collections.abc import Callable
from math import inf, prod
from typing import Any

import numpy as np

from ..arrays import Shape
from ..moves import Window
from ..structures import Node
from .builder import Builder, both, truth
from .mistakes import Mistake, enforce, spelled


def for_each_axis(build: Builder, given: Any, axes: int, name: str, least: int = 1) -> Shape:
    found = build.wholes(given)
    if len(found) not in (1, axes) or min(found) < least:
        raise Mistake("window_option", name=name, least=least, axes=axes)
    return found * (axes // len(found))


def window_for(build: Builder, a: Node, size: Shape, stride: Any, padding: Any, dilation: Any, fill: float) -> Window:
    axes = len(size)
    if len(a.shape) < axes:
        raise Mistake("window_axes", axes=axes, shape=spelled(a.shape))
    stride, dilation = for_each_axis(build, stride, axes, "stride"), for_each_axis(build, dilation, axes, "dilation")
    if padding == "same" and max(stride) == 1:
        reach = [(length - 1) * gap for length, gap in zip(size, dilation, strict=True)]
        return Window(size, stride, tuple((far // 2, far - far // 2) for far in reach), dilation, fill)
    if isinstance(padding, str) and padding != "valid":
        raise Mistake("padding")
    pads = for_each_axis(build, 0 if padding == "valid" else padding, axes, "padding", 0)
    return Window(size, stride, tuple((pad, pad) for pad in pads), dilation, fill)


def room_for(window: Window, a: Node) -> list[int]:
    """How far the window can move along each axis."""
    along = zip(a.shape[-len(window.size) :], window.padding, window.size, window.dilation, strict=True)
    return [length + sum(pads) - (size - 1) * gap - 1 for length, pads, size, gap in along]


def windows_of(build: Builder, a: Node, window: Window) -> Node:
    """`[…, *place of the window, *place within it]`"""
    outer, inner = a.shape[: -len(window.size)], a.shape[-len(window.size) :]
    padded = [length + sum(pads) for length, pads in zip(inner, window.padding, strict=True)]
    enforce("entries", build.entries + prod(outer) * prod(padded))
    places = [room // step + 1 for room, step in zip(room_for(window, a), window.stride, strict=True)]
    if min(places) < 1:
        reach = tuple((size - 1) * gap + 1 for size, gap in zip(window.size, window.dilation, strict=True))
        raise Mistake("window_size", **both(inner, reach))
    return build.read("window", window, [a], (*outer, *places, *window.size), traced=False)


BATCH, GROUP, SOURCE, CHANNEL, PLACE, WITHIN = 1, 2, 3, 4, (5, 6), (7, 8)
"""The labels of a convolution's axes. `SOURCE` is the input's channel, and `CHANNEL` the output's."""


def convolution(axes: int) -> Callable[..., Node]:
    def convolve(
        build: Builder,
        input: Any,
        weight: Any,
        bias: Any = None,
        stride: Any = 1,
        padding: Any = 0,
        dilation: Any = 1,
        groups: Any = 1,
    ) -> Node:
        x, kernel, groups = build.node(input), build.node(weight), build.whole(groups)
        outer, channels = x.shape[:-axes], kernel.shape[:-axes]
        outputs, sources = (1, 1, *channels)[-2:]
        fits = len(x.shape) >= axes <= len(kernel.shape) and len(outer) <= 2 >= len(channels)
        if not fits or (1, *outer)[-1] != sources * groups or outputs % groups:
            raise Mistake("convolution", **both(x.shape, kernel.shape))
        seen = windows_of(build, x, window_for(build, x, kernel.shape[-axes:], stride, padding, dilation, 0.0))
        found = in_groups(build, seen, kernel, groups) if groups > 1 else slid(build, seen, kernel, axes)
        if bias is None:
            return found
        b = build.node(bias)
        if b.size != outputs or len(b.shape) > 1:
            raise Mistake("convolution_bias", **both(b.shape, kernel.shape))
        return build.apply("add", found, build.reshape(b, (b.size, *[1] * axes) if b.size > 1 else (), traced=False))

    return convolve


def slid(build: Builder, seen: Node, kernel: Node, axes: int) -> Node:
    """Each window times the kernel. The result has a channel axis if the kernel has two, or the input alone has one."""
    left = (BATCH, SOURCE, *PLACE[:axes], *WITHIN[:axes])[-len(seen.shape) :]
    right = (CHANNEL, SOURCE, *WITHIN[:axes])[-len(kernel.shape) :]
    kept = [label for label in (BATCH, SOURCE if SOURCE not in right else CHANNEL) if label in left + right]
    return build.product(seen, left, kernel, right, (*kept, *PLACE[:axes]))


def in_groups(build: Builder, seen: Node, kernel: Node, groups: int) -> Node:
    """Each group of the output's channels reads its own group of the input's."""
    outputs, sources, *size = kernel.shape
    place, within = PLACE[: len(size)], WITHIN[: len(size)]
    batch, rest = seen.shape[: -2 * len(size) - 1], seen.shape[-2 * len(size) :]
    seen = build.reshape(seen, (prod(batch), groups, sources, *rest), traced=False)
    kernel = build.reshape(kernel, (groups, outputs // groups, sources, *size), traced=False)
    left, right = (BATCH, GROUP, SOURCE, *place, *within), (GROUP, CHANNEL, SOURCE, *within)
    found = build.product(seen, left, kernel, right, (BATCH, GROUP, CHANNEL, *place))
    return build.reshape(found, (*batch, outputs, *found.shape[3:]))


def pool_window(build: Builder, a: Node, size: Shape, stride: Any, padding: Any, dilation: Any, fill: float) -> Window:
    pads = for_each_axis(build, padding, len(size), "padding", 0)
    if any(2 * pad > length for pad, length in zip(pads, size, strict=True)):
        raise Mistake("pool_padding")
    return window_for(build, a, size, size if stride is None else stride, pads, dilation, fill)


def overhanging(window: Window, a: Node) -> Window:
    """`ceil_mode`: one more window may hang over the end, if it starts before the padding does."""
    pads = []
    along = zip(a.shape[-len(window.size) :], window.padding, room_for(window, a), window.stride, strict=True)
    for length, (before, after), room, step in along:
        more = -room % step
        pads.append((before, after + more if room + more < before + length else after))
    return window._replace(padding=tuple(pads))


def pooled(build: Builder, fold: str, a: Node, window: Window) -> Node:
    seen = windows_of(build, a, window)
    flat = build.reshape(seen, (*seen.shape[: -len(window.size)], prod(window.size)), traced=False)
    return build.fold(fold, flat, -1)


def max_pool(axes: int) -> Callable[..., Node]:
    def pool(
        build: Builder,
        input: Any,
        kernel_size: Any,
        stride: Any = None,
        padding: Any = 0,
        dilation: Any = 1,
        ceil_mode: Any = False,
    ) -> Node:
        a, size = build.node(input), for_each_axis(build, kernel_size, axes, "kernel_size")
        window = pool_window(build, a, size, stride, padding, dilation, -inf)
        return pooled(build, "first_max", a, overhanging(window, a) if truth(ceil_mode, "ceil_mode") else window)

    return pool


def avg_pool(axes: int) -> Callable[..., Node]:
    def pool(
        build: Builder,
        input: Any,
        kernel_size: Any,
        stride: Any = None,
        padding: Any = 0,
        ceil_mode: Any = False,
        count_include_pad: Any = True,
        divisor_override: Any = None,
    ) -> Node:
        a, size = build.node(input), for_each_axis(build, kernel_size, axes, "kernel_size")
        asked = pool_window(build, a, size, stride, padding, 1, 0.0)
        window = overhanging(asked, a) if truth(ceil_mode, "ceil_mode") else asked
        with_padding = truth(count_include_pad, "count_include_pad")
        if with_padding and window == asked and divisor_override is None:
            return pooled(build, "mean", a, window)
        total, counts = pooled(build, "sum", a, window), np.ones(())
        for axis in range(-axes, 0) if divisor_override is None else ():
            pad = window.padding[axis][0]
            starts, margin = np.arange(total.shape[axis]) * window.stride[axis] - pad, pad * with_padding
            inside = np.minimum(starts + size[axis], a.shape[axis] + margin) - np.maximum(starts, -margin)
            counts = np.multiply.outer(counts, inside)
        return build.apply("divide", total, build.constant(counts) if divisor_override is None else divisor_override)

    return pool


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
