"""Batch norm's running statistics, which follow the batches of a run as PyTorch's do."""

from dataclasses import replace

from ..engine.blocks import RUNNING
from ..engine.compile.sweep import Sweep
from ..engine.network import Network


class Running:
    def __init__(self, network: Network) -> None:
        self.layers = network.layers
        self.buffers = {at: dict(layer.buffers) for at, layer in enumerate(network.layers) if layer.buffers}
        """By layer and name."""

    def follow(self, sweep: Sweep) -> None:
        followed = [(kept.layer, kept.name, node, momentum) for kept, node, momentum in sweep.graph.followed]
        for at in (at for at in self.buffers if at in sweep.graph.texts):
            momentum = self.layers[at].options["momentum"]
            followed += [(at, name, sweep.graph.traced[at][line], momentum) for name, line in RUNNING.items()]
        for layer, name, node, momentum in followed:
            assert isinstance(layer, int)
            found, count = sweep.values[node][0], sweep.values[node.args[0]].size // node.size
            if count == 1:
                # One number has no variance. PyTorch refuses such a batch, which may be merely an epoch's last.
                continue
            if getattr(node.op, "name", None) == "var":
                # The batch is normalised by its own variance, but what is kept is the unbiased estimate.
                found = found * count / (count - 1)
            self.buffers[layer][name] = (1 - momentum) * self.buffers[layer][name] + momentum * found

    def kept_in(self, network: Network) -> Network:
        layers = (
            replace(one, buffers=self.buffers[at]) if one.buffers else one for at, one in enumerate(network.layers)
        )
        return replace(network, layers=tuple(layers)) if self.buffers else network
