"""A trace: every value and gradient of a network, with the axes that users see."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..network import Network
from ..structures import Node, Place
from .sweep import Sweep


@dataclass(slots=True)
class LayerTrace:
    """Results, parameters and initial states by name. Without a loss there are no `grads`."""

    values: dict[str, Array]
    grads: dict[str, Array]


@dataclass
class Numbers:
    """A result is `[sample, …]` or `[sample, step, …]`. What depends on parameters alone has its own shape only."""

    loss: float | None
    losses: Array | None
    input_grads: Array | None
    layers: list[LayerTrace]
    loss_layer: LayerTrace | None = None
    """The results of a typed loss."""


def as_seen(node: Node, array: Array, steps: int) -> Array:
    """View `[row, *shape]` as users see it."""
    if node.rows == "shared":
        return array[0, ...]
    return array if node.rows == "sample" else array.reshape(steps, -1, *node.shape).swapaxes(0, 1)


Named = list[tuple[str, Array]]


def views_of(sweep: Sweep, layer: Place) -> tuple[Named, Named]:
    """The values, but for the parameters, and the gradients."""
    graph = sweep.graph
    results = list(graph.quantities(layer).values())
    givens = graph.givens(layer)
    values = [*results, *(node for node in givens if node.role == "state")]
    grads = [*results[::-1], *givens] if graph.loss else []
    return (
        [(node.name, as_seen(node, sweep.values[node], sweep.steps)) for node in values],
        [(node.name, as_seen(node, sweep.grads[node], sweep.steps)) for node in grads],
    )


class Readout:
    """The views of a sweep that a trace is read from, made once."""

    def __init__(self, sweep: Sweep) -> None:
        graph = sweep.graph
        self.layers = [views_of(sweep, at) for at in range(len(graph.outputs))]
        self.loss_layer = views_of(sweep, "loss") if "loss" in graph.traced else None
        self.ends: tuple[Array, Array] | None = None
        if graph.inputs and graph.losses:
            losses, inputs = sweep.losses, sweep.grads[graph.inputs]
            self.ends = as_seen(graph.losses, losses, sweep.steps), as_seen(graph.inputs, inputs, sweep.steps)
        if sweep.reusable:
            # glibc hands freed memory back to the system, to fault it in again at the next trace, unless it has once
            # seen a block as large. That doubles the time of a trace of a megabyte.
            np.empty(sweep.arrays.numbers)


def read_numbers(
    network: Network, sweep: Sweep, copy: bool = False
) -> tuple[float | None, Array | None, Array | None, list[LayerTrace], LayerTrace | None]:
    """The fields of `Numbers`, from a finished sweep: views of its arrays, or with `copy` arrays of their own."""
    readout: Readout = sweep.readout or Readout(sweep)
    sweep.readout = readout
    own: Callable[[Array], Array] = np.ndarray.copy if copy else np.asarray
    layers = []
    for at, (values, grads) in enumerate(readout.layers):
        found = {name: own(array) for name, array in values}
        found |= network.layers[at].parameters
        layers.append(LayerTrace(found, {name: own(array) for name, array in grads}))
    scoring = readout.loss_layer and LayerTrace(*({name: own(a) for name, a in side} for side in readout.loss_layer))
    losses, input_grads = map(own, readout.ends) if readout.ends else (None, None)
    return sweep.loss if sweep.graph.loss else None, losses, input_grads, layers, scoring
