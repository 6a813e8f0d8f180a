"""One step of the backward pass, taken for many rows at once.

What a row stands for is up to the caller: a step of the sequence in `diagonals.py`, a row of an identity matrix in
`jacobians.py`. The instructions are those of the ordinary backward pass.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .arrays import Array
from .equations import INPUT, PREVIOUS, grad
from .layer_pass import LayerPass
from .program import carried, compile_cell, run

Rows = slice | NDArray[np.intp]
Arrays = dict[str, Array]


class LayerStep:
    """A layer's backward instructions, with the values and slopes that the forward pass fixed for them."""

    def __init__(self, layer_pass: LayerPass, *, from_z: bool, to_input: bool) -> None:
        cell = layer_pass.layer.cell
        program = compile_cell(cell, fused=False, from_z=from_z)
        self.units, self.upstream = layer_pass.layer.units, program.upstream
        self.instructions = program.backward_loop + program.backward + (program.input_grad if to_input else [])
        self.receives = [carried(state) for state in cell.states]
        self.passes_on = [grad(state + PREVIOUS) for state in cell.states]

        names = [INPUT, *cell.quantities, *(state + PREVIOUS for state in cell.states)]
        values = {name: layer_pass.arrays[name] for name in names}
        run(program.slopes, values)
        read = {name for instruction in self.instructions for name in (instruction.first, instruction.second)}
        self.parameters = {name: layer_pass.arrays[name] for name in cell.parameters if name in read}
        self.constants = [(name, np.ascontiguousarray(value)) for name, value in values.items() if name in read]


class StepBack:
    """`passes` are the top layers of a network after the forward pass, the lowest first."""

    def __init__(self, passes: Sequence[LayerPass], *, from_z: bool, to_input: bool) -> None:
        self.layers = [
            LayerStep(p, from_z=from_z and p is passes[-1], to_input=to_input or p is not passes[0]) for p in passes
        ]

    def __call__(self, rows: Rows, upstream: Array | None, received: list[list[Array]]) -> list[Arrays]:
        """Each layer's gradients, given what the loss passes down and what each layer's states receive from later.

        `rows` picks the rows of the forward pass to stand on. A layer that nothing reaches gives no arrays.
        """
        found: list[Arrays] = []
        for layer, states in zip(reversed(self.layers), reversed(received), strict=True):
            if upstream is None and not states:
                found.append({})
                continue
            arrays = layer.parameters.copy()
            for name, value in layer.constants:
                arrays[name] = value[rows]
            arrays[layer.upstream] = np.zeros(states[0].shape) if upstream is None else upstream
            arrays.update(zip(layer.receives, states, strict=True))
            run(layer.instructions, arrays)
            found.append(arrays)
            upstream = arrays.get(grad(INPUT))
        return found[::-1]

    def passed_on(self, found: list[Arrays]) -> list[list[Array]]:
        """What each layer's states pass back to the step before."""
        return [[arrays[name] for name in layer.passes_on] for layer, arrays in zip(self.layers, found, strict=True)]
