"""A gate is what a graph's picture draws as one node: an operation, or a line folded into one. Its edges are those of
the nodes inside it, followed through to the wires that enter it.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from ...engine.activations import weigh
from ...engine.arrays import Array, Positions
from ...engine.edges import Wiring
from ...engine.graph import Graph
from ...engine.structures import Node, Place, Read
from ...measure.forward_mode import EDGE_WORK, LINK_WORK, edge_count, edges_into
from .structure import is_source


@dataclass(eq=False)
class Gate:
    node: Node
    members: list[Node]
    """The nodes inside it, in the order of computation. The last is `node`."""
    sources: list[Node]
    """Where each wire comes from. x * x has two wires from x, but a folded line has one from each name."""
    ports: dict[tuple[Node, int], int]
    """The wire that each argument of a member is, if it is one."""
    composite: bool

    def work(self, rows: int) -> int:
        """A statistic of the batch has edges from every one of the `rows`."""
        edges = sum(len(node.args) * edge_count(node) * (rows if pools_rows(node) else 1) for node in self.members)
        return 2 * LINK_WORK * len(self.members) + EDGE_WORK * edges

    def pass_back(self, wiring: Wiring, row: Callable[[Node], int], known: Mapping[Node, Array]) -> list[Array]:
        """What goes back along each wire, in one row, from the flat gradients that are `known`: the result's, and
        those of any members that other rows add to.
        """
        shares = [np.zeros(source.size) for source in self.sources]
        inside = {node: np.zeros(node.size) for node in self.members}
        for node in reversed(self.members):
            positions = row(node) * node.size + np.arange(node.size)
            for link in wiring.into(node):
                port = self.ports.get((node, link.argument))
                total = inside.get(link.source) if port is None else shares[port]
                for edges in edges_into(wiring, link, positions) if total is not None else ():
                    passed = weigh(known.get(node, inside[node])[edges.targets % node.size], edges.slopes)
                    rows, entries = np.divmod(edges.sources, link.source.size)
                    np.add.at(total, entries, np.where(rows == row(link.source), passed, 0))  # type: ignore[arg-type]
        return shares

    def entries_before(self, wiring: Wiring, position: int) -> dict[Node, Positions]:
        """The entries of its sources that one entry of the result is computed from."""
        found: defaultdict[Node, Positions] = defaultdict(lambda: np.zeros(0, np.intp))
        found[self.node] = np.array([position])
        for node in reversed(self.members):
            for link in wiring.into(node):
                for edges in edges_into(wiring, link, found[node]):
                    found[link.source] = np.union1d(found[link.source], edges.sources)
        return {source: found[source] for source in self.sources}

    def entries_after(self, wiring: Wiring, source: Node, position: int) -> Positions:
        """The entries of the result that one entry of a source goes into."""
        found = {source: np.array([position])}
        for node in self.members:
            links = [link for link in wiring.into(node) if link.source in found]
            if links:
                found[node] = np.unique(np.concatenate([wiring.after(one, found[one.source]).targets for one in links]))
        return found.get(self.node, np.zeros(0, np.intp))


def pools_rows(node: Node) -> bool:
    return node.rows == "shared" and any(arg.rows != "shared" for arg in node.args)


def is_number(node: Node) -> bool:
    """Whether it is a single number typed into a line, which is written in the gate and has no wire."""
    return node.role == "constant" and not node.traced and not node.shape


def gate_of(graph: Graph, node: Node, folded: bool) -> Gate:
    def is_inside(arg: Node) -> bool:
        of_line = arg.traced and not arg.named and arg.layer == node.layer
        return (folded and of_line) or not is_source(arg, node.layer)

    members, entering = {node}, list[tuple[Node, int, Node]]()
    # Depth first, so that the wires come in the order of the text.
    waiting = arguments(node)
    while waiting:
        _, _, arg = argument = waiting.pop()
        if not is_inside(arg):
            entering += [] if is_number(arg) else [argument]
        elif arg not in members:
            members.add(arg)
            waiting += arguments(arg)
    ordered = sorted(members, key=graph.position.__getitem__)
    composite = any(member.traced or not isinstance(member.op, Read) for member in ordered[:-1])
    gate = Gate(node, ordered, [], {}, composite)
    for member, at, arg in entering:
        if not (composite and arg in gate.sources):
            gate.sources.append(arg)
        gate.ports[member, at] = gate.sources.index(arg) if composite else len(gate.sources) - 1
    return gate


def arguments(node: Node) -> list[tuple[Node, int, Node]]:
    """The last first."""
    return [(node, at, arg) for at, arg in enumerate(node.as_written.args)][::-1]


def gates_of(graph: Graph, layer: Place, is_folded: Callable[[str], bool]) -> list[Gate]:
    """In the order of computation."""
    results = (node for node in graph.traced[layer].values() if node.role is None)
    return [gate_of(graph, node, is_folded(node.line)) for node in results if node.named or not is_folded(node.line)]
