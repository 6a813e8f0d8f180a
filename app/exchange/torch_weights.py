"""An imported network's gradients and weights, under PyTorch's names and in its layout."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..document.torch_parts import torch_parts
from ..engine.arrays import Array
from ..engine.network import Network
from ..measure.trace import trace
from ..messages import InputError


def by_torch_names(network: Network, arrays: Sequence[Mapping[str, Array]]) -> dict[str, Array]:
    """`arrays` has each layer's. Those that PyTorch packs into one, such as a cell's gates, are put together."""
    found = {
        name: [arrays[at][own] for at, own in parts if own in arrays[at]]
        for name, parts in torch_parts(network).items()
    }
    return {name: np.concatenate(parts) if parts[1:] else np.array(parts[0]) for name, parts in found.items() if parts}


def require_imported(network: Network) -> None:
    if not any(layer.torch_names for layer in network.layers):
        raise InputError(("layers",), "torch.not_imported")


def torch_grads(network: Network) -> dict[str, Array]:
    """What `loss.backward()` leaves in each `.grad`, by the names of `model.named_parameters()`."""
    require_imported(network)
    if not network.has_loss:
        raise InputError(("targets",), "torch.no_loss")
    pairs = zip(network.layers, trace(network).layers, strict=True)
    trained = [{k: traced.grads[k] for k in layer.parameters if k not in layer.frozen} for layer, traced in pairs]
    return by_torch_names(network, trained)


def copy_to_torch(network: Network, model: Any) -> None:
    """Write the weights and running statistics into the model that they came from. If any does not fit, none is."""
    from .importing.capture import as_module, tensors_of

    require_imported(network)
    for at, layer in enumerate(network.layers):
        for name in sorted(layer.parameters.keys() - layer.torch_names.keys() - set(layer.frozen)):
            raise InputError(("layers", at), "torch.no_place", layer=at + 1, name=name)
    theirs = tensors_of(as_module(model))
    ours = by_torch_names(network, [layer.parameters | layer.buffers for layer in network.layers])
    for name, array in ours.items():
        if name not in theirs:
            raise InputError(("model",), "torch.not_in_model", name=name)
        if array.shape != theirs[name].shape:
            shapes = {"found": list(array.shape), "expected": list(theirs[name].shape)}
            raise InputError(("model",), "torch.weight_shape", name=name, **shapes)
    for name, array in ours.items():
        theirs[name].detach().copy_(theirs[name].new_tensor(array))
