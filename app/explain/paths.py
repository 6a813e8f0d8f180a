"""The paths from one use of a parameter to the loss. Their products add up to what that use adds to its gradient.

There are exponentially many, so they are never listed. One sweep from the loss finds, for each number, the largest
product that any path from it can reach (`reach.py`); with that guide, the paths come out largest first.
"""

from dataclasses import dataclass
from heapq import heappop, heappush, nsmallest
from itertools import count as counter
from math import prod
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import Field

from ..document.address import Address, Index, Number, locate, number_of, require_loss
from ..document.limits import ELEMENT_WORK, cost_of, enforce
from ..document.schema import Schema
from ..engine.arrays import quietly
from ..engine.graph import multiplications
from ..engine.network import Network
from ..engine.structures import Node, Normalise
from ..messages import InputError
from .effort import Count, Effort, count, efforts
from .explanation import Factor, Written
from .gradients import ends_the_pass, local_factors, upstream_factor
from .naming import OneTerm
from .reach import Reach, size
from .routes import Route
from .traced import Traced

MOST_FACTORS = 20
"""A longer path is given by its two ends, with the product of its middle as one factor."""
MOST_PLACES = 200
MOST_TURNS = 3
VISIT_WORK, EDGE_WORK = 45_000, 8 * ELEMENT_WORK
GAP = r"\cdots"


class PathOptions(Schema):
    of: Address
    """An entry of a parameter. `grad` makes no difference."""
    sample: Index = 0
    step: Index = 0
    """The sample and the step at which the parameter is used."""
    most: Annotated[int, Field(ge=1, le=64)] = 8


@dataclass
class Path:
    value: float
    factors: list[Factor]
    through: list[Written]
    """The values that it passes, from the parameter's own sum to the loss."""
    route: list[str]
    """Its name: the symbols of a few places that tell it from other paths, and of the loss that it ends at."""


@dataclass
class Paths:
    total: float
    """What this sample and step add to the gradient. With one of each, it is the gradient."""
    gradient: Factor
    count: Count
    paths: list[Path]
    """The largest in size, in order."""
    rest: float
    """The sum of the paths that are not listed."""
    effort: Effort
    by_depth: list[Effort]


class Leg(NamedTuple):
    """A path's last move, along one edge of a route, with a link to the move before."""

    before: "Leg | None"
    route: Route
    at: int
    forks: bool
    """Whether the path could have gone another way here."""

    @property
    def target(self) -> Number:
        return Number(self.route.target, int(self.route.targets[self.at]))

    @property
    def slope(self) -> float:
        return float(self.route.slopes[self.at])


class PathFinder:
    def __init__(self, traced: Traced, start: Number, options: PathOptions) -> None:
        self.traced, self.start, self.most = traced, start, options.most
        self.reach = reach = Reach(traced, start.node, options.sample, options.step)
        self.count = sum(
            int(reach.counts[one.target][reach.own(one.target, one.targets)].sum()) for one in reach.onward(start)
        )
        self._best: dict[Number, list[tuple[float, float, Route, int, bool]]] = {}

    def largest(self) -> list[Leg]:
        """The last hop of each of the largest paths."""
        order, found = counter(), list[Leg]()
        waiting: list[tuple[float, int, float, Leg | None]] = [(0.0, 0, 0.0, None)] if self.count else []
        while waiting and len(found) < self.most:
            _, _, so_far, hop = heappop(waiting)
            # Follow the best way on to its end, and leave each way not taken to wait its turn.
            while hop is None or not ends_the_pass(self.traced, hop.route):
                best, *others = self._ways(hop.target if hop else self.start)[: self.most - len(found)]
                for whole, own, *edge in others:
                    heappush(waiting, (-so_far - whole, next(order), so_far + own, Leg(hop, *edge)))  # type: ignore[arg-type]
                so_far, hop = so_far + best[1], Leg(hop, *best[2:])
            found.append(hop)
            # Only this many can still be wanted, and a sorted list is a heap.
            waiting = nsmallest(self.most - len(found), waiting)
        return found

    def _ways(self, number: Number) -> list[tuple[float, float, Route, int, bool]]:
        """The best ways on: the size that each can reach, its own, its edge, and whether there are others."""
        if number not in self._best:
            routes, ways = self.reach.onward(number), []
            forks = sum(len(route.slopes) for route in routes) > 1
            for route in routes:
                own = size(route.slopes)
                whole = own + self.reach.largest[route.target][self.reach.own(route.target, route.targets)]
                best = np.argsort(-whole, kind="stable")[: self.most].tolist()
                ways += [(float(whole[at]), float(own[at]), route, at, forks) for at in best if whole[at] > -np.inf]
            self._best[number] = sorted(ways, key=lambda way: -way[0])
        return self._best[number]

    def share(self) -> float:
        """What this use adds to the gradient. The parameter may first pass through results that all rows share."""
        traced, total = self.traced, 0.0
        if traced.network.is_graph:
            return traced.value(self.start, True)
        slopes: dict[Node, Any] = {self.start.node: np.eye(1, self.start.node.size, self.start.position)[0]}
        for node in (self.start.node, *(one for one in self.reach.nodes if one.rows == "shared")):
            moved = np.flatnonzero(slopes.get(node, []))
            for chain in self.reach.chains.out_of(node) if len(moved) else ():
                route = self.reach.usable(traced.routes.after(chain, moved))
                found = slopes[node][route.sources] * route.slopes
                if route.target.rows == "shared":
                    slopes[route.target] = slopes.get(route.target, 0) + np.bincount(
                        route.targets, found, route.target.size
                    )
                else:
                    total += float(found @ traced.upstream(route))
        return total


def unwound(last: Leg | None) -> list[Leg]:
    hops: list[Leg] = []
    while last:
        hops.append(last)
        last = last.before
    return hops[::-1]


def two_ends(hops: list[Leg], most: int) -> tuple[list[Leg], list[Leg], list[Leg]]:
    """The start, the middle that makes a path longer than `most`, and the end."""
    half = most // 2
    return (hops, [], []) if len(hops) <= most + 1 else (hops[:half], hops[half:-half], hops[-half:])


def route_of(traced: Traced, hops: list[Leg], largest: list[Leg]) -> list[str]:
    """A few of the turns that a path takes at forks: if it is long, from where it leaves the largest path."""
    turns = [hop for hop in hops[:-1] if hop.forks]
    shared = {(id(hop.route), hop.at) for hop in largest}
    parting = next((at for at, hop in enumerate(turns) if (id(hop.route), hop.at) not in shared), 0)
    first, count = (parting, MOST_TURNS - 1) if len(turns) > MOST_TURNS else (0, MOST_TURNS)
    route = [traced.factor(hop.target).tex for hop in turns[first : first + count]]
    return [GAP] * (first > 0) + route + [GAP] * (first + count < len(turns))


def spelled_path(
    traced: Traced, hops: list[Leg], largest: list[Leg], known: dict[tuple[int, int], list[Factor]]
) -> Path:
    """`known` keeps the factors of the edges that earlier paths went along."""

    def slopes(part: list[Leg]) -> list[Factor]:
        for hop in part:
            if (id(hop.route), hop.at) not in known:
                known[id(hop.route), hop.at] = local_factors(traced, hop.route, OneTerm(traced, hop.at))
        return [factor for hop in part for factor in known[id(hop.route), hop.at]]

    *way, end = hops
    first, middle, last = two_ends(way, MOST_FACTORS)
    folded = [Factor(prod(hop.slope for hop in middle), GAP)] if middle else []
    mean = upstream_factor(traced, end.route, OneTerm(traced, end.at), traced.upstream(end.route))
    factors = [*slopes(first), *folded, *slopes(last), *mean, *slopes([end])] or [Factor(1.0, "1")]
    first, _, last = two_ends(hops, MOST_PLACES)
    through = [traced.factor(hop.target).of or {} for hop in first + last]
    route = route_of(traced, hops, largest) or [traced.factor(hop.target).tex for hop in way[:1]]
    return Path(prod(factor.value for factor in factors), factors, through, [*route, traced.factor(end.target).tex])


def paths_work(network: Network, options: PathOptions) -> int:
    """Check the request, and estimate the multiplications."""
    if locate(network, options.of) != "parameter" or options.of.updated or options.of.term:
        raise InputError(("of",), "error.paths")
    require_loss(network)
    if mixing := [at for at in network.graph.mixes_samples if at >= int(options.of.layer or 0)]:
        raise InputError(("of",), "error.mixes_samples", layer=mixing[0] + 1)
    for name, found, limit in (("sample", options.sample, network.samples), ("step", options.step, network.steps)):
        if found >= limit:
            raise InputError((name,), "error.index", name=name, found=found, shape=[limit])
    graph, work = network.graph, 0
    for node in graph.nodes:
        steps = network.steps if node.rows == "step" else 1
        edges = (
            node.size * node.shape[node.op.axis - 1] * (node.op.name != "cross_entropy")
            if isinstance(node.op, Normalise)
            else 0
        )
        # A matrix that all steps share is looked at once, and any other edge at every step.
        shared = any(arg.rows == "shared" for arg in node.args) and len(node.shape) == 1 and node.rows != "shared"
        work += steps * (EDGE_WORK * (edges + node.size) + multiplications(node) * (4 if shared else EDGE_WORK))
        # The guiding sweep visits each result at each step, and a path passes a few.
        passes = options.most * (steps if node in graph.previous else 1)
        work += VISIT_WORK * (3 * steps + 4 * passes) * (node.traced and not node.role)
    enforce("work", work)
    return cost_of(network).work + work


def paths(network: Network, of: Address | dict[str, Any], **options: Any) -> Paths:
    """The largest paths from a parameter to the loss, and the multiplications that three methods need."""
    return find_paths(network, PathOptions.read({"of": of, **options}))


@quietly
def find_paths(network: Network, options: PathOptions) -> Paths:
    paths_work(network, options)
    address, traced = options.of, Traced(network)
    finder = PathFinder(traced, number_of(network, address), options)
    walks = [unwound(last) for last in finder.largest()]
    known: dict[tuple[int, int], list[Factor]] = {}
    found, added = [spelled_path(traced, hops, walks[0], known) for hops in walks], finder.share()
    rest = added - sum(path.value for path in found) if len(found) < finder.count else 0.0
    gradient = traced.at(address.model_copy(update={"grad": True}))
    traced.sweep.release()
    return Paths(added, gradient, count(finder.count), found, rest, *efforts(network))
