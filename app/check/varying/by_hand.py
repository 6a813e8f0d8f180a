"""The variations that are no mistakes: how work on paper differs from the engine's."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from ...engine.arrays import Array, Positions
from ...engine.network import Network
from ...engine.scalars import SCALARS
from ...engine.structures import Apply, Node
from ..spots import Site, Spot
from .variation import Change, Edit, Variation, View


def from_outputs(network: Network) -> Variation:
    """The engine takes slopes and cross-entropy from z. People take them from a, which matters once a is inexact."""

    def slope(node: Node, from_result: Callable[[Array], Array], _: Array, view: View) -> Array:
        return from_result(view[node])

    def entropy(node: Node, argument: int | None, values: Array, view: View) -> Array:
        y = view[node.args[0]]
        logit = {2: np.log(y) - np.log1p(-y)}
        return view.value(node, logit) if argument is None else view.share(node, argument, logit, np.ones_like(values))

    edits = []
    for node in network.graph.nodes:
        op = node.as_written.op
        if isinstance(op, Apply) and (from_result := SCALARS[op.name].from_result):
            edits.append(Edit(Site("slope", node), partial(slope, node, from_result)))
        elif op == Apply("binary_cross_entropy"):
            edits.append(Edit(Site("value", node), partial(entropy, node, None)))
            edits.append(Edit(Site("slope", node), partial(entropy, node, 0)))
    return Variation(tuple(edits))


Kind = Literal["decimals", "digits"]


class Precision(NamedTuple):
    kind: Kind
    places: int

    def round(self, values: Array, view: View) -> Array:
        scale = self._scale(values)
        # A tie goes away from zero, as at school. The small addition keeps 0.285 a tie although it is stored as less.
        return np.trunc(values * scale + np.copysign(0.5 + 1e-9, values)) / scale

    def chop(self, values: Array, view: View) -> Array:
        scale = self._scale(values)
        return np.trunc(values * scale + np.copysign(1e-9, values)) / scale

    def _scale(self, values: Array) -> Array:
        if self.kind == "decimals":
            return np.array(10.0**self.places)
        return np.asarray(10.0 ** (self.places - 1 - np.floor(np.log10(np.clip(np.abs(values), 1e-290, 1e290)))))


class Roundings:
    """The ways of working to a precision, the likeliest first."""

    def __init__(self, network: Network) -> None:
        graph, self.paper = network.graph, from_outputs(network)
        results = [node for node in graph.nodes if node.traced and not node.role]
        lines = [node for node in results if node.named]
        quantities = [node for node in lines if node.layer is not None]
        functions = [node for node in quantities if node.function]
        values, grads = partial(sites, "value"), sites("grad", [*quantities, *graph.parameters])
        self.ways = [values(lines) + grads, values(lines) + grads + sites("slope", functions)]
        self.ways += [values(quantities), values(functions)]
        unnamed = [node for node in results if not node.named]
        self.ways[2:2] = [self.ways[0] + values(unnamed) + sites("grad", unnamed)] if unnamed else []
        self._found: dict[Precision, list[Variation]] = {}

    def __getitem__(self, precision: Precision) -> list[Variation]:
        if precision not in self._found:
            ways = [copying(way, precision.round) for way in self.ways]
            chopped = copying(self.ways[0], precision.chop)
            self._found[precision] = [*(self.paper + way for way in (*ways, chopped)), *ways]
        return self._found[precision]


def sites(kind: Literal["value", "grad", "slope"], nodes: Iterable[Node]) -> list[Site]:
    return [Site(kind, node) for node in nodes]


def copying(where: list[Site], change: Change) -> Variation:
    return Variation(copies=tuple(Edit(site, change) for site in where))


def carrying(numbers: Iterable[tuple[Spot, float]]) -> Variation:
    """Go on from these numbers in place of the right ones."""
    entries: dict[Site, list[tuple[int, float]]] = {}
    for spot, value in numbers:
        if spot.site:
            entries.setdefault(spot.site, []).append((spot.position, value))
    written = {site: map(np.array, zip(*found, strict=True)) for site, found in entries.items()}
    return Variation(copies=tuple(Edit(site, writing(site.node.size, *found)) for site, found in written.items()))


def writing(size: int, positions: Positions, numbers: Array) -> Change:
    def write(values: Array, view: View) -> Array:
        local = positions - (view.rows.start or 0) * size
        here = (local >= 0) & (local < values.size)
        values.flat[local[here]] = numbers[here]
        return values

    return write
