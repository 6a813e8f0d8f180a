"""The address of one number in a trace, checked against a network."""

from typing import Annotated, Any, Literal

from pydantic import Field, StrictBool

from ..engine.network import Network
from ..engine.tracing import Numbers
from ..messages import InputError, Location, quoted
from .schema import Schema, place, suggestion

Index = Annotated[int, Field(ge=0, le=1_000_000)]
Kind = Literal["inputs", "targets", "losses", "loss", "parameter", "quantity", "state"]
NETWORK_NAMES: dict[str, Kind] = {"inputs": "inputs", "targets": "targets", "losses": "losses", "loss": "loss"}


class Address(Schema):
    """One number of a trace. Everything is counted from 0."""

    layer: Index | None = None
    """Left out for `inputs`, `targets`, `losses` and `loss`."""
    name: str
    index: Annotated[tuple[Index, ...], Field(max_length=3)] = ()
    """Indexes the array of that name in the trace."""
    grad: StrictBool = False
    updated: StrictBool = False
    """On a parameter: its value after one step of the request's optimizer."""
    term: tuple[Index, Index] | None = None
    """On a parameter's gradient: what the loss at step t adds through step s."""

    def written(self) -> dict[str, Any]:
        """As JSON, without the keys that do not apply."""
        found: dict[str, Any] = {} if self.layer is None else {"layer": self.layer}
        found |= {"name": self.name, "index": list(self.index), "grad": self.grad}
        if self.updated:
            found["updated"] = True
        if self.term:
            found["term"] = list(self.term)
        return found


def locate(network: Network, address: Address, loc: Location = ("of",)) -> Kind:
    """What kind of number an address names. Raises `InputError` if the network has no such number."""
    kind, shape = kind_and_shape(network, address, loc)
    index = address.index
    if len(index) != len(shape) or any(at >= size for at, size in zip(index, shape, strict=True)):
        raise InputError((*loc, "index"), "error.index", name=address.name, found=list(index), shape=list(shape))
    if network.targets is None and (address.grad or address.updated or kind in ("targets", "losses", "loss")):
        raise InputError(loc, "error.no_targets")
    if address.grad and kind == "targets":
        raise InputError((*loc, "grad"), "error.target_grad")
    if address.updated and (kind != "parameter" or address.grad):
        raise InputError((*loc, "updated"), "error.updated")
    if address.term and (kind != "parameter" or not address.grad or not network.recurrent):
        raise InputError((*loc, "term"), "error.term")
    if address.term and max(address.term) >= network.steps:
        raise InputError(
            (*loc, "term"), "error.index", name="term", found=list(address.term), shape=[network.steps] * 2
        )
    return kind


def kind_and_shape(network: Network, address: Address, loc: Location) -> tuple[Kind, tuple[int, ...]]:
    name = address.name
    rows = (network.samples, network.steps) if network.recurrent else (network.samples,)
    if name in NETWORK_NAMES:
        if address.layer is not None:
            raise InputError((*loc, "layer"), "error.takes_no_layer", name=name)
        units = {"inputs": network.inputs.shape[2:], "targets": (network.layers[-1].units,), "losses": ()}
        return NETWORK_NAMES[name], () if name == "loss" else (*rows, *units[name])
    if address.layer is None or address.layer >= len(network.layers):
        raise InputError(
            (*loc, "layer"), "error.no_such_layer", found=quoted(address.layer), last=len(network.layers) - 1
        )
    layer = network.layers[address.layer]
    if name in layer.parameters:
        return "parameter", layer.parameters[name].shape
    if name in layer.cell.quantities:
        return "quantity", (*rows, layer.units)
    if name in layer.initial:
        return "state", (network.samples, layer.units)
    hint = suggestion(name, [*layer.cell.quantities, *layer.parameters, *layer.initial])
    raise InputError((*loc, "name"), "error.unknown_value", place=place((*loc, "name")), found=quoted(name), hint=hint)


def number_at(network: Network, numbers: Numbers, address: Address) -> float:
    """The traced value or gradient at a located address. `updated` and `term` are not in a trace, and are ignored."""
    name, index = address.name, address.index
    if address.layer is not None:
        layer = numbers.layers[address.layer]
        return float((layer.grads if address.grad else layer.values)[name][index])
    sample = index[0] if index else 0
    step = index[1] if index and network.recurrent else 0
    if name == "loss":
        assert numbers.loss is not None
        return 1.0 if address.grad else numbers.loss
    if name == "losses" and address.grad:
        return network.scale if network.scored is None or network.scored[step, sample] else 0.0
    if name == "losses" or address.grad:
        traced = numbers.losses if name == "losses" else numbers.input_grads
        assert traced is not None
        return float(traced[index])
    given = network.inputs if name == "inputs" else network.targets
    assert given is not None
    return float(given[step, sample, index[-1]])
