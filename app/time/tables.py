"""The triangle that users get: its tables, their sums, and a view of them that is small enough to draw."""

from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from ..document.address import Index
from ..document.limits import cost_of, enforce, estimate
from ..engine.arrays import Array, Mask, quietly
from ..engine.network import Network, Truncation
from ..engine.norms import overflowed
from ..measure.trace import trace
from ..messages import InputError, message, say
from .questions import AboutLayer, check_defined, check_parameter, check_position, check_stepwise
from .triangle import Question, flows_of, narrowed, row_of_triangle, scored_steps, triangle

Edges = NDArray[np.intp]
CELL_WORK = 50
"""Filling, adding up and pooling one cell of a table takes about as long as this many multiplications."""
ROW_WORK = 40
"""And so does one equation for one sample of a cell, however few units it has."""


class BpttOptions(AboutLayer):
    sample: Index | None = None
    """Left out, the whole batch."""
    parameter: Annotated[str, Field(max_length=100)] | None = None
    """The parameter whose gradient `terms` takes apart."""
    index: Annotated[tuple[Index, ...], Field(max_length=10)] | None = None
    """One entry of the parameter. Left out, `terms` holds Frobenius norms."""
    t: Index | None = None
    """Answer only the row of the loss at this step."""
    resolution: Annotated[int, Field(ge=1, le=1_000_000)] | None = None
    """Pool the tables to at most this many rows and columns."""
    rows: tuple[Index, Index] | None = None
    """Answer only the rows from the first of these up to, and not including, the second."""
    columns: tuple[Index, Index] | None = None
    """The same for the columns."""


@dataclass
class Bptt:
    """Tables are `[t, s]`, or `[s]` if one row was asked for. They ignore the truncation, which `kept` gives."""

    layer: int
    flow: Array
    """‖∂Cₜ/∂hₛ‖, where h is the layer's output."""
    kept: Mask
    cell_flow: Array | None = None
    """The same for the layer's other states together, if it has any."""
    terms: Array | None = None
    """What the loss at t adds through step s to the parameter's gradient."""
    row_edges: Edges | None = None
    """Row i of a pooled or cropped table covers the steps from `row_edges[i]` up to `row_edges[i + 1]`."""
    column_edges: Edges | None = None
    row_sums: Array | None = None
    """The sums are there for one entry's terms, and run over the whole triangle even if it is cropped."""
    column_sums: Array | None = None
    total: float | None = None
    kept_row_sums: Array | None = None
    kept_column_sums: Array | None = None
    kept_total: float | None = None
    overflow: dict[str, Any] | None = None
    """`{"t", "s", "messages"}`: the cell nearest to its loss that is too large for a 64-bit number."""
    warnings: list[str] = field(default_factory=list)


class BpttRequest:
    """Options checked against a network, with what it will cost to answer them."""

    def __init__(self, network: Network, options: BpttOptions) -> None:
        layer, steps = options.layer_in(network), network.steps
        check_stepwise(network, layer)
        check_position("sample", options.sample, network.samples, "sample")
        check_position("t", options.t, steps, "step")
        check_parameter(network, layer, options.parameter)
        check_index(network, layer, options)
        if options.t is not None and options.rows:
            raise InputError(("rows",), "bptt.error.t_and_rows")
        flows = flows_of(network.graph, layer)
        parameter = network.graph.traced[layer][options.parameter] if options.parameter else None
        self.options, self.question = options, Question(layer, flows, parameter, options.index)
        self.truncation, self.scale = network.truncation, network.scale
        self.network = narrowed(network, options.sample)
        self.row_edges = edges("rows", options.rows, steps, options.resolution)
        self.column_edges = edges("columns", options.columns, steps, options.resolution)

        tables = 1 + len(flows) + (options.parameter is not None)
        whole = options.t is None
        self.numbers = tables * (len(self.column_edges) - 1) * (len(self.row_edges) - 1 if whole else 1)
        """How many numbers the answer holds."""
        self.work = cost_of(self.network).work + whole * tables * CELL_WORK * steps**2
        if whole and len(scored_steps(self.network)) > 1:
            self._add_diagonals()

    def _add_diagonals(self) -> None:
        """The diagonals are half the sequence long on average, so they cost what a window of that length does."""
        network, layer = self.network, self.question.layer
        graph, steps, samples = network.graph, network.steps, network.samples
        if not (top := graph.remembered.get(("from layer", layer))):
            nodes = tuple(node for node in graph.nodes if isinstance(node.layer, int) and node.layer >= layer)
            top = graph.remembered["from layer", layer] = replace(graph, nodes=nodes, remembered={})
        cost = estimate(top, steps, samples, Truncation("window", steps // 2))
        calls = sum(node.traced and node.rows == "step" for node in top.nodes)
        self.work += cost.work + ROW_WORK * calls * samples * steps**2 // 2
        try:
            enforce("numbers", cost.numbers)
            enforce("work", self.work)
        except InputError as error:
            raise InputError((), "bptt.error.too_large", limit=error.message) from None

    @quietly
    def run(self) -> Bptt:
        options, every = self.options, np.arange(self.network.steps, dtype=np.int32)
        if options.t is None:
            tables, t = triangle(self.network, self.question, self.scale), every[:, None]
        else:
            rows = row_of_triangle(self.network, self.question, options.t, self.scale)
            tables, t = {name: row[None] for name, row in rows.items()}, np.array([[options.t]])
        kept: Mask = self.truncation.keeps(t, every) if self.truncation else every <= t
        overflow = self._overflow(list(tables.values()))
        terms = tables.pop("terms", None)
        flows = [self._view(table, np.maximum) for table in tables.values()]
        answer = Bptt(self.question.layer, flows[0], self._view(kept, np.logical_or), flows[1] if flows[1:] else None)
        if options.resolution or options.rows or options.columns:
            answer.row_edges, answer.column_edges = self.row_edges if options.t is None else None, self.column_edges
        if terms is not None and options.index is None:
            answer.terms = self._view(terms, np.maximum)
        elif terms is not None:
            answer.terms = overflowed(self._view(terms, np.add))
            full = self._sums(terms, True)
            answer.row_sums, answer.column_sums, answer.total = full
            sums = self._sums(terms, kept) if self.truncation else full
            answer.kept_row_sums, answer.kept_column_sums, answer.kept_total = sums
        if overflow:
            answer.overflow, answer.warnings = overflow, [say(said) for said in overflow["messages"]]
        return answer

    def _view(self, table: NDArray[Any], combine: np.ufunc) -> NDArray[Any]:
        if self.options.t is not None:
            return pooled(table[0], self.column_edges, combine)
        between = self.row_edges
        if len(between) > between[-1] - between[0]:
            return pooled(table[between[0] : between[-1]], self.column_edges, combine)
        # Whole rows are combined several times faster this way than by `reduceat`.
        rows = np.array([combine.reduce(table[start:stop]) for start, stop in pairwise(between)])
        return pooled(rows, self.column_edges, combine)

    def _sums(self, terms: Array, where: Mask | bool) -> tuple[Array | None, Array | None, float]:
        by_row = terms.sum(axis=1, where=where)
        total = float(overflowed(by_row.sum(keepdims=True))[0])
        if self.options.t is not None:
            return None, None, total
        by_column = pooled(terms.sum(axis=0, where=where), self.column_edges, np.add)
        return overflowed(pooled(by_row, self.row_edges, np.add)), overflowed(by_column), total

    def _overflow(self, tables: list[Array]) -> dict[str, Any] | None:
        beyond = np.isinf(tables[0])
        for table in tables[1:]:
            beyond |= np.isinf(table)
        if not beyond.any():
            return None
        check_defined(self.network)
        rows = np.flatnonzero(beyond.any(axis=1))
        latest = beyond.shape[1] - 1 - beyond[rows, ::-1].argmax(axis=1)
        nearest = (rows - latest).argmin()
        t, s = int(rows[nearest]) + (self.options.t or 0), int(latest[nearest])
        messages = [message("bptt.overflow", t=t + 1, s=s + 1)]
        traced = trace(self.network).overflow
        if traced and not traced["of"]["grad"]:
            messages.insert(0, traced["message"])
        return {"t": t, "s": s, "messages": messages}


def check_index(network: Network, layer: int, options: BpttOptions) -> None:
    if options.index is None:
        return
    if options.parameter is None:
        raise InputError(("index",), "bptt.error.index_alone")
    index, shape = options.index, network.layers[layer].parameters[options.parameter].shape
    if len(index) != len(shape) or any(at >= size for at, size in zip(index, shape, strict=True)):
        raise InputError(("index",), "error.index", name=options.parameter, found=list(index), shape=list(shape))


def edges(name: str, span: tuple[int, int] | None, steps: int, resolution: int | None) -> Edges:
    """Divide a run of steps into blocks whose lengths differ by one at most."""
    start, stop = span or (0, steps)
    if not start < stop <= steps:
        raise InputError((name,), "bptt.error.span", name=name, found=[start, stop], steps=steps)
    if resolution is None or resolution >= stop - start:
        return np.arange(start, stop + 1)
    return start + np.arange(resolution + 1) * (stop - start) // resolution


def pooled(table: NDArray[Any], between: Edges, combine: np.ufunc) -> NDArray[Any]:
    """Crop and pool the last axis."""
    table = table[..., between[0] : between[-1]]
    if len(between) > table.shape[-1]:
        return table
    return combine.reduceat(table, between[:-1] - between[0], axis=-1)


def bptt(network: Network, **options: Any) -> Bptt:
    """Take the gradient apart by the step of the loss, t, and the step that it reaches, s. See `BpttOptions`."""
    return BpttRequest(network, BpttOptions.read(options)).run()
