"""Each step's Jacobian over the whole carried state, found by taking the backward step on an identity matrix.

The state that matters to a layer is all that is carried from step to step in it and in the layers above it.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..engine.arrays import Array
from ..engine.compile.sweep import Sweep
from ..engine.equations import Activation, Cell, Matrix, Sum
from ..engine.network import Network
from ..engine.step_back import Arrays, StepBack

BLOCK = 2**18
"""Steps are taken together until their gradients hold this many numbers."""


@dataclass(frozen=True)
class Part:
    """A run of entries in the carried state."""

    layer: int
    name: str
    units: int


def carried_state(network: Network, layer: int) -> list[Part]:
    return [
        Part(at, name, above.units)
        for at, above in enumerate(network.layers)
        for name in above.cell.states
        if at >= layer
    ]


def numbers_per_step(network: Network, layer: int) -> int:
    """How many gradients it takes to find one Jacobian."""
    size = sum(part.units for part in carried_state(network, layer))
    return size * sum(len(above.cell.equations) * above.units for above in network.layers[layer:])


def plain_recurrence(cell: Cell) -> str | None:
    """The name of W, if the cell is h = f(W h₋ + …), whose Jacobian is a slope times W and nothing else."""
    last = cell.equations[-1]
    if not isinstance(last, Activation) or len(cell.equations) != 2 or not cell.states:
        return None
    total = cell.quantities[last.of]
    terms = total.terms if isinstance(total, Sum) else ()
    names = [t.parameter for t in terms if isinstance(t, Matrix) and cell.parameters[t.parameter] == "units"]
    return names[0] if len(names) == 1 else None


class Jacobians:
    """For a sweep of one sample after the forward pass, and a layer that has a state in or above it."""

    def __init__(self, sweep: Sweep, layer: int) -> None:
        self.parts = carried_state(sweep.network, layer)
        self.size = sum(part.units for part in self.parts)
        self.run = max(1, BLOCK // numbers_per_step(sweep.network, layer))
        self.step_back = StepBack(sweep.passes[layer:], from_z=False, to_input=False)

    def of_state(self, steps: NDArray[np.intp]) -> list[Arrays]:
        """Each layer's arrays, in which row (k, i) of "∂z" is ∂(entry i of the state)/∂z, both at `steps[k]`."""
        identity = np.eye(self.size)
        edges = np.cumsum([part.units for part in self.parts[:-1]], dtype=np.intp)
        received = [np.tile(block, (len(steps), 1)) for block in np.split(identity, edges, axis=1)]
        return self.step_back(np.repeat(steps, self.size), None, received)

    def __call__(self, steps: NDArray[np.intp]) -> Iterator[Array]:
        """Runs of `[step, i, j]`: ∂(entry i of the state at that step)/∂(entry j at the step before)."""
        for start in range(0, len(steps), self.run):
            found = self.of_state(steps[start : start + self.run])
            yield np.hstack([found[at][name] for at, name in self.step_back.passes_on]).reshape(
                -1, self.size, self.size
            )
