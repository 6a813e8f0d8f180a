"""For every number of one sample: how many paths lead from it to a loss, and the largest product along any."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..document.address import Number
from ..engine.arrays import Array, Positions
from ..engine.phases import phases
from ..engine.structures import Node, Previous, Product
from .routes import Chain, Route, chains_of
from .slopes import reads_of
from .traced import Traced


def size(values: Array) -> Array:
    """log |value|, kept finite so that sums of them still order paths through a zero or an overflow."""
    found: Array = np.fmax(np.fmin(np.log(np.abs(values)), 1e6), -1e6)
    return found


class Reach:
    """One sweep from the loss down to a parameter, as it is used for one sample at one step.

    Its arrays hold that sample alone, `[step · entry]`.
    """

    def __init__(self, traced: Traced, start: Node, sample: int, step: int) -> None:
        self.traced, self.sample, self.step = traced, sample, step
        graph, network = traced.graph, traced.network
        self.chains = chains_of(graph, "steady" if traced.steady else "written")
        found, waiting = set[Node](), [start]
        while waiting:
            targets = {chain[-1].target for chain in self.chains.out_of(waiting.pop())} - found
            found |= targets
            waiting += targets
        end = graph.loss if network.is_graph else graph.losses
        self.nodes = [node for node in graph.nodes if node in found and (node is not graph.loss or node is end)]
        self.largest = {node: np.full(self._steps(node) * node.size, -np.inf) for node in self.nodes}
        """The `size` of the largest product; −∞ where there is no path."""
        self.counts: dict[Node, Any] = {node: np.zeros(len(array), object) for node, array in self.largest.items()}
        if end in found and end:
            self._start_at(end)
            self._sweep()

    def _steps(self, node: Node) -> int:
        return self.traced.network.steps if node.rows == "step" else 1

    def own(self, node: Node, positions: Positions) -> Positions:
        """Positions in the whole batch, as positions in this sample. What is shared has but one row."""
        found: Positions = self.traced.step_of(node, positions) * node.size + positions % node.size
        return found

    def _whole(self, node: Node, steps: range) -> Positions:
        rows = np.array(steps) * self.traced.network.samples + (self.sample if node.rows != "shared" else 0)
        found: Positions = rows[:, None] * node.size + np.arange(node.size)
        return found.ravel()

    def usable(self, route: Route) -> Route:
        """The edges that belong to this use of the parameter, and that the truncation leaves."""
        target, traced = route.target, self.traced
        keep = ~traced.is_cut(route)
        if route.source.rows == "shared" and target.rows != "shared":
            row = route.targets // target.size
            keep &= row == self.sample + (self.step * traced.network.samples if target.rows == "step" else 0)
        return route if keep.all() else route.only(np.flatnonzero(keep))

    def onward(self, number: Number) -> list[Route]:
        chains = (chain for chain in self.chains.out_of(number.node) if chain[-1].target in self.largest)
        return [self.usable(self.traced.routes.after(chain, number.position)) for chain in chains]

    def _start_at(self, end: Node) -> None:
        traced, cut, every = self.traced, self.traced.network.truncation, range(self._steps(end))
        scored = traced.is_scored(end, self._whole(end, every))
        if cut and cut.mode == "window" and traced.graph.previous:
            scored &= cut.keeps(np.array(every), self.step)
        self.largest[end][scored], self.counts[end][scored] = size(np.array(traced.network.scale)), 1

    def _sweep(self) -> None:
        steps, among = range(self.traced.network.steps), set(self.nodes)
        rules = {node: self.traced.routes.wiring.rule(node) for node in self.traced.graph.nodes}
        for every, direction in reversed(list(phases(rules))):
            nodes = [node for node in reversed(every) if node in among and node.rows != "shared"]
            passes = {node: self._passes(node, bool(direction)) for node in nodes}
            for step in steps[::-direction] if direction else [0]:
                for found in passes.values():
                    for pass_back in found:
                        pass_back(step)
        for node in reversed(self.nodes):
            for pass_back in self._passes(node, False) if node.rows == "shared" else ():
                pass_back(0)

    def _passes(self, target: Node, loops: bool) -> list[Callable[[int], None]]:
        chains = (chain for chain in self.chains.into(target) if chain[0].source in self.largest)
        return [self._through_matrix(chain, loops) or self._along(chain, loops) for chain in chains]

    def _along(self, chain: Chain, loops: bool) -> Callable[[int], None]:
        source, target = chain[0].source, chain[-1].target
        steps = (
            range(self.step, self.step + 1)
            if source.rows == "shared" and target.rows == "step"
            else range(self._steps(target))
        )
        route = self.usable(self.traced.routes.before(chain, self._whole(target, steps)))
        sources, targets, sizes = self.own(source, route.sources), self.own(target, route.targets), size(route.slopes)
        starts = targets.searchsorted(np.arange(self._steps(target) + 1) * target.size).tolist() if loops else [0, None]
        largest, counts = self.largest, self.counts

        def pass_back(step: int) -> None:
            now = slice(*starts[step : step + 2])
            np.maximum.at(largest[source], sources[now], sizes[now] + largest[target][targets[now]])
            np.add.at(counts[source], sources[now], counts[target][targets[now]])

        return pass_back

    def _through_matrix(self, chain: Chain, loops: bool) -> Callable[[int], None] | None:
        """Where a shared matrix joins every entry to every entry, one table of sizes serves every step."""
        source, target, steps = chain[0].source, chain[-1].target, self._steps(chain[-1].target)
        slopes = [(link, link.rule.args[at : at + 1]) for link in chain for at in reads_of(link)]
        if len(slopes) != 1 or not isinstance(slopes[0][0].rule.op, Product) or slopes[0][1][0].rows != "shared":
            return None
        if (
            source.rows != target.rows
            or len(source.shape) != 1
            or len(target.shape) != 1
            or len(slopes[0][1][0].shape) != 2
        ):
            return None
        route = self.traced.routes.before(
            chain, self._whole(target, range(1) if chain[0].rule.op == Previous(-1) else range(steps - 1, steps))
        )
        if len(route.slopes) != source.size * target.size:
            return None
        sizes, back, cut = (
            size(route.slopes).reshape(target.size, -1),
            chain[0].rule.op.direction if isinstance(chain[0].rule.op, Previous) else 0,
            self.traced.network.truncation,
        )
        largest, counts = (
            {node: found[node].reshape(steps, -1) for node in (source, target)} for found in (self.largest, self.counts)
        )

        def pass_back(step: int) -> None:
            for at in [step] if loops else range(steps):
                if not back or (0 <= at - back < steps and (cut is None or cut.keeps(at, at - 1))):
                    row = largest[source][at - back]
                    np.maximum(row, (sizes + largest[target][at, :, None]).max(axis=0), out=row)
                    counts[source][at - back] += np.array([counts[target][at].sum()], object)

        return pass_back
