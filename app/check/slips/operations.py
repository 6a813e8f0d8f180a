"""Goes through the nodes of a layer, a typed loss or a graph, and gathers the slips that can be made at each."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ...engine.arrays import Array
from ...engine.folds import FOLDS
from ...engine.scalars import SCALARS
from ...engine.structures import MULTIPLY, Apply, Fold, Node, Normalise, Product
from ..spots import Site
from ..varying.variation import View
from .brackets import SUMS, lost_brackets
from .branches import at_last_place, between_steps, in_branches, overwritten, read_twice
from .functions import in_function, in_logarithm, in_normaliser
from .products import in_difference, in_factors, in_scaling, scale_in
from .slip import Equations, Nested, Slip, instead, negated, ones, scaled, source
from .weights import in_parameter, in_product, updated_early

CHOOSERS = (Apply("maximum"), Apply("minimum"))
DIVIDE = Apply("divide")
HALVING = {("multiply", 0): 0.5, ("multiply", 1): 0.5, ("divide", 1): 2.0}
"""The literals that halve, by operation and argument."""


def slips_in(equations: Equations) -> Iterator[Slip]:
    """Those on an array that no gradient reaches are left out."""
    nodes = equations.nodes
    inner = {arg for node in nodes if node.op in SUMS for arg in node.args if arg.op in SUMS and not arg.named}
    found = [slip for node in nodes if node.role != "parameter" for slip in in_node(equations, node, inner)]
    found += (*between_steps(equations), *overwritten(equations))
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
        yield from at_last_place(equations, node)
    elif isinstance(op, Fold):
        yield from in_fold(equations, node, op)
    if op in SUMS and node not in inner_sums:
        yield from in_sum(equations, node, inner_sums)
    if op == MULTIPLY or isinstance(op, Product):
        yield from in_factors(equations, node)
    if op == Apply("subtract"):
        yield from in_difference(equations, node)
    if isinstance(op, Apply | Product) or (isinstance(op, Fold) and 0 not in op.axes):
        yield from no_upstream(equations, node)
    for family in (in_logarithm, in_scaling, lost_brackets, in_branches, read_twice):
        yield from family(equations, node)
    if node.traced and node.role in (None, "constant"):
        yield slip("sign.gradient", Site("grad", node), negated, node, None)


def no_upstream(equations: Equations, node: Node) -> Iterator[Slip]:
    def local(at: int, view: View) -> Array:
        return view.share(node, at, {}, np.ones(()))

    op = node.as_written.op
    for share in equations.shares(node) if node is not equations.network.graph.losses else ():
        habit = Nested((getattr(op, "name", "product"), share.argument))
        yield equations.slip("no_upstream", share, instead(partial(local, share.argument)), source(share.like), habit)


def in_operator(equations: Equations, node: Node, op: Apply) -> Iterator[Slip]:
    for at, (slope, arg) in enumerate(zip(SCALARS[op.name].slopes, node.args, strict=True)):
        site = Site("slope", node, at)
        if (op, at) == (DIVIDE, 1):
            yield equations.slip("sign.quotient", site, negated, arg)
        elif slope != 1 and op != MULTIPLY:
            yield equations.slip("sign.gradient", site, negated, arg, None)
        if not isinstance(slope, float) and op not in CHOOSERS and scale_in(equations, node) != 1 - at:
            names = {"result": equations.text(node), "argument": equations.text(arg)}
            yield equations.slip("no_slope.local", site, ones, node, None, **names)
        if op == MULTIPLY and arg.role == "parameter":
            yield from updated_early(equations, node, at)
        if arg.role == "constant" and np.array_equal(equations.network.given(arg), HALVING.get((op.name, at), ())):
            yield equations.rescaled("half.left_out", Site("share", node, 1 - at), 2.0)
    if op in CHOOSERS:
        sides = [site for at in (0, 1) if (site := Site("slope", node, at)) in equations.sites]
        yield from unrouted(equations, node, sides, 2)


def unrouted(equations: Equations, node: Node, slopes: list[Site], count: int) -> Iterator[Slip]:
    """A max or a min that passes its gradient to all of its `count` candidates: whole, or in equal parts."""

    def slip(key: str, part: float, slope: Site) -> Slip:
        return equations.slip(key, slope, lambda values, _: np.full_like(values, part), node)

    for key, part in (("both_sides.all", 1.0), ("both_sides.evenly", 1 / count)) if slopes else ():
        first, *second = (slip(key, part, slope) for slope in slopes)
        yield first.also(second[0], key) if second else first


def in_fold(equations: Equations, node: Node, op: Fold) -> Iterator[Slip]:
    folding, count = FOLDS[op.name], node.args[0].size // node.size
    if count > 1 and folding.kinked:
        yield from unrouted(equations, node, [Site("slope", node)], count)
    if count > 1 and not folding.slope:
        way, factor = ("no_division", count) if folding.averages else ("division", 1 / count)
        yield equations.rescaled(f"mean_for_sum.{way}", Site("share", node), factor, count=count)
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
