"""One trace, read number by number as the factors that explanations are made of."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice

import numpy as np

from ..document import symbols
from ..document.address import Address, Number, coordinates, number_of
from ..engine.arrays import Array, Mask, Positions
from ..engine.compile.readout import Numbers, read_numbers
from ..engine.compile.step_back import StepBack
from ..engine.compile.sweep import run_sweeps
from ..engine.edges import links_of
from ..engine.network import Network
from ..engine.structures import Node
from .explanation import Factor, Written, number_tex
from .routes import Route, Routes, chains_of

NEARLY_ROUNDED = 1e-5
"""A probability this near to 0 or 1 has too few digits left for the chain rule to go through it."""


class Traced:
    def __init__(self, network: Network) -> None:
        self.network, self.graph = network, network.graph
        self.sweep = run_sweeps(network)
        self.values = self.sweep.values
        self.steady = any(map(self._is_steadied, self.graph.stepped_over))
        """Whether gradients are explained as the backward pass finds them, around a sigmoid or softmax. A built-in
        cross-entropy always is, since output minus target is what courses teach; typed logarithms only if need be."""
        self.routes = Routes(self.sweep.wiring(self.steady))
        self.chains = chains_of(self.graph, "aside" if self.steady else "written")
        self._named: dict[Number, tuple[str, Written]] = {}

    def _is_steadied(self, node: Node) -> bool:
        p, loss = self.values[node], self.network.loss
        built_in = isinstance(loss, str) and loss.endswith("cross_entropy") and not self.network.is_graph
        return built_in or not np.minimum(p, 1 - p).min() > NEARLY_ROUNDED

    @cached_property
    def numbers(self) -> Numbers:
        return Numbers(*read_numbers(self.network, self.sweep))

    def value(self, number: Number, grad: bool = False) -> float:
        node, position = number
        if node is self.graph.loss:
            return 1.0 if grad else self.sweep.loss
        return float((self.sweep.grads if grad else self.values)[node].item(position))

    def at(self, address: Address) -> Factor:
        value = self.value(number_of(self.network, address), address.grad)
        return Factor(value, symbols.symbol(self.network, address), address.written())

    def factor(self, number: Number, grad: bool = False) -> Factor:
        """An untraced read stands for the number that it reads, and a literal for itself."""
        while not number.node.traced:
            found = self.routes.wiring.copied_from(*number) if number.node.is_read else None
            if found is None:
                value = self.value(number)
                return Factor(value, f"({number_tex(value, 6)})" if value < 0 else number_tex(value, 6))
            number = Number(*found)
        if number not in self._named:
            node, (sample, step, entry) = number.node, coordinates(self.network, number)
            index = [at for at in (sample, step, *entry) if at is not None]
            written = {"name": node.name, "index": index}
            tex = symbols.node_symbol(self.network, node, sample, step, *entry)
            self._named[number] = tex, written if node.layer is None else {"layer": node.layer, **written}
        tex, written = self._named[number]
        return Factor(
            self.value(number, grad),
            symbols.gradient(self.network, number.node, tex) if grad else tex,
            written | {"grad": grad},
        )

    def source_of(self, node: Node, positions: Positions) -> tuple[Node, Positions, Positions]:
        """The traced node behind untraced reads, the positions in it, and which of those given they stand for."""
        chosen = np.arange(len(positions))
        while not node.traced:
            found = (self.routes.wiring.before(link, positions) for link in links_of(node, node.rule))
            edges = next((edges for edges in found if len(edges.asked)), None)
            if edges is None:
                break
            node, positions, chosen = edges.link.source, edges.sources, chosen[edges.asked]
        return node, positions, chosen

    def is_typed(self, node: Node) -> bool:
        return node.layer == "loss" or (isinstance(node.layer, int) and self.network.layers[node.layer].in_full)

    def step_of(self, node: Node, positions: Positions | int) -> Positions:
        return np.asarray(positions // (node.size * self.network.samples))

    def is_scored(self, node: Node, positions: Positions) -> Mask:
        """False in the rows of the loss that have no target."""
        unscored = self.sweep.unscored
        if unscored is None or node not in self.graph.scoring or node.rows == "shared":
            return np.ones(len(positions), bool)
        return ~unscored[positions // node.size]

    def is_cut(self, route: Route) -> Mask:
        """Where the truncation lets no gradient at all back."""
        truncation = self.network.truncation
        if truncation is None or not route.crosses_steps:
            return np.zeros(len(route.slopes), bool)
        step = self.step_of(route.source, route.sources)
        return np.asarray(~truncation.keeps(step + 1, step))

    def steps_over(self, node: Node) -> bool:
        """Whether this is a sigmoid or softmax that its logarithm's gradient is said to go around."""
        return self.steady and node in self.graph.stepped_over and node.function is not None

    def carrying(self, route: Route) -> Route:
        """The edges along which any gradient comes back."""
        carries = self.is_scored(route.target, route.targets) & ~self.is_cut(route)
        if self.steps_over(route.target):
            onward = np.zeros(len(carries), bool)
            for chain in chains_of(self.graph, "steady").out_of(route.target):
                if self.graph.stepped_over.isdisjoint(link.target for link in chain) or self._passes_on(
                    chain[-1].target
                ):
                    onward[self.carrying(self.routes.after(chain, route.targets)).asked] = True
            carries &= onward
        return route if carries.all() else route.only(np.flatnonzero(carries))

    def _passes_on(self, node: Node) -> bool:
        return node in self.sweep.program.backward.live

    def onward(self, number: Number, *, cut_too: bool = False) -> Iterator[Route]:
        """The routes along which a gradient comes back to a number."""
        for chain in self.chains.out_of(number.node):
            route = self.routes.after(chain, number.position)
            if len((route := route if cut_too else self.carrying(route)).slopes):
                yield route

    def upstream(self, route: Route) -> Array:
        """The gradient that comes back along each edge, before the slope is applied."""
        target = route.target
        if target is self.graph.loss:
            return np.ones(len(route.slopes))
        if self.dropped_step(route) is not None:
            return self.window[target][0].flat[route.targets]
        return (self.sweep.passed if self.steps_over(target) else self.sweep.grads)[target].flat[route.targets]

    def dropped_step(self, route: Route) -> int | None:
        """Under a window, for a route from one number: the step whose loss reaches its target, but not its source."""
        network, truncation = self.network, self.network.truncation
        if not truncation or truncation.mode != "window" or not route.crosses_steps:
            return None
        step, sample = divmod(int(route.sources[0]) // route.source.size, network.samples)
        step += truncation.steps
        return step if step < network.steps and (network.scored is None or network.scored[step, sample]) else None

    @cached_property
    def window(self) -> dict[Node, tuple[Array, Array]]:
        """Under a window of k steps, for each node that reads the step before: its gradient from the k − 1 nearest
        losses, which goes on to that step, and from the k-th, which does not."""
        assert self.network.truncation
        last = self.network.truncation.steps - 1
        readers = {chain[-1].target for node in self.graph.previous.values() for chain in self.chains.out_of(node)}
        found = {node: (np.zeros(self.values[node].shape), np.zeros(self.values[node].shape)) for node in readers}
        for distance, diagonal in enumerate(islice(StepBack(self.sweep).diagonals(), last + 1)):
            for node, parts in found.items():
                part = diagonal.passed(node) if self.steps_over(node) else diagonal.total(node)
                if part is not None:
                    parts[distance == last][: len(part)] += part
        return found
