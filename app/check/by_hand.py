"""The variations that are no mistakes: how work on paper differs from the engine's."""

from collections.abc import Callable, Iterable, Iterator
from typing import Literal, NamedTuple

import numpy as np

from ..engine.arrays import Array
from ..engine.equations import Activation, grad, slope
from ..engine.losses import LOSSES as LOSS_RULES
from ..engine.losses import weigh
from ..engine.network import Network
from .spots import LOSS, LOSSES, SEED, Node, Spot
from .variation import TARGETS, WEIGHT, Change, Edit, Variation, View

SLOPE_FROM_OUTPUT: dict[str, Callable[[Array], Array]] = {"sigmoid": lambda a: a * (1 - a), "tanh": lambda a: 1 - a * a}
ENTROPY_FROM_OUTPUT: dict[str, Callable[[Array, Array], tuple[Array, Array]]] = {
    "sigmoid": lambda y, t: (-weigh(t, np.log(y)) - weigh(1 - t, np.log(1 - y)), (y - t) / (y * (1 - y))),
    "softmax": lambda y, t: (-weigh(t, np.log(y)), weigh(-t, 1 / y)),
}
"""(y, target) → (each unit's share of C, ∂C/∂y)."""


def activations(network: Network) -> Iterator[tuple[int, Activation]]:
    for at, layer in enumerate(network.layers):
        yield from ((at, equation) for equation in layer.cell.equations if isinstance(equation, Activation))


def applied(function: Callable[[Array], Array], name: str) -> Change:
    return lambda _, view: function(view[name])


def from_outputs(network: Network) -> Variation:
    """The engine takes slopes and cross-entropy from z. People take them from a, which matters once a is inexact."""
    edits = [
        Edit(Node(at, slope(equation.name)), applied(SLOPE_FROM_OUTPUT[equation.function], equation.name))
        for at, equation in activations(network)
        if equation.function in SLOPE_FROM_OUTPUT
    ]
    if after := LOSS_RULES[network.loss].after:
        rule, y = ENTROPY_FROM_OUTPUT[after], network.layers[-1].cell.output
        edits += [
            Edit(LOSSES, lambda _, at: weigh(np.sign(at[WEIGHT]), rule(at[y], at[TARGETS])[0]).sum(1, keepdims=True)),
            Edit(SEED, lambda _, at: weigh(at[WEIGHT], rule(at[y], at[TARGETS])[1])),
        ]
    return Variation(tuple(edits))


Kind = Literal["decimals", "digits"]


class Precision(NamedTuple):
    kind: Kind
    places: int

    def round(self, values: Array, view: View) -> Array:
        scale = self._scale(values)
        # A tie goes away from zero, as at school. The small addition keeps 0.285 a tie although it is stored as less.
        return np.trunc(values * scale + np.copysign(0.5 + 1e-9, values)) / scale

    def chop(self, values: Array, view: View) -> Array:
        scale = self._scale(values)
        return np.trunc(values * scale + np.copysign(1e-9, values)) / scale

    def _scale(self, values: Array) -> Array:
        if self.kind == "decimals":
            return np.array(10.0**self.places)
        return np.asarray(10.0 ** (self.places - 1 - np.floor(np.log10(np.maximum(np.abs(values), 1e-290)))))


def roundings(network: Network, precision: Precision) -> list[Variation]:
    """The ways of working to a precision, the likeliest first."""
    quantities = [Node(at, name) for at, layer in enumerate(network.layers) for name in layer.cell.quantities]
    outputs = [Node(at, equation.name) for at, equation in activations(network)]
    slopes = [Node(at, slope(equation.name)) for at, equation in activations(network)]
    parameters = [Node(at, name) for at, layer in enumerate(network.layers) for name in layer.parameters]
    results = [*quantities, LOSSES, LOSS, *(Node(node.layer, grad(node.name)) for node in quantities + parameters)]

    def copying(nodes: list[Node], change: Change = precision.round) -> Variation:
        return Variation(copies=tuple(Edit(node, change) for node in nodes))

    paper = from_outputs(network)
    ways = [copying(results), copying(results + slopes), copying(quantities), copying(outputs)]
    return [*(paper + way for way in ways), paper + copying(results, precision.chop), *ways]


def carrying(numbers: Iterable[tuple[Spot, float]]) -> Variation:
    """Go on from these numbers in place of the right ones."""
    entries: dict[Node, list[tuple[int, int, float]]] = {}
    for spot, value in numbers:
        if spot.node:
            entries.setdefault(spot.node, []).append((spot.row, spot.column, value))
    return Variation(copies=tuple(Edit(node, writing(found)) for node, found in entries.items()))


def writing(entries: list[tuple[int, int, float]]) -> Change:
    rows, columns, numbers = (np.array(part) for part in zip(*entries, strict=True))

    def write(values: Array, view: View) -> Array:
        local = rows - (view.rows.start or 0)
        here = (local >= 0) & (local < len(values))
        values[local[here], columns[here]] = numbers[here]
        return values

    return write
