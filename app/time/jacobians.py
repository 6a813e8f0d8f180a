"""Each step's Jacobian over the whole carried state, found by taking the backward step on an identity matrix.

The state that matters to a layer is all that is carried from step to step in it and in the layers above it.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..engine.arrays import Array, Positions
from ..engine.compile.step_back import Found, StepBack
from ..engine.compile.sweep import Sweep
from ..engine.edges import Wiring
from ..engine.graph import Graph
from ..engine.structures import Node, Previous, Product, Read
from .uses import MATRIX_TIMES_VECTOR, only_term, only_use

BLOCK = 2**18
"""Steps are taken together until their gradients hold this many numbers."""


@dataclass(frozen=True)
class Part:
    """A run of entries in the carried state."""

    layer: int
    name: str
    units: int


def carried_state(graph: Graph, layer: int) -> list[Node]:
    """It ends below a layer that reads the whole sequence, through which nothing goes step by step."""
    end = min((at for at in graph.mixes_steps if at >= layer), default=len(graph.outputs))
    return [state for at in range(layer, end) for state in graph.states(at)]


def part_of(state: Node) -> Part:
    assert isinstance(state.layer, int)
    return Part(state.layer, state.name, state.size)


def state_size(graph: Graph, layer: int) -> int:
    return sum(state.size for state in carried_state(graph, layer))


def numbers_per_step(graph: Graph, layer: int) -> int:
    """How many gradients it takes to find one Jacobian."""
    held = (node for at in range(layer, len(graph.outputs)) for node in graph.quantities(at).values())
    return state_size(graph, layer) * sum(node.size for node in held if node.rows == "step")


class Plain(NamedTuple):
    """A cell h = f(z) with z = W h₋ + …, whose Jacobian is a slope times W and nothing else."""

    h: Node
    z: Node
    weights: Node


def plain_recurrence(wiring: Wiring, layer: int) -> Plain | None:
    graph = wiring.graph
    h = graph.outputs[layer]
    if graph.states(layer) != [h] or not h.function or h.written:
        return None
    link = only_use(wiring, graph.previous[h])
    if not link or link.rule.op != MATRIX_TIMES_VECTOR or link.rule.args[0].role != "parameter":
        return None
    total, (z,) = link.target, h.args
    while total is not z and (into := only_term(wiring, total)):
        total = into.target
    return Plain(h, z, link.rule.args[0]) if total is z else None


def recurrent_matrices(graph: Graph, layer: int) -> list[Node]:
    """The square parameters that multiply something on its way from one step's state to the next's."""
    nodes = [node for node in graph.nodes if node.layer == layer]
    after, before = {node for node in nodes if isinstance(node.op, Previous)}, set(graph.states(layer))
    for node in nodes:
        after.update([node] * (not after.isdisjoint(node.args)))
    for node in reversed(nodes):
        before.update(node.args * (node in before))
    factors = {arg for node in after & before if isinstance(node.op, Product) for arg in node.args}
    factors |= {node.args[0] for node in factors if isinstance(node.op, Read) and node.op.name == "transpose"}
    return [node for node in graph.parameters if node in factors and len(node.shape) == 2 and len({*node.shape}) == 1]


class Jacobians:
    """For a sweep after the forward pass, and a layer that has a state in or above it."""

    def __init__(self, sweep: Sweep, layer: int) -> None:
        self.states, self.size = carried_state(sweep.graph, layer), state_size(sweep.graph, layer)
        self.run = max(1, BLOCK // numbers_per_step(sweep.graph, layer))
        self.step_back = StepBack(sweep, layer)

    def of_state(self, rows: Positions) -> Found:
        """Gradients in which row (k, i) of a node is ∂(entry i of the state)/∂(the node), both in `rows[k]`."""
        received, start = [], 0
        for state in self.step_back.states:
            received.append(np.tile(np.eye(self.size, state.size, -start), (len(rows), 1)).reshape(-1, *state.shape))
            start += state.size
        return self.step_back(np.repeat(rows, self.size), received)

    def __call__(self, rows: Positions) -> Iterator[Array]:
        """Runs of `[row, i, j]`: ∂(entry i of the state in that row)/∂(entry j at the step before)."""
        for start in range(0, len(rows), self.run):
            found = self.step_back.onward(self.of_state(rows[start : start + self.run]))[: len(self.states)]
            yield np.hstack([part.reshape(len(part), -1) for part in found]).reshape(-1, self.size, self.size)
