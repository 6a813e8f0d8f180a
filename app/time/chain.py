"""One sample's term of the triangle as the product that courses write: (∂Cₜ/∂hₜ) Jₜ … Jₛ₊₁ (∂⁺hₛ/∂θ)."""

from dataclasses import dataclass
from functools import reduce
from typing import Literal

import numpy as np

from ..document import symbols
from ..document.address import Address
from ..engine.activations import FUNCTIONS
from ..engine.arrays import Array
from ..engine.equations import PREVIOUS, Activation, grad, slope
from ..engine.network import Network
from ..engine.norms import norm, row_norms, spectral_norms
from .jacobians import Jacobians, Part, carried_state, plain_recurrence
from .triangle import narrowed, sweep_of_one_loss, use_of, with_output_grad

LARGEST_STATE = 24
"""With more entries in the state than this, the factors come without their matrices."""
AT_EACH_END = 2
"""Of a long run of Jacobians, this many at each end stay apart, and those between them are multiplied out."""


@dataclass
class Link:
    """One factor. The first is a row, the last a column, and those between are square."""

    kind: Literal["loss", "step", "folded", "immediate"]
    tex: str
    step: int
    """The step at which the gradient stands once it has passed this factor."""
    reached: float
    """The norm of the product up to and including this factor."""
    values: Array | None = None
    size: float | None = None
    """The spectral norm of `values`."""
    count: int | None = None
    """How many Jacobians a folded factor stands for."""
    rule: str | None = None
    """For a plain RNN, the Jacobian in symbols: the slopes times W."""
    slopes: Array | None = None
    weights: Array | None = None


@dataclass
class Chain:
    """`scale` times the product of the links is `value`, this sample's share of the term."""

    sample: int
    value: float
    scale: float
    state: list[Part]
    state_tex: str | None
    """What the letter of the state stands for, if it has several parts."""
    links: list[Link]
    left: float | None
    """The share of the gradient at step t that arrives at step s."""
    by_slopes: float | None = None
    """For a plain RNN, the two numbers that `left` is the product of."""
    by_weights: float | None = None


def immediate(network: Network, address: Address, of: str) -> str:
    """The symbol of a derivative by the address's entry within one step, the state before it being held fixed."""
    assert address.layer is not None
    entry = symbols.parameter(network, address.layer, address.name, *address.index)
    return rf"\frac{{\partial^{{+}} {of}}}{{\partial {entry}}}"


class ChainBuilder:
    """For a term whose s is not after its t, of a layer that has a state in or above it."""

    def __init__(self, network: Network, address: Address, sample: int) -> None:
        assert address.layer is not None
        assert address.term is not None
        self.network, self.address, self.sample, self.layer = network, address, sample, address.layer
        self.t, self.s = address.term
        self.parts = carried_state(network, self.layer)
        self.sweep = sweep_of_one_loss(narrowed(network, sample), self.t, 1.0)
        self.own = self.sweep.passes[self.layer]
        self.plain = plain_recurrence(self.own.layer.cell) if len(self.parts) == 1 else None
        self.small = sum(part.units for part in self.parts) <= LARGEST_STATE

    def build(self, value: float) -> Chain:
        t, s, network = self.t, self.s, self.network
        jacobians = Jacobians(self.sweep, self.layer) if self.small else None
        head, loss = self._gradient_at(t), symbols.row_loss(network, self.sample, t)
        links = [Link("loss", symbols.derivative(loss, self._state(t)), t, norm(head), head if self.small else None)]

        steps = np.arange(t, s, -1)
        ends = np.arange(1, len(steps))
        if len(steps) > 2 * AT_EACH_END + 1:
            ends = np.concatenate([ends[:AT_EACH_END], ends[-AT_EACH_END:]])
        for run in np.split(steps, ends) if t > s else ():
            links.append(self._link(int(run[0]), int(run[-1])))
            if jacobians:
                links[-1].values = reduce(np.dot, (matrix for found in jacobians(run) for matrix in found))
        left = links[-1].reached / links[0].reached if 0 < links[0].reached < np.inf else None

        tex = immediate(network, self.address, self._state(s))
        links.append(Link("immediate", tex, s, abs(value) / network.scale))
        if jacobians:
            links[-1].values = self._immediate(jacobians)
        for link in links:
            link.size = None if link.values is None else float(spectral_norms(link.values[None])[0])
        listed = r",\ ".join(self._symbol(part, "k") for part in self.parts)
        state_tex = f"{self._state('k')} = ({listed})" if len(self.parts) > 1 else None
        return Chain(self.sample, value, network.scale, self.parts, state_tex, links, left, *self._blame(head, left))

    def _symbol(self, part: Part, step: symbols.Mark) -> str:
        return symbols.quantity(self.network, part.layer, part.name, self.sample, step)

    def _state(self, step: symbols.Mark) -> str:
        if len(self.parts) == 1:
            return self._symbol(self.parts[0], step)
        return symbols.marked("S", [], [symbols.shown(step)])

    def _gradient_at(self, step: int) -> Array:
        """∂Cₜ/∂(the state at a step), as a row. At t itself, the loss reads only the topmost output."""
        passes = self.sweep.passes
        if step < self.t:
            return np.hstack([passes[p.layer].arrays[grad(p.name + PREVIOUS)][step + 1] for p in self.parts])[None]
        top = self.parts[-1].layer
        output, arrays = passes[top].layer.cell.output, with_output_grad(self.sweep, top, passes[top].arrays, 1.0)
        return np.hstack(
            [
                arrays[grad(output)][step] if (p.layer, p.name) == (top, output) else np.zeros(p.units)
                for p in self.parts
            ]
        )[None]

    def _link(self, first: int, last: int) -> Link:
        """The Jacobians of the steps from `first` back to `last`."""
        tex, reached = symbols.derivative(self._state(first), self._state(last - 1)), norm(self._gradient_at(last - 1))
        if first > last:
            return Link("folded", tex, last - 1, reached, count=first - last + 1)
        link, layer = Link("step", tex, last - 1, reached), self.own.layer
        output = layer.cell.equations[-1]
        if self.plain and isinstance(output, Activation) and FUNCTIONS[output.function].elementwise:
            z = symbols.quantity(self.network, self.layer, output.of, self.sample, first)
            slopes = f"{FUNCTIONS[output.function].tex}'({z})"
            slopes = slopes if layer.units == 1 else rf"\operatorname{{diag}}({slopes})"
            link.rule = rf"{slopes}\,{symbols.parameter(self.network, self.layer, self.plain)}"
            if self.small:
                link.slopes, link.weights = self.own.arrays[slope(output.name)][first], layer.parameters[self.plain]
        return link

    def _immediate(self, jacobians: Jacobians) -> Array:
        """∂⁺(the state at s)/∂θ, as a column: the state before is held fixed."""
        total, of = use_of(self.own.layer.cell, self.address.name)
        row, *column = self.address.index
        backward = jacobians.of_state(np.array([self.s]))[0][grad(total)][:, [row]]
        return backward * float(self.own.arrays[of][self.s, column[0]]) if of else backward

    def _blame(self, head: Array, left: float | None) -> tuple[float | None, float | None]:
        """Each step back multiplies the gradient's norm once by the slopes and once by W. Collect each kind."""
        output = self.own.layer.cell.equations[-1]
        if not self.plain or not isinstance(output, Activation) or self.t == self.s or not left or left == np.inf:
            return None, None
        passed = slice(self.s + 1, self.t + 1)
        after = row_norms(self.own.arrays[grad(output.name + PREVIOUS)][passed])
        between = row_norms(self.own.arrays[grad(output.of)][passed])
        before = np.append(after[1:], norm(head))
        return float(np.exp(np.log(between / before).sum())), float(np.exp(np.log(after / between).sum()))
