"""A network under examination: its trace, what each node is for, and how a finding about it is written."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..document.address import Number, address_of
from ..engine.arrays import Array
from ..engine.compile.sweep import Sweep
from ..engine.edges import Link
from ..engine.network import Network
from ..engine.norms import norm
from ..engine.scalars import ACTIVATIONS
from ..engine.structures import COPY, MULTIPLY, Apply, Node, Previous, Product
from ..messages import Message, message, sentence

CURVES = {*ACTIVATIONS, "gelu"} - {"linear", "softmax"}

FITTED = 0.1
"""A network fits once it misses its targets by less than this share of their spread."""


@dataclass
class Symptom:
    kind: str
    message: Message
    evidence: dict[str, Any]
    """The address of a number whose explanation shows it."""


def rounded(number: float) -> float:
    """For a sentence, in which a whole number has no decimal point."""
    short = float(f"{number:.3g}")
    return int(short) if short.is_integer() and abs(short) < 1e5 else short


def read_through(node: Node) -> Node:
    """What a node only copies or rearranges."""
    while (node.is_read and not isinstance(node.op, Previous)) or node.function == COPY.name:
        node = node.as_written.args[0]
    return node


def weights_of(node: Node) -> Node | None:
    """The parameter that a node multiplies by, if it does."""
    if not (isinstance(node.op, Product) or node.op == MULTIPLY):
        return None
    return next((one for one in map(read_through, node.args) if one.role == "parameter"), None)


def sum_of(node: Node) -> Node | None:
    """The z of an activation. `max(0, z)` is a ReLU too."""
    op, args = node.as_written
    if node.function in CURVES:
        return args[0]
    if op == Apply("maximum"):
        others = [arg for arg in args if (constant := getattr(arg.op, "constant", None)) is None or constant.any()]
        return others[0] if len(others) == 1 else None
    return None


class Case:
    def __init__(self, network: Network, sweep: Sweep) -> None:
        self.network, self.graph, self.sweep = network, network.graph, sweep
        self.values, self.grads = sweep.values, sweep.grads
        self.nodes = [node for node in self.graph.nodes if node not in self.graph.scoring and node.layer is not None]
        """Those of the layers, without the loss."""
        self.readers: defaultdict[Node, list[Node]] = defaultdict(list)
        self.learned: set[Node] = set()
        """What a parameter has a part in. In a graph, where every given is one, it must have been a factor."""
        for node in self.graph.nodes:
            for arg in node.as_written.args:
                self.readers[arg].append(node)
            if (
                weights_of(node)
                or (node.role == "parameter" and not network.is_graph)
                or not self.learned.isdisjoint(node.args)
            ):
                self.learned.add(node)
        self.hidden = set(self.graph.previous)
        """What goes on through further weights."""
        for node in reversed(self.nodes):
            if node in self.hidden or weights_of(node):
                self.hidden.update(node.args)

    @cached_property
    def activations(self) -> dict[Node, Node]:
        """Each with its z. A maximum that no weights follow is more likely a hinge than a unit."""
        found = {node: sum_of(node) for node in self.nodes if node.function or node in self.hidden}
        return {a: z for a, z in found.items() if z and a.traced and z.traced and z in self.learned}

    def slopes(self, activation: Node) -> Array:
        """`[row, *shape]`"""
        rule, values = activation.as_written, self.values[activation]
        link = Link(activation, rule, rule.args.index(self.activations[activation]))
        return self.sweep.wiring().before(link, np.arange(values.size)).slopes.reshape(values.shape)

    @cached_property
    def misses(self) -> Array | None:
        """The output minus the target, 0 where there is none. None if the loss does not compare the two."""
        graph, loss = self.graph, self.network.loss
        if not graph.targets or graph.targets.shape != graph.output.shape or loss == "weighted_sum":
            return None
        misses: Array = self.values[graph.output] - self.values[graph.targets]
        misses[self.sweep.weights == 0] = 0
        return None if self.network.is_graph else misses

    @cached_property
    def fits(self) -> bool:
        """Whether there is little left to learn. Units that are flat or off are then no trouble."""
        if self.misses is None or not self.graph.targets:
            return False
        targets = self.values[self.graph.targets][self.sweep.weights != 0]
        return not targets.size or norm(self.misses) <= FITTED * (norm(targets - targets.mean()) or norm(targets))

    def place(self, node: Node) -> Message:
        """A dense layer or a plain RNN is known by its number, and anything else by its line too."""
        name = node.line or node.name
        if self.network.is_graph or not isinstance(node.layer, int):
            return message("symptom.place.line", name=name)
        plain = self.network.layers[node.layer].type in ("dense", "rnn")
        return message("symptom.place.layer" if plain else "symptom.place.both", name=name, layer=node.layer + 1)

    def found(self, key: str, evidence: Number, grad: bool, **args: Any) -> Symptom:
        """The key's first part is the kind."""
        address = address_of(self.network, evidence, grad)
        return Symptom(key.partition(".")[0], sentence(f"symptom.{key}", **args), address.written())
