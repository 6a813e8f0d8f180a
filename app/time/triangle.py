"""The double sum of backpropagation through time: what the loss at step t sends to step s, for every t and s."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from ..engine.arrays import Array
from ..engine.compile.sweep import Sweep
from ..engine.diagonals import diagonals
from ..engine.equations import Cell, Matrix, Product, Sum, grad
from ..engine.network import Network
from ..engine.norms import overflowed, row_norms
from ..engine.step_back import Arrays

BLOCK = 2**15
"""Diagonals are measured together until they hold this many numbers, which saves calls and still fits the cache."""


def narrowed(network: Network, sample: int | None = None, steps: int | None = None) -> Network:
    """The untruncated network on one of its samples, or on the first steps of its sequences."""
    if sample is None and steps is None and not network.truncation:
        return network
    samples = slice(None) if sample is None else slice(sample, sample + 1)
    layers = tuple(
        replace(layer, initial={name: h[samples] if h.ndim == 2 else h for name, h in layer.initial.items()})
        for layer in network.layers
    )
    return replace(
        network,
        layers=layers,
        inputs=network.inputs[:steps, samples],
        targets=None if network.targets is None else network.targets[:steps, samples],
        scored=None if network.scored is None else network.scored[:steps, samples],
        truncation=None,
    )


def scored_steps(network: Network) -> list[int]:
    """The steps at which any sample has a loss."""
    if network.scored is None:
        return list(range(network.steps))
    return [int(step) for step in np.flatnonzero(network.scored.any(axis=1))]


def scored_sweep(network: Network, scale: float) -> Sweep:
    """The forward pass and the loss. `scale` is the factor of each C, which narrowing a network must not change."""
    assert network.targets is not None
    sweep = Sweep(network)
    sweep.forward()
    sweep.score(network.targets, network.scored, scale)
    return sweep


def sweep_of_one_loss(network: Network, t: int, scale: float) -> Sweep:
    """Both sweeps over the steps up to t, with only the loss at t: every gradient in it is ∂Cₜ/∂(that quantity)."""
    network = narrowed(network, steps=t + 1)
    scored = np.zeros((t + 1, network.samples), bool)
    scored[t] = True if network.scored is None else network.scored[t]
    sweep = scored_sweep(replace(network, scored=scored), scale)
    sweep.take_slopes()
    sweep.backward(sweep.seed, None, to_input=False)
    return sweep


def with_output_grad(sweep: Sweep, layer: int, arrays: Arrays, scale: float) -> Arrays:
    """A loss that is taken from z steps over the output. This gives the output's gradient its share back."""
    if not sweep.from_z or layer < len(sweep.passes) - 1:
        return arrays
    name = grad(sweep.passes[layer].layer.cell.output)
    return arrays | {name: sweep.output_grad() * (scale / sweep.network.scale) + arrays.get(name, 0.0)}


def use_of(cell: Cell, parameter: str) -> tuple[str, str | None]:
    """The sum that a parameter is in, and the quantity that it multiplies there. A bias multiplies none."""
    return next(
        (equation.name, term.of if isinstance(term, Matrix) else None)
        for equation in cell.equations
        if isinstance(equation, Sum)
        for term in equation.terms
        if not isinstance(term, Product) and term.parameter == parameter
    )


@dataclass(frozen=True)
class Question:
    """Which layer's triangle is wanted, and for which parameter or entry of one."""

    layer: int
    parameter: str | None = None
    index: tuple[int, ...] | None = None


class Measure:
    """Turns one layer's gradients, `[cell · sample, unit]`, into one number for each cell (t, s) of each table."""

    def __init__(self, sweep: Sweep, question: Question) -> None:
        layer_pass = sweep.passes[question.layer]
        cell, self.samples, self.index = layer_pass.layer.cell, sweep.network.samples, question.index
        self.reads = {name: grad(name) for name in cell.states or (cell.output,)}
        """The gradient that each table is measured from."""
        self.forward: Array | None = None
        """`[step, sample, column]`: the forward numbers that a term multiplies the backward ones by."""
        if question.parameter:
            total, of = use_of(cell, question.parameter)
            self.reads["terms"] = grad(total)
            rows = layer_pass.arrays[of] if of else np.ones((len(sweep.seed), 1))
            self.forward = self._fewest_columns(rows.reshape(sweep.network.steps, self.samples, -1))

    def _fewest_columns(self, forward: Array) -> Array:
        if self.index is not None:
            return forward[:, :, self.index[1:]] if self.index[1:] else forward
        if self.samples == 1:
            return row_norms(forward[:, 0])[:, None, None]
        if forward.shape[2] <= self.samples:
            return forward
        # Turning the columns by Q changes no norm, and leaves no more of them than there are samples.
        return np.asarray(np.linalg.qr(forward.mT, "r")).mT

    def __call__(self, block: list[Arrays]) -> Iterator[tuple[str, Array]]:
        """Each member of `block` holds the cells of s = 0, 1, 2, …; the results follow one another likewise."""
        for table, name in self.reads.items():
            parts = [arrays[name] for arrays in block]
            if table != "terms":
                yield table, row_norms(joined(parts).reshape(-1, self.samples * parts[0].shape[1]))
                continue
            assert self.forward is not None
            forward = joined([self.forward[: len(part) // self.samples] for part in parts])
            if self.index is not None:
                backward = joined([part[:, self.index[0]] for part in parts]).reshape(-1, self.samples)
                terms = np.einsum("cn,cn->c", backward, forward[:, :, 0])
            elif self.samples == 1:
                terms = row_norms(joined(parts)) * forward[:, 0, 0]
            else:
                matrices = joined(parts).reshape(len(forward), self.samples, -1).mT @ forward
                terms = row_norms(matrices.reshape(len(forward), -1))
            if np.isnan(terms).any():
                # However large the gradient has grown, a weight that multiplied 0 adds nothing.
                terms[~forward.any(axis=(1, 2))] = 0
            yield table, terms


def joined(parts: list[Array]) -> Array:
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


def in_blocks(each: Iterable[Arrays], name: str) -> Iterator[list[Arrays]]:
    block: list[Arrays] = []
    size = 0
    for arrays in each:
        block.append(arrays)
        size += arrays[name].size
        if size >= BLOCK:
            yield block
            block, size = [], 0
    if block:
        yield block


def cells_on(distances: NDArray[np.intp], steps: int) -> NDArray[np.intp]:
    """The positions in a flattened table of the cells (s + d, s), one diagonal after another."""
    lengths = steps - distances
    ends = lengths.cumsum()
    cells: NDArray[np.intp] = (distances * steps - (ends - lengths) * (steps + 1)).repeat(lengths)
    cells += np.arange(0, len(cells) * (steps + 1), steps + 1)
    return cells


def row_of_triangle(network: Network, question: Question, t: int, scale: float) -> dict[str, Array]:
    """Row t of each table, `[s]`: the norm of each state's gradient under the state's name, and "terms"."""
    sweep = sweep_of_one_loss(network, t, scale)
    arrays = with_output_grad(sweep, question.layer, sweep.passes[question.layer].arrays, scale)
    rows = {}
    for table, found in Measure(sweep, question)([arrays]):
        rows[table] = np.zeros(network.steps)
        if network.scored is None or network.scored[t].any():
            rows[table][: t + 1] = overflowed(found)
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
    tables = {table: np.zeros((steps, steps)) for table in measure.reads}
    top = sweep.passes[question.layer :]
    each = map(itemgetter(0), diagonals(top, sweep.seed, network.samples, from_z=sweep.from_z, to_input=False))
    first = with_output_grad(sweep, question.layer, next(each), scale)
    done = 0
    for block in in_blocks(chain([first], filter(None, each)), grad(top[0].layer.cell.output)):
        cells = cells_on(np.arange(done, done + len(block)), steps)
        for table, found in measure(block):
            tables[table].reshape(-1)[cells] = overflowed(found)
        done += len(block)
    if network.scored is not None:
        # A step without a loss sends nothing back, even through values that have overflowed.
        for whole in tables.values():
            whole[~network.scored.any(axis=1)] = 0
    return tables
