"""What a network that is to be shown may be given as."""

from os import PathLike
from typing import Any

from ..document.document import load
from ..engine.network import Network
from ..exchange.torch_import import from_torch


class Source:
    """Reads whatever `load` takes, and a PyTorch model with the further arguments of `from_torch` that it holds."""

    def __init__(self, first: Any, data: tuple[Any, ...], options: dict[str, Any]) -> None:
        if is_document(first) and (data or options):
            extra = f"“{next(iter(options))}”" if options else "data"
            raise TypeError(f"A network holds all of its own settings and data. Only a PyTorch model takes {extra}.")
        self.data, self.options = data, options

    def read(self, given: Any) -> Network:
        if not is_document(given) and (self.data or self.options):
            return from_torch(given, *self.data, **self.options)
        if hasattr(given, "named_modules"):
            raise TypeError("A PyTorch model needs data: use show(model, inputs, targets), or from_torch.")
        return load(given)


def is_document(given: Any) -> bool:
    return isinstance(given, Network | dict | str | PathLike)
