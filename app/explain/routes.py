"""Edges between numbers that have addresses. A route is a chain of links that passes through untraced nodes alone."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..engine.arrays import Array, Positions
from ..engine.compile.lowering import through_normaliser
from ..engine.edges import Edges, Link, Wiring, links_of
from ..engine.graph import Graph
from ..engine.scalars import SCALARS
from ..engine.structures import Apply, Node, Normalise, Previous, passes_back

Chain = tuple[Link, ...]


class Hop:
    """One link of a route: some of its `edges`, one for each edge of the route, or without `chosen` all of them."""

    __slots__ = ("chosen", "edges", "link", "slopes", "sources", "targets")

    def __init__(self, edges: Edges, chosen: Positions | slice = slice(None)) -> None:
        self.edges, self.link, self.chosen = edges, edges.link, chosen
        self.sources, self.targets, self.slopes = edges.sources[chosen], edges.targets[chosen], edges.slopes[chosen]

    def only(self, chosen: Positions) -> "Hop":
        return Hop(self.edges, chosen if isinstance(self.chosen, slice) else self.chosen[chosen])

    def operands(self, argument: int) -> Positions:
        """Where an argument is read or, after those, where the result is."""
        if argument == self.link.argument:
            return self.sources
        return self.edges.operands(argument)[self.chosen] if argument < len(self.link.rule.args) else self.targets


class Route(NamedTuple):
    hops: list[Hop]
    """From the source to the target."""
    asked: Positions
    slopes: Array

    @property
    def source(self) -> Node:
        return self.hops[0].link.source

    @property
    def target(self) -> Node:
        return self.hops[-1].link.target

    @property
    def sources(self) -> Positions:
        return self.hops[0].sources

    @property
    def targets(self) -> Positions:
        return self.hops[-1].targets

    @property
    def crosses_steps(self) -> bool:
        return crosses_steps(self.hops[0].link)

    def only(self, chosen: Positions) -> "Route":
        return Route([hop.only(chosen) for hop in self.hops], self.asked[chosen], self.slopes[chosen])


def crosses_steps(link: Link) -> bool:
    return isinstance(link.rule.op, Previous) and link.argument == 0


class Chains:
    """The chains into and out of every node, along some of a graph's links."""

    def __init__(self, links: list[Link]) -> None:
        self.links = links
        self._into: dict[Node, list[Link]] = {}
        self._out_of: dict[Node, list[Link]] = {}
        for link in links:
            self._into.setdefault(link.target, []).append(link)
            self._out_of.setdefault(link.source, []).append(link)

    def links_out_of(self, node: Node) -> list[Link]:
        return self._out_of.get(node, [])

    def out_of(self, node: Node) -> Iterator[Chain]:
        for link in self._out_of.get(node, ()):
            yield from [(link,)] if link.target.traced else ((link, *rest) for rest in self.out_of(link.target))

    def into(self, node: Node) -> Iterator[Chain]:
        for link in self._into.get(node, ()):
            yield from [(link,)] if link.source.traced else ((*rest, link) for rest in self.into(link.source))


def is_shown(link: Link) -> bool:
    """Whether the operation's formula has this argument in it."""
    op = link.rule.op
    return not isinstance(op, Apply) or f"#{link.argument}" in SCALARS[op.name].tex


def chains_of(graph: Graph, along: str) -> Chains:
    """`along` is "values" for all that is read, and for gradients "written", or "steady" as the backward pass goes.

    "aside" is "steady" with the links into steadied logarithms as they were written, which end at what is stepped over.
    """
    if (key := ("chains", along)) not in graph.remembered:
        links = []
        for node in graph.nodes:
            rule = node.rule if along in ("steady", "aside") else node.as_written
            own = links_of(node, rule)
            links += [one for one in own if (is_shown(one) if along == "values" else passes_back(rule, one.argument))]
            if along == "aside" and node.written:
                links.append(Link(node, node.written, 0))
        graph.remembered[key] = Chains(links)
    return graph.remembered[key]  # type: ignore[no-any-return]


def is_summed_entropy(link: Link) -> bool:
    return isinstance(link.rule.op, Normalise) and link.rule.op.name == "cross_entropy"


class Routes:
    def __init__(self, wiring: Wiring) -> None:
        self.wiring = wiring

    def after(self, chain: Chain, sources: Positions | int) -> Route:
        return self._follow(chain, np.atleast_1d(sources), forward=True)

    def before(self, chain: Chain, targets: Positions | int) -> Route:
        route = self._follow(chain[::-1], np.atleast_1d(targets), forward=False)
        return route._replace(hops=route.hops[::-1])

    def _follow(self, chain: Chain, positions: Positions, forward: bool) -> Route:
        edges = self.edges(chain[0], positions, forward)
        route = Route([Hop(edges)], edges.asked, edges.slopes)
        for link in chain[1:]:
            edges = self.edges(link, edges.targets if forward else edges.sources, forward)
            route = route.only(edges.asked)
            route = Route([*route.hops, Hop(edges)], route.asked, route.slopes * edges.slopes)
        return route

    def edges(self, link: Link, positions: Positions, forward: bool) -> Edges:
        if not is_summed_entropy(link):
            return self.wiring.after(link, positions) if forward else self.wiring.before(link, positions)
        # The shares of a cross-entropy are only ever added up, so all the edges from one z are given as their sum.
        slopes = self._entropy_slopes.flat[positions]
        return Edges(link, np.arange(len(positions)), positions, positions, slopes, lambda _: positions)

    @cached_property
    def _entropy_slopes(self) -> Array:
        values = self.wiring.values
        node = next(one for one in self.wiring.graph.scoring if is_summed_entropy(Link(one, one.rule, 0)))
        assert isinstance(node.op, Normalise)
        found = np.empty(values[node].shape)
        through_normaliser(node.op, np.ones(found.shape), *(values[one] for one in (*node.args, node)), found)
        return found
