"""The paths from one use of a parameter to the loss. Their products add up to what that use adds to its gradient.

There are exponentially many, so they are never listed. One sweep from the loss finds, for each unit, the largest
product that any path from it can reach; with that as a guide, the paths come out largest first.
"""

from dataclasses import dataclass
from heapq import heappop, heappush, nsmallest
from itertools import count as counter
from math import prod
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import Field

from ..document.address import Address, Index, locate
from ..document.limits import ELEMENT_WORK, cost_of, enforce
from ..document.schema import Schema
from ..engine.arrays import Array, quietly
from ..engine.network import Network
from ..messages import InputError
from ..time.triangle import use_of
from .effort import Count, Effort, count, efforts
from .explanation import Factor, Written
from .losses import first_gradient, loss_at
from .traced import Traced
from .wiring import Spot, Wire, address_of, is_scored, links, read_by, wires_from

MOST_FACTORS = 20
"""A longer path is given by its two ends, with the product of its middle as one factor."""
MOST_PLACES = 200
MOST_TURNS = 3
VISIT_WORK = 45_000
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


class Hop(NamedTuple):
    """A path's last move, along `wire` to `unit` of its target, with a link to the move before."""

    before: "Hop | None"
    wire: Wire
    from_unit: int
    unit: int
    slope: float


def size(values: Array) -> Array:
    """log |value|, kept finite so that sums of them still order paths through a zero or an overflow."""
    found: Array = np.fmax(np.fmin(np.log(np.abs(values)), 1e6), -1e6)
    return found


class PathFinder:
    def __init__(self, traced: Traced, start: Spot) -> None:
        self.traced, self.start = traced, start
        network, truncation = traced.network, traced.network.truncation
        steps = [t for t in range(start.step, network.steps) if not truncation or truncation.keeps(t, start.step)]
        self.matrices: dict[tuple[int, str], Array] = {}
        self.reach: dict[Spot, Array] = {}
        """For each spot that has a path to a loss, by unit: the `size` of the largest product from there."""
        counts: dict[Spot, int] = {}
        for step in reversed(steps):
            counts = {spot: found for spot, found in counts.items() if spot.step == step + 1}
            for at in range(len(network.layers) - 1, (start.layer or 0) - 1, -1):
                for name in reversed(network.layers[at].cell.quantities):
                    self._visit(Spot(at, name, start.sample, step), counts)
        self.count = counts.get(start, 0)

    def _visit(self, spot: Spot, counts: dict[Spot, int]) -> None:
        ending = self.ending(spot)
        options, found = ([], 0) if ending is None else ([size(ending)], 1)
        for wire in self.wires(spot):
            sizes, onward = self.sizes(wire), self.reach[wire.target]
            options.append((sizes + onward[:, None]).max(axis=0) if wire.link.mixes else sizes + onward)
            found += counts[wire.target] * (len(onward) if wire.link.mixes else 1)
        if options:
            self.reach[spot], counts[spot] = options[0] if len(options) == 1 else np.maximum.reduce(options), found

    def wires(self, spot: Spot) -> list[Wire]:
        return [wire for wire in wires_from(self.traced.network, spot) if wire.target in self.reach]

    def sizes(self, wire: Wire) -> Array:
        if not wire.link.matrix:
            return size(self.traced.slopes(wire))
        key = wire.layer, wire.link.matrix
        if key not in self.matrices:
            self.matrices[key] = size(self.traced.slopes(wire))
        return self.matrices[key]

    def ending(self, spot: Spot) -> Array | None:
        """What the loss passes to a spot, if a path can end there."""
        traced = self.traced
        ends = spot == traced.scored_at(spot) and is_scored(traced.network, spot)
        return traced.sweep.seed[traced.row(spot)] if ends else None

    def largest(self, unit: int, most: int) -> list[Hop | None]:
        """The last hop of each of the largest paths from a unit of `start`. A path that ends at once has none."""
        order, found = counter(), list[Hop | None]()
        waiting: list[tuple[float, int, float, Hop | None, bool]] = [(0.0, 0, 0.0, None, False)] if self.count else []
        while waiting and len(found) < most:
            _, _, so_far, hop, ended = heappop(waiting)
            # Follow the best way on to its end, and leave each way not taken to wait its turn.
            while not ended:
                ways = self._ways(hop, unit, so_far, most - len(found))
                for way in ways[1:]:
                    heappush(waiting, (-way[0], next(order), *way[1:]))
                _, so_far, hop, ended = ways[0]
            found.append(hop)
            # Only this many can still be wanted, and a sorted list is a heap.
            waiting = nsmallest(most - len(found), waiting)
        return found

    def _ways(
        self, hop: Hop | None, unit: int, so_far: float, most: int
    ) -> list[tuple[float, float, Hop | None, bool]]:
        """The best `most` ways on: the size that each can reach, its size so far, its hop and whether it has ended."""
        spot, unit = (hop.wire.target, hop.unit) if hop else (self.start, unit)
        ending = self.ending(spot)
        ways = [] if ending is None else [(so_far + float(size(ending)[unit]), so_far, hop, True)]
        for wire in self.wires(spot):
            slopes, onward = self.traced.slopes(wire), self.reach[wire.target]
            slopes = slopes[:, unit] if wire.link.mixes else slopes
            sizes = so_far + size(slopes)
            for to in np.argsort(-sizes - onward, kind="stable")[:most].tolist() if wire.link.mixes else (unit,):
                ways.append((sizes[to] + onward[to], sizes[to], Hop(hop, wire, unit, to, float(slopes[to])), False))
        return sorted(ways, key=lambda way: -way[0])[:most]


def unwound(last: Hop | None) -> list[Hop]:
    hops: list[Hop] = []
    while last:
        hops.append(last)
        last = last.before
    return hops[::-1]


def two_ends(hops: list[Hop], most: int) -> tuple[list[Hop], list[Hop], list[Hop]]:
    """The start, the middle that makes a path longer than `most`, and the end."""
    half = most // 2
    return (hops, [], []) if len(hops) <= most + 1 else (hops[:half], hops[half:-half], hops[-half:])


def route_of(traced: Traced, hops: list[Hop], largest: list[Hop]) -> list[str]:
    """A few of the turns that a path takes at forks: if it is long, from where it leaves the largest path."""
    turns = [hop for hop in hops if hop.wire.link.mixes or len(wires_from(traced.network, hop.wire.source)) > 1]
    shared = {(hop.wire, hop.from_unit, hop.unit) for hop in largest}
    parting = next((at for at, hop in enumerate(turns) if (hop.wire, hop.from_unit, hop.unit) not in shared), 0)
    first, count = (parting, MOST_TURNS - 1) if len(turns) > MOST_TURNS else (0, MOST_TURNS)
    route = [traced.symbol(hop.wire.target, hop.unit) for hop in turns[first : first + count]]
    return [GAP] * (first > 0) + route + [GAP] * (first + count < len(turns))


def spelled_path(
    traced: Traced, start: Spot, unit: int, forward: list[Factor], hops: list[Hop], largest: list[Hop]
) -> Path:
    def slopes(part: list[Hop]) -> list[Factor]:
        return [found for hop in part for found in traced.slope_factors(hop.wire, hop.from_unit, hop.unit, hop.slope)]

    end, end_unit = (hops[-1].wire.target, hops[-1].unit) if hops else (start, unit)
    first, middle, last = two_ends(hops, MOST_FACTORS)
    folded = [Factor(prod(hop.slope for hop in middle), GAP)] if middle else []
    factors = [*forward, *slopes(first), *folded, *slopes(last), *first_gradient(traced, end, end_unit)]
    first, _, last = two_ends(hops, MOST_PLACES)
    passed = [(start, unit), *((hop.wire.target, hop.unit) for hop in first + last), (loss_at(end), None)]
    through = [address_of(traced.network, *place).written() for place in passed]
    route = route_of(traced, hops, largest) or [traced.symbol(start, unit)]
    route.append(traced.factor(loss_at(end), None).tex)
    return Path(prod(factor.value for factor in factors), factors, through, route)


def paths_work(network: Network, options: PathOptions) -> int:
    """Check the request, and estimate the multiplications."""
    if locate(network, options.of) != "parameter" or options.of.updated or options.of.term:
        raise InputError(("of",), "error.paths")
    if network.targets is None:
        raise InputError(("network", "targets"), "error.no_targets")
    for name, found, limit in (("sample", options.sample, network.samples), ("step", options.step, network.steps)):
        if found >= limit:
            raise InputError((name,), "error.index", name=name, found=found, shape=[limit])
    cost, most = cost_of(network), options.most
    work = 4 * network.steps * cost.parameters
    for layer in network.layers:
        # The guiding sweep visits each equation at each step. A path passes a few, and at a matrix has many ways on.
        passes = most * (network.steps if layer.cell.states else 1)
        work += VISIT_WORK * (
            3 * network.steps * len(layer.cell.equations) + passes * (3 + min(most, layer.units) // 4)
        )
        if any(link.function and link.mixes for found in links(layer.cell).values() for link in found):
            work += ELEMENT_WORK * layer.units**2 * (network.steps + passes)
    enforce("work", work)
    return cost.work + work


def paths(network: Network, of: Address | dict[str, Any], **options: Any) -> Paths:
    """The largest paths from a parameter to the loss, and the multiplications that three methods need."""
    return find_paths(network, PathOptions.read({"of": of, **options}))


@quietly
def find_paths(network: Network, options: PathOptions) -> Paths:
    paths_work(network, options)
    address, traced = options.of, Traced(network)
    assert address.layer is not None
    total, read = use_of(network.layers[address.layer].cell, address.name)
    start, unit = Spot(address.layer, total, options.sample, options.step), address.index[0]
    forward = [] if read is None else [traced.factor(read_by(network, start, read), address.index[1])]
    finder = PathFinder(traced, start)
    walks = [unwound(last) for last in finder.largest(unit, options.most)]
    found = [spelled_path(traced, start, unit, forward, hops, walks[0]) for hops in walks]
    added = prod(factor.value for factor in forward) * traced.factor(start, unit, True).value
    rest = added - sum(path.value for path in found) if len(found) < finder.count else 0.0
    gradient = traced.at(address.model_copy(update={"grad": True}))
    return Paths(added, gradient, count(finder.count), found, rest, *efforts(network))
