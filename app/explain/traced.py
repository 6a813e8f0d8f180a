"""One trace, read number by number as the factors that explanations are made of."""

from functools import cached_property
from itertools import islice

import numpy as np

from ..document import symbols
from ..document.address import Address, number_at
from ..document.symbols import Mark
from ..engine.activations import FUNCTIONS
from ..engine.arrays import Array
from ..engine.diagonals import diagonals
from ..engine.equations import PREVIOUS, grad
from ..engine.network import Network
from ..engine.tracing import Numbers, read_numbers, run_sweeps
from .explanation import Factor, computed
from .wiring import Spot, Wire, address_of, links, read_by

CONSTANT_SLOPES = {"linear": "", "complement": "(-1)"}
"""The functions whose slope does not depend on z, and how it is written. A slope of 1 is left out."""


class Traced:
    def __init__(self, network: Network) -> None:
        self.network = network
        self.sweep = run_sweeps(network)
        self.numbers = Numbers(*read_numbers(self.sweep))

    def at(self, address: Address) -> Factor:
        value = number_at(self.network, self.numbers, address)
        return Factor(value, symbols.symbol(self.network, address), address.written())

    def factor(self, spot: Spot, unit: int | None, grad: bool = False) -> Factor:
        return self.at(address_of(self.network, spot, unit, grad))

    def parameter(self, layer: int, name: str, *index: int) -> Factor:
        return self.at(Address(layer=layer, name=name, index=index))

    def symbol(self, spot: Spot, unit: Mark, grad: bool = False) -> str:
        tex = symbols.quantity(self.network, *spot[:3], spot.step if self.network.recurrent else None, unit)
        return symbols.gradient(self.network, tex) if grad else tex

    def vector(self, spot: Spot, grad: bool = False) -> Array:
        """The traced values or gradients of a spot, by unit."""
        if spot.layer is None:
            given = self.network.inputs if spot.name == "inputs" else self.network.targets
            assert given is not None
            found: Array = given[spot.step, spot.sample]
            return found
        layer = self.numbers.layers[spot.layer]
        row = (spot.sample, spot.step) if self.network.recurrent and spot.step >= 0 else (spot.sample,)
        return np.asarray((layer.grads if grad else layer.values)[spot.name + "0" if spot.step < 0 else spot.name][row])

    def rows(self, layer: int, name: str) -> Array:
        """One of the sweep's own arrays, by its name in the equations, as `[step, sample, unit]`."""
        return self.sweep.passes[layer].arrays[name].reshape(self.network.steps, self.network.samples, -1)

    def row(self, spot: Spot) -> int:
        return spot.step * self.network.samples + spot.sample

    def scored_at(self, spot: Spot) -> Spot:
        """Where the backward pass starts for this sample and step: the output, or its z under a cross-entropy."""
        return Spot(len(self.network.layers) - 1, self.sweep.scored_name, spot.sample, spot.step)

    def slopes(self, wire: Wire) -> Array:
        """∂target/∂source: `[target unit, source unit]` if the wire mixes units, and otherwise `[unit]`."""
        link = wire.link
        if link.matrix:
            return self.network.layers[wire.layer].parameters[link.matrix]
        if link.partner:
            return self.vector(read_by(self.network, wire.target, link.partner))
        assert link.function
        function = FUNCTIONS[link.function]
        slope = function.slope(self.vector(wire.source), self.vector(wire.target))
        return function.chain(np.eye(len(slope)), slope) if link.mixes else slope

    def slope_factors(self, wire: Wire, unit: int, to: int, value: float) -> list[Factor]:
        """One entry of `slopes`, whose value is given, as a factor; or no factor where the slope is always 1."""
        link = wire.link
        if link.matrix:
            return [self.parameter(wire.layer, link.matrix, to, unit)]
        if link.partner:
            return [self.factor(read_by(self.network, wire.target, link.partner), unit)]
        assert link.function
        if link.function in CONSTANT_SLOPES:
            return [Factor(float(value), CONSTANT_SLOPES[link.function])] if CONSTANT_SLOPES[link.function] else []
        if not link.mixes:
            return [computed(value, FUNCTIONS[link.function].tex + "'(#0)", self.factor(wire.source, unit))]
        own = self.factor(wire.target, unit)
        if to == unit:
            return [computed(value, r"#0\cdot (1-#0)", own)]
        return [computed(value, r"(-#0\cdot #1)", self.factor(wire.target, to), own)]

    @cached_property
    def window(self) -> dict[tuple[int, str], tuple[Array, Array]]:
        """Under a window of k steps, for each (layer, quantity) that reads the previous step: its gradient from the
        k − 1 nearest losses, which goes on to that step, and from the k-th, which does not. Both are by row."""
        network, sweep = self.network, self.sweep
        assert network.truncation
        wanted = {
            (at, link.target)
            for at, layer in enumerate(network.layers)
            for state in layer.cell.states
            for link in links(layer.cell)[state + PREVIOUS]
        }
        last = network.truncation.steps - 1
        shapes = {(at, name): sweep.passes[at].arrays[name].shape for at, name in wanted}
        found = {key: (np.zeros(shape), np.zeros(shape)) for key, shape in shapes.items()}
        walk = diagonals(sweep.passes, sweep.seed, network.samples, from_z=sweep.from_z, to_input=False)
        for distance, diagonal in enumerate(islice(walk, last + 1)):
            for (at, name), parts in found.items():
                part = diagonal[at][grad(name)]
                parts[distance == last][: len(part)] += part
        return found
