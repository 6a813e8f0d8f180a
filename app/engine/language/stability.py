"""Takes a logarithm together with the sigmoid or softmax before it, so that z = ±800 gives finite numbers.

p = softmax(z) may round to 0 while ln p is an ordinary −800. So ln p is computed from z, and its gradient goes straight
back to z. The node keeps what was `written`: p is still traced, with the gradient that the chain rule gives it.
"""

from collections.abc import Callable
from math import e, log

from ..structures import COPY, MULTIPLY, Apply, Lookup, Node, Normalise, Read, Regroup, Rule
from .builder import Builder
from .mistakes import Mistake


def squashed(build: Builder, node: Node) -> tuple[Node, list[Node], bool]:
    """What a node is a part of, the reads between the two, and whether it is 1 minus that."""
    reads, complement = [], False
    while True:
        moved = isinstance(node.op, Read) and len(node.args) == 1 and node.op.name != "window"
        if moved or isinstance(node.op, Lookup | Regroup) or node.function == COPY.name:
            reads.append(node)
            node = node.args[0]
        elif node.op == Apply("subtract") and is_one(build, node.args[0]) and not complement:
            node, complement = node.args[1], True
        else:
            break
    return node, reads[::-1], complement


def is_one(build: Builder, node: Node) -> bool:
    return build.known.get(node) == 1 and not node.traced


def read_again(build: Builder, start: Node, reads: list[Node]) -> Node:
    for read in reads:
        start = build.add(read.op, [start, *read.args[1:]], read.shape, read.rows, traced=False)
    return start


def logarithm(name: str, base: float) -> Callable[[Builder, object], Node]:
    def take(build: Builder, a: object) -> Node:
        x = build.node(a)
        p, reads, complement = squashed(build, x)
        if p.function == "sigmoid":
            op: Apply | Normalise = Apply("log_complement" if complement else "log_sigmoid")
        elif isinstance(p.op, Normalise) and p.function == "softmax" and not complement:
            op = Normalise("log_of_softmax", p.op.axis)
        else:
            return build.apply(name, x)
        natural = read_again(build, build.add(op, [p.args[0], p], p.shape, p.rows, traced=False), reads)
        if base != e:
            natural = build.add(MULTIPLY, [natural, build.constant(1 / log(base))], x.shape, traced=False)
        node = build.add(COPY, [natural], x.shape)
        node.written = Rule(Apply(name), (x,))
        return node

    return take


def entropy(name: str, after: str) -> Callable[[Builder, Node, Node], Node]:
    """Each output's share of a built-in cross-entropy."""

    def share(build: Builder, y: Node, target: Node) -> Node:
        p, reads = y, list[Node]()
        while not p.traced:
            p, reads = p.args[0], [p, *reads]
        if p.function != after or getattr(p.op, "axis", len(p.shape)) != len(p.shape):
            raise Mistake("loss_after", found=None if p.function == after else p.function)
        z = read_again(build, p.args[0], reads)
        if after == "sigmoid":
            node = build.add(Apply(f"{name}_from_z"), [y, target, z], y.shape)
            node.written = Rule(Apply(name), node.args)
        else:
            node = build.add(Normalise(name, len(y.shape)), [z, y, target], y.shape)
            node.written = Rule(Apply(name), (y, target))
        return node

    return share


ENTROPIES = {
    "binary_cross_entropy": entropy("binary_cross_entropy", "sigmoid"),
    "cross_entropy": entropy("cross_entropy", "softmax"),
}
