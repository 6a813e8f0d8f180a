"""Where an address lies among a sweep's arrays, and where it comes in the order of computation."""

from enum import IntEnum
from typing import Literal, NamedTuple

from ..document.address import Address, Kind, coordinates, number_of
from ..engine.network import Network
from ..engine.structures import Node, Previous
from .order import turn


class Stage(IntEnum):
    GIVEN = 0
    FORWARD = 1
    LOSS = 2
    BACKWARD = 3
    PARAMETERS = 4
    UPDATE = 5


class Site(NamedTuple):
    """One of the arrays that belong to a node. Going back, its `grad` times a `slope` is an argument's `share`."""

    kind: Literal["value", "grad", "slope", "share", "updated"]
    node: Node
    argument: int = 0
    term: tuple[int, int] | None = None

    @property
    def like(self) -> Node:
        """The node whose shape the array has."""
        return self.node.as_written.args[self.argument] if self.kind == "share" else self.node

    def part_of(self, other: "Site | None") -> bool:
        """Whether this is that array, or a term on the way to it that has no address of its own."""
        if other is None or self.kind == "share":
            return other == Site("grad", self.like) and self.like.layer == self.node.layer
        within = not self.node.traced and (self.node.layer, self.node.line) == (other.node.layer, other.node.name)
        return self == other or (self.kind == other.kind == "value" and within)


class Spot(NamedTuple):
    """One entry of a site's flattened array. A number that is given has no site."""

    stage: Stage
    site: Site | None = None
    position: int = 0
    order: tuple[int, ...] = ()
    """Sorts spots so that each comes after all that it is computed from."""


def spot_of(network: Network, address: Address, kind: Kind) -> Spot:
    graph, number = network.graph, number_of(network, address)
    (node, position), step = number, coordinates(network, number)[1]
    if not (address.grad or address.updated):
        if node.role:
            return Spot(Stage.GIVEN)
        if node in graph.scoring or node is graph.loss:
            return Spot(Stage.LOSS, Site("value", node), position, (Stage.LOSS, graph.position[node], position))
        order = Stage.FORWARD, *turn(network, node, step), graph.position[node], *address.index
        return Spot(Stage.FORWARD, Site("value", node), position, order)
    if kind in ("loss", "losses"):
        return Spot(Stage.GIVEN)
    # The inputs' gradient comes out of the first layer, and an initial state's out of the first step that is taken.
    if kind == "state":
        node = next(previous for previous in graph.previous.values() if previous.args[1] is node)
        step = 0 if node.op == Previous() else network.steps - 1
        position += step * network.samples * node.size
    stretch, when, layer = turn(network, graph.nodes[1] if kind == "inputs" else node, step)
    if kind != "parameter":
        at = 1 if kind in ("inputs", "state") else -graph.position[node]
        order = Stage.BACKWARD, -stretch, -when, -layer, at, *address.index
        return Spot(Stage.BACKWARD, Site("grad", node), position, order)
    within = graph.position[node], position
    if address.updated:
        return Spot(Stage.UPDATE, Site("updated", node), position, (Stage.UPDATE, -layer, *within))
    # A layer's weights are finished before the layer below is begun, unless there are more steps to go through.
    stage = Stage.PARAMETERS if network.stepped else Stage.BACKWARD
    order = stage, 0, 0, -layer, 1 if address.term else 2, *within, *(address.term or ())
    return Spot(Stage.PARAMETERS, Site("grad", node, term=address.term), position, order)
