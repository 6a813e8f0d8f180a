"""One step of gradient descent, taken on all of a network's parameters at once as one flat vector."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from math import inf, sqrt

import numpy as np

from ..engine.arrays import Array
from ..engine.network import Layer, Network
from ..engine.optimizers import RULES, Memory, Method
from ..engine.program import compile_cell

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
    """Where each parameter lies in a flat vector. Those that the engine stacks into one lie side by side."""

    def __init__(self, layers: Sequence[Layer]) -> None:
        self.layers, self.size = layers, 0
        self.places: list[dict[str, tuple[slice, tuple[int, ...]]]] = []
        for layer in layers:
            stacks = compile_cell(layer.cell).stacks
            places: dict[str, tuple[slice, tuple[int, ...]]] = {}
            for name in dict.fromkeys([*(name for names in stacks.values() for name in names), *layer.parameters]):
                value = layer.parameters[name]
                places[name] = slice(self.size, self.size + value.size), value.shape
                self.size += value.size
            for stack, names in stacks.items():
                (first, shape), (last, _) = places[names[0]], places[names[-1]]
                places[stack] = slice(first.start, last.stop), (len(names) * shape[0], *shape[1:])
            self.places.append(places)

    def views(self, flat: Array, *, stacks: bool = False) -> list[dict[str, Array]]:
        """The vector as each layer's arrays by name."""
        return [
            {name: flat[places[name][0]].reshape(places[name][1]) for name in (places if stacks else layer.parameters)}
            for layer, places in zip(self.layers, self.places, strict=True)
        ]

    def flatten(self, arrays: Sequence[dict[str, Array]], out: Array) -> None:
        for views, given in zip(self.views(out), arrays, strict=True):
            for name, view in views.items():
                view[...] = given[name]


def norm(vector: Array) -> float:
    """The Euclidean length, also of entries whose squares would overflow or round to 0."""
    squared = float(vector.dot(vector))
    if 1e-280 < squared < inf or not 0 < (largest := float(np.abs(vector).max())) < inf:
        return sqrt(squared)
    return largest * norm(vector / largest)


class Descent:
    """Flat weights, with their gradient and the optimizer's memory. Fill in `gradient`, then call `step`."""

    def __init__(self, network: Network, method: Method, state: State) -> None:
        self.network, self.method, self.count = network, method, state.count
        self.layout = layout = Layout(network.layers)
        remembers = method.optimizer.remembers
        self.block = np.zeros((1 + len(remembers)) * layout.size)
        """All that a step changes: the weights, and after them the memory."""
        self.weights, *remembered = self.block.reshape(-1, layout.size)
        self.memory: Memory = dict(zip(remembers, remembered, strict=True))
        layout.flatten([layer.parameters for layer in network.layers], self.weights)
        for name, values in state.memory.items():
            self.memory[name][:] = values
        self.gradient = np.zeros(layout.size)
        self.clip = 1.0
        """The factor that clipping last applied."""
        frozen, self._penalised = np.zeros((2, layout.size))
        for layer, places in zip(network.layers, layout.places, strict=True):
            for name, value in layer.parameters.items():
                frozen[places[name][0]] = name in layer.frozen
                self._penalised[places[name][0]] = value.ndim == 2
        self._frozen = np.flatnonzero(frozen) if frozen.any() else None
        self._direction, self._lr = RULES[method.optimizer.name].direction, np.array(method.optimizer.lr)

    def penalty_gradient(self) -> Array:
        method = self.method
        found = method.l2 * self.weights
        if method.l1:
            found += method.l1 * np.sign(self.weights)
        found *= self._penalised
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
        direction = self._direction(method.optimizer, gradient, self.memory, self.count)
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
