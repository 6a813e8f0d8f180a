"""The numbers on the picture of a graph: of one layer at one sample and step, and no more of them than can be seen."""

from collections.abc import Mapping
from functools import cached_property
from math import prod
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, StrictBool

from ...document.address import Address, Index, Number, address_of, locate, number_of
from ...document.equations import MOST_NAMES
from ...document.limits import cost_of, enforce
from ...document.schema import Schema, or_one_of
from ...engine.activations import weigh
from ...engine.arrays import Array, Positions, quietly
from ...engine.blocks import BLOCKS
from ...engine.compile.sweep import run_sweeps
from ...engine.edges import links_of
from ...engine.language.cell import Cell
from ...engine.network import Network
from ...engine.structures import Fold, Node, Previous
from ...measure.forward_mode import EDGE_WORK, derivatives_by, edge_count, forward_work, sweeps_needed
from ...messages import InputError, quoted
from .axes import axes_of, is_window
from .gates import Gate
from .outline import outline_of
from .sheets import Sheets
from .sliding import Sliding, describe_places, describe_uses, outline_places, sliding_of

MOST_SLID = 200_000
"""Past so many products in one matrix of a result, only the places of its window are told."""
NODE_WORK = 100_000
NOISE = 1e-12


class FlowOptions(Schema):
    layer: Annotated[Index | Literal["loss"], or_one_of("loss")] = 0
    sample: Index = 0
    step: Index = 0
    folded: StrictBool | None = None
    """Whether each line is one gate. By default only in a network's convolutions, attention and larger layers."""
    but: Annotated[tuple[str, ...], Field(max_length=MOST_NAMES)] = ()
    """The lines to treat the other way."""
    part: Index = 0
    """Which part of a long graph. One past the last stands for the last."""
    sheets: Annotated[tuple[Index, ...], Field(max_length=MOST_NAMES)] | None = None
    """Asks for one matrix of each array that has several: the position along each of the answer's `stacks`."""
    by: Address | None = None
    """Asks for forward mode: each node's derivative by this number, in place of gradients."""
    of: Address | None = None
    """Asks for the entries that this one comes from and goes to."""


def remainder(total: Array, parts: list[Array]) -> Array:
    """What is left of a sum, without the rounding error that stands in for 0."""
    rest = total - sum(parts)
    return np.where(abs(rest) < NOISE * sum(map(abs, parts)), 0.0, rest)


def is_read_by_lines(network: Network, layer: int | str) -> bool:
    """Whether a layer is a block of several lines, or slides windows, no two of them in one line."""
    if network.is_graph or isinstance(layer, str):
        return False
    lines = [node.line for node in network.graph.nodes if node.layer == layer and is_window(node)]
    return network.layers[layer].type in ("residual", "attention", "transformer") or 0 < len(lines) == len(set(lines))


class Flow:
    def __init__(self, network: Network, options: FlowOptions) -> None:
        layer, self.network, self.options, self.graph = options.layer, network, options, network.graph
        if layer not in self.graph.traced:
            raise InputError(("layer",), "error.no_such_layer", found=quoted(layer), last=len(network.layers) - 1)
        for name, at, count in (("sample", options.sample, network.samples), ("step", options.step, network.steps)):
            if at >= count:
                raise InputError((name,), "error.index", name=name, found=at, shape=[count])
        for name, address in (("by", options.by), ("of", options.of)):
            if address:
                locate(network, address, (name,))
        cell = network.loss if layer == "loss" else network.layers[layer].cell
        assert isinstance(cell, Cell)
        folded = True if options.folded is None and is_read_by_lines(network, layer) else options.folded
        self.outline = outline = outline_of(self.graph, layer, cell, folded, frozenset(options.but))
        self.part = min(options.part, outline.parts - 1)
        self.gates, self.nodes = outline.gates_in(self.part), outline.nodes_in(self.part)
        self.drawn = {gate.node for gate in self.gates}
        self.backward = network.has_loss and not options.by
        self.axes = axes_of(self.graph, layer)
        self.sheets = Sheets(self.axes, options.sheets)
        self.tokens = self.axes.tokens(network, layer, options.sample)
        self.sliding = {one.gate.node: one for one in map(sliding_of, self.gates) if one and self.can_outline(one)}

    def can_outline(self, sliding: Sliding) -> bool:
        within = sliding.window.shape[len(sliding.image.shape) :]
        return len(self.sheets.entries(sliding.gate.node)) * prod(within) <= MOST_SLID

    def can_follow(self, sliding: Sliding) -> bool:
        result = sliding.gate.node
        whole = self.sheets.strides(result) == self.sheets.strides(sliding.image) == (1, 1)
        return whole and prod(self.sheets.grid(result)) * edge_count(sliding.core) <= MOST_SLID * result.size

    def work(self) -> int:
        work = forward_work(self.network) if self.options.by else 3 * cost_of(self.network).work
        rows = self.network.samples * self.network.steps
        work += sum(gate.work(rows) for gate in self.worked if self.options.of or self.needs_edges(gate))
        work += EDGE_WORK * rows * sum(one.window.size for one in self.sliding.values() if self.can_follow(one))
        enforce("work", work)
        return work + NODE_WORK * len(self.nodes)

    @property
    def worked(self) -> list[Gate]:
        """A weight's share of one row is the sum over all the gates that use it, drawn or not."""
        return self.gates if self.network.is_graph else self.outline.order

    def row(self, node: Node) -> int:
        sample, step = self.options.sample, self.options.step
        return {"shared": 0, "sample": sample, "step": step * self.network.samples + sample}[node.rows]

    def at(self, arrays: Mapping[Node, Array], node: Node) -> Array:
        return np.ravel(arrays[node][self.row(node)])

    def is_whole(self, node: Node) -> bool:
        """Whether the gradient that comes back to a node here is its whole gradient, the one in the trace."""
        if node is self.own_input:
            return True
        alone = self.network.samples * self.network.steps == 1
        return self.outline.is_own(node) and (node.rows != "shared" or alone or node in self.outline.pooled)

    @cached_property
    def own_input(self) -> Node | None:
        """A block's `x`, which nothing else reads unless the network has states."""
        layer, graph = self.options.layer, self.graph
        if layer == "loss" or self.network.recurrent or layer in graph.reads_sequence:
            return None
        kind = self.network.layers[layer].type
        return (graph.inputs, *graph.outputs)[layer] if kind in BLOCKS and kind != "embedding" else None

    def exits(self, node: Node) -> list[str]:
        """Where a node's value goes besides the gates that are drawn."""
        if any(gate.node not in self.drawn for gate, _ in self.outline.users.get(node, ())):
            return ["elsewhere"]
        if node in self.outline.pooled and any(
            gate.node not in self.outline.pooled for gate, _ in self.outline.users.get(node, ())
        ):
            return ["rows"]
        return ["output"] * (node is self.outline.output) + ["next"] * (self.next_step(node) is not None)

    def next_step(self, node: Node) -> int | None:
        """The step that reads a state of this one."""
        reader = self.graph.previous.get(node) if self.outline.is_own(node) else None
        step = self.options.step + reader.op.direction if reader and isinstance(reader.op, Previous) else -1
        return step if 0 <= step < self.network.steps else None

    def is_only_wire(self, source: Node) -> bool:
        return self.is_whole(source) and len(self.outline.users.get(source, ())) == 1 and not self.exits(source)

    def is_scalar(self, gate: Gate) -> bool:
        """Whether each of a gate's wires has one local slope."""
        single = all(node.size == 1 for node in (gate.node, *gate.sources))
        return single and self.outline.pooled.isdisjoint(gate.members)

    def needs_edges(self, gate: Gate) -> bool:
        return self.is_scalar(gate) or (self.backward and not all(map(self.is_only_wire, gate.sources)))

    @quietly
    def answer(self) -> dict[str, Any]:
        self.sweep = run_sweeps(self.network, "plain")
        self.wiring = self.sweep.wiring()
        self.slopes = {
            gate: gate.pass_back(self.wiring, self.row, {gate.node: np.ones(1)})
            for gate in filter(self.is_scalar, self.worked)
        }
        self.shares: dict[Gate, list[Array]] = {}
        for gate in reversed(self.worked) if self.backward else ():
            self.shares[gate] = self.shares_of(gate)
        nodes, wires = [self.describe(node) for node in self.nodes], []
        place = {node: at for at, node in enumerate(self.nodes)}
        for gate in self.gates:
            for port, source in enumerate(gate.sources):
                wires.append({"from": place[source], "to": place[gate.node]} | self.along(gate, port))
        for node in self.nodes:
            for kind, share in zip(self.exits(node), self.exit_shares(node), strict=True):
                wire = {"from": place[node], "exit": kind, "step": self.next_step(node), "share": share}
                wires.append({key: value for key, value in wire.items() if value is not None})
        found = {"nodes": nodes, "wires": wires, "part": self.part, "folded": self.outline.folding.folded}
        found |= {"backward": self.backward, "sweeps": sweeps_needed(self.network)} | self.outline.summary
        found["stacks"] = self.describe_stacks()
        found["places"] = {node.name: self.sheets.grid(node) for node in self.sliding}
        self.sweep.release()
        return found

    def gradient(self, node: Node) -> Array:
        if self.is_whole(node):
            return self.at(self.sweep.grads, node).copy()
        return sum((self.shares[gate][port] for gate, port in self.users(node)), np.zeros(node.size))

    def users(self, node: Node) -> list[tuple[Gate, int]]:
        return [(gate, port) for gate, port in self.outline.users.get(node, ()) if gate in self.shares]

    def shares_of(self, gate: Gate) -> list[Array]:
        upstream = self.gradient(gate.node)
        if not self.needs_edges(gate):
            return list(map(self.gradient, gate.sources))
        if gate not in self.slopes:
            pooled = {node: self.at(self.sweep.grads, node) for node in self.outline.pooled.intersection(gate.members)}
            return gate.pass_back(self.wiring, self.row, pooled | {gate.node: upstream})
        return [weigh(upstream, slope) for slope in self.slopes[gate]]

    def along(self, gate: Gate, port: int) -> dict[str, Any]:
        source, found = gate.sources[port], dict[str, Any]()
        if gate in self.slopes:
            found["slope"] = self.slopes[gate][port].item()
        if self.backward:
            share = self.shares[gate][port]
            # Through ln σ(−800) the chain rule as written gives ∞ × 0, but the sum of the branches is known.
            if self.is_whole(source) and not self.exits(source) and not np.isfinite(share).all():
                others = [self.shares[other][at] for other, at in self.users(source) if (other, at) != (gate, port)]
                share = np.where(np.isfinite(share), share, remainder(self.gradient(source), others))
                if gate.composite and "slope" in found:
                    found["slope"] = (share / self.gradient(gate.node)).item()
            found["share"] = self.sheets.cells(source, share)
        return found

    def exit_shares(self, node: Node) -> list[Array | None]:
        exits = self.exits(node)
        if not (self.backward and exits):
            return [None] * len(exits)
        known = [self.from_above(node)] if len(exits) > 1 else []
        drawn = [self.shares[gate][port] for gate, port in self.users(node) if gate.node in self.drawn]
        return [self.sheets.cells(node, share) for share in (*known, remainder(self.gradient(node), drawn + known))]

    def from_above(self, node: Node) -> Array:
        """What a layer's output gets from the next layer or the loss, as opposed to the next step."""
        found, positions = np.zeros(node.size), self.row(node) * node.size + np.arange(node.size)
        for link in self.wiring.out_of[node]:
            if not (isinstance(link.target.op, Previous) or (link.target.layer == node.layer and link.target.line)):
                edges = self.wiring.after(link, positions)
                np.add.at(found, edges.asked, weigh(self.sweep.grads[link.target].flat[edges.targets], edges.slopes))
        return found

    @cached_property
    def derivatives(self) -> dict[Node, Array]:
        assert self.options.by
        return derivatives_by(self.network, self.sweep.wiring(steady=True), number_of(self.network, self.options.by))

    def describe(self, node: Node) -> dict[str, Any]:
        found = self.outline.describe(node, node in self.drawn)
        found |= self.sheets.describe(node)
        found["value"] = self.sheets.cells(node, self.at(self.sweep.values, node).copy())
        if self.tokens and node.shape and len(node.shape) - len(found.get("sheet", ())) <= 2:
            names = [self.tokens.get(self.axes.root(node, axis), []) for axis in range(len(node.shape))[-2:]]
            found |= {"tokens": names} if any(names) else {}
        if node in self.sliding:
            found["window"] = self.describe_window(self.sliding[node])
        if found["kind"] == "literal":
            return found
        found["address"] = address_of(self.network, self.first_entry(node)).written()
        if self.options.by:
            found["derivative"] = self.sheets.cells(node, self.at(self.derivatives, node))
        elif self.backward:
            found |= {"grad": self.sheets.cells(node, self.gradient(node)), "whole": self.is_whole(node)}
        for side, entries in self.related.items():
            if node in entries:
                lit, inside = np.zeros(node.size), entries[node] // node.size == self.row(node)
                lit[entries[node][inside] % node.size] = 1
                found[side] = np.flatnonzero(self.sheets.cells(node, lit))
        return found

    def describe_stacks(self) -> list[dict[str, Any]]:
        found = []
        for (stack, nodes), at in zip(self.axes.stacks.items(), self.sheets.chosen, strict=True):
            named = next((node for node in nodes if node.role != "parameter" and node.named), nodes[0])
            length = stack[0].shape[stack[1]]
            found.append({"kind": self.axes.kind(stack), "of": self.outline.name(named), "length": length, "at": at})
        return found

    def describe_window(self, sliding: Sliding) -> dict[str, Any]:
        """The `uses` are those of the entry that was asked about, or else of the kernel's first drawn weight."""
        result, image, kernel = sliding.gate.node, sliding.image, sliding.kernel
        found: dict[str, Any] = {"image": self.nodes.index(image)}
        found |= {"kernel": self.nodes.index(kernel)} if kernel else {}
        found["kind"] = sliding.core.op.name if isinstance(sliding.core.op, Fold) else "conv"
        if kernel and len(result.shape) == 2 and self.axes.root(result, 0) in self.axes.stacks:
            found["rows_stack"] = list(self.axes.stacks).index(self.axes.root(result, 0))
        if not self.can_follow(sliding):
            return found | outline_places(sliding, self.sheets)
        found |= describe_places(sliding, self.wiring, self.sheets, self.row(result))
        if not sliding.only_adds:
            found["gives"] = self.sheets.cells(result, self.at(self.sweep.values, sliding.core).copy())
        of = self.asked if self.asked and self.asked.node in (image, kernel) else None
        if kernel and not of:
            of = Number(kernel, self.row(kernel) * kernel.size + int(self.sheets.entries(kernel)[0]))
        if of and self.backward:
            cell = self.sheets.cells_at(of.node, np.array([of.position])).item()
            found["of"] = {"node": self.nodes.index(of.node), "cell": cell}
            found["uses"] = describe_uses(
                sliding, self.wiring, self.sheets, self.row(result), of, self.gradient(result)
            )
        return found

    @cached_property
    def asked(self) -> Number | None:
        """The entry that was asked about, if it is in the picture. A layer's `x` is the output of the one before."""
        if not self.options.of:
            return None
        node, position = found = number_of(self.network, self.options.of)
        return found if node in self.nodes and position // node.size == self.row(node) else None

    def first_entry(self, node: Node) -> Number:
        """In the trace, where x and h[t-1] are other nodes' numbers."""
        position = self.row(node) * node.size
        while not node.traced:
            reads = (self.wiring.before(link, position) for link in links_of(node, node.rule))
            node, position = next((one.link.source, int(one.sources[0])) for one in reads if len(one.sources))
        return Number(node, position)

    @cached_property
    def related(self) -> dict[str, dict[Node, Positions]]:
        """The entries just `before` and just `after` the one that was asked about."""
        if not self.asked:
            return {}
        node, position = self.asked
        before = self.outline.gates[node].entries_before(self.wiring, position) if node in self.drawn else {}
        users = (gate for gate in self.gates if node in gate.sources)
        return {"before": before, "after": {one.node: one.entries_after(self.wiring, node, position) for one in users}}
