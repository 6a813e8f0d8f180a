"""One sample's term of the triangle as the product that courses write: (∂Cₜ/∂hₜ) Jₜ … Jₛ₊₁ (∂⁺hₛ/∂θ)."""

from dataclasses import dataclass
from functools import reduce
from typing import Literal

import numpy as np

from ..document import symbols
from ..document.address import Address, node_at
from ..engine.arrays import Array
from ..engine.network import Network
from ..engine.norms import norm, overflowed, spectral_norms
from ..engine.scalars import SCALARS, Formula
from ..engine.structures import Apply, Node
from ..explain.explanation import fill
from .decay import decay_of
from .jacobians import Jacobians, Part, carried_state, part_of, plain_recurrence
from .triangle import narrowed, position_in, sweep_of_one_loss, times
from .uses import uses_of

LARGEST_STATE = 24
"""With more entries in the state than this, the factors come without their matrices."""
AT_EACH_END = 2
"""Of a long run of Jacobians, this many at each end stay apart, and those between them are multiplied out."""


@dataclass
class ChainLink:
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
    links: list[ChainLink]
    left: float | None
    """The norm of the gradient of the layer's output at step s, over that at step t."""
    by_slopes: float | None = None
    """For a plain RNN, the two numbers that `left` is the product of."""
    by_weights: float | None = None


def immediate(network: Network, address: Address, of: str) -> str:
    """The symbol of a derivative by the address's entry within one step, the state before it being held fixed."""
    entry = symbols.node_symbol(network, node_at(network, address), None, None, *address.index)
    return rf"\frac{{\partial^{{+}} {of}}}{{\partial {entry}}}"


def first_step(network: Network, layer: int, t: int) -> int | None:
    """The latest step whose state is all that the loss at t depends on: t, or t − 1 if an output is not a state."""
    states = carried_state(network.graph, layer)
    if not states:
        return None
    return t if network.graph.outputs[part_of(states[-1]).layer] in states else t - 1


class ChainBuilder:
    """For a term whose s is not after the `first_step`."""

    def __init__(self, network: Network, address: Address, sample: int) -> None:
        assert isinstance(address.layer, int)
        assert address.term is not None
        self.network, self.address, self.sample, self.layer = network, address, sample, address.layer
        self.t, self.s = address.term
        self.states = carried_state(network.graph, self.layer)
        self.sweep = sweep_of_one_loss(narrowed(network, sample), self.t, 1.0)
        self.wiring = self.sweep.wiring(steady=True)
        self.plain = plain_recurrence(self.wiring, self.layer) if len(self.states) == 1 else None
        self.small = sum(state.size for state in self.states) <= LARGEST_STATE

    def build(self, value: float) -> Chain:
        t, s, network = first_step(self.network, self.layer, self.t), self.s, self.network
        assert t is not None
        jacobians = Jacobians(self.sweep, self.layer) if self.small else None
        head, loss = self._gradient_at(t), symbols.row_loss(network, self.sample, self.t)
        links = [
            ChainLink("loss", symbols.derivative(loss, self._state(t)), t, norm(head), head if self.small else None)
        ]

        steps = np.arange(t, s, -1)
        ends = np.arange(1, len(steps))
        if len(steps) > 2 * AT_EACH_END + 1:
            ends = np.concatenate([ends[:AT_EACH_END], ends[-AT_EACH_END:]])
        for run in np.split(steps, ends) if t > s else ():
            links.append(self._link(int(run[0]), int(run[-1])))
            if jacobians:
                links[-1].values = reduce(np.dot, (matrix for found in jacobians(run) for matrix in found))

        tex = immediate(network, self.address, self._state(s))
        links.append(ChainLink("immediate", tex, s, abs(value) / network.scale))
        if jacobians:
            links[-1].values = self._immediate(jacobians)
        for link in links:
            link.values = None if link.values is None else overflowed(link.values)
            link.size = None if link.values is None else float(spectral_norms(link.values[None])[0])
        listed = r",\ ".join(self._symbol(state, "k") for state in self.states)
        state_tex = f"{self._state('k')} = ({listed})" if len(self.states) > 1 else None
        decay = decay_of(self.sweep, self.layer, [network.graph.outputs[self.layer]], self.t, s)
        return Chain(self.sample, value, network.scale, list(map(part_of, self.states)), state_tex, links, *decay)

    def _symbol(self, node: Node, step: symbols.Mark) -> str:
        return symbols.node_symbol(self.network, node, self.sample, step)

    def _state(self, step: symbols.Mark) -> str:
        if len(self.states) == 1:
            return self._symbol(self.states[0], step)
        return symbols.marked("S", [], [symbols.shown(step)])

    def _gradient_at(self, step: int) -> Array:
        """∂Cₜ/∂(the state at a step), as a row. At t itself, the loss reads only the topmost output."""
        graph, grads = self.sweep.graph, self.sweep.grads
        if step < self.t:
            return np.hstack([grads[graph.previous[state]][step + 1].ravel() for state in self.states])[None]
        top = graph.outputs[part_of(self.states[-1]).layer]
        return np.hstack([grads[top][step].ravel() if one is top else np.zeros(one.size) for one in self.states])[None]

    def _link(self, first: int, last: int) -> ChainLink:
        """The Jacobians of the steps from `first` back to `last`."""
        tex, reached = symbols.derivative(self._state(first), self._state(last - 1)), norm(self._gradient_at(last - 1))
        if first > last:
            return ChainLink("folded", tex, last - 1, reached, count=first - last + 1)
        link = ChainLink("step", tex, last - 1, reached)
        if self.plain and isinstance(op := self.plain.h.op, Apply):
            h, z, weights = self.plain
            (slope,), both = SCALARS[op.name].slopes, (self._symbol(z, first), self._symbol(h, first))
            slopes = fill(slope.tex, *both) if isinstance(slope, Formula) else symbols.derivative(*both[::-1])
            slopes = slopes if h.size == 1 else rf"\operatorname{{diag}}({slopes})"
            link.rule = rf"{slopes}\,{symbols.node_symbol(self.network, weights)}"
            if self.small:
                link.slopes = self.wiring.before(self.wiring.into(h)[0], first * h.size + np.arange(h.size)).slopes
                link.weights = self.network.given(weights)
        return link

    def _immediate(self, jacobians: Jacobians) -> Array:
        """∂⁺(the state at s)/∂θ, as a column: the state before is held fixed."""
        parameter, size = node_at(self.network, self.address), jacobians.size
        found, column = jacobians.of_state(np.array([self.s])), np.zeros((size, 1))
        for node, entries, slopes in uses_of(self.wiring, parameter, position_in(parameter, self.address.index)):
            (slot,) = found.slots([], [node])
            backward = found.arrays[slot].reshape(size, -1)[:, entries]
            column += times(backward, slopes[self.s]).sum(axis=1, keepdims=True)
        return column
