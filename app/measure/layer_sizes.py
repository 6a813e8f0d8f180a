"""The size of each layer's gradient, also as it would be with another activation in the hidden layers."""

from dataclasses import dataclass, replace
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from ..document.address import require_loss
from ..document.document import read_document, write_document
from ..document.limits import cost_of
from ..document.schema import Schema, one_of
from ..engine.arrays import quietly
from ..engine.network import Network
from ..engine.norms import norm
from ..engine.scalars import ACTIVATIONS
from .trace import trace

RUN_KEYS = ("input_shape", "mode", "seed")
"""What a trace depends on among the keys that a network keeps about itself."""


class SizeOptions(Schema):
    compare: Annotated[tuple[Annotated[str, one_of(ACTIVATIONS)], ...], Field(max_length=2)] = ()
    """Activations to try in every layer but the last, with the same weights."""


@dataclass
class LayerSizes:
    sizes: list[float]
    """By layer: the Euclidean norm of the gradients of all its parameters."""
    compared: dict[str, list[float]]


def sizes_work(network: Network, options: SizeOptions) -> int:
    require_loss(network)
    return (1 + len(options.compare)) * cost_of(network).work


def with_activation(network: Network, activation: str) -> Network:
    document = write_document(
        replace(network, about={key: network.about[key] for key in RUN_KEYS if key in network.about})
    )
    for layer in document["layers"][:-1] if "layers" in document else ():
        if "activation" in layer:
            layer["activation"] = activation
    return read_document(document)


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
    compared = {name: sizes_of(with_activation(network, name)) for name in wanted.compare}
    return LayerSizes(sizes_of(network), compared)
