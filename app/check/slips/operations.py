"""The slips that can be made in a layer, a typed loss or a graph. They are read off its nodes and the tables.

No derivative is stated here. A slip changes a value, a slope, a share or a gradient that the engine has found, or has
the engine do one operation again on the wrong numbers.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ...engine.arrays import Array
from ...engine.folds import FOLDS, NORMALISERS
from ...engine.scalars import ACTIVATIONS, SCALARS
from ...engine.structures import ADD, MULTIPLY, Apply, Fold, Node, Normalise, Product
from ..spots import Site
from ..varying.variation import Change, Edit, Variation, View
from .slip import Equations, Slip, instead, less, negated, ones, scaled, zeroed
from .weights import in_parameter, in_product, updated_early

SUMS = (ADD, Apply("subtract"))
HALVING = {("multiply", 0): 0.5, ("multiply", 1): 0.5, ("divide", 1): 2.0}
"""The literals that halve, by operation and argument."""


def slips_in(equations: Equations) -> Iterator[Slip]:
    """Those on an array that no gradient reaches are left out."""
    nodes = equations.nodes
    inner = {arg for node in nodes if node.op in SUMS for arg in node.args if arg.op in SUMS and not arg.named}
    found = [slip for node in nodes if node.role != "parameter" for slip in in_node(equations, node, inner)]
    found += between_steps(equations)
    found += (slip for node in nodes if node.role == "parameter" for slip in in_parameter(equations, node))
    for slip in found:
        if all(edit.site in equations.sites or edit.site.kind == "updated" for edit in slip.variation.edits):
            yield slip


def in_node(equations: Equations, node: Node, inner_sums: set[Node]) -> Iterator[Slip]:
    op, slip = node.as_written.op, equations.slip
    if node.traced and not node.function and isinstance(op, Apply | Product | Fold):
        yield slip("sign.value", Site("value", node), negated, node, None)
    if isinstance(op, Normalise):
        yield from in_normaliser(equations, node, op)
    elif isinstance(op, Apply) and node.function and not isinstance(SCALARS[op.name].slopes[0], float):
        yield from in_function(equations, node, op)
    elif isinstance(op, Apply) and node.traced:
        yield from in_operator(equations, node, op)
    elif isinstance(op, Product):
        yield from in_product(equations, node, op)
    elif isinstance(op, Fold):
        yield from in_fold(equations, node, op)
    if op in SUMS and node not in inner_sums:
        yield from in_sum(equations, node, inner_sums)
    yield from in_branches(equations, node)
    if node.traced and node.role in (None, "constant"):
        yield slip("sign.gradient", Site("grad", node), negated, node, None)


def in_branches(equations: Equations, node: Node) -> Iterator[Slip]:
    """Where a value is used more than once, the gradient of this use may be missed. In x * x, one half or both."""
    shares = equations.shares(node)
    for share in (share for share in shares if equations.paths[share.like] > 1):
        through = node.line if equations.built_in else equations.text(node)
        alike = [other for other in shares if other.like is share.like]
        key = "missed_path.twice" if alike[1:] else "missed_path.through"
        slip = equations.slip(key, share, zeroed, share.like, None, through=through)
        yield slip
        if share == alike[0] and 1 < len(alike) < equations.paths[share.like]:
            yield replace(
                slip, key="missed_path.through", variation=Variation(tuple(Edit(one, zeroed) for one in alike))
            )


def between_steps(equations: Equations) -> Iterator[Slip]:
    graph, at = equations.network.graph, equations.at
    for state in graph.states(at) if isinstance(at, int) else ():
        yield equations.slip("no_carry", Site("grad", graph.previous[state]), zeroed, state)
    if isinstance(at, int) and (output := graph.outputs[at]) in graph.previous:
        users = (node for node in graph.nodes if node.layer != at and output in node.as_written.args)
        above = [share for node in users for share in equations.shares(node) if share.like is output]
        missed = less(lambda view: sum(map(view.at, above), np.zeros(())))
        yield equations.slip("missed_path.above", Site("grad", output), missed, output, None)


def about_function(equations: Equations, node: Node, key: str, site: Site, change: Change) -> Slip:
    """The sentences speak of σ′(z) only if the function is an activation."""
    if node.function in ACTIVATIONS:
        return equations.slip(key, site, change, node, node.function)
    key = key if "." in key else f"{key}.function"
    return equations.slip(key, site, change, node, node.function, function=equations.text(node))


def taken_at_output(node: Node, view: View, grad: Array | None = None) -> Array:
    return view.share(node, 0, {0: view[node], 1: view.value(node, {0: view[node]})}, grad)


def in_function(equations: Equations, a: Node, op: Apply) -> Iterator[Slip]:
    (z,), slope, slip = a.as_written.args, Site("slope", a), partial(about_function, equations, a)
    yield slip("no_slope", slope, ones)
    yield slip("slope_at_a", slope, lambda values, view: taken_at_output(a, view, ones(values, view)))
    if from_result := SCALARS[op.name].from_result:
        yield slip("slope_formula", slope, instead(lambda view: from_result(view[z])))
        yield slip("slope_twice", slope, lambda values, _: values * values)
    if op.name == "sigmoid":
        yield equations.slip("sign.exponent", Site("value", a), lambda values, _: 1 - values, a)
    if op.name == "square":
        yield slip("half.square", slope, scaled(0.5))


def in_normaliser(equations: Equations, a: Node, op: Normalise) -> Iterator[Slip]:
    def own_entry_alone(view: View) -> Array:
        u, p = NORMALISERS[op.name].parts(op.axis, view[a.args[0]], view[a])
        return np.asarray(view.grad(a) * u * (1 - p))

    if a.function:
        share, slip = Site("share", a), partial(about_function, equations, a)
        yield slip("no_slope", share, instead(lambda view: view.grad(a)))
        yield slip("missed_path.softmax", share, instead(own_entry_alone))
        yield slip("slope_at_a", share, instead(partial(taken_at_output, a)))


def in_operator(equations: Equations, node: Node, op: Apply) -> Iterator[Slip]:
    for at, (slope, arg) in enumerate(zip(SCALARS[op.name].slopes, node.args, strict=True)):
        site = Site("slope", node, at)
        if slope != 1 and op != MULTIPLY:
            yield equations.slip("sign.gradient", site, negated, arg, None)
        if not isinstance(slope, float):
            names = {"result": equations.text(node), "argument": equations.text(arg)}
            yield equations.slip("no_slope.local", site, ones, node, None, **names)
        if op == MULTIPLY and arg.role == "parameter":
            yield from updated_early(equations, node, at)
        if arg.role == "constant" and np.array_equal(equations.network.given(arg), HALVING.get((op.name, at), ())):
            yield rescaled(equations, "half.left_out", Site("share", node, 1 - at), 2.0)


def rescaled(equations: Equations, key: str, share: Site, factor: float, **args: Any) -> Slip:
    """An operation that is off by a factor, forward and backward."""
    there = equations.slip(key, Site("value", share.node), scaled(factor), share.node, None, **args)
    back = Variation((Edit(share, scaled(factor)),) if share in equations.sites else ())
    return replace(there, variation=there.variation + back)


def in_fold(equations: Equations, node: Node, op: Fold) -> Iterator[Slip]:
    folding, count = FOLDS[op.name], node.args[0].size // node.size
    if count > 1 and not folding.slope:
        way, factor = ("no_division", count) if folding.averages else ("division", 1 / count)
        yield rescaled(equations, f"mean_for_sum.{way}", Site("share", node), factor, count=count)
        if folding.averages:
            yield equations.slip("mean_for_sum.back", Site("share", node), scaled(count), node, None, count=count)


def in_sum(equations: Equations, total: Node, inner_sums: set[Node]) -> Iterator[Slip]:
    network, terms, waiting = equations.network, list[Site](), [Site("slope", total, 1), Site("slope", total, 0)]
    while waiting:
        node = waiting[-1].node.args[waiting[-1].argument]
        if node in inner_sums:
            waiting[-1:] = Site("slope", node, 1), Site("slope", node, 0)
        else:
            terms.append(waiting.pop())

    def is_bias(node: Node) -> bool:
        """In a graph the data are parameters too, and only the name tells."""
        return node.role == "parameter" and (not network.is_graph or node.name.startswith(("b", "B", "β")))

    added = [term.node.args[term.argument] for term in terms]
    others = sum(not is_bias(node) and (node.traced or not node.role) for node in added)
    for term, node in zip(terms, added, strict=True):
        site, times = Site("value", term.node), partial(with_term, term.node, term.argument)
        if is_bias(node) and network.given(node).any():
            yield equations.slip("no_bias", site, instead(partial(times, 0)), node)
            yield equations.slip("sign.bias", site, instead(partial(times, -1)), node)
        elif others > 1 and not is_bias(node):
            missed = instead(partial(times, 0))
            yield equations.slip("missed_path.term", site, missed, total, None, term=equations.text(node))


def with_term(total: Node, at: int, factor: float, view: View) -> Array:
    return view.value(total, {at: factor * view[total.args[at]]})
