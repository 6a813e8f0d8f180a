"""Takes a logarithm together with the sigmoid or softmax before it, so that z = ±800 gives finite numbers.

p = softmax(z) may round to 0 while ln p is an ordinary −800. So ln p is computed from z, and its gradient goes straight
back to z. The node keeps what was `written`: p is still traced, with the gradient that the chain rule gives it.
"""

from collections.abc import Callable

from ..structures import COPY, Apply, Lookup, Node, Normalise, Read, Regroup, Rule
from .builder import Builder
from .mistakes import Mistake


def squashed(build: Builder, node: Node) -> tuple[Node, list[Node], bool]:
    """What a node is a part of, the reads between the two, and whether it is 1 minus that."""
    reads, complement = [], False
    while True:
        if isinstance(node.op, Lookup) or (isinstance(node.op, Read | Regroup) and len(node.args) == 1):
            if isinstance(node.op, Read) and node.op.name == "window":
                break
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


def logarithm(build: Builder, operand: object) -> Node:
    x = build.node(operand)
    p, reads, complement = squashed(build, x)
    if p.function == "sigmoid":
        op: Apply | Normalise = Apply("log_complement" if complement else "log_sigmoid")
    elif isinstance(p.op, Normalise) and p.function == "softmax" and not complement:
        op = Normalise("log_of_softmax", p.op.axis)
    else:
        return build.apply("log", x)
    whole = build.add(op, [p.args[0], p], p.shape, p.rows, traced=False)
    node = build.add(COPY, [read_again(build, whole, reads)], x.shape)
    node.written = Rule(Apply("log"), (x,))
    return node


def entropy(name: str, after: str) -> Callable[[Builder, Node, Node], Node]:
    """Each output's share of a built-in cross-entropy."""

    def share(build: Builder, y: Node, target: Node) -> Node:
        p, reads, complement = squashed(build, y)
        whole = all(not read.traced for read in reads) and getattr(p.op, "axis", len(p.shape)) == len(p.shape)
        if p.function != after or complement or not whole:
            raise Mistake("loss_after", found=p.function)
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
