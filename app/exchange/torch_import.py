"""Makes a network from a PyTorch model, with the data and the loss laid out as PyTorch would take them."""

from typing import Any

from ..engine.network import Network


def from_torch(
    model: Any, inputs: Any, targets: Any = None, loss: Any = None, reduction: str | None = None, **keys: Any
) -> Network:
    """The network that an `nn.Module`, or a list of them, computes. It is compared with PyTorch before it is returned.

    `loss` is a criterion such as `nn.CrossEntropyLoss()`, a function of the output and the targets, or one of
    Backpath's names with a `reduction`. `keys` are further keys of the document, such as `title` and `truncation`.
    """
    from .importing.checked import imported

    return imported(model, inputs, targets, loss, reduction, keys)
