"""Where an address lies among a sweep's arrays, and where it comes in the order of computation."""

from enum import IntEnum
from typing import NamedTuple

from ..document.address import Address, Kind
from ..engine.equations import INPUT, PREVIOUS, grad
from ..engine.network import Network


class Stage(IntEnum):
    GIVEN = 0
    FORWARD = 1
    LOSS = 2
    BACKWARD = 3
    PARAMETERS = 4
    UPDATE = 5


class Node(NamedTuple):
    """A two-dimensional array of a sweep, by the names of `equations.py`. A bias is one row."""

    layer: int | None
    name: str
    term: tuple[int, int] | None = None


LOSSES, LOSS, SEED = Node(None, "losses"), Node(None, "loss"), Node(None, "seed")


def updated(parameter: str) -> str:
    return parameter + "⁺"


class Spot(NamedTuple):
    """One entry of a node. A number that is given has no node."""

    stage: Stage
    node: Node | None = None
    row: int = 0
    column: int = 0
    order: tuple[int, ...] = ()
    """Sorts spots so that each comes after all that it is computed from."""


def spot_of(network: Network, address: Address, kind: Kind) -> Spot:
    layer, name, index = address.layer, address.name, address.index
    if kind == "parameter" and (address.grad or address.updated):
        return parameter_spot(network, address)
    if kind == "loss" and not address.grad:
        return Spot(Stage.LOSS, LOSS, order=(Stage.LOSS, 1))
    if kind not in (("quantity", "inputs", "state") if address.grad else ("quantity", "losses")):
        return Spot(Stage.GIVEN)
    step = index[1] if network.recurrent and kind != "state" else 0
    row = step * network.samples + index[0]
    if kind == "losses":
        return Spot(Stage.LOSS, LOSSES, row, order=(Stage.LOSS, 0, row))
    quantities = list(network.layers[layer or 0].cell.quantities)
    at = quantities.index(name) if kind == "quantity" else -1
    if not address.grad:
        return Spot(Stage.FORWARD, Node(layer, name), row, index[-1], (Stage.FORWARD, step, layer or 0, at, *index))
    read = name if kind == "quantity" else INPUT if kind == "inputs" else name.removesuffix("0") + PREVIOUS
    order = (Stage.BACKWARD, -step, -(layer or 0), -at, *index)
    return Spot(Stage.BACKWARD, Node(layer or 0, grad(read)), row, index[-1], order)


def parameter_spot(network: Network, address: Address) -> Spot:
    assert address.layer is not None
    layer, name = address.layer, address.name
    row, column = (0, *address.index)[-2:]
    within = (list(network.layers[layer].parameters).index(name), row, column)
    if address.updated:
        return Spot(Stage.UPDATE, Node(layer, updated(name)), row, column, (Stage.UPDATE, -layer, *within))
    # A layer's weights are finished before the layer below is begun, unless there are more steps to go through.
    order = (Stage.PARAMETERS if network.recurrent else Stage.BACKWARD, 0, -layer, 1 if address.term else 2, *within)
    return Spot(Stage.PARAMETERS, Node(layer, grad(name), address.term), row, column, order + (address.term or ()))
