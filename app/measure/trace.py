"""The trace that users get: the engine's numbers, and a warning that names where any overflow began."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..document.address import Address
from ..engine.arrays import Array
from ..engine.network import Network
from ..engine.tracing import Numbers, read_numbers, run_sweeps
from ..messages import message, say


@dataclass
class Trace(Numbers):
    """Every value and gradient of a network. A gradient is the total derivative of `loss`."""

    @cached_property
    def overflow(self) -> dict[str, Any] | None:
        """The first number in the order of computation that is not finite: `{"of": address, "message"}`."""
        return first_overflow(self)

    @property
    def warnings(self) -> list[str]:
        return [say(self.overflow["message"])] if self.overflow else []


def trace(network: Network) -> Trace:
    """Run a network forward and backward."""
    return Trace(*read_numbers(run_sweeps(network)))


def first_overflow(numbers: Numbers) -> dict[str, Any] | None:
    for backward, stage in ((False, values_of(numbers)), (True, grads_of(numbers))):
        found: list[tuple[int, Address]] = []
        for layer, name, array in stage:
            wrong = ~np.isfinite(array)
            if not wrong.any():
                continue
            # Time outranks the order within a step: the forward pass meets the first step first, the backward the last.
            timed = array.ndim == (2 if name == "losses" else 3)
            steps = np.flatnonzero(wrong.swapaxes(0, 1).reshape(array.shape[1], -1).any(axis=1)) if timed else [0]
            step = int(steps[-1 if backward else 0])
            index = np.argwhere(wrong[:, step] if timed else wrong)[0].tolist()
            index[1:1] = [step] if timed else []
            order = (-step if backward else step) if timed else 2**31
            found.append((order, Address(layer=layer, name=name, index=tuple(index), grad=backward)))
        if found:
            return describe(min(found, key=lambda entry: entry[0])[1])
    return None


def values_of(numbers: Numbers) -> Iterator[tuple[int | None, str, Array]]:
    for at, layer in enumerate(numbers.layers):
        yield from ((at, name, array) for name, array in layer.values.items())
    if numbers.losses is not None:
        yield None, "losses", numbers.losses
        yield None, "loss", np.array(numbers.loss)


def grads_of(numbers: Numbers) -> Iterator[tuple[int | None, str, Array]]:
    for at, layer in reversed(list(enumerate(numbers.layers))):
        yield from ((at, name, array) for name, array in layer.grads.items())
    if numbers.input_grads is not None:
        yield None, "inputs", numbers.input_grads


def describe(address: Address) -> dict[str, Any]:
    name = f"∂L/∂{address.name}" if address.grad else address.name
    where = message("place.path", path=name)
    if address.layer is not None:
        where = message("overflow.in_layer", name=name, layer=address.layer + 1)
    if len(address.index) == (2 if address.name == "losses" else 3):
        where = message("overflow.at_step", place=where, step=address.index[1] + 1)
    return {"of": address.written(), "message": message("overflow.began", place=where)}
