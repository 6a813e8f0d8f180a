"""The backward pass taken apart by distance: what the loss at step s + d sends to step s, for d = 0, 1, 2, …

These are the diagonals of the BPTT triangle. A diagonal needs only the one before it, so it is one backward step
taken at all steps at once, and however many are visited the memory stays that of a single sweep. A window of k steps
is the sum of the first k.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from .arrays import Array
from .equations import INPUT, PREVIOUS, grad
from .layer_pass import LayerPass
from .program import Program, carried, compile_cell, run


def diagonals(
    passes: Sequence[LayerPass], seed: Array, samples: int, *, from_z: bool, to_input: bool = True
) -> Iterator[list[dict[str, Array]]]:
    """For each distance d, yield each layer's arrays, in which row block s of "∂z" is ∂C(s + d)/∂z(s).

    `passes` are the top layers of a network after the forward pass, and `seed` is what the loss passes down to them.
    Diagonal d has `steps − d` row blocks. A layer that no state lies in or above has no gradients beyond d = 0.
    """
    programs = [compile_cell(p.layer.cell, fused=False, from_z=from_z and p is passes[-1]) for p in passes]
    constants = [constants_of(p, program) for p, program in zip(passes, programs, strict=True)]
    before: list[dict[str, Array]] = [{} for _ in passes]
    for rows in range(len(seed), 0, -samples):
        upstream = seed if rows == len(seed) else None
        found: list[dict[str, Array]] = []
        for program, (fixed, per_row), earlier in zip(programs[::-1], constants[::-1], before[::-1], strict=True):
            states = program.cell.states
            if upstream is None and not states:
                found.append({})
                continue
            arrays = fixed | {name: value[:rows] for name, value in per_row.items()}
            shape = rows, len(fixed[next(iter(program.cell.parameters))])
            arrays[program.upstream] = np.zeros(shape) if upstream is None else upstream
            for state in states:
                arrays[carried(state)] = earlier[grad(state + PREVIOUS)][samples:] if earlier else np.zeros(shape)
            run(program.backward_loop, arrays)
            run(program.backward, arrays)
            found.append(arrays)
            if to_input or len(found) < len(passes):
                run(program.input_grad, arrays)
                upstream = arrays[grad(INPUT)]
        before = found[::-1]
        yield before


def constants_of(layer_pass: LayerPass, program: Program) -> tuple[dict[str, Array], dict[str, Array]]:
    """What the forward pass fixed for the backward one: the parameters, and the values and slopes of every row."""
    cell = program.cell
    names = [INPUT, *cell.quantities, *(state + PREVIOUS for state in cell.states)]
    values = {name: layer_pass.arrays[name] for name in names}
    run(program.slopes, values)
    stages = program.backward_loop + program.backward + program.input_grad
    read = {name for instruction in stages for name in (instruction.first, instruction.second)}
    fixed = {name: layer_pass.arrays[name] for name in cell.parameters}
    return fixed, {name: np.ascontiguousarray(value) for name, value in values.items() if name in read}
