"""A network with its data, checked and ready to run."""

from dataclasses import dataclass, field
from typing import Any, Literal

from .arrays import Array, Mask
from .equations import Cell


@dataclass(frozen=True, eq=False)
class Layer:
    type: str
    options: dict[str, str]
    cell: Cell
    units: int
    parameters: dict[str, Array]
    """Matrices are `[unit, input]`, biases `[unit]`."""
    initial: dict[str, Array] = field(default_factory=dict)
    """The initial states by name ("h0"), each `[unit]` or `[sample, unit]`."""
    bias: bool = True
    frozen: tuple[str, ...] = ()


@dataclass(frozen=True)
class Truncation:
    mode: Literal["chunks", "window"]
    steps: int

    def keeps(self, t: Any, s: Any) -> Any:
        """Whether the loss at step t reaches back to step s. Takes whole numbers or arrays of them."""
        return (s <= t) & (t // self.steps == s // self.steps if self.mode == "chunks" else t - s < self.steps)


@dataclass(frozen=True, eq=False)
class Network:
    """Arrays always have a step axis here; a feed-forward network has one step."""

    layers: tuple[Layer, ...]
    inputs: Array
    """`[step, sample, feature]`"""
    targets: Array | None = None
    """`[step, sample, unit]`, 0 where there is none. None means forward only."""
    scored: Mask | None = None
    """`[step, sample]`: where there is a target. None means everywhere."""
    loss: str = "half_squared_error"
    reduction: Literal["sum", "mean"] = "sum"
    truncation: Truncation | None = None
    recurrent: bool = False
    """Whether any layer carries a state, and so whether users see a step axis."""
    about: dict[str, Any] = field(default_factory=dict)
    """The document's keys that a trace does not depend on, such as its title."""

    @property
    def steps(self) -> int:
        return len(self.inputs)

    @property
    def samples(self) -> int:
        return int(self.inputs.shape[1])

    @property
    def scale(self) -> float:
        """The factor of each C in the total L: 1, or 1/N for a mean."""
        if self.reduction == "sum":
            return 1.0
        return 1 / max(1, self.steps * self.samples if self.scored is None else int(self.scored.sum()))
