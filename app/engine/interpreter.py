"""Backpropagation at its plainest. `compile/` finds the same numbers much faster, and the tests hold the two equal.

Forward, each node is computed from its arguments. Backward, the nodes are taken in reverse, and along every edge

    the source's gradient  +=  the target's gradient  ×  the local slope.

That is the whole chain rule. A recurrent layer goes through its nodes once for each step, and so is unrolled.
"""

from collections.abc import Iterator

import numpy as np

from .arrays import Array
from .edges import Wiring
from .network import Network
from .phases import phases
from .structures import Given, Node, Previous, Total

Arrays = dict[Node, Array]


def unrolled(network: Network) -> Iterator[tuple[Node, slice]]:
    """Each node with the rows to compute next, in an order in which nothing comes before what it is computed from."""
    samples = network.samples
    for nodes, direction in phases({node: node.as_written for node in network.graph.nodes}):
        steps = [slice(step * samples, (step + 1) * samples) for step in range(network.steps)]
        for rows in steps[::direction] if direction else [slice(None)]:
            yield from ((node, rows) for node in nodes)


def forward(network: Network) -> Arrays:
    graph, samples = network.graph, network.samples
    values = {node: np.zeros((graph.count(node, network.steps, samples), *node.shape)) for node in graph.nodes}
    for node, rows in unrolled(network):
        op, args = node.as_written
        out = values[node][rows]
        if isinstance(op, Given):
            out[...] = network.given(node)
        elif isinstance(op, Previous):
            state, initial = (values[arg] for arg in args)
            start = rows.start - op.direction * samples
            out[...] = state[start : start + samples] if 0 <= start < len(state) else initial
        elif isinstance(op, Total):
            out[...] = network.weights() @ values[args[0]]
        else:
            op.value(*(values[arg][rows] if arg.rows == "step" else values[arg] for arg in args), out=out)
    return values


def backward(network: Network, values: Arrays) -> Arrays:
    """The gradient of the loss by every node, without truncation."""
    graph = network.graph
    assert graph.loss is not None
    wiring = Wiring(graph, values, network.steps, network.samples, network.weights())
    grads = {node: np.zeros(array.shape) for node, array in values.items()}
    grads[graph.loss] += 1
    for node, rows in reversed(list(unrolled(network))):
        positions = np.arange(values[node].size).reshape(values[node].shape)[rows].ravel()
        for link in wiring.into(node):
            edges = wiring.before(link, positions)
            np.add.at(grads[link.source].reshape(-1), edges.sources, grads[node].flat[edges.targets] * edges.slopes)
    return grads
