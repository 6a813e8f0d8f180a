"""The edges of a graph: for any number, the numbers that it is computed from, each with its local derivative.

A number is a node and a position in the node's flattened array. Explanations, paths, forward mode and the interpreter
know no derivative but what they read here.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import Any, NamedTuple

import numpy as np

from .arrays import Array, Positions
from .folds import FOLDS, NORMALISERS, count
from .graph import Graph
from .scalars import SCALARS, Formula, Operand, slope_of
from .structures import (
    Apply,
    Fold,
    Labels,
    Lookup,
    Node,
    Normalise,
    Previous,
    Product,
    Read,
    Regroup,
    Rule,
    passes_back,
)


@dataclass(frozen=True, eq=False)
class Link:
    """One argument of one node. A name that is used twice in an operation has two."""

    target: Node
    rule: Rule
    argument: int

    @property
    def source(self) -> Node:
        return self.rule.args[self.argument]


class Edges(NamedTuple):
    """Some of the edges along one link. All the arrays are equally long."""

    link: Link
    asked: Positions
    """Which of the positions that were asked about each edge belongs to."""
    sources: Positions
    targets: Positions
    slopes: Array
    """∂target/∂source"""
    operands: Callable[[int], Positions]
    """Where any argument of the rule is read for each edge."""


def links_of(node: Node, rule: Rule) -> list[Link]:
    return [Link(node, rule, at) for at in range(len(rule.args))]


class Wiring:
    """The edges of a graph that has been run forward.

    `values` has each node's array, and `weights` each row's factor in the total loss. The edges are those of the
    equations as they are written or, with `steady`, those that the compiled backward pass follows.
    """

    def __init__(
        self, graph: Graph, values: Mapping[Node, Array], steps: int, samples: int, weights: Array, steady: bool = False
    ) -> None:
        self.graph, self.values, self.steps, self.samples, self.weights = graph, values, steps, samples, weights
        self.steady = steady
        self._tables: dict[Node, Positions] = {}
        self._sorted: dict[Node, tuple[Positions, Positions]] = {}
        self._fold_slopes: dict[Node, Array] = {}

    def rule(self, node: Node) -> Rule:
        return node.rule if self.steady else node.as_written

    def shape(self, node: Node) -> tuple[int, ...]:
        return (self.graph.count(node, self.steps, self.samples), *node.shape)

    def into(self, node: Node) -> list[Link]:
        """The links along which a gradient leaves a node."""
        rule = self.rule(node)
        return [link for link in links_of(node, rule) if passes_back(rule, link.argument)]

    @cached_property
    def out_of(self) -> Mapping[Node, list[Link]]:
        """The links along which a gradient comes back to each node."""
        found = defaultdict(list)
        for node in self.graph.nodes:
            for link in self.into(node):
                found[link.source].append(link)
        return found

    def before(self, link: Link, targets: Any) -> Edges:
        """The edges that end at these positions of the link's target."""
        return self._edges(link, np.atleast_1d(targets), forward=False)

    def after(self, link: Link, sources: Any) -> Edges:
        """The edges that start at these positions of the link's source."""
        return self._edges(link, np.atleast_1d(sources), forward=True)

    def copied_from(self, read: Node, position: int) -> tuple[Node, int] | None:
        """The number that one entry of a read is a copy of; None in padding."""
        found = int(self._table(read)[position])
        for arg in read.args if found >= 0 else ():
            if found < (size := prod(self.shape(arg))):
                return arg, found
            found -= size
        return None

    def _edges(self, link: Link, positions: Positions, forward: bool) -> Edges:
        target = link.target
        if isinstance(link.rule.op, Apply) and all(
            (a.shape, a.rows) == (target.shape, target.rows) for a in link.rule.args
        ):
            # Nothing is broadcast, so each entry meets its own alone.
            slopes = self._slopes(link, positions, positions, lambda _: positions)
            return Edges(link, np.arange(len(positions)), positions, positions, slopes, lambda _: positions)
        if isinstance(link.rule.op, Lookup) and link.argument:
            return self._indexes(link, positions, forward)
        if isinstance(link.rule.op, Read | Lookup | Previous | Regroup):
            return self._reads(link, positions, forward)
        result, arguments = labels_of(link)
        arrays = [(result, self.shape(link.target)), *zip(arguments, map(self.shape, link.rule.args), strict=True)]
        grid = Grid(arrays, arrays[1 + link.argument if forward else 0], positions)
        targets, sources = grid.positions(*arrays[0]), grid.positions(*arrays[1 + link.argument])
        found = {link.argument: sources}

        def operands(argument: int) -> Positions:
            if argument not in found:
                found[argument] = grid.positions(*arrays[1 + argument])
            return found[argument]

        return Edges(link, grid.asked, sources, targets, self._slopes(link, sources, targets, operands), operands)

    def _slopes(
        self, link: Link, sources: Positions, targets: Positions, operands: Callable[[int], Positions]
    ) -> Array:
        (op, args), node = link.rule, link.target

        def operand(at: int) -> Array:
            """An argument or, after those, the result."""
            return self.values[args[at]].flat[operands(at)] if at < len(args) else self.values[node].flat[targets]

        if isinstance(op, Apply):
            slope = SCALARS[op.name].slopes[link.argument]
            if isinstance(slope, Operand):
                return operand(slope.position)
            if not isinstance(slope, Formula):
                return np.full(len(sources), slope or 0.0)
            return slope_of(slope, list(map(operand, range(len(args) + 1))))
        if isinstance(op, Product):
            return operand(1 - link.argument)
        if isinstance(op, Fold):
            return self._slopes_of_fold(node, op).flat[sources]
        if isinstance(op, Normalise):
            u, p = NORMALISERS[op.name].parts(op.axis, *(self.values[one] for one in (*args, node)))
            return np.asarray(u.flat[targets] * ((sources == targets) - p.flat[sources]))
        return self.weights[sources]

    def _slopes_of_fold(self, node: Node, op: Fold) -> Array:
        if node not in self._fold_slopes:
            folding, (arg,) = FOLDS[op.name], node.args
            slopes = np.empty(self.shape(arg))
            if folding.slope:
                result = self.values[node].reshape(-1, *op.kept(arg.shape))
                folding.slope(self.values[arg], op.axes, result, slopes)
            else:
                slopes.fill(1 / count(slopes, op.axes) if folding.averages else 1)
            self._fold_slopes[node] = slopes
        return self._fold_slopes[node]

    def _reads(self, link: Link, positions: Positions, forward: bool) -> Edges:
        """A read has a slope of 1 to the number that it copies, and no other edge."""
        node, sizes = link.target, [prod(self.shape(arg)) for arg in link.rule.args[: link.argument + 1]]
        table, start = self._table(node), sum(sizes[:-1])
        if forward:
            if node not in self._sorted:
                order = table.argsort(kind="stable")
                self._sorted[node] = order, table[order]
            order, ordered = self._sorted[node]
            first, last = (ordered.searchsorted(positions + start, side) for side in ("left", "right"))
            asked = np.arange(len(positions)).repeat(last - first)
            targets = order[np.arange(len(asked)) + (last - (last - first).cumsum())[asked]]
        else:
            found = table[positions] - start
            asked = np.flatnonzero((found >= 0) & (found < sizes[-1]))
            targets = positions[asked]
        sources = table[targets] - start
        return Edges(link, asked, sources, targets, np.ones(len(asked)), lambda _: sources)

    def _indexes(self, link: Link, positions: Positions, forward: bool) -> Edges:
        """A lookup depends on its index, but with a slope of 0."""
        (op, (table, *indexes)), shape = link.rule, self.shape(link.target)
        assert isinstance(op, Lookup)
        after = len(table.shape) + 1 - op.axis - len(indexes)
        own = (1,) * (len(shape) - 1 - after - len(link.source.shape)) + link.source.shape + (1,) * after
        read = np.broadcast_to(np.arange(prod(self.shape(link.source))).reshape(-1, *own), shape).ravel()
        asked, targets = np.nonzero(positions[:, None] == read) if forward else (np.arange(len(positions)), positions)
        return Edges(link, asked, read[targets], targets, np.zeros(len(asked)), lambda _: read[targets])

    def _table(self, node: Node) -> Positions:
        """For each position of a read, where it is found among the whole arrays of its arguments, laid end to end."""
        op, args = node.op, node.args
        if node not in self._tables and isinstance(op, Lookup):
            self._tables[node] = op.sources(*(self.values[arg] for arg in args))
        elif node not in self._tables:
            shapes = [self.shape(arg) for arg in args]
            starts = np.cumsum([0, *map(prod, shapes)])
            numbered = [np.arange(*starts[at : at + 2]).reshape(shape) for at, shape in enumerate(shapes)]
            if isinstance(op, Previous):
                both = np.concatenate(numbered[:: -op.direction])
                table = both[: -self.samples] if op.direction > 0 else both[self.samples :]
            elif isinstance(op, Regroup):
                table = op.move(numbered[0], self.samples)
            else:
                assert isinstance(op, Read)
                table = np.empty(self.shape(node), np.intp)
                op.value(*numbered, out=table)
            self._tables[node] = table.ravel()
        return self._tables[node]


def labels_of(link: Link) -> tuple[Labels, list[Labels]]:
    """The result's axes and each argument's, by name, the rows included. An edge joins entries that agree on them."""
    (op, args), own = link.rule, tuple(range(1 + len(link.target.shape)))
    if isinstance(op, Apply):
        return own, [(0, *own[len(own) - len(arg.shape) :]) for arg in args]
    if isinstance(op, Product):
        return (0, *op.result), [(0, *op.left), (0, *op.right)]
    whole = tuple(range(1 + len(args[0].shape)))
    if isinstance(op, Fold):
        return own if len(own) == len(whole) else (0, *(axis for axis in whole[1:] if axis not in op.axes)), [whole]
    if isinstance(op, Normalise):
        return own, [tuple(len(own) if axis == op.axis else axis for axis in own), *[own] * (len(args) - 1)]
    return own, [whole]


Labelled = tuple[Labels, tuple[int, ...]]


class Grid:
    """Every combination of the labels that agrees with some positions in one of the arrays."""

    def __init__(self, arrays: list[Labelled], known: Labelled, positions: Positions) -> None:
        sizes: dict[int, int] = {}
        for labels, shape in arrays:
            sizes |= {label: max(size, sizes.get(label, 1)) for label, size in zip(labels, shape, strict=True)}
        # An axis of length 1 is broadcast, and so fixes nothing.
        fixed = zip(*known, np.unravel_index(positions, known[1]), strict=True)
        self.along = {label: at[:, None] for label, size, at in fixed if size > 1}
        free = [label for label in sorted(sizes) if label not in self.along and sizes[label] > 1]
        if free:
            self.along |= zip(free, np.indices([sizes[label] for label in free]).reshape(len(free), 1, -1), strict=True)
        self.shape = len(positions), prod(sizes[label] for label in free)
        self.asked = np.arange(len(positions)).repeat(self.shape[1])

    def positions(self, labels: Labels, shape: tuple[int, ...]) -> Positions:
        found, stride = np.zeros(self.shape, np.intp), 1
        for label, size in zip(reversed(labels), reversed(shape), strict=True):
            if size > 1:
                found += self.along[label] * stride
                stride *= size
        return found.ravel()
