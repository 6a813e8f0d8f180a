"""The size of each layer's gradient, also as it would be with another activation in the hidden layers."""

from dataclasses import dataclass, replace
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from ..document.limits import cost_of
from ..document.schema import Schema, one_of
from ..engine.arrays import quietly
from ..engine.layers import declare
from ..engine.network import Layer, Network
from ..engine.norms import norm
from ..engine.scalars import ACTIVATIONS
from ..messages import InputError
from .trace import trace


class SizeOptions(Schema):
    compare: Annotated[tuple[Annotated[str, one_of(ACTIVATIONS)], ...], Field(max_length=2)] = ()
    """Activations to try in every layer but the last, with the same weights."""


@dataclass
class LayerSizes:
    sizes: list[float]
    """By layer: the Euclidean norm of the gradients of all its parameters."""
    compared: dict[str, list[float]]


def sizes_work(network: Network, options: SizeOptions) -> int:
    if network.targets is None:
        raise InputError(("network", "targets"), "error.no_targets")
    return (1 + len(options.compare)) * cost_of(network).work


def with_activation(layer: Layer, activation: str) -> Layer:
    if "activation" not in layer.options:
        return layer
    options = layer.options | {"activation": activation}
    return replace(layer, options=options, cell=declare(layer.type, layer.bias, **options))


@quietly
def sizes_of(network: Network) -> list[float]:
    return [
        norm(np.array([norm(traced.grads[name]) for name in layer.parameters]))
        for layer, traced in zip(network.layers, trace(network).layers, strict=True)
    ]


def layer_sizes(network: Network, **options: Any) -> LayerSizes:
    """How large the gradient is in each layer. The options are the other keys of `POST /api/layer-sizes`."""
    wanted = SizeOptions.read(options)
    sizes_work(network, wanted)
    *hidden, last = network.layers
    variants = {name: (*(with_activation(layer, name) for layer in hidden), last) for name in wanted.compare}
    compared = {name: sizes_of(replace(network, layers=layers)) for name, layers in variants.items()}
    return LayerSizes(sizes_of(network), compared)
