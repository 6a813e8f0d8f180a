"""Which vector enters which equation, read from the layers' declarations and unrolled over samples and steps."""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

from ..document.address import Address
from ..engine.activations import FUNCTIONS
from ..engine.equations import INPUT, PREVIOUS, Activation, Cell, Matrix, Product
from ..engine.network import Network


class Link(NamedTuple):
    """One way that a name enters the equation of `target`: times a matrix, times a partner, or through a function."""

    target: str
    matrix: str | None = None
    partner: str | None = None
    function: str | None = None

    @property
    def mixes(self) -> bool:
        """Whether each unit reaches every unit of the target, and not only its own."""
        return self.matrix is not None or (self.function is not None and not FUNCTIONS[self.function].elementwise)


@cache
def links(cell: Cell) -> dict[str, list[Link]]:
    """By the name that is read: "x", "h₋", "z"."""
    found: defaultdict[str, list[Link]] = defaultdict(list)
    for equation in cell.equations:
        if isinstance(equation, Activation):
            found[equation.of].append(Link(equation.name, function=equation.function))
            continue
        for term in equation.terms:
            if isinstance(term, Matrix):
                found[term.of].append(Link(equation.name, matrix=term.parameter))
            elif isinstance(term, Product):
                found[term.left].append(Link(equation.name, partner=term.right))
                found[term.right].append(Link(equation.name, partner=term.left))
    return dict(found)


class Spot(NamedTuple):
    """One quantity, for one sample at one step: a vector over units. Step −1 holds the initial states."""

    layer: int | None
    name: str
    sample: int
    step: int

    def beside(self, name: str) -> "Spot":
        return Spot(self.layer, name, self.sample, self.step)


class Wire(NamedTuple):
    """A link at one sample and step. `layer` is that of the target."""

    source: Spot
    target: Spot
    layer: int
    link: Link


def spot_of(network: Network, address: Address) -> Spot:
    """Where a located address lies, unless it is a parameter or the total loss."""
    if address.layer is not None and address.name in network.layers[address.layer].initial:
        return Spot(address.layer, address.name.removesuffix("0"), address.index[0], -1)
    return Spot(address.layer, address.name, address.index[0], address.index[1] if network.recurrent else 0)


def address_of(network: Network, spot: Spot, unit: int | None, grad: bool = False) -> Address:
    """Only "losses" has no unit."""
    index = [spot.sample, spot.step] if network.recurrent and spot.step >= 0 else [spot.sample]
    name = spot.name + "0" if spot.step < 0 else spot.name
    return Address(layer=spot.layer, name=name, index=tuple(index if unit is None else [*index, unit]), grad=grad)


def read_by(network: Network, reader: Spot, name: str) -> Spot:
    """What a name in the equation of `reader` stands for."""
    assert reader.layer is not None
    if name.endswith(PREVIOUS):
        return Spot(reader.layer, name.removesuffix(PREVIOUS), reader.sample, reader.step - 1)
    if name != INPUT:
        return reader.beside(name)
    if reader.layer == 0:
        return Spot(None, "inputs", reader.sample, reader.step)
    return Spot(reader.layer - 1, network.layers[reader.layer - 1].cell.output, reader.sample, reader.step)


def wires_from(network: Network, spot: Spot) -> list[Wire]:
    """Everywhere that the forward pass takes a vector: within its step, to the layer above, to the next step."""
    readers: list[tuple[int, str, int]] = []
    if spot.layer is None:
        readers += [(0, INPUT, spot.step)] if spot.name == "inputs" else []
    else:
        if spot.step >= 0:
            readers.append((spot.layer, spot.name, spot.step))
            if spot.name == network.layers[spot.layer].cell.output and spot.layer + 1 < len(network.layers):
                readers.append((spot.layer + 1, INPUT, spot.step))
        if spot.step + 1 < network.steps:
            readers.append((spot.layer, spot.name + PREVIOUS, spot.step + 1))
    return [
        Wire(spot, Spot(layer, link.target, spot.sample, step), layer, link)
        for layer, name, step in readers
        for link in links(network.layers[layer].cell).get(name, ())
    ]


def is_cut(network: Network, wire: Wire) -> bool:
    """Whether the truncation lets no gradient at all back along a wire."""
    truncation, step = network.truncation, wire.source.step
    return truncation is not None and step >= 0 and not truncation.keeps(wire.target.step, step)


def is_scored(network: Network, spot: Spot) -> bool:
    """Whether there is a target at this sample and step."""
    if network.targets is None or spot.step < 0:
        return False
    return network.scored is None or bool(network.scored[spot.step, spot.sample])


def output_at(network: Network, spot: Spot) -> Spot:
    """The network's output for the same sample and step."""
    return Spot(len(network.layers) - 1, network.layers[-1].cell.output, spot.sample, spot.step)
