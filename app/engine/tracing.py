"""A trace: every value and gradient of a network, with the axes that users see."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .arrays import Array
from .compile.sweep import Sweep
from .network import Network
from .structures import Node, Place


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


class Views(NamedTuple):
    value_names: list[str]
    values: list[Array]
    grad_names: list[str]
    grads: list[Array]


def views_of(sweep: Sweep, layer: Place) -> Views:
    graph = sweep.graph
    results = list(graph.quantities(layer).values())
    givens = graph.givens(layer)
    values = [*results, *(node for node in givens if node.role == "state")]
    grads = [*results[::-1], *givens] if graph.loss else []
    return Views(
        [node.name for node in values],
        [as_seen(node, sweep.values[node], sweep.steps) for node in values],
        [node.name for node in grads],
        [as_seen(node, sweep.grads[node], sweep.steps) for node in grads],
    )


def read_numbers(
    network: Network, sweep: Sweep, *, copy: bool = False
) -> tuple[float | None, Array | None, Array | None, list[LayerTrace], LayerTrace | None]:
    """The fields of `Numbers`, from a finished sweep: views of its arrays, or with `copy` arrays of their own."""
    graph = sweep.graph
    if sweep.readout is None:
        places: list[Place] = [*range(len(network.layers)), *(["loss"] if "loss" in graph.traced else [])]  # type: ignore[list-item]
        ends = []
        if graph.inputs and graph.losses:
            ends = [
                as_seen(graph.losses, sweep.losses, sweep.steps),
                as_seen(graph.inputs, sweep.grads[graph.inputs], sweep.steps),
            ]
        sweep.readout = [views_of(sweep, place) for place in places], ends
    views, ends = sweep.readout
    own: Callable[[Array], Array] = np.ndarray.copy if copy else np.asarray
    layers = [
        LayerTrace(
            dict(zip(value_names, map(own, values), strict=True)), dict(zip(names, map(own, grads), strict=True))
        )
        for value_names, values, names, grads in views
    ]
    for layer, found in zip(network.layers, layers, strict=False):
        found.values.update(layer.parameters)
    scoring = layers.pop() if len(layers) > len(network.layers) else None
    losses, input_grads = map(own, ends) if ends else (None, None)
    return sweep.loss if graph.loss else None, losses, input_grads, layers, scoring
