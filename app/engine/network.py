"""A network with its data, checked and ready to run."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from .arrays import Array, Mask
from .graph import Graph
from .language.cell import Cell
from .layers import LAYER_TYPES
from .structures import Given, Node


@dataclass(frozen=True, eq=False)
class Layer:
    type: str
    options: dict[str, Any]
    cell: Cell
    units: int
    """How many numbers its output has."""
    parameters: dict[str, Array]
    """By their names in the trace. A built-in layer's matrices are `[unit, input]`, its biases `[unit]`."""
    initial: dict[str, Array] = field(default_factory=dict)
    """The initial states by name ("h0"), each in its state's shape, perhaps after a sample axis."""
    bias: bool | Literal["pair"] = True
    frozen: tuple[str, ...] = ()
    buffers: dict[str, Array] = field(default_factory=dict)
    """Batch norm's running statistics."""
    torch_names: dict[str, str] = field(default_factory=dict)
    """Where each parameter and buffer of an imported layer lies in the PyTorch model."""

    @property
    def in_full(self) -> bool:
        """Whether every operation of its text is traced, as in a typed layer or a block, and not its lines alone."""
        return self.type not in LAYER_TYPES


@dataclass(frozen=True)
class Truncation:
    mode: Literal["chunks", "window"]
    steps: int

    def keeps(self, t: Any, s: Any) -> Any:
        """Whether the loss at step t reaches back to step s. Takes whole numbers or arrays of them."""
        return (s <= t) & (t // self.steps == s // self.steps if self.mode == "chunks" else t - s < self.steps)


NO_INPUTS = np.zeros((1, 1, 0))
MASKS = 1_000_000
"""Stands where the stream of a parameter has its layer."""


@dataclass(frozen=True, eq=False)
class Network:
    """Data always has a step axis here; a feed-forward network has one step.

    A document that is a graph is a network too: of one layer, whose parameters are the givens, and without data.
    """

    layers: tuple[Layer, ...]
    graph: Graph
    inputs: Array = field(default_factory=lambda: NO_INPUTS)
    """`[step, sample, feature]`"""
    targets: Array | None = None
    """`[step, sample, unit]`, 0 where there is none. A graph's `upstream` is its one target."""
    scored: Mask | None = None
    """`[step, sample]`: where there is a target. None means everywhere."""
    loss: str | Cell = "half_squared_error"
    """The name of a built-in loss, or a typed one."""
    reduction: Literal["sum", "mean"] = "sum"
    truncation: Truncation | None = None
    about: dict[str, Any] = field(default_factory=dict)
    """The document's keys that a trace does not depend on, such as its title."""
    fault: Exception | None = None
    """Why it cannot be run, although it can be opened, shown and saved."""
    masks: dict[Node, Array] = field(default_factory=dict)
    """Dropout's masks, where they are not to be drawn: in a part of a batch, they are that part of the whole's."""

    def __repr__(self) -> str:
        title = f" {self.about['title']!r}" if self.about.get("title") else ""
        if self.is_graph:
            return f"<Network{title}: a graph of {', '.join(self.layers[0].parameters)}>"
        layers = "".join(f" → {layer.type} {layer.units}" for layer in self.layers)
        steps = f", steps={self.steps}" if self.stepped else ""
        return f"<Network{title}: {self.inputs.shape[2]}{layers}, samples={self.samples}{steps}>"

    @property
    def is_graph(self) -> bool:
        return self.graph.inputs is None

    @property
    def has_loss(self) -> bool:
        """Without one, only the forward pass runs."""
        return self.graph.loss is not None

    @property
    def recurrent(self) -> bool:
        """Whether any layer carries a state."""
        return bool(self.graph.previous)

    @property
    def stepped(self) -> bool:
        """Whether users see a step axis on the inputs: a layer carries a state, or reads the whole sequence."""
        return self.graph.inputs is not None and self.graph.inputs.rows == "step"

    @property
    def steps(self) -> int:
        return len(self.inputs)

    @property
    def samples(self) -> int:
        return int(self.inputs.shape[1])

    @property
    def loss_rows(self) -> int:
        """How many losses C there are, with a target or without."""
        return self.graph.count(self.graph.output, self.steps, self.samples)

    @property
    def scale(self) -> float:
        """The factor of each C in the total L: 1, or 1/N for a mean."""
        if self.reduction == "sum":
            return 1.0
        return 1 / max(1, self.loss_rows if self.scored is None else int(self.scored.sum()))

    def weights(self) -> Array:
        """∂L/∂C of each row."""
        return np.where(np.ones(self.loss_rows) if self.scored is None else self.scored.ravel(), self.scale, 0.0)

    def given(self, node: Node) -> Array:
        """The numbers of a node that is not computed, in a shape that broadcasts to its rows."""
        assert isinstance(node.op, Given)
        if node.op.constant is not None:
            return node.op.constant
        if node.op.role == "mask":
            return (
                self.masks[node]
                if node in self.masks
                else self.mask(node, self.graph.count(node, self.steps, self.samples))
            )
        if isinstance(node.layer, int):
            layer = self.layers[node.layer]
            return {"state": layer.initial, "buffer": layer.buffers}.get(node.op.role, layer.parameters)[node.name]
        data = self.inputs if node.op.role == "inputs" else self.targets
        assert data is not None
        return data.reshape(-1, *node.shape)

    def mask(self, node: Node, rows: int, update: int = 0) -> Array:
        """Dropout's mask follows from the seed and the number of the update. A trace has that of the first."""
        assert isinstance(node.op, Given)
        drop, shape = node.op.drop, (rows, *node.shape)
        if drop in (0, 1):
            return np.full(shape, 1 - drop)
        stream = [self.about.get("seed", 0), MASKS, self.graph.masks.index(node), update]
        return np.where(np.random.default_rng(stream).random(shape) < drop, 0.0, 1 / (1 - drop))

    def evaluated(self) -> "Network":
        """The same network without dropout, and with batch norm's running statistics."""
        if not (self.graph.remake and (self.graph.masks or self.graph.mixes_samples)):
            return self
        graph = self.graph.remake(False)
        layers = tuple(replace(layer, cell=cell) for layer, cell in zip(self.layers, graph.cells, strict=True))
        return replace(self, layers=layers, graph=graph, masks={})
