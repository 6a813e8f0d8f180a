"""The array that an answer is about: its shape, its right numbers, and where they lie in a sweep."""

from dataclasses import dataclass
from math import prod

import numpy as np

from ...document.address import Address, Kind, locate, node_at, seen_shape
from ...engine.arrays import Array, Positions, Shape
from ...engine.compile.readout import Numbers
from ...engine.network import Network
from ...messages import InputError, Location
from ..spots import Spot, spot_of
from ..varying.variation import Parameters


@dataclass(frozen=True)
class Part:
    of: Address
    """Its index may stop short, and then leaves the other axes whole."""
    kind: Kind
    shape: Shape
    axes: tuple[str, ...]
    """What runs along each: "sample", "step", "row", "column", "unit" or "channel"."""
    whole: int
    """How many entries it would have without its index."""
    spot: Spot
    """Of the first entry."""
    positions: Positions

    def entry(self, position: int) -> Address:
        index = map(int, np.unravel_index(position, self.shape))
        return self.of.model_copy(update={"index": (*self.of.index, *index)})


def part_at(network: Network, address: Address, size: int | None, loc: Location) -> Part:
    """If the numbers given are too many for the index, and just enough without its end, that end is dropped."""
    node, index = node_at(network, address, loc), address.index
    whole = seen_shape(network, node)
    first = address.model_copy(update={"index": index + (0,) * (len(whole) - len(index))})
    kind = locate(network, first, loc)
    if address.term or (address.layer is None and spot_of(network, first, kind).site is None):
        raise InputError(loc, "array.not_asked")
    index = next((index[:end] for end in range(len(index), -1, -1) if prod(whole[end:]) == size), index)
    first = address.model_copy(update={"index": index + (0,) * (len(whole) - len(index))})
    spot, lead = spot_of(network, first, kind), len(whole) - len(node.shape)
    # The trace has samples before steps, and a sweep has steps before samples.
    order = np.arange(prod(whole))
    order = order.reshape(whole[1], whole[0], *whole[2:]).swapaxes(0, 1) if lead == 2 else order.reshape(whole)
    positions = np.asarray(order[index] - order[first.index] + spot.position)
    own = ("unit",) if len(node.shape) == 1 else (*["channel"] * len(node.shape), "row", "column")[2:]
    axes = (*("sample", "step")[:lead], *own)[len(index) :]
    return Part(
        address.model_copy(update={"index": index}), kind, whole[len(index) :], axes, prod(whole), spot, positions
    )


def right_numbers(traced: Numbers, updated: Parameters | None, of: Address) -> Array:
    if of.layer is None:
        own = {"inputs": traced.input_grads, "losses": traced.losses, "loss": traced.loss}
        return np.asarray(np.asarray(own[of.name])[of.index])
    if updated and isinstance(of.layer, int):
        return np.asarray(updated[of.layer][of.name][of.index])
    layer = traced.loss_layer if of.layer == "loss" else traced.layers[of.layer]
    assert layer is not None
    return np.asarray(np.asarray((layer.grads if of.grad else layer.values)[of.name])[of.index])


def joined(arrays: list[Array]) -> Array:
    return np.concatenate(arrays) if arrays[1:] else np.array(arrays[0])
