"""The slips made with weights: in a product with a matrix or kernel, in a parameter's gradient, and in its update."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from ...engine.arrays import Array
from ...engine.structures import Node, Product, Read
from ..spots import Site
from ..varying.variation import Change, Edit, Variation, View
from .slip import Equations, Slip, instead, less, negated, source


def turned(values: Array, view: View) -> Array:
    return values.swapaxes(1, 2).copy()


def flipped(axes: int) -> Change:
    return lambda values, _: np.flip(values, tuple(range(-axes, 0))).copy()


def window_axes(node: Node) -> int:
    """Along how many axes a convolution slides, if these are its windows."""
    while isinstance(node.op, Read) and node.op.name == "reshape":
        node = node.args[0]
    return len(node.op.detail.size) if isinstance(node.op, Read) and node.op.name == "window" else 0


def is_square(node: Node) -> bool:
    return len(node.shape) == 2 and node.shape[0] == node.shape[1] > 1


def in_product(equations: Equations, node: Node, op: Product) -> Iterator[Slip]:
    for side, (matrix, labels) in enumerate(zip(node.args, (op.left, op.right), strict=True)):
        given = equations.network.given(matrix) if matrix.role == "parameter" else None
        if is_square(matrix) and (given is None or not np.array_equal(given, given.T)):
            yield from misread(equations, node, side, "transposed", turned)
        if axes := window_axes(node.args[1 - side]):
            yield from misread(equations, node, side, "flipped_kernel", flipped(axes))
            yield equations.slip("flipped_kernel.gradient", Site("share", node, side), flipped(axes), source(matrix))
        if given is not None:
            yield from updated_early(equations, node, side)
        # Of two vectors, the first is taken for the weights.
        if len(node.args[1 - side].shape) == 1 == len(labels) - len(op.result) and (op.result or not side):
            yield from missed_entries(equations, node, side)


def misread(equations: Equations, node: Node, side: int, name: str, turn: Change) -> Iterator[Slip]:
    """A matrix or a kernel that is taken the wrong way round: backward, forward, both, and in its own gradient too."""
    matrix = node.args[side]
    forward = instead(lambda view: view.value(node, {side: turn(view[matrix], view)}))
    backward = instead(lambda view: view.share(node, 1 - side, {side: turn(view[matrix], view)}))
    there = equations.slip(f"{name}.forward", Site("value", node), forward, source(matrix))
    back = equations.slip(f"{name}.backward", Site("share", node, 1 - side), backward, source(matrix))
    both = equations.there_and_back(there, back, f"{name}.both")
    own = Variation((Edit(Site("share", node, side), turn),))
    yield from (back, there, both, replace(both, variation=both.variation + own, habit="gradient"))


def missed_entries(equations: Equations, node: Node, side: int) -> Iterator[Slip]:
    """In a matrix times a vector: one entry of the vector left out, or on the way back one of the result."""
    matrix, vector = node.args[side], node.args[1 - side]

    def back(keep: Array, view: View) -> Array:
        return view.share(node, 1 - side, {}, view.grad(node) * keep)

    def forth(keep: Array, view: View) -> Array:
        return view.value(node, {1 - side: view[vector] * keep})

    share, value, units, inputs = Site("share", node, 1 - side), Site("value", node), node.size, vector.size
    for k, one in enumerate(np.eye(units) if 1 < units <= equations.widest and len(node.shape) == 1 else ()):
        yield equations.slip("missed_path.unit", share, instead(partial(back, 1 - one)), matrix, k, units, unit=k + 1)
        if units > 2:
            yield equations.slip("missed_path.only", share, instead(partial(back, one)), matrix, k, units, unit=k + 1)
    for k, one in enumerate(np.eye(inputs) if 1 < inputs <= equations.widest else ()):
        missed = instead(partial(forth, 1 - one))
        yield equations.slip("missed_path.input", value, missed, matrix, None, inputs, unit=k + 1)


def updated_early(equations: Equations, node: Node, side: int) -> Iterator[Slip]:
    weight, at, network = node.args[side], equations.at, equations.network
    if not isinstance(at, int) or weight.name in network.layers[at].frozen:
        return

    def slip(gradient: Callable[[View], Array | None], habit: Hashable) -> Slip:
        def share(view: View) -> Array:
            return view.share(node, 1 - side, {side: equations.moved(at, weight.name, gradient(view))[None]})

        return equations.slip("early_update", Site("share", node, 1 - side), instead(share), weight, habit)

    yield slip(lambda _: None, ())
    if not network.recurrent and equations.widest > 2 and equations.paths[weight] == 1:
        # Whoever does this in every layer also updates with the gradients that it has spoilt.
        yield slip(lambda view: view.share(node, side, {})[0, ...], "own")


def in_parameter(equations: Equations, node: Node) -> Iterator[Slip]:
    network, slip, rate = equations.network, equations.slip, equations.rate
    value, grad, new = network.given(node), Site("grad", node), Site("updated", node)
    yield slip("sign.gradient", grad, negated, node)
    if is_square(node):
        yield slip("transposed.gradient", grad, turned, node)
    yield slip("sign.update", new, lambda values, _: 2 * value - values, node)
    if rate not in (0, 1):
        yield slip("no_rate", new, lambda values, _: value + (values - value) / rate, node)

    def rows_share(rows: slice) -> Callable[[View], Array]:
        return lambda view: View(view.varied, rows).gathered(node)

    samples, by_step = network.samples, isinstance(node.layer, int) and network.graph.outputs[node.layer].rows == "step"
    for axis, count in (("sample", samples), ("step", network.steps if by_step else 1)):
        for k in range(count if 1 < count <= equations.widest else 0):
            part = rows_share(slice(k, None, samples) if axis == "sample" else slice(k * samples, (k + 1) * samples))
            yield slip(f"missed_path.{axis}", grad, less(part), node, k, count, number=k + 1)
            if count > 2:
                yield slip(f"missed_path.only_{axis}", grad, instead(part), node, k, count, number=k + 1)
