"""The order in which a person works through a network: each number after all that it is computed from."""

from ..engine.network import Network
from ..engine.structures import Node, Place


def depth(network: Network, layer: Place) -> int:
    """The equations of the loss count as one more layer."""
    return layer if isinstance(layer, int) else len(network.layers)


def turn(network: Network, node: Node, step: int | None) -> tuple[int, int, int]:
    """Going forward, the layers are taken step by step, but all steps are finished before a layer that reads them all.

    What depends on parameters alone comes before the first step.
    """
    layer = depth(network, node.layer)
    stretch = sum((mixing <= layer) + (mixing < layer) for mixing in network.graph.mixes_steps)
    return stretch, -1 if network.stepped and node.rows == "shared" else step or 0, layer
