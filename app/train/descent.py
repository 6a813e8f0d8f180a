"""One step of gradient descent, taken on all of a network's parameters at once as one flat vector."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from math import inf, sqrt

import numpy as np

from ..engine.arrays import Array
from ..engine.compile.program import program_of
from ..engine.compile.slots import Slot
from ..engine.network import Network
from ..engine.optimizers import RULES, Memory, Method
from ..engine.structures import Node

CLIP_EPS = 1e-6
"""PyTorch adds this to the norm that it divides by."""


@dataclass(frozen=True)
class State:
    """All that a run knows besides the weights."""

    step: int = 0
    """Updates so far, which fixes the next batch."""
    count: int = 0
    """Updates that the memory has seen."""
    memory: Memory = field(default_factory=dict)
    """Flat vectors, laid out as `Layout` says."""
    carried: list[dict[str, Array]] | None = None
    """Between two chunks of one batch: each layer's states, by the names of its initial ones."""


class Layout:
    """Where each parameter lies in a flat vector. Those that the engine stacks into one lie side by side.

    Saved runs hold the optimizer's memory in this order, so it must stay as it is.
    """

    def __init__(self, network: Network) -> None:
        self.graph, self.program, self.size = network.graph, program_of(network.graph), 0
        self.places: dict[Node, slice] = {}
        stacked = [node for members in self.program.stacks.values() for node in members]
        for node in sorted(
            dict.fromkeys([*stacked, *self.graph.parameters]), key=lambda node: str(node.layer).zfill(9)
        ):
            self.places[node] = slice(self.size, self.size + node.size)
            self.size += node.size
        for stack, members in self.program.stacks.items():
            self.places[stack] = slice(self.places[members[0]].start, self.places[members[-1]].stop)

    def views(self, flat: Array) -> list[dict[str, Array]]:
        """The vector as each layer's arrays by name."""
        found: list[dict[str, Array]] = [{} for _ in self.graph.outputs]
        for node in self.graph.parameters:
            assert isinstance(node.layer, int)
            found[node.layer][node.name] = flat[self.places[node]].reshape(node.shape)
        return found

    def slots(self, weights: Array, gradient: Array) -> dict[Slot, Array]:
        """For a sweep that is to read the one vector and write the other."""
        return {
            slot: flat[place].reshape(1, *node.shape)
            for node, place in self.places.items()
            for slot, flat in ((self.program.values[node], weights), (self.program.backward.slot(node), gradient))
        }

    def flatten(self, arrays: Sequence[dict[str, Array]], out: Array) -> None:
        for views, given in zip(self.views(out), arrays, strict=True):
            for name, view in views.items():
                view[...] = given[name]


def norm(vector: Array) -> float:
    """The Euclidean length, also of entries whose squares would overflow or round to 0."""
    squared = float(vector.dot(vector))
    if 1e-280 < squared < inf or not 0 < (largest := float(np.abs(vector).max(initial=0))) < inf:
        return sqrt(squared)
    return largest * norm(vector / largest)


class Descent:
    """Flat weights, with their gradient and the optimizer's memory. Fill in `gradient`, then call `step`."""

    def __init__(self, network: Network, method: Method, state: State) -> None:
        self.network, self.method, self.count = network, method, state.count
        self.layout = layout = Layout(network)
        remembers = method.optimizer.remembers
        self.block = np.zeros((1 + len(remembers)) * layout.size)
        """All that a step changes: the weights, and after them the memory."""
        self.weights, *remembered = self.block.reshape(1 + len(remembers), layout.size)
        self.memory: Memory = dict(zip(remembers, remembered, strict=True))
        layout.flatten([layer.parameters for layer in network.layers], self.weights)
        for name, values in state.memory.items():
            self.memory[name][:] = values
        self.gradient = np.zeros(layout.size)
        self.clip = 1.0
        """The factor that clipping last applied."""
        frozen, self._penalised = np.zeros((2, layout.size))
        left_alone = {(at, name) for at, layer in enumerate(network.layers) for name in layer.frozen}
        for node in network.graph.parameters:
            frozen[layout.places[node]] = (node.layer, node.name) in left_alone
            self._penalised[layout.places[node]] = len(node.shape) > 1
        self._frozen = np.flatnonzero(frozen) if frozen.any() else None
        self._rule, self._lr = RULES[method.optimizer.name], np.array(method.optimizer.lr)

    def penalty_gradient(self) -> Array:
        method = self.method
        found = method.l2 * self.weights
        if method.l1:
            found += method.l1 * np.sign(self.weights)
        found *= self._penalised
        return found

    def decay(self) -> Array:
        found = self.method.optimizer.weight_decay * self.weights
        if self._frozen is not None:
            found[self._frozen] = 0
        return found

    def step(self) -> Array:
        """Move the weights by −η·d and return d. `gradient` is left as the optimizer received it."""
        method, gradient = self.method, self.gradient
        if method.l1 or method.l2:
            gradient += self.penalty_gradient()
        if self._frozen is not None:
            gradient[self._frozen] = 0
        if method.clip_norm is not None:
            self.clip = min(1.0, method.clip_norm / (norm(gradient) + CLIP_EPS))
            if self.clip < 1:
                gradient *= self.clip
        self.count += 1
        decay = self.decay() if method.optimizer.weight_decay else None
        taken = gradient if decay is None or self._rule.decoupled else gradient + decay
        direction = self._rule.direction(method.optimizer, taken, self.memory, self.count)
        if decay is not None and self._rule.decoupled:
            direction += decay
        if self._frozen is not None:
            direction[self._frozen] = 0
        self.weights -= self._lr * direction
        return direction

    def moved(self) -> Network:
        """The network with a copy of the present weights."""
        weights = self.weights.copy()
        weights.flags.writeable = False
        pairs = zip(self.network.layers, self.layout.views(weights), strict=True)
        return replace(self.network, layers=tuple(replace(layer, parameters=views) for layer, views in pairs))
