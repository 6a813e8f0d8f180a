"""The double sum of backpropagation through time: what the loss at step t sends to step s, for every t and s."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from ..engine.arrays import Array, Mask, Positions
from ..engine.compile.step_back import StepBack
from ..engine.compile.sweep import Sweep, sweep_of
from ..engine.graph import Graph
from ..engine.network import Network
from ..engine.norms import overflowed, row_norms
from ..engine.structures import Node
from .uses import Copies, outer_product, uses_of

BLOCK = 2**15
"""Diagonals are measured together until they hold this many numbers, which saves calls and still fits the cache."""

Grads = Mapping[Node, Sequence[Array]]
"""Some nodes' gradients on some diagonals, each `[s · sample, *shape]` for s = 0, 1, 2, …"""


def narrowed(network: Network, sample: int | None = None, steps: int | None = None) -> Network:
    """The untruncated network on one of its samples, or on the first steps of its sequences."""
    if sample is None and steps is None and not network.truncation:
        return network
    samples, traced = slice(None) if sample is None else slice(sample, sample + 1), network.graph.traced
    layers = tuple(
        replace(
            layer,
            initial={
                name: h[samples] if h.ndim > len(traced[at][name].shape) else h for name, h in layer.initial.items()
            },
        )
        for at, layer in enumerate(network.layers)
    )

    def mask_of(node: Node) -> Array:
        whole = network.given(node).reshape(-1, network.samples, *node.shape)
        return whole[:steps, samples].reshape(-1, *node.shape)

    return replace(
        network,
        layers=layers,
        inputs=network.inputs[:steps, samples],
        targets=None if network.targets is None else network.targets[:steps, samples],
        scored=None if network.scored is None else network.scored[:steps, samples],
        truncation=None,
        masks={node: mask_of(node) for node in network.graph.masks if node.rows != "shared"},
    )


def scored_steps(network: Network) -> list[int]:
    """The steps at which any sample has a loss."""
    if network.scored is None:
        return list(range(network.steps))
    return [int(step) for step in np.flatnonzero(network.scored.any(axis=1))]


def scored_sweep(network: Network, scale: float) -> Sweep:
    """The forward pass and the loss. `scale` is the factor of each C, which narrowing a network must not change."""
    sweep = sweep_of(network)
    sweep.weigh(network.scored, scale)
    sweep.forward()
    sweep.score()
    return sweep


def sweep_of_one_loss(network: Network, t: int, scale: float) -> Sweep:
    """Both sweeps with only the loss at t: every gradient in it is ∂Cₜ/∂(that quantity). It may end at step t."""
    network = narrowed(network, steps=None if network.graph.mixes_steps else t + 1)
    return sweep_of_losses(network, np.arange(network.steps) == t, scale)


def sweep_of_losses(network: Network, counted: Mask, scale: float) -> Sweep:
    """Both sweeps, without truncation, and with the losses of some steps only."""
    scored = counted[:, None] & (np.ones(network.samples, bool) if network.scored is None else network.scored)
    sweep = scored_sweep(replace(network, scored=scored), scale)
    sweep.backward(None, to_input=False)
    if network.graph.stepped_over:
        sweep.run("aside")
    return sweep


@dataclass(frozen=True)
class Question:
    """What the triangle is wanted of: for each table of flow, some nodes of one layer; and a parameter or its entry."""

    layer: int
    flows: dict[str, list[Node]]
    parameter: Node | None = None
    index: tuple[int, ...] | None = None


def flows_of(graph: Graph, layer: int) -> dict[str, list[Node]]:
    """A layer's output and, if it has any, its other states."""
    output = graph.outputs[layer]
    others = [state for state in graph.states(layer) if state is not output]
    return {"flow": [output], "cell_flow": others} if others else {"flow": [output]}


class Terms(Protocol):
    """Measures what each cell adds to a parameter's gradient."""

    reads: list[Node]

    def __call__(self, grads: Grads, lengths: list[int]) -> Array: ...


def first_steps(array: Array, lengths: list[int]) -> Array:
    """The forward numbers of each diagonal's cells, from an array that starts with a step axis."""
    return joined([array[:length] for length in lengths])


def joined(parts: Sequence[Array]) -> Array:
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


class OfEntry:
    """One entry's terms, with their signs."""

    def __init__(self, sweep: Sweep, parameter: Node, index: tuple[int, ...]) -> None:
        self.uses = uses_of(sweep.wiring(steady=True), parameter, position_in(parameter, index))
        self.reads, self.steps = [use.node for use in self.uses], sweep.steps

    def __call__(self, grads: Grads, lengths: list[int]) -> Array:
        each = []
        for node, entries, slopes in self.uses:
            forward = first_steps(slopes.reshape(self.steps, -1), lengths)
            columns = slice(entries[0], entries[0] + 1) if len(entries) == 1 else entries
            parts = grads[node] if len(node.shape) == 1 else [part.reshape(-1, node.size) for part in grads[node]]
            backward = joined([part[:, columns] for part in parts]).reshape(forward.shape)
            each.append(np.einsum("cn,cn->c", backward, forward))
            if np.isnan(each[-1]).any():
                each[-1] = times(backward, forward).sum(axis=1)
        return sum(each[1:], each[0]) if each else np.zeros(sum(lengths))


def position_in(parameter: Node, index: tuple[int, ...]) -> int:
    return int(np.ravel_multi_index(index, parameter.shape)) if index else 0


def times(backward: Array, forward: Array) -> Array:
    """However large the gradient has grown, a weight that multiplied 0 adds nothing."""
    return np.where(forward == 0, 0.0, backward * forward)


class OfOuterProduct:
    """The norm of each term, where one sample's is a backward vector times a forward vector."""

    def __init__(self, sweep: Sweep, total: Node, vector: Node | None) -> None:
        self.reads, self.samples = [total], sweep.samples
        rows = sweep.values[vector] if vector else np.ones(sweep.steps * sweep.samples)
        self.forward = rows.reshape(sweep.steps, sweep.samples, -1)
        if self.samples == 1:
            self.forward = row_norms(self.forward[:, 0])[:, None, None]
        elif self.forward.shape[2] > self.samples:
            # Turning the columns by Q changes no norm, and leaves no more of them than there are samples.
            self.forward = np.asarray(np.linalg.qr(self.forward.mT, "r")).mT

    def __call__(self, grads: Grads, lengths: list[int]) -> Array:
        forward, backward = first_steps(self.forward, lengths), joined(grads[self.reads[0]])
        if self.samples == 1:
            terms = row_norms(backward.reshape(len(forward), -1)) * forward[:, 0, 0]
        else:
            terms = row_norms((backward.reshape(len(forward), self.samples, -1).mT @ forward).reshape(len(forward), -1))
        if np.isnan(terms).any():
            terms[~forward.any(axis=(1, 2))] = 0
        return terms


class OfCopies:
    """The norm of each term, however the parameter is used."""

    def __init__(self, sweep: Sweep, parameter: Node) -> None:
        self.sweep, self.copies = sweep, Copies(sweep.graph, parameter)
        self.reads = self.copies.users

    def __call__(self, grads: Grads, lengths: list[int]) -> Array:
        samples, norms = self.sweep.samples, []
        rows = np.concatenate([np.arange(length * samples) for length in lengths])
        whole = {node: joined(grads[node]) for node in self.reads}
        run = samples * max(1, 8 * BLOCK // (samples * self.copies.size))
        for start in range(0, len(rows), run):
            some = {node: array[start : start + run] for node, array in whole.items()}
            found = self.copies(self.sweep.values, rows[start : start + run], some.__getitem__)
            norms.append(row_norms(found.reshape(len(found) // samples, samples, -1).sum(axis=1)))
        return joined(norms)


class Measure:
    """Turns one layer's gradients into one number for each cell (t, s) of each table."""

    def __init__(self, sweep: Sweep, question: Question) -> None:
        self.samples, self.flows, parameter = sweep.samples, question.flows, question.parameter
        self.terms: Terms | None = None
        if parameter and question.index is not None:
            self.terms = OfEntry(sweep, parameter, question.index)
        elif parameter:
            outer = outer_product(sweep.wiring(steady=True), parameter)
            self.terms = OfOuterProduct(sweep, *outer) if outer else OfCopies(sweep, parameter)
        self.tables = [*self.flows, *["terms"] * bool(parameter)]
        self.totals = [node for nodes in self.flows.values() for node in nodes]
        self.passed = self.terms.reads if self.terms else []
        """The nodes whose whole gradient is measured, and those of which it is the part that they pass on."""

    def __call__(self, totals: Grads, passed: Grads, lengths: list[int]) -> Iterator[tuple[str, Array]]:
        """The cells of one diagonal after another, which are as many as `lengths` says."""
        for table, nodes in self.flows.items():
            each = [joined(totals[node]).reshape(-1, self.samples * node.size) for node in nodes]
            yield table, row_norms(np.hstack(each) if each[1:] else each[0])
        if self.terms:
            yield "terms", self.terms(passed, lengths)


def in_blocks(step_back: StepBack, measure: Measure) -> Iterator[tuple[Grads, Grads, list[int]]]:
    """The diagonals, as `Measure` takes them."""
    samples, block, size = step_back.sweep.samples, list[list[Array]](), 0

    def by_node() -> tuple[Grads, Grads, list[int]]:
        parts, count = list(zip(*block, strict=True)), len(measure.totals)
        totals, passed = (
            zip(measure.totals, parts[:count], strict=True),
            zip(measure.passed, parts[count:], strict=True),
        )
        return dict(totals), dict(passed), [len(part) // samples for part in parts[0]]

    for distance, found in enumerate(step_back.diagonals()):
        if distance < 2:
            # Only the first diagonal has the loss in it, and so other slots.
            slots = found.slots(measure.totals, measure.passed)
        block.append(list(map(found.arrays.__getitem__, slots)))
        size += block[-1][0].size
        if size >= BLOCK:
            yield by_node()
            block, size = [], 0
    if block:
        yield by_node()


def cells_on(distances: Positions, steps: int) -> Positions:
    """The positions in a flattened table of the cells (s + d, s), one diagonal after another."""
    lengths = steps - distances
    ends = lengths.cumsum()
    cells: Positions = (distances * steps - (ends - lengths) * (steps + 1)).repeat(lengths)
    cells += np.arange(0, len(cells) * (steps + 1), steps + 1)
    return cells


def row_of_triangle(network: Network, question: Question, t: int, scale: float) -> dict[str, Array]:
    """Row t of each table, `[s]`: those that the question names, and "terms"."""
    sweep = sweep_of_one_loss(network, t, scale)
    measure, upto, rows = Measure(sweep, question), (t + 1) * network.samples, {}
    totals = {node: [sweep.grads[node][:upto]] for node in measure.totals}
    passed = {node: [sweep.passed[node][:upto]] for node in measure.passed}
    for table, found in measure(totals, passed, [t + 1]):
        rows[table] = np.zeros(network.steps)
        if network.scored is None or network.scored[t].any():
            rows[table][: t + 1] = overflowed(found)
    sweep.release()
    return rows


def triangle(network: Network, question: Question, scale: float) -> dict[str, Array]:
    """The same tables in full, `[t, s]`. Besides them, it holds no more than two sweeps' worth of gradients."""
    steps, scored = network.steps, scored_steps(network)
    if len(scored) <= 1:
        t = max(scored, default=0)
        tables = {}
        for table, row in row_of_triangle(network, question, t, scale).items():
            tables[table] = np.zeros((steps, steps))
            tables[table][t] = row
        return tables

    sweep = scored_sweep(network, scale)
    measure = Measure(sweep, question)
    tables = {table: np.zeros((steps, steps)) for table in measure.tables}
    for totals, passed, lengths in in_blocks(StepBack(sweep, question.layer), measure):
        cells = cells_on(steps - np.array(lengths), steps)
        for table, found in measure(totals, passed, lengths):
            tables[table].reshape(-1)[cells] = overflowed(found)
    sweep.release()
    if network.scored is not None:
        # A step without a loss sends nothing back, even through values that have overflowed.
        for whole in tables.values():
            whole[~network.scored.any(axis=1)] = 0
    return tables
