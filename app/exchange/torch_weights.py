"""An imported network's gradients and weights, under PyTorch's names and in its layout."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..engine.arrays import Array
from ..engine.network import Network
from ..measure.trace import trace
from ..messages import InputError

ROWS = re.compile(r"(.*)\[(\d{1,9}):(\d{1,9})\]")


def by_torch_names(network: Network, arrays: Sequence[Mapping[str, Array]]) -> dict[str, Array]:
    """`arrays` has each layer's. Those that PyTorch packs into one, such as a cell's gates, are put together."""
    parts: dict[str, dict[int, Array]] = {}
    for at, (layer, own) in enumerate(zip(network.layers, arrays, strict=True)):
        for name in layer.torch_names.keys() & own.keys():
            rows = ROWS.fullmatch(layer.torch_names[name])
            whole, start = (rows[1], int(rows[2])) if rows else (layer.torch_names[name], 0)
            if start in parts.setdefault(whole, {}) or (rows and own[name].shape[:1] != (int(rows[3]) - start,)):
                raise InputError(("layers", at), "torch.no_place", layer=at + 1, name=name)
            parts[whole][start] = own[name]
    return {
        name: np.concatenate([found[start] for start in sorted(found)]) if len(found) > 1 else np.array(*found.values())
        for name, found in sorted(parts.items())
    }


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
    from .importing.capture import as_module

    require_imported(network)
    for at, layer in enumerate(network.layers):
        for name in sorted(layer.parameters.keys() - layer.torch_names.keys() - set(layer.frozen)):
            raise InputError(("layers", at), "torch.no_place", layer=at + 1, name=name)
    module = as_module(model)
    theirs = dict(module.named_parameters(remove_duplicate=False)) | dict(module.named_buffers(remove_duplicate=False))
    ours = by_torch_names(network, [layer.parameters | layer.buffers for layer in network.layers])
    for name, array in ours.items():
        if name not in theirs:
            raise InputError(("model",), "torch.not_in_model", name=name)
        if array.shape != theirs[name].shape:
            shapes = {"found": list(array.shape), "expected": list(theirs[name].shape)}
            raise InputError(("model",), "torch.weight_shape", name=name, **shapes)
    for name, array in ours.items():
        theirs[name].detach().copy_(theirs[name].new_tensor(array))
