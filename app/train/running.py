"""Batch norm's running statistics, which follow the batches of a run as PyTorch's do."""

from dataclasses import replace

from ..engine.blocks import RUNNING
from ..engine.compile.sweep import Sweep
from ..engine.network import Network


class Running:
    def __init__(self, network: Network) -> None:
        self.layers = network.layers
        self.buffers = {at: dict(layer.buffers) for at, layer in enumerate(network.layers) if layer.buffers}

    def follow(self, sweep: Sweep) -> None:
        for at, buffers in self.buffers.items():
            momentum = self.layers[at].options["momentum"]
            for name, line in RUNNING.items():
                node = sweep.graph.traced[at][line]
                found, count = sweep.values[node][0], sweep.values[node.args[0]].size // node.size
                if name == "running_var":
                    # The batch is normalised by its own variance, but what is kept is the unbiased estimate.
                    found = found * count / max(1, count - 1)
                buffers[name] = (1 - momentum) * buffers[name] + momentum * found

    def kept_in(self, network: Network) -> Network:
        layers = (
            replace(one, buffers=self.buffers[at]) if one.buffers else one for at, one in enumerate(network.layers)
        )
        return replace(network, layers=tuple(layers)) if self.buffers else network
