"""Why backwards: the multiplications that three methods need to find every gradient for one sample.

One is counted for each local derivative that a gradient is multiplied by, and one for each use of a weight.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, log10, prod
from typing import NamedTuple

from ..engine.edges import Link
from ..engine.graph import Graph, multiplications
from ..engine.language.assembly import Blueprint, graph_of_layers
from ..engine.network import Network
from ..engine.structures import Apply, Node, Normalise, Product, Read
from .routes import chains_of, crosses_steps
from .slopes import reads_of

LEAST_DEPTH, MOST_DEPTHS = 12, 40


@dataclass(frozen=True)
class Count:
    log10: float
    exact: int | None
    """Left out where it is too large for JSON's numbers to hold exactly."""


def count(number: int) -> Count:
    return Count(log10(max(1, number)), number if number < 2**53 else None)


@dataclass(frozen=True)
class Effort:
    depth: int
    """Layers or, in a recurrent network, steps."""
    recursion: Count
    """Each unit follows the chain rule to the loss alone, and remembers nothing."""
    sweeps: Count
    """One fresh backward sweep for each layer and step, or in a graph for each given."""
    backpropagation: Count


def fan(link: Link) -> float:
    """How many edges leave each number along a link."""
    op, source, target = link.rule.op, link.source, link.target
    if isinstance(op, Product):
        return multiplications(target) / source.size
    if isinstance(op, Normalise):
        return target.shape[op.axis - 1]
    return target.size / (op.starts[-1] if isinstance(op, Read) else source.size) if isinstance(op, Apply | Read) else 1


class Outlined(NamedTuple):
    """One layer's edges at one step. Each list has a target, and how many edges each number has to it."""

    within: dict[Node, list[tuple[Node, int]]]
    """From each result, the last first."""
    carried: dict[Node, list[tuple[Node, int]]]
    """From each state to the next step."""
    entering: list[tuple[Node, int]]
    width: int
    output: Node
    weighted: set[Node]
    """The results that a parameter enters."""
    weights: int


def outlined(graph: Graph, at: int) -> Outlined:
    results = [node for node in reversed(graph.quantities(at).values()) if not node.role]
    found = Outlined(
        {node: [] for node in results}, {state: [] for state in graph.states(at)}, [], 0, graph.outputs[at], set(), 0
    )
    width = weights = 0
    for target in results:
        for chain in chains_of(graph, "written").into(target):
            source, edges = chain[0].source, ceil(prod(map(fan, chain)))
            if source.role == "parameter":
                found.weighted.add(target)
                weights += source.size * edges * any(map(reads_of, chain))
            elif source.layer != at:
                found.entering.append((target, edges))
                width = source.size
            elif not source.role:
                (found.carried if crosses_steps(chain[0]) else found.within)[source].append((target, edges))
    return found._replace(width=width, weights=weights)


def recursion_counts(layers: Sequence[Outlined], steps: int) -> list[int]:
    """The running total over the last 1, 2, … steps, without the weights' own multiplications."""

    def crossing(edges: list[tuple[Node, int]], known: dict[Node, int]) -> int:
        return sum(many * (1 + known[target]) for target, many in edges) if known else 0

    totals, total = [], 0
    later: list[dict[Node, int]] = [{} for _ in layers]
    for _ in range(steps):
        from_above = 0
        for at, layer in reversed(list(enumerate(layers))):
            cost: dict[Node, int] = {}
            for node, edges in layer.within.items():
                cost[node] = crossing(edges, cost) + crossing(layer.carried.get(node, []), later[at])
                cost[node] += from_above if node is layer.output else 0
            total += sum(node.size * cost[node] for node in layer.weighted)
            from_above, later[at] = crossing(layer.entering, cost), cost
        totals.append(total)
    return totals


def effort(layers: Sequence[Outlined], steps: int, recursion: int, depth: int, sweeps_each: int = 1) -> Effort:
    def edges(sources: dict[Node, list[tuple[Node, int]]]) -> int:
        return sum(node.size * many for node, found in sources.items() for _, many in found)

    weights = sweeps = each_step = between_steps = entering = 0
    for layer in reversed(layers):
        weights += steps * layer.weights
        each_step += entering + edges(layer.within)
        between_steps += edges(layer.carried)
        entering = layer.width * sum(many for _, many in layer.entering)
        # A sweep down to this layer, n steps before the end, crosses n steps and the n − 1 gaps between them.
        sweeps += each_step * steps * (steps + 1) // 2 + between_steps * steps * (steps - 1) // 2
    once = each_step * steps + between_steps * (steps - 1)
    return Effort(depth, count(recursion + weights), count(sweeps_each * sweeps + weights), count(once + weights))


def with_depth(network: Network, own: list[Outlined], depth: int) -> list[Outlined]:
    """The same network with its first layer repeated, or with its last hidden layers taken out."""
    last = len(own) - 1
    chosen = [0] * (depth - len(own)) + list(range(len(own))) if depth >= len(own) else [*range(depth - 1), last]
    found, width = [], network.inputs.shape[2]
    for at in chosen:
        layer = network.layers[at]
        if layer.in_full or width == own[at].width:
            found.append(own[at])
        else:
            found.append(outlined(graph_of_layers((Blueprint(layer.cell, layer.units),), (width,), None), 0))
        width = layer.units
    return found


def efforts(network: Network) -> tuple[Effort, list[Effort]]:
    """For this network, and for networks like it against depth. Truncation is left aside."""
    remembered = network.graph.remembered
    if remembered.get("efforts", [None])[0] != network.steps:
        remembered["efforts"] = network.steps, counted(network)
    own, by_depth = remembered["efforts"][1]
    return own, list(by_depth)


def counted(network: Network) -> tuple[Effort, list[Effort]]:
    layers = [outlined(network.graph, at) for at in range(len(network.layers))]
    if network.is_graph or network.graph.mixes_steps or network.graph.texts or "input_shape" in network.about:
        each = len(network.graph.parameters) if network.is_graph else 1
        alone = effort(layers, 1, recursion_counts(layers, 1)[0], len(layers), each)
        return alone, [alone]
    own = network.steps if network.recurrent else len(layers)
    deepest = max(LEAST_DEPTH, own)
    depths = sorted({own, deepest, *range(1, deepest, -(-deepest // MOST_DEPTHS))})
    if network.recurrent:
        recursion = recursion_counts(layers, deepest)
        found = [effort(layers, depth, recursion[depth - 1], depth) for depth in depths]
    else:
        stacks = [with_depth(network, layers, depth) for depth in depths]
        found = [effort(stack, 1, recursion_counts(stack, 1)[0], len(stack)) for stack in stacks]
    return found[depths.index(own)], found
