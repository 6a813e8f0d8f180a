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
from .program import Instruction, carried, compile_cell, run

Rows = slice | NDArray[np.intp]
Arrays = dict[str, Array]

INPUT_GRAD = grad(INPUT)


class LayerStep:
    """A layer's backward instructions, with the values and slopes that the forward pass fixed for them."""

    def __init__(self, layer_pass: LayerPass, *, from_z: bool, to_input: bool) -> None:
        cell = layer_pass.layer.cell
        program = compile_cell(cell, fused=False, from_z=from_z)
        self.units, self.upstream = layer_pass.layer.units, program.upstream
        self.instructions = program.backward_loop + program.backward + (program.input_grad if to_input else [])
        self.receives = [carried(state) for state in reversed(cell.states)]
        self.passes_on = [grad(state + PREVIOUS) for state in cell.states]
        self.shortcut = self._without_upstream() if cell.states else None

        names = [INPUT, *cell.quantities, *(state + PREVIOUS for state in cell.states)]
        values = {name: layer_pass.arrays[name] for name in names}
        run(program.slopes, values)
        read = {name for instruction in self.instructions for name in (instruction.first, instruction.second)}
        self.parameters = {name: layer_pass.arrays[name] for name in cell.parameters if name in read}
        self.constants = [(name, np.ascontiguousarray(value)) for name, value in values.items() if name in read]

    def _without_upstream(self) -> tuple[list[Instruction], list[str]] | None:
        """Where nothing is passed down, the output's gradient is what it receives from later, and needs no sum."""
        first, *others = self.instructions
        adds_up = first.function is np.add and {first.first, first.second} == {self.upstream, *self.receives[-1:]}
        if adds_up and all(other.out != first.out for other in others):
            return others, [*self.receives[:-1], first.out]
        return None


class StepBack:
    """`passes` are the top layers of a network after the forward pass, the lowest first."""

    def __init__(self, passes: Sequence[LayerPass], *, from_z: bool, to_input: bool) -> None:
        layers = [
            LayerStep(p, from_z=from_z and p is passes[-1], to_input=to_input or p is not passes[0]) for p in passes
        ]
        self.downwards = layers[::-1]
        self.widths = [layer.units for layer in layers for _ in layer.receives]
        """The units of each state, the lowest layer's first. Every list of states is in this order."""
        self.passes_on = [(at, name) for at, layer in enumerate(layers) for name in layer.passes_on]
        """Where to find what each state passes back to the step before."""

    def __call__(self, rows: Rows, upstream: Array | None, received: list[Array]) -> list[Arrays]:
        """Each layer's gradients, given what the loss passes down and what each state receives from the next step.

        `rows` picks the rows of the forward pass to stand on. A layer that nothing reaches gives no arrays.
        """
        found: list[Arrays] = []
        at = len(received)
        for layer in self.downwards:
            instructions, receives = layer.instructions, layer.receives
            if upstream is None and not receives:
                found.append({})
                continue
            arrays = layer.parameters.copy()
            for name, value in layer.constants:
                arrays[name] = value[rows]
            if upstream is None and layer.shortcut:
                instructions, receives = layer.shortcut
            else:
                arrays[layer.upstream] = np.zeros(received[at - 1].shape) if upstream is None else upstream
            for name in receives:
                at -= 1
                arrays[name] = received[at]
            run(instructions, arrays)
            found.append(arrays)
            upstream = arrays.get(INPUT_GRAD)
        found.reverse()
        return found
