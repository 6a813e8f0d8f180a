"""The order in which a person works through a network: each number after all that it is computed from."""

from typing import NamedTuple

from ..engine.graph import Graph
from ..engine.network import Network
from ..engine.structures import Fold, Node, Place, Previous


class Stretch(NamedTuple):
    """Nodes that are worked through together, step by step."""

    batches: int
    """How many statistics of the whole batch there have been. Every sample must have come this far before each."""
    number: int
    direction: int
    """−1 if the steps are taken from the last."""


def stretches(graph: Graph) -> dict[Node, Stretch]:
    """A new one begins wherever all steps must be finished first: around a layer that mixes them, and within it."""
    if "stretches" not in graph.remembered:
        found, now, layer = dict[Node, Stretch](), Stretch(0, 0, 1), None
        for node in graph.nodes:
            if node.layer != layer and (node.layer in graph.mixes_steps or layer in graph.mixes_steps):
                now = Stretch(now.batches, now.number + 1, 1)
            if isinstance(node.op, Fold) and 0 in node.op.axes:
                now = Stretch(now.batches + 1, now.number + 1, 1)
            if isinstance(node.op, Previous) and node.op.direction != now.direction:
                now = Stretch(now.batches, now.number + 1, node.op.direction)
            found[node], layer = now, node.layer
        graph.remembered["stretches"] = found
    return graph.remembered["stretches"]  # type: ignore[no-any-return]


def depth(network: Network, layer: Place) -> int:
    """The equations of the loss count as one more layer."""
    return layer if isinstance(layer, int) else len(network.layers)


def turn(network: Network, node: Node, step: int | None) -> tuple[int, int, int]:
    """Sorts a node at a step among those of the forward pass. What all steps share comes before the first."""
    _, stretch, direction = stretches(network.graph)[node]
    when = 0 if step is None else step if direction > 0 else network.steps - 1 - step
    return stretch, -1 if network.stepped and node.rows == "shared" else when, depth(network, node.layer)
