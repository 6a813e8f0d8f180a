"""The slips that lose a pair of brackets, so that an operation reaches only the nearer term of a sum."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from ...engine.arrays import Array
from ...engine.structures import ADD, MULTIPLY, Apply, Node, aligned
from ..spots import Site
from ..varying.variation import View
from .slip import Equations, Slip, instead

SUMS = (ADD, Apply("subtract"))
AROUND_SUMS = (MULTIPLY, Apply("divide"), Apply("subtract"), Apply("negative"), Apply("square"))
"""The operations that need brackets around a sum."""

UNBRACKETED: dict[str, tuple[Callable[[Array, Array], Array], ...]] = {
    "tanh": (lambda g, a: g * 1 - a**2, lambda g, a: 1 - a**2 * g),
    "sigmoid": (lambda g, a: g * a * 1 - a, lambda g, a: g * a - a**2),
    "tan": (lambda g, a: g * 1 + a**2,),
}
"""What becomes of the upstream gradient g times a slope that is written, from the result a, with a sum in it."""


def lost_brackets(equations: Equations, node: Node) -> Iterator[Slip]:
    op, args = node.as_written

    def passed_back(formula: Callable[[Array, Array], Array], view: View) -> Array:
        return formula(view.grad(node), view[node])

    for way, formula in enumerate(UNBRACKETED.get(node.function or "", ())):
        share, habit = instead(partial(passed_back, formula)), (node.function, way)
        yield equations.slip("brackets.slope", Site("share", node), share, node, habit)
    if node.function == "sigmoid":
        yield equations.slip("brackets.sigmoid", Site("value", node), lambda values, _: 1 / values, node)
    for at, arg in enumerate(args) if op in AROUND_SUMS else ():
        if arg.op in SUMS and (op != SUMS[1] or at):
            yield from around_sum(equations, node, at)


def around_sum(equations: Equations, node: Node, at: int) -> Iterator[Slip]:
    total = node.args[at]
    sign = 1.0 if total.op == ADD else -1.0

    def term(number: int, view: View, like: Node = total) -> Array:
        return aligned(view[total.args[number]], len(like.shape) + 1)

    def value(view: View) -> Array:
        if at == 1 or node.function == "negative":
            return view.value(node, {at: term(0, view)}) + sign * term(1, view, node)
        return term(0, view, node) + sign * view.value(node, {at: term(1, view)})

    def to_other_factor(view: View) -> Array:
        first = view.share(node, 1 - at, {at: term(0, view)}).copy()
        return first + sign * view.share(node, 1 - at, {at: term(1, view)}, np.ones(()))

    if not total.named:
        said = equations.text(total)
        yield equations.slip("brackets.value", Site("value", node), instead(value), node, None, sum=said)
    if node.op == MULTIPLY:
        share = Site("share", node, 1 - at)
        yield equations.slip("brackets.factor", share, instead(to_other_factor), node.args[1 - at], None)
    if node.function == "square":
        slope = instead(lambda view: 2 * term(0, view) + sign * term(1, view))
        yield equations.slip("brackets.square", Site("slope", node), slope, node)
