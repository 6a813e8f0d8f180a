"""The slips that lose a path where a value is used more than once: by several operations, windows or steps."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from ...engine.arrays import Array
from ...engine.structures import Lookup, Node, Read
from ..spots import Site
from ..varying.variation import Edit, Variation, View
from .slip import Equations, Slip, instead, less, source, zeroed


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


def overwritten(equations: Equations) -> Iterator[Slip]:
    """With `=` for `+=`, the share that is left is the one that was written last."""
    for node, uses in equations.uses.items():
        for share in uses if 1 < len(uses) <= equations.widest else ():
            habit = "first" if share == uses[0] else "last" if share == uses[-1] else None
            slip = equations.slip("missed_path.overwritten", share, zeroed, node, habit, len(uses))
            yield replace(slip, variation=Variation(tuple(Edit(other, zeroed) for other in uses if other != share)))


def read_twice(equations: Equations, node: Node) -> Iterator[Slip]:
    """Windows overlap, and a token may come twice. Assigned and not added, only the last reading's gradient stays."""
    op, network = node.op, equations.network

    def of_read(read: Read, values: Array, view: View) -> Array:
        # Padding, whose source is −1, goes to one place more than there are.
        kept = np.zeros((len(values), node.args[0].size + 1))
        kept[:, read.sources] = view.grad(node).reshape(len(values), -1)
        return kept[:, :-1].reshape(values.shape)

    def of_lookup(lookup: Lookup, values: Array, view: View) -> Array:
        grad, kept = view.grad(node), np.zeros(values.size + 1)
        # A program goes through one sample after the other, and the rows go step by step.
        order = np.arange(len(grad)).reshape(-1, min(len(grad), network.samples)).T.ravel()
        sources = lookup.sources(*(view[arg] for arg in node.args)).reshape(grad.shape)
        kept[sources[order]] = grad[order]
        return kept[:-1].reshape(values.shape)

    share, key = Site("share", node), "missed_path.read_twice"
    if isinstance(op, Lookup):
        yield equations.slip(key, share, partial(of_lookup, op), node.args[0])
    elif isinstance(op, Read) and op.name in ("window", "index") and np.bincount(op.sources + 1)[1:].max(initial=0) > 1:
        yield equations.slip(key, share, partial(of_read, op), node.args[0])


def at_last_place(equations: Equations, node: Node) -> Iterator[Slip]:
    """A kernel is used at every place. Assigned and not added, only the last place's gradient stays."""

    def kept(at: int, axes: int, view: View) -> Array:
        last = np.zeros(node.shape[-axes:])
        last.flat[-1] = 1
        return view.share(node, at, {}, view.grad(node) * last)

    for at, kernel in enumerate(node.args):
        read = node.args[1 - at].op
        if isinstance(read, Read) and read.name == "window":
            change = instead(partial(kept, at, len(read.detail.size)))
            yield equations.slip("missed_path.read_twice", Site("share", node, at), change, source(kernel))


def between_steps(equations: Equations) -> Iterator[Slip]:
    graph, at = equations.network.graph, equations.at
    for state in graph.states(at) if isinstance(at, int) else ():
        yield equations.slip("no_carry", Site("grad", graph.previous[state]), zeroed, state)
    if isinstance(at, int) and (output := graph.outputs[at]) in graph.previous:
        users = (node for node in graph.nodes if node.layer != at and output in node.as_written.args)
        above = [share for node in users for share in equations.shares(node) if share.like is output]
        missed = less(lambda view: sum(map(view.at, above), np.zeros(())))
        yield equations.slip("missed_path.above", Site("grad", output), missed, output, None)
