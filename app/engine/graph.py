"""A network's layers and its loss as one graph: every node, with its shape, in the order of computation."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from math import prod
from typing import Any

from .arrays import Shape
from .blocks import Text
from .language.cell import Cell
from .structures import COPY, Fold, Node, Operation, Place, Previous, Product, Regroup


@dataclass(frozen=True, eq=False)
class Graph:
    """It holds no numbers but its constants, so every network of the same equations and shapes can share it."""

    nodes: tuple[Node, ...]
    outputs: tuple[Node, ...]
    """Each layer's last line."""
    output: Node
    """The last layer's, as the loss and the targets see it."""
    inputs: Node | None = None
    """A graph that is a document by itself has none, and neither samples nor steps."""
    targets: Node | None = None
    losses: Node | None = None
    """C of each row."""
    loss: Node | None = None
    """The total L. Without it, only the forward pass runs."""
    scoring: frozenset[Node] = frozenset()
    """The nodes of the loss, which mean nothing in a row that has no target."""
    cells: tuple[Cell, ...] = ()
    """Each layer's text."""
    texts: dict[int, Text] = field(default_factory=dict)
    """What the blocks among them are made of."""
    followed: tuple[tuple[Node, Node, float], ...] = ()
    """Each buffer of a typed layer that follows a batch statistic, that statistic, and the momentum."""
    remake: "Callable[[bool], Graph] | None" = None
    """Gives the same network's graph in training or in evaluation."""
    remembered: dict[Any, Any] = field(default_factory=dict)
    """What has been made from this graph, such as its compiled programs. It is forgotten along with the graph."""

    @cached_property
    def traced(self) -> dict[Place, dict[str, Node]]:
        """The nodes that have addresses, by layer and name."""
        found: defaultdict[Place, dict[str, Node]] = defaultdict(dict)
        for node in self.nodes:
            if node.traced:
                found[node.layer][node.name] = node
        return dict(found)

    @cached_property
    def position(self) -> dict[Node, int]:
        return {node: at for at, node in enumerate(self.nodes)}

    @cached_property
    def parameters(self) -> tuple[Node, ...]:
        return tuple(node for node in self.nodes if node.role == "parameter")

    @cached_property
    def previous(self) -> dict[Node, Node]:
        """For each state, the node that reads it at the next step. A layer's last state comes first."""
        found = [node for node in self.nodes if isinstance(node.op, Previous)]
        found.sort(key=lambda node: (node.layer, -self.position[node.args[0]]))
        return {node.args[0]: node for node in found}

    @cached_property
    def stepped_over(self) -> frozenset[Node]:
        """The sigmoids and softmaxes whose logarithm is taken straight from their argument, and the reads between."""
        found = set()
        for node in self.nodes:
            before = node.written.args[0] if node.written else None
            while before:
                found.add(before)
                onward = [arg for arg in before.args if arg.role != "constant"]
                before = None if before.function not in (None, COPY.name) else onward[0]
        return frozenset(found)

    def _layers_with(self, fits: Callable[[Operation], bool]) -> list[int]:
        return sorted({node.layer for node in self.nodes if isinstance(node.layer, int) and fits(node.op)})

    @cached_property
    def reads_sequence(self) -> list[int]:
        """The layers that read `X`, a whole sequence at once."""
        return self._layers_with(lambda op: op == Regroup("sample"))

    @cached_property
    def runs_backward(self) -> list[int]:
        """The layers that carry a state from each step to the one before."""
        return self._layers_with(lambda op: op == Previous(-1))

    @cached_property
    def mixes_samples(self) -> list[int]:
        """The layers that take statistics of the batch, so that no sample's numbers are its own alone."""
        return self._layers_with(lambda op: isinstance(op, Fold) and 0 in op.axes)

    @cached_property
    def mixes_steps(self) -> list[int]:
        """The layers in which steps meet otherwise than through a state that is carried forward."""
        stepped = self.inputs is not None and self.inputs.rows == "step"
        return sorted({*self.reads_sequence, *self.runs_backward, *(self.mixes_samples if stepped else ())})

    @cached_property
    def masks(self) -> list[Node]:
        return [node for node in self.nodes if node.role == "mask"]

    def quantities(self, layer: Place) -> dict[str, Node]:
        """A layer's traced results and constants: all but its parameters and initial states."""
        return {
            name: node for name, node in self.traced.get(layer, {}).items() if node.role not in ("parameter", "state")
        }

    def givens(self, layer: Place) -> list[Node]:
        """A layer's parameters, and then its initial states in the order of `previous`."""
        return self._givens.get(layer, [])

    @cached_property
    def _givens(self) -> dict[Place, list[Node]]:
        found: dict[Place, list[Node]] = {}
        for node in (*self.parameters, *(previous.args[1] for previous in self.previous.values())):
            found.setdefault(node.layer, []).append(node)
        return found

    def states(self, layer: int) -> list[Node]:
        return [state for state in self.previous if state.layer == layer]

    def count(self, node: Node, steps: int, samples: int) -> int:
        """How many rows a node has."""
        return {"shared": 1, "sample": samples, "step": steps * samples}[node.rows]


def multiplications(node: Node) -> int:
    """How many products go into one row of a node."""
    if not isinstance(node.op, Product):
        return 0
    sizes: dict[int, int] = {}
    shapes: list[Shape] = [arg.shape for arg in node.args]
    for labels, shape in zip((node.op.left, node.op.right), shapes, strict=True):
        sizes |= {label: max(size, sizes.get(label, 1)) for label, size in zip(labels, shape, strict=True)}
    return prod(sizes.values())
