"""A network with its data, checked and ready to run."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from .arrays import Array, Mask
from .graph import Graph
from .language.cell import Cell
from .structures import Given, Node


@dataclass(frozen=True, eq=False)
class Layer:
    type: str
    options: dict[str, str]
    cell: Cell
    units: int
    """How many numbers its output has."""
    parameters: dict[str, Array]
    """By their names in the trace. A built-in layer's matrices are `[unit, input]`, its biases `[unit]`."""
    initial: dict[str, Array] = field(default_factory=dict)
    """The initial states by name ("h0"), each in its state's shape, perhaps after a sample axis."""
    bias: bool = True
    frozen: tuple[str, ...] = ()


@dataclass(frozen=True)
class Truncation:
    mode: Literal["chunks", "window"]
    steps: int

    def keeps(self, t: Any, s: Any) -> Any:
        """Whether the loss at step t reaches back to step s. Takes whole numbers or arrays of them."""
        return (s <= t) & (t // self.steps == s // self.steps if self.mode == "chunks" else t - s < self.steps)


NO_INPUTS = np.zeros((1, 1, 0))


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
        if isinstance(node.layer, int):
            layer = self.layers[node.layer]
            return (layer.initial if node.op.role == "state" else layer.parameters)[node.name]
        data = self.inputs if node.op.role == "inputs" else self.targets
        assert data is not None
        return data.reshape(-1, *node.shape)
