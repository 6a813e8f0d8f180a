"""Which axes of a layer's arrays run together, so that a picture can show one channel or head, and name the tokens."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from ...engine.edges import Link, labels_of
from ...engine.graph import Graph
from ...engine.network import Network
from ...engine.structures import Apply, Fold, Lookup, Node, Normalise, Place, Product, Read, Regroup

Axis = tuple[Node, int]


def is_window(node: Node) -> bool:
    return isinstance(node.op, Read) and node.op.name == "window"


def grouped_kernel(node: Node) -> Node | None:
    """The kernel of a convolution in groups, if the node is its result: a reshaped product of two reshaped arrays."""
    product = node.args[0] if isinstance(node.op, Read) and node.op.name == "reshape" else None
    if product is None or not isinstance(product.op, Product) or product.named:
        return None
    seen, kernel = product.args
    return kernel.args[0] if not seen.traced and any(map(is_window, seen.args)) else None


def paired(node: Node) -> Iterator[tuple[Axis, Axis]]:
    """The axes of an operation's result and arguments whose entries go together, one for one."""
    op, args = rule = node.as_written
    if kernel := grouped_kernel(node):
        yield (node, len(node.shape) - len(kernel.shape) + 1), (kernel, 0)
    if isinstance(op, Apply | Fold | Product | Normalise):
        result, arguments = labels_of(Link(node, rule, 0))
        if isinstance(op, Normalise):
            arguments[0] = result
        first: dict[int, Axis] = {}
        for one, labels in zip((node, *args), (result, *arguments), strict=True):
            for axis, (label, size) in enumerate(zip([at for at in labels if at], one.shape, strict=False)):
                if size > 1:
                    yield first.setdefault(label, (one, axis)), (one, axis)
    elif isinstance(op, Read) and is_window(node):
        yield from (((node, axis), (args[0], axis)) for axis in range(len(args[0].shape) - len(op.detail.size)))
    elif isinstance(op, Read) and len(args) == 1 and node.shape and args[0].shape and op.sources.min() >= 0:
        read = np.unravel_index(op.sources.reshape(node.shape), args[0].shape)
        for axis, own in enumerate(np.indices(node.shape, sparse=True)):
            for other, size in enumerate(args[0].shape):
                if size == node.shape[axis] > 1 and (read[other] == own).all():
                    yield (node, axis), (args[0], other)


class Axes:
    def __init__(self, graph: Graph, layer: Place) -> None:
        own = [node for node in graph.nodes if node.layer == layer]
        self.nodes = list(dict.fromkeys(one for node in own for one in (*node.as_written.args, node)))
        self.joined: dict[Axis, Axis] = {}
        for pair in (pair for node in own for pair in paired(node)):
            one, other = (self.root(*axis) for axis in pair)
            if one != other:
                self.joined[one] = other
        self.stacks: defaultdict[Axis, list[Node]] = defaultdict(list)
        """The axes along which matrices are stacked, each with the arrays that have it."""
        for node in sorted(self.nodes, key=lambda node: node.role == "parameter"):
            for axis, size in enumerate(node.shape[:-2] if node.traced or node.layer != layer else ()):
                if size > 1:
                    self.stacks[self.root(node, axis)].append(node)
        self.softmaxes = [node for node in own if isinstance(node.as_written.op, Normalise) and len(node.shape) > 1]

    def root(self, node: Node, axis: int) -> Axis:
        """The one axis that stands for all those that run with this one."""
        found = node, axis
        while found in self.joined:
            found = self.joined[found]
        return found

    def kind(self, stack: Axis) -> str:
        if any(self.root(node, len(node.shape) - 3) == stack for node in self.softmaxes):
            return "head"
        return "channel" if any(map(is_window, self.nodes)) else "matrix"

    def stacks_of(self, node: Node) -> list[int]:
        """For each axis before the last two, its position among the stacks; −1 if it has no choice.
        A convolution's bias has one number for each channel, so its one axis counts.
        """
        stacks = list(self.stacks)
        if len(node.shape) == 1 and (root := self.root(node, 0)) in self.stacks and self.kind(root) == "channel":
            return [stacks.index(root)]
        roots = (self.root(node, axis) for axis in range(len(node.shape) - 2))
        return [stacks.index(root) if root in self.stacks else -1 for root in roots]

    def tokens(self, network: Network, layer: Place, sample: int) -> dict[Axis, list[str]]:
        """The names along each axis that runs over tokens."""
        if network.is_graph:
            givens, cell = network.graph.traced[0], network.layers[0].cell
            named = [(givens[cell.traced_name(name)], words) for name, words in network.about.get("tokens", {}).items()]
            return {self.root(node, max(0, len(node.shape) - 2)): words for node, words in named}
        axes = [(node, 0) for node in self.nodes if node.op == Regroup("sample")]
        if isinstance(layer, int) and network.layers[layer].type in ("attention", "transformer"):
            axes += [(node, len(node.shape) - 1) for node in self.softmaxes]
        words = words_of(network, sample) if axes else []
        return {
            self.root(node, axis): words if len(words) == length else [str(at + 1) for at in range(length)]
            for node, axis in axes
            for length in [node.shape[axis]]
        }


def words_of(network: Network, sample: int) -> list[str]:
    """A sample's tokens, if the document has a vocabulary and the inputs are ids or one-hot rows of it."""
    vocabulary: list[str] = network.about.get("data", {}).get("vocabulary", [])
    given: Any = network.inputs[:, sample]
    if any(isinstance(node.op, Lookup) and node.layer == 0 for node in network.graph.nodes):
        ids = given.ravel()
    elif given.ndim == 2 and np.array_equal(given, given.argmax(1)[:, None] == np.arange(len(vocabulary))):
        ids = given.argmax(1)
    else:
        return []
    return [vocabulary[int(at)] for at in ids] if np.isin(ids, np.arange(len(vocabulary))).all() else []


def axes_of(graph: Graph, layer: Place) -> Axes:
    if ("axes", layer) not in graph.remembered:
        graph.remembered["axes", layer] = Axes(graph, layer)
    found: Axes = graph.remembered["axes", layer]
    return found
