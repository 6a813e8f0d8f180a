"""Which of an imported network's arrays make up each of PyTorch's."""

import re

from ..engine.network import Network
from ..messages import InputError

ROWS = re.compile(r"(.*)\[(\d{1,9}):(\d{1,9})\]")


def torch_parts(network: Network) -> dict[str, list[tuple[int, str]]]:
    """By PyTorch's name, the layer and the name of each part. PyTorch packs some, such as a cell's gates, into one."""
    parts: dict[str, dict[int, tuple[int, str]]] = {}
    for at, layer in enumerate(network.layers):
        own = layer.parameters | layer.buffers
        for name in layer.torch_names.keys() & own.keys():
            rows = ROWS.fullmatch(layer.torch_names[name])
            whole, start = (rows[1], int(rows[2])) if rows else (layer.torch_names[name], 0)
            if start in parts.setdefault(whole, {}) or (rows and own[name].shape[:1] != (int(rows[3]) - start,)):
                raise InputError(("layers", at), "torch.no_place", layer=at + 1, name=name)
            parts[whole][start] = at, name
    return {name: [found[start] for start in sorted(found)] for name, found in sorted(parts.items())}
