"""The address of one number in a trace, checked against a network."""

from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import Field, StrictBool, TypeAdapter, field_validator

from ..engine.compile.readout import Numbers
from ..engine.network import Network
from ..engine.structures import Node
from ..messages import InputError, Location, quoted
from .schema import Schema, or_one_of, place, suggestion

Index = Annotated[int, Field(ge=0, le=1_000_000)]
Kind = Literal["inputs", "targets", "losses", "loss", "parameter", "quantity", "state"]
NETWORK_NAMES = ("inputs", "targets", "upstream", "losses", "loss")
LAYER: TypeAdapter[int] = TypeAdapter(Index)


class Address(Schema):
    """One number of a trace. Everything is counted from 0."""

    layer: Annotated[Index | Literal["loss"], or_one_of("loss")] | None = None
    """Left out for `inputs`, `targets`, `upstream`, `losses` and `loss`. "loss" is for the results of a typed loss."""
    name: str
    index: Annotated[tuple[Index, ...], Field(max_length=10)] = ()
    """Indexes the array of that name in the trace."""
    grad: StrictBool = False
    updated: StrictBool = False
    """On a parameter: its value after one step of the request's optimizer."""
    term: tuple[Index, Index] | None = None
    """On a parameter's gradient: what the loss at step t adds through step s."""

    @field_validator("layer", mode="wrap")
    @classmethod
    def _read_layer(cls, given: Any, handler: Any) -> Any:
        # Left to the union, an error would name the alternative that failed as if it were a key.
        return given if given is None or given == "loss" else LAYER.validate_python(given)

    def written(self) -> dict[str, Any]:
        """As JSON, without the keys that do not apply."""
        found: dict[str, Any] = {} if self.layer is None else {"layer": self.layer}
        found |= {"name": self.name, "index": list(self.index), "grad": self.grad}
        if self.updated:
            found["updated"] = True
        if self.term:
            found["term"] = list(self.term)
        return found


class Number(NamedTuple):
    """The same number as the engine has it: a position in a node's flattened `[row, *shape]` array."""

    node: Node
    position: int


def locate(network: Network, address: Address, loc: Location = ("of",)) -> Kind:
    """What kind of number an address names. Raises `InputError` if the network has no such number."""
    node = node_at(network, address, loc)
    kind, shape, index = kind_of(node), seen_shape(network, node), address.index
    if len(index) != len(shape) or any(at >= size for at, size in zip(index, shape, strict=True)):
        raise InputError((*loc, "index"), "error.index", name=address.name, found=list(index), shape=list(shape))
    if address.grad or address.updated:
        require_loss(network, loc)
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


def require_loss(network: Network, loc: Location = ("network", "targets")) -> None:
    if network.fault:
        raise network.fault
    if not network.has_loss and network.is_graph:
        where = (*loc[:-1], "upstream") if loc[-1:] == ("targets",) else loc
        raise InputError(where, "error.no_upstream", name=network.layers[0].cell.output)
    if not network.has_loss:
        raise InputError(loc, "error.no_targets")


def node_at(network: Network, address: Address, loc: Location = ("of",)) -> Node:
    layer, name = address.layer, address.name
    known = network.graph.traced.get(layer, {})
    if name in known:
        return known[name]
    if name in NETWORK_NAMES and layer is not None:
        raise InputError((*loc, "layer"), "error.takes_no_layer", name=name)
    if name in NETWORK_NAMES or layer == "loss":
        require_loss(network, loc)
    if not known or (layer is None and name not in NETWORK_NAMES):
        raise InputError((*loc, "layer"), "error.no_such_layer", found=quoted(layer), last=len(network.layers) - 1)
    hint = suggestion(name, list(known)[:200])
    raise InputError((*loc, "name"), "error.unknown_value", place=place((*loc, "name")), found=quoted(name), hint=hint)


def kind_of(node: Node) -> Kind:
    if node.role in ("inputs", "targets", "parameter", "state"):
        return node.role  # type: ignore[return-value]
    return "quantity" if node.layer is not None else "loss" if node.name == "loss" else "losses"


def seen_shape(network: Network, node: Node) -> tuple[int, ...]:
    """The shape of a node's array in the trace."""
    return {"shared": (), "sample": (network.samples,), "step": (network.samples, network.steps)}[
        node.rows
    ] + node.shape


def number_of(network: Network, address: Address) -> Number:
    """For a located address."""
    node, index = node_at(network, address), address.index
    lead = len(index) - len(node.shape)
    position = index[1] * network.samples + index[0] if lead == 2 else index[0] if lead else 0
    for at, size in zip(index[lead:], node.shape, strict=True):
        position = position * size + at
    return Number(node, position)


def coordinates(network: Network, number: Number) -> tuple[int | None, int | None, tuple[int, ...]]:
    """The sample and the step, where the node has them, and the position within the row."""
    node, (row, rest), entry = number.node, divmod(int(number.position), number.node.size), list[int]()
    for size in reversed(node.shape):
        rest, at = divmod(rest, size)
        entry.append(at)
    step, sample = divmod(row, network.samples)
    return None if node.rows == "shared" else sample, step if node.rows == "step" else None, tuple(entry[::-1])


def address_of(network: Network, number: Number, grad: bool = False) -> Address:
    """For a number of a traced node."""
    sample, step, entry = coordinates(network, number)
    index = tuple(at for at in (sample, step, *entry) if at is not None)
    return Address.model_construct(layer=number.node.layer, name=number.node.name, index=index, grad=grad)


def number_at(network: Network, numbers: Numbers, address: Address) -> float:
    """The traced value or gradient at a located address. `updated` and `term` are not in a trace, and are ignored."""
    name, index = address.name, address.index
    if address.layer is not None:
        layer = numbers.loss_layer if address.layer == "loss" else numbers.layers[address.layer]
        assert layer is not None
        return float((layer.grads if address.grad else layer.values)[name][index])
    node, position = number_of(network, address)
    if name == "loss":
        assert numbers.loss is not None
        return 1.0 if address.grad else numbers.loss
    if name == "losses" and address.grad:
        return float(network.weights()[position])
    if name == "losses" or address.grad:
        return float(np.asarray(numbers.losses if name == "losses" else numbers.input_grads)[index])
    return float(network.given(node).flat[position])
