"""What a slip is, and what slips are made with: changes to an array, and the equations that they are made in."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ...engine.arrays import Array
from ...engine.language.cell import INPUT, SEQUENCE
from ...engine.network import Network
from ...engine.structures import Node, Place, Previous, Read, Regroup
from ..spots import Site, Stage
from ..varying.variation import Change, Edit, Variation, View, sites_of

WIDEST = 16
"""The paths of a longer sum are not tried one by one, nor those of more than two in a network with more layers."""
FEW = 4
"""Leaving out one of more paths than this gives so many numbers that one may fit by chance."""
LONGEST_TEXT = 40
COMMON = re.compile(
    "no_slope|slope_at_a|sign.error|sign.quotient|half|mean_for_sum|transposed.backward|no_bias|early_update|no_carry"
    "|window|no_upstream|other_slope.formula|brackets.slope|z_for_a|wrong_unit|wrong_factor|log_base|both_sides.all"
    "|flipped_kernel|no_scale|missed_path.(through|twice|overwritten|read_twice)"
)
"""The keys of the slips that are tried first, and for which two digits are evidence enough to mention them."""


class Nested(tuple[Hashable, ...]):
    """A habit within wider ones. ("multiply", 0) is also tried with every ("multiply", …), and with all of its key."""


@dataclass(frozen=True)
class Slip:
    key: str
    """The kind of slip, then a dot and the way in which it was made: "transposed.backward"."""
    stage: Stage
    variation: Variation
    args: dict[str, Any] = field(default_factory=dict)
    """What its sentence mentions."""
    place: dict[str, Any] = field(default_factory=dict)
    """Its `layer`, `name`, `sample`, `step` and `unit`, as far as it is confined to one. Empty means throughout."""
    habit: Hashable = None
    """Slips with the same key and habit are also tried together. None means that this one is not."""
    narrow: bool = False
    """Whether it is one of many alike, so that it takes more digits to be sure of it."""

    @property
    def name(self) -> str:
        return self.key.partition(".")[0]

    @property
    def common(self) -> bool:
        return bool(COMMON.match(self.key))

    def also(self, other: "Slip", key: str) -> "Slip":
        """The two as one slip, such as the same mistake on the way forward and on the way back."""
        return replace(self, key=key, variation=self.variation + other.variation)


def negated(values: Array, view: View) -> Array:
    return -values


def zeroed(values: Array, view: View) -> Array:
    return np.zeros_like(values)


def less(part: Callable[[View], Array]) -> Change:
    return lambda values, view: values - part(view)


def instead(part: Callable[[View], Array]) -> Change:
    return lambda _, view: part(view)


def scaled(factor: float) -> Change:
    return lambda values, _: factor * values


def ones(values: Array, view: View) -> Array:
    return np.ones_like(values)


def source(node: Node) -> Node:
    """What a node is a rearrangement of, such as the W of `W.T`, or else the node itself."""
    while isinstance(node.op, Read) and len(node.args) == 1 and not node.named:
        node = node.args[0]
    return node


Moved = Callable[[int, str, Array | None], Array]
"""(layer, parameter, its gradient or None for the right one) → its updated value."""


class Equations:
    """Those of one layer, a typed loss or a graph: makes their slips, and names things as their text does."""

    def __init__(self, network: Network, at: Place, nodes: list[Node], moved: Moved, rate: float) -> None:
        self.network, self.at, self.nodes, self.moved, self.rate = network, at, nodes, moved, rate
        self.sites, self.widest = sites_of(network.graph), WIDEST if len(network.layers) <= WIDEST else 2
        self.layer = network.layers[at] if isinstance(at, int) else None
        self.built_in = self.layer is not None and not self.layer.in_full
        self.uses: defaultdict[Node, list[Site]] = defaultdict(list)
        """The shares of each node's gradient, in the order of the forward pass."""
        for share in (share for node in nodes for share in self.shares(node)):
            self.uses[share.like].append(share)
        self.paths = Counter({node: len(shares) for node, shares in self.uses.items()})
        """Along how many of their edges each node's gradient comes."""
        self.paths.update(node.args[0] for node in nodes if isinstance(node.op, Previous))
        self.users: defaultdict[Node, list[Node]] = defaultdict(list)
        for node in nodes:
            for arg in node.as_written.args:
                self.users[arg].append(node)

    def shares(self, node: Node) -> list[Site]:
        return [site for at in range(len(node.as_written.args)) if (site := Site("share", node, at)) in self.sites]

    def slip(
        self, key: str, site: Site, change: Change, about: Node, habit: Hashable = (), of: int = 1, /, **args: Any
    ) -> Slip:
        """`about` is the result or parameter to mention, and `of` how many paths there were to choose from."""
        if site.kind == "value":
            stage = Stage.LOSS if self.at == "loss" else Stage.FORWARD
        elif site.node.role == "parameter":
            stage = Stage.UPDATE if site.kind == "updated" else Stage.PARAMETERS
        else:
            stage = Stage.BACKWARD
        place = {"layer": self.at, "name": self.name(about)}
        return Slip(key, stage, Variation((Edit(site, change),)), args, place, habit, of > FEW)

    def there_and_back(self, there: Slip, back: Slip, key: str) -> Slip:
        """A slip in a value that is kept up on the way back, if any gradient goes that way."""
        return there.also(back, key) if back.variation.edits[0].site in self.sites else replace(there, key=key)

    def rescaled(self, key: str, share: Site, factor: float, habit: Hashable = None, **args: Any) -> Slip:
        """An operation that is off by a factor, forward and backward."""
        sites = Site("value", share.node), share
        there, back = (self.slip(key, site, scaled(factor), share.node, habit, **args) for site in sites)
        return self.there_and_back(there, back, key)

    def name(self, node: Node) -> str:
        if isinstance(node.op, Previous):
            return node.args[0].name + ("₋" if self.built_in else "[t-1]")
        if node.layer != self.at:
            return "y" if self.at == "loss" else INPUT
        return SEQUENCE if isinstance(node.op, Regroup) else node.name if node.traced else node.line

    def text(self, node: Node) -> str:
        """A node's name or, if it has none, what was typed for it."""
        cell = self.layer.cell if self.layer else self.network.loss
        has_name = node.named or node.layer != self.at or isinstance(node.op, Previous)
        if has_name or not node.span or isinstance(cell, str):
            return self.name(node)
        text = " ".join(cell.text[slice(*node.span)].split())
        if self.built_in:
            return text.replace("@", "·").replace("*", "⊙").replace("[t-1]", "₋")
        return text if len(text) <= LONGEST_TEXT else text[:LONGEST_TEXT] + "…"
