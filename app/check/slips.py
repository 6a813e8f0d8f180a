"""The slips that students make, each as a variation of the engine. A layer's are read off its declared equations."""

import re
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..engine.activations import FUNCTIONS
from ..engine.arrays import Array
from ..engine.equations import PREVIOUS, Activation, Bias, Matrix, Product, Sum, Term, grad, slope
from ..engine.network import Network
from ..engine.program import UPSTREAM
from .by_hand import SLOPE_FROM_OUTPUT, applied
from .spots import Node, Stage, updated
from .variation import Change, Edit, Variation, View, share

WIDEST = 16
"""The paths of a longer sum are not tried one by one, nor those of more than two in a network with more layers."""
FEW = 4
"""Leaving out one of more paths than this gives so many numbers that one may fit by chance."""
COMMON = "no_slope|slope_at_a|sign.error|half|mean_for_sum|transposed.backward|no_bias|early_update|no_carry|window"


@dataclass(frozen=True)
class Slip:
    key: str
    """The kind of slip, then a dot and the way in which it was made: "transposed.backward"."""
    stage: Stage
    variation: Variation
    args: dict[str, Any] = field(default_factory=dict)
    """What its sentence mentions."""
    place: dict[str, Any] = field(default_factory=dict)
    """Its `layer`, `name`, `sample`, `step` and `unit`, as far as it is confined to one. Empty means throughout."""
    habit: Hashable = None
    """Slips with the same key and habit are also tried together. None means that this one is not."""
    narrow: bool = False
    """Whether it is one of many alike, so that it takes more digits to be sure of it."""

    @property
    def name(self) -> str:
        return self.key.partition(".")[0]

    @property
    def common(self) -> bool:
        return bool(re.match(COMMON, self.key))


def negated(values: Array, view: View) -> Array:
    return -values


def zeroed(values: Array, view: View) -> Array:
    return np.zeros_like(values)


def less(part: Callable[[View], Array]) -> Change:
    return lambda values, view: values - part(view)


def instead(part: Callable[[View], Array]) -> Change:
    return lambda _, view: part(view)


def product_of(left: str, right: str) -> Callable[[View], Array]:
    return lambda view: view[left] * view[right]


Moved = Callable[[int, str, Array | None], Array]
"""(layer, parameter, its gradient or None for the right one) → its updated value."""


class LayerSlips:
    """Every slip that can be made in one equation of one layer."""

    def __init__(self, network: Network, at: int, moved: Moved, rate: float) -> None:
        self.network, self.at, self.layer, self.moved, self.rate = network, at, network.layers[at], moved, rate
        self.widest = WIDEST if len(network.layers) <= WIDEST else 2

    def __iter__(self) -> Iterator[Slip]:
        cell = self.layer.cell
        for equation in cell.equations:
            if isinstance(equation, Activation):
                yield from self.in_activation(equation)
            else:
                yield self.slip("sign.value", Stage.FORWARD, equation.name, negated, equation.name, habit=None)
                for term in equation.terms:
                    yield from self.in_term(equation, term)
            yield self.slip("sign.gradient", Stage.BACKWARD, grad(equation.name), negated, equation.name, habit=None)
        for state in cell.states:
            yield self.slip("no_carry", Stage.BACKWARD, grad(state + PREVIOUS), zeroed, state)
        if cell.states:
            from_above = less(lambda view: view[UPSTREAM])
            yield self.slip("missed_path.above", Stage.BACKWARD, grad(cell.output), from_above, cell.output, habit=None)
        for name in cell.parameters:
            yield from self.in_parameter(name)

    def slip(
        self,
        key: str,
        stage: Stage,
        node: str,
        change: Change,
        name: str,
        habit: Hashable = (),
        of: int = 1,
        **args: Any,
    ) -> Slip:
        """`name` is the quantity or parameter to mention, and `of` how many paths there were to choose from."""
        variation = Variation((Edit(Node(self.at, node), change),))
        return Slip(key, stage, variation, args, {"layer": self.at, "name": name}, habit, of > FEW)

    def in_activation(self, equation: Activation) -> Iterator[Slip]:
        a, z, function = equation.name, equation.of, FUNCTIONS[equation.function]

        def backward(key: str, node: str, change: Change) -> Slip:
            return self.slip(key, Stage.BACKWARD, node, change, a, equation.function)

        if equation.function == "linear":
            return
        if equation.function == "complement":
            yield self.slip("sign.gradient", Stage.BACKWARD, slope(a), negated, z, habit=None)
            return
        if function.elementwise:
            yield backward("no_slope", slope(a), lambda values, _: np.ones_like(values))
        else:
            yield backward("no_slope", grad(z), lambda _, view: view[grad(a)])
            yield backward("missed_path.softmax", grad(z), lambda _, view: view[grad(a)] * view[a] * (1 - view[a]))
        yield backward("slope_at_a", slope(a), applied(lambda a: function.slope(a, function.apply(a)), a))
        if equation.function in SLOPE_FROM_OUTPUT:
            yield backward("slope_formula", slope(a), applied(SLOPE_FROM_OUTPUT[equation.function], z))
            yield backward("slope_twice", slope(a), lambda values, _: values * values)
        if equation.function == "sigmoid":
            yield self.slip("sign.exponent", Stage.FORWARD, a, lambda values, _: 1 - values, a)

    def in_term(self, total: Sum, term: Term) -> Iterator[Slip]:
        z = total.name
        if isinstance(term, Bias):
            bias = self.layer.parameters[term.parameter]
            if bias.any():
                yield self.slip("no_bias", Stage.FORWARD, z, less(lambda _: bias), term.parameter)
                yield self.slip("sign.bias", Stage.FORWARD, z, less(lambda _: 2 * bias), term.parameter)
            return
        if isinstance(term, Product):
            if len(total.terms) > 1:
                missed = less(product_of(term.left, term.right))
                yield self.slip("missed_path.term", Stage.FORWARD, z, missed, z, None, term=spelled(term))
            for read, other in ((term.left, term.right), (term.right, term.left)):
                if self.paths_into(read) > 1:
                    missed = less(product_of(grad(z), other))
                    yield self.slip("missed_path.through", Stage.BACKWARD, grad(read), missed, read, None, through=z)
            return
        yield from self.in_matrix(z, term)
        matrix = self.layer.parameters[term.parameter]
        if sum(not isinstance(other, Bias) for other in total.terms) > 1:
            missed = less(lambda view: view[term.of] @ matrix.T)
            yield self.slip("missed_path.term", Stage.FORWARD, z, missed, z, None, term=spelled(term))
        if self.paths_into(term.of) > 1:
            missed = less(lambda view: view[grad(z)] @ matrix)
            yield self.slip("missed_path.through", Stage.BACKWARD, grad(term.of), missed, term.of, None, through=z)

    def paths_into(self, name: str) -> int:
        cell = self.layer.cell
        return sum(equation.reads.count(name) for equation in cell.equations) + (name in cell.states)

    def in_matrix(self, z: str, term: Matrix) -> Iterator[Slip]:
        name, x = term.parameter, term.of
        matrix = self.layer.parameters[name]
        units, inputs = matrix.shape

        def forward(key: str, other: Callable[[], Array], habit: Hashable = (), of: int = 1, **args: Any) -> Slip:
            change = less(lambda view: view[x] @ (matrix - other()).T)
            return self.slip(key, Stage.FORWARD, z, change, name, habit, of, **args)

        def backward(key: str, other: Callable[[View], Array], habit: Hashable = (), of: int = 1, **args: Any) -> Slip:
            change = less(lambda view: view[grad(z)] @ (matrix - other(view)))
            return self.slip(key, Stage.BACKWARD, grad(x), change, name, habit, of, **args)

        def moved_by_own_gradient(view: View) -> Array:
            return self.moved(self.at, name, share(self.layer.cell, grad(name), view))

        def masked(keep: Array) -> Callable[..., Array]:
            return lambda *_: matrix * keep

        if units == inputs and not np.array_equal(matrix, matrix.T):
            there, back = (
                forward("transposed.forward", lambda: matrix.T),
                backward("transposed.backward", lambda _: matrix.T),
            )
            both = replace(there, key="transposed.both", variation=there.variation + back.variation)
            turned = Variation((Edit(Node(self.at, grad(name)), lambda values, _: values.T.copy()),))
            yield from (back, there, both, replace(both, variation=both.variation + turned, habit="gradient"))
        if name not in self.layer.frozen:
            yield backward("early_update", lambda _: self.moved(self.at, name, None))
            if not self.network.recurrent and len(self.network.layers) <= WIDEST:
                # Whoever does this in every layer also updates with the gradients that it has spoilt.
                yield backward("early_update", moved_by_own_gradient, "own")
        for k, one in enumerate(np.eye(units)[:, :, None] if 1 < units <= self.widest else ()):
            yield backward("missed_path.unit", masked(1 - one), k, units, unit=k + 1)
            if units > 2:
                yield backward("missed_path.only", masked(one), k, units, unit=k + 1)
        for k, one in enumerate(np.eye(inputs) if 1 < inputs <= self.widest else ()):
            yield forward("missed_path.input", masked(1 - one), None, inputs, unit=k + 1)

    def in_parameter(self, name: str) -> Iterator[Slip]:
        network, value, node = self.network, self.layer.parameters[name], grad(name)
        yield self.slip("sign.gradient", Stage.PARAMETERS, node, negated, name)
        if value.ndim == 2 and value.shape[0] == value.shape[1] > 1:
            yield self.slip("transposed.gradient", Stage.PARAMETERS, node, lambda values, _: values.T.copy(), name)
        yield self.slip("sign.update", Stage.UPDATE, updated(name), lambda values, _: 2 * value - values, name)
        if self.rate not in (0, 1):
            yield self.slip(
                "no_rate", Stage.UPDATE, updated(name), lambda new, _: value + (new - value) / self.rate, name
            )

        def rows_share(rows: slice) -> Callable[[View], Array]:
            return lambda view: share(self.layer.cell, node, View(view.arrays, rows))

        samples, steps = network.samples, network.steps
        for axis, count in (("sample", samples), ("step", steps)):
            for k in range(count if 1 < count <= self.widest else 0):
                part = rows_share(
                    slice(k, None, samples) if axis == "sample" else slice(k * samples, (k + 1) * samples)
                )
                yield self.slip(f"missed_path.{axis}", Stage.PARAMETERS, node, less(part), name, k, count, number=k + 1)
                if count > 2:
                    only = instead(part)
                    yield self.slip(
                        f"missed_path.only_{axis}", Stage.PARAMETERS, node, only, name, k, count, number=k + 1
                    )


def spelled(term: Matrix | Product) -> str:
    if isinstance(term, Product):
        return f"{term.left} ⊙ {term.right}"
    return f"{term.parameter} · {term.of}"
