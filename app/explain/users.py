"""“Used by”: the numbers whose explanations name a given one. Those of the forward pass come first."""

from collections.abc import Iterator

import numpy as np

from ..document.address import Number
from ..engine.arrays import Positions
from ..engine.edges import Link
from ..engine.folds import FOLDS
from ..engine.structures import Fold, Node, Normalise
from .explanation import Factor
from .gradients import ends_the_pass
from .routes import Chain, Hop, chains_of, is_summed_entropy
from .slopes import has_whole_target, reads_of
from .traced import Traced
from .values import edges_into

Some = tuple[Node, Positions]


def users(traced: Traced, number: Number, grad: bool, most: int) -> tuple[list[Factor], bool]:
    """At most `most` of them, and whether there are more."""
    forward = [] if grad else listed(traced, value_users(traced, number), most)
    backward: list[Number] = []
    if traced.network.has_loss:
        backward = listed(traced, gradient_users(traced, number) if grad else slope_users(traced, number), most)
    kept = forward[: max(most - len(backward), (most + 1) // 2)]
    found = [traced.factor(one) for one in kept]
    found += [traced.factor(one, True) for one in backward[: most - len(kept)]]
    return found, len(found) < len(forward) + len(backward)


def listed(traced: Traced, groups: Iterator[Some], most: int) -> list[Number]:
    """Each once, and only one more than can be shown."""
    found: dict[Number, None] = {}
    for node, positions in groups:
        if len(found) > most:
            break
        found |= dict.fromkeys(Number(node, at) for at in np.unique(positions)[: most + 1].tolist())
    return list(found)


def value_users(traced: Traced, number: Number) -> Iterator[Some]:
    graph = traced.graph
    for chain in chains_of(graph, "values").out_of(number.node):
        route = traced.routes.after(chain, number.position)
        scored = traced.is_scored(route.target, route.targets) & traced.is_scored(number.node, route.sources)
        yield route.target, route.targets[scored]
        # A lone C is the total too, which is spelled out as that is.
        if route.target is graph.losses and graph.loss and traced.network.loss_rows == 1 and scored.any():
            yield graph.loss, route.targets


def gradient_users(traced: Traced, number: Number) -> Iterator[Some]:
    chains = sorted(traced.chains.into(number.node), key=lambda chain: chain[0].source.role != "parameter")
    for chain in chains:
        route = traced.carrying(traced.routes.before(chain, number.position))
        named = not ends_the_pass(traced, route) or (traced.network.scale != 1 and route.target is traced.graph.losses)
        if named and route.source.role != "targets":
            yield route.source, route.sources


def slope_users(traced: Traced, number: Number) -> Iterator[Some]:
    """The gradients that pass along an edge whose slope is made of this number."""
    for node, positions in copies(traced, number.node, np.array([number.position])):
        for link, operand in slopes_reading(traced, node):
            for chain in chains_through(traced, link):
                at = chain.index(link)
                sources, targets = ends(traced, link, operand, positions)
                first = traced.routes.before(chain[:at], sources) if at else None
                route = traced.routes.after(chain, np.unique(first.sources if first else sources))
                pairs = paired(route.hops[at].sources, route.hops[at].targets)
                route = traced.carrying(route.only(np.flatnonzero(np.isin(pairs, paired(sources, targets)))))
                if route.source.role != "targets":
                    yield route.source, route.sources


def paired(sources: Positions, targets: Positions) -> Positions:
    """One number for each pair. In the browser, NumPy's positions have only 32 bits."""
    return sources.astype(np.int64) * (1 << 32) + targets


def copies(traced: Traced, node: Node, positions: Positions) -> Iterator[Some]:
    """A number, and the untraced reads of it."""
    yield node, positions
    for link in chains_of(traced.graph, "values").links_out_of(node):
        if not link.target.traced and link.target.is_read:
            yield from copies(traced, link.target, traced.routes.wiring.after(link, positions).targets)


def slopes_reading(traced: Traced, node: Node) -> Iterator[tuple[Link, int]]:
    """Each link whose slope is made of this node, and which operand the node is there."""
    if (key := ("slopes reading", traced.steady)) not in traced.graph.remembered:
        found: dict[Node, list[tuple[Link, int]]] = {}
        for link in traced.chains.links:
            for at in reads_of(link):
                found.setdefault((*link.rule.args, link.target)[at], []).append((link, at))
        traced.graph.remembered[key] = found
    yield from traced.graph.remembered[key].get(node, ())


def chains_through(traced: Traced, link: Link) -> list[Chain]:
    before = [()] if link.source.traced else list(traced.chains.into(link.source))
    after = [()] if link.target.traced else list(traced.chains.out_of(link.target))
    return [(*first, link, *last) for first in before for last in after]


def ends(traced: Traced, link: Link, operand: int, positions: Positions) -> tuple[Positions, Positions]:
    """The sources and targets of the edges along a link whose slopes have these positions of an operand in them."""
    wiring, (op, args) = traced.routes.wiring, link.rule
    if is_summed_entropy(link):
        edges = traced.routes.edges(link, positions, True)
        if operand == 2 and len(positions) and not has_whole_target(traced, Hop(edges), 0):
            positions = wiring.before(link, positions).sources
        return positions, positions
    if isinstance(op, Normalise):
        own, others = wiring.after(link, positions), wiring.before(link, positions)
        both = [own, others] if op.name == "softmax" else [own]
        return np.concatenate([one.sources for one in both]), np.concatenate([one.targets for one in both])
    if operand == len(args):
        edges = wiring.before(link, positions)
    elif isinstance(op, Fold) and "#2" in FOLDS[op.name].slope_tex:
        edges = edges_into(traced, link.target, wiring.after(link, positions).targets)
    else:
        edges = wiring.after(Link(link.target, link.rule, operand), positions)
    return edges.operands(link.argument), edges.targets
