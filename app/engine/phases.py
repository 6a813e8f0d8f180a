"""The order in which to go through a graph: which nodes can take all steps at once, and which must loop over them."""

from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import NamedTuple

from .structures import Node, Previous, Rule


class Phase(NamedTuple):
    nodes: list[Node]
    direction: int
    """1 or −1 for nodes that are computed step by step in that order, and 0 for those that are not."""


def timed_nodes(rules: Mapping[Node, Rule], direction: int) -> set[Node]:
    """The states that are carried in one direction, their reads, and all in their layers that depends on those."""
    reads = [node for node, rule in rules.items() if isinstance(rule.op, Previous) and rule.op.direction == direction]
    found = {*reads, *(node.args[0] for node in reads)}
    for node, rule in rules.items() if found else ():
        if any(arg in found and arg.layer == node.layer for arg in rule.args):
            found.add(node)
    return found


def looped_nodes(rules: Mapping[Node, Rule], direction: int) -> set[Node]:
    """Of those, just what lies between one step and the next."""
    timed = timed_nodes(rules, direction)
    found = {one for node in timed if node.op == Previous(direction) for one in (node, node.args[0])}
    for node, rule in reversed(list(rules.items())) if found else ():
        if node in found:
            found.update(arg for arg in rule.args if arg in timed and arg.layer == node.layer)
    return found


def phases(rules: Mapping[Node, Rule]) -> Iterator[Phase]:
    """`rules` has each node after its arguments. A layer's loop forward in time comes before its loop backward."""
    turns: dict[Node, int] = {}
    for turn, direction in ((1, 1), (3, -1)):
        turns |= dict.fromkeys(timed_nodes(rules, direction), turn + 1) | dict.fromkeys(
            looped_nodes(rules, direction), turn
        )
    for _, layer in groupby(rules, lambda node: node.layer):
        for turn, nodes in groupby(sorted(layer, key=lambda node: turns.get(node, 0)), lambda node: turns.get(node, 0)):
            yield Phase(list(nodes), {1: 1, 3: -1}.get(turn, 0))
