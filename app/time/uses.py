"""Where a parameter enters each step. Every term of the triangle is a gradient there times what it was multiplied by.

A parameter may be used many times, and through results that depend on parameters alone, such as `W.T` or `exp(s)`.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..document.address import Number
from ..engine.arrays import Array, Positions
from ..engine.compile.backward import Backward
from ..engine.compile.fusion import Rewritten
from ..engine.compile.lowering import Passing
from ..engine.compile.slots import Arrays, Call, Slot
from ..engine.edges import Link, Wiring
from ..engine.graph import Graph
from ..engine.structures import ADD, MULTIPLY, Node, Previous, Product, Read, Regroup, Rule

MATRIX_TIMES_VECTOR = Product((1, 2), (2,), (1,))


class Use(NamedTuple):
    """The entries of one traced node that one entry of a parameter reaches first."""

    node: Node
    entries: Positions
    slopes: Array
    """`[row, entry]`: the immediate derivative, all else in the step being held fixed."""


def uses_of(wiring: Wiring, parameter: Node, position: int) -> list[Use]:
    """Follows the edges forward from one entry, as far as the first nodes that have both rows and an address."""
    graph, found = wiring.graph, []
    arriving = {parameter: [(np.array([position]), np.ones(1))]}
    for node in graph.nodes[graph.position[parameter] :]:
        if node not in arriving:
            continue
        positions, slopes = map(np.concatenate, zip(*arriving.pop(node), strict=True))
        if not len(positions):
            continue
        if node.traced and node.rows != "shared":
            rows, within = np.divmod(positions, node.size)
            entries = np.flatnonzero(np.bincount(within))
            cells = rows * len(entries) + entries.searchsorted(within)
            table = np.bincount(cells, slopes, wiring.shape(node)[0] * len(entries))
            found.append(Use(node, entries, np.asarray(table, float).reshape(-1, len(entries))))
            continue
        if node.rows == "shared":
            positions, merged = np.unique(positions, return_inverse=True)
            slopes = np.bincount(merged, slopes)
        for link in wiring.out_of[node]:
            edges = wiring.after(link, positions)
            arriving.setdefault(link.target, []).append((edges.targets, slopes[edges.asked] * edges.slopes))
    return found


def multiplied_by(wiring: Wiring, entry: Number, reached: Number) -> Number | None:
    """The traced number that an entry is multiplied by on its way to a use, if that is all that happens to it."""
    found, waiting = list[Number | None](), [entry]
    for node, position in waiting:
        for link in wiring.out_of[node]:
            op, edges = link.rule.op, wiring.after(link, position)
            if link.target.rows == "shared" and not isinstance(op, Read):
                return None
            if link.target.rows == "shared":
                waiting += [Number(link.target, int(target)) for target in edges.targets]
            elif traced_sum(wiring, link.target) is reached.node:
                other = 1 - link.argument
                for edge in np.flatnonzero(edges.targets == reached.position):
                    multiplies = op == MULTIPLY or isinstance(op, Product)
                    found.append(Number(link.rule.args[other], edges.operands(other)[edge]) if multiplies else None)
    return read_through(wiring, found[0]) if len(found) == 1 and found[0] else None


def read_through(wiring: Wiring, number: Number) -> Number | None:
    """Where a number that is only read, such as h[t-1], has its address."""
    if number.node.traced:
        return number
    for link in wiring.into(number.node) if isinstance(number.node.op, Read | Previous | Regroup) else ():
        for source in wiring.before(link, number.position).sources:
            return read_through(wiring, Number(link.source, int(source)))
    return None


def shared_from(graph: Graph, parameter: Node) -> list[Node]:
    """The parameter, and the results that depend on it and have no rows."""
    found = {parameter: None}
    for node in graph.nodes:
        if node.rows == "shared" and any(arg in found for arg in node.args):
            found[node] = None
    return list(found)


def outer_product(wiring: Wiring, parameter: Node) -> tuple[Node, Node | None] | None:
    """For a matrix or a bias that is used once: the sum that it is in, and the vector that it multiplies there."""
    link = only_use(wiring, parameter)
    if not link or link.target.rows == "shared":
        return None
    total, (op, args) = link.target, link.rule
    if op == MATRIX_TIMES_VECTOR and link.argument == 0:
        vector: Node | None = args[1]
    elif op == ADD and total.shape == parameter.shape:
        vector = None
    else:
        return None
    total = traced_sum(wiring, total)
    return (total, vector) if total.traced else None


def traced_sum(wiring: Wiring, node: Node) -> Node:
    """The terms of a built-in layer's sum have no address, but the same gradient as the sum."""
    while not node.traced and (link := only_term(wiring, node)):
        node = link.target
    return node


def only_use(wiring: Wiring, node: Node) -> Link | None:
    links = wiring.out_of[node]
    return links[0] if len(links) == 1 else None


def only_term(wiring: Wiring, node: Node) -> Link | None:
    """The link into a sum, if that is the node's one use, so that the two have the same gradient."""
    link = only_use(wiring, node)
    return link if link and link.rule.op == ADD and link.target.shape == node.shape else None


class Copies:
    """The whole gradient of each row's own copy of a parameter: the backward pass, without its sum over rows."""

    def __init__(self, graph: Graph, parameter: Node) -> None:
        copies = {node: replace(node, rows="step") for node in shared_from(graph, parameter)}
        self.users = [node for node in graph.nodes if node.rows != "shared" and not copies.keys().isdisjoint(node.args)]
        rules = {
            copies.get(node, node): Rule(node.op, tuple(copies.get(arg, arg) for arg in node.args))
            for node in (*copies, *self.users)
        }
        read = {node for user in (*copies, *self.users) for node in (user, *user.args)}
        slots = {copies.get(node, node): Slot(node.shape, copies.get(node, node).rows) for node in read}
        self.values = {node: slots[copies.get(node, node)] for node in read}
        self.seeds = {node: Slot(node.shape, "step") for node in self.users}
        passing, calls = Passing(slots), list[Call]()
        backward = Backward(Rewritten(rules), passing, set(copies.values()), {})
        for node, seed in self.seeds.items():
            backward.seed(node, seed)
        for node in reversed(rules):
            backward.visit(node, calls)
        self.calls, self.result = [*passing.slopes.values(), *calls], backward.slot(copies[parameter])
        self.size = sum(node.size for node in copies)
        """How many numbers a row takes."""

    def __call__(self, values: Mapping[Node, Array], rows: Positions, grads: Callable[[Node], Array]) -> Array:
        """`[row, *shape]`, for these rows of the forward pass and the gradients that the users have there."""
        arrays = Arrays(1, len(rows))
        for node, slot in self.values.items():
            whole = values[node]
            arrays[slot] = whole if slot.rows == "shared" else whole[rows * (node.rows != "shared")]
        arrays.update({slot: np.ascontiguousarray(grads(node)) for node, slot in self.seeds.items()})
        for function, operands in self.calls:
            function(*map(arrays.__getitem__, operands))
        return arrays[self.result]
