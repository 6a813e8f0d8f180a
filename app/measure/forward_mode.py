"""Forward mode: the derivative of every number by one, found in one sweep from left to right. Along every edge

    the target's derivative  +=  the local slope  ×  the source's derivative.

These are the edges of the backward pass, walked the other way.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..document.address import Address, Number, locate, number_of
from ..document.limits import CALL_WORK, cost_of, enforce
from ..document.schema import Schema
from ..engine.activations import weigh
from ..engine.arrays import Array, Positions, quietly
from ..engine.compile.readout import as_seen
from ..engine.compile.sweep import run_sweeps
from ..engine.edges import Edges, Link, Wiring
from ..engine.graph import multiplications
from ..engine.interpreter import unrolled
from ..engine.network import Network
from ..engine.structures import Node, Normalise, Total

EDGE_WORK = 100
"""Listing one edge takes about as long as this many multiplications."""
LINK_WORK = 40 * CALL_WORK
"""And this is for asking for a link's edges at all."""
EDGES_AT_ONCE = 200_000


class ForwardOptions(Schema):
    of: Address
    """The number to differentiate by: a given, or any result."""


@dataclass
class ForwardMode:
    """Each array has its shape in the trace. No truncation applies."""

    loss: float | None
    layers: list[dict[str, Array]]
    loss_layer: dict[str, Array] | None
    sweeps: dict[str, int]
    """How many the "forward" and the "reverse" mode each need to find every gradient."""


def edge_count(node: Node) -> int:
    """The most edges that one link brings to one row of a node."""
    op, args = node.as_written
    if isinstance(op, Normalise) or isinstance(op := node.op, Normalise):
        return node.size * node.shape[op.axis - 1]
    return max(multiplications(node), node.size, *(arg.size for arg in args))


def edges_into(wiring: Wiring, link: Link, positions: Positions) -> Iterator[Edges]:
    """Some at a time, since a large product has more edges than fit in memory."""
    at_once = max(1, EDGES_AT_ONCE * link.target.size // edge_count(link.target))
    for start in range(0, len(positions), at_once):
        yield wiring.before(link, positions[start : start + at_once])


def forward_work(network: Network) -> int:
    graph, work = network.graph, cost_of(network).work
    for node in graph.nodes:
        rows = max(graph.count(one, network.steps, network.samples) for one in (node, *node.args))
        visits = network.steps if node.rows == "step" and network.recurrent else 1
        work += len(node.args) * (visits * LINK_WORK + rows * edge_count(node) * EDGE_WORK)
    enforce("work", work)
    return work


def sweeps_needed(network: Network) -> dict[str, int]:
    """Forward mode takes a sweep for each number that goes in, and reverse mode one for each that comes out."""
    graph = network.graph
    outputs = 1 if network.has_loss else network.loss_rows * graph.output.size
    return {"forward": sum(node.size for node in graph.parameters), "reverse": outputs}


@quietly
def derivatives_by(network: Network, wiring: Wiring, by: Number) -> dict[Node, Array]:
    """`[row, *shape]` for every node. `wiring` is a steady one, so that ln σ(−800) has its slope."""
    found = {node: np.zeros(wiring.shape(node)) for node in network.graph.nodes}
    found[by.node].flat[by.position] = 1
    reached = {by.node}
    for node, rows in unrolled(network):
        first, last, _ = rows.indices(len(found[node]))
        positions = np.arange(first * node.size, last * node.size)
        for link in wiring.into(node):
            if link.source not in reached:
                continue
            reached.add(node)
            for edges in edges_into(wiring, link, positions):
                arriving = found[link.source].flat[edges.sources]
                # A row without a target counts for nothing, whatever its own loss does.
                factors = (edges.slopes, arriving) if isinstance(node.op, Total) else (arriving, edges.slopes)
                np.add.at(found[node].reshape(-1), edges.targets, weigh(*factors))
    return found


def forward_mode(network: Network, of: Address | dict[str, Any]) -> ForwardMode:
    """The derivative of every number of the trace by the one at `of`."""
    address, graph = ForwardOptions.read({"of": of}).of, network.graph
    locate(network, address)
    forward_work(network)
    found = derivatives_by(network, run_sweeps(network, "plain").wiring(steady=True), number_of(network, address))
    named = {
        place: {name: as_seen(node, found[node], network.steps) for name, node in nodes.items()}
        for place, nodes in graph.traced.items()
    }
    loss = found[graph.loss].item() if graph.loss else None
    layers = [named[at] for at in range(len(network.layers))]
    return ForwardMode(loss, layers, named.get("loss"), sweeps_needed(network))
