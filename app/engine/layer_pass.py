"""One layer's arrays while a network runs, and its loop through time."""

from collections.abc import Iterable
from itertools import repeat

import numpy as np

from .arrays import Array
from .equations import INPUT, ONES, PREVIOUS, grad, transposed
from .network import Layer
from .program import Instruction, Program, carried, run


class LayerPass:
    """Runs a layer without a state: every stage takes all rows at once.

    `arrays` holds everything by the names of `equations.py`. A quantity is `[step · sample, unit]`: the samples of
    step 0, then those of step 1, and so on. Running again overwrites the same arrays.
    """

    __slots__ = ("arrays", "layer", "program")

    def __init__(self, layer: Layer, program: Program, ones: Array) -> None:
        self.layer, self.program = layer, program
        self.arrays = arrays = {ONES: ones}
        for name, value in layer.parameters.items():
            arrays[name] = value
            arrays[transposed(name)] = value.T if value.ndim == 2 else value[None]

    def forward(self, x: Array) -> Array:
        arrays = self.arrays
        arrays[INPUT] = x
        run(self.program.forward, arrays)
        return arrays[self.program.cell.output]

    def backward(self, upstream: Array, chunk: int | None = None) -> None:
        """From what is passed down, find the gradient of every quantity. The slopes must have been taken."""
        self.arrays[self.program.upstream] = upstream
        run(self.program.backward, self.arrays)

    def accept(self, grads: dict[str, Array]) -> None:
        """Take the quantities' gradients from elsewhere, in place of running `backward`."""
        self.arrays |= grads

    def parameter_grad(self, name: str) -> Array:
        return self.arrays[grad(name)]


class RecurrentPass(LayerPass):
    """Runs a layer with a state. A state has one more step than the rest, so that "h₋" and "h" are two views of it."""

    __slots__ = ("by_step", "samples", "steps")

    def __init__(self, layer: Layer, program: Program, ones: Array, steps: int) -> None:
        super().__init__(layer, program, ones)
        self.steps, self.samples = steps, len(ones) // steps
        self.by_step: dict[str, list[Array]] = {}
        arrays, units, samples = self.arrays, layer.units, self.samples
        for name, width in program.scratch.items():
            arrays[name] = np.empty((samples, width * units))
        for name, members in program.stacks.items():
            arrays[name] = stack = np.concatenate([arrays[member] for member in members])
            arrays[transposed(name)] = stack.T if stack.ndim == 2 else stack[None]
        self._allocate("")
        for state in program.cell.states:
            self._share_steps(state + PREVIOUS, state)

    def _allocate(self, prefix: str) -> None:
        arrays, units = self.arrays, self.layer.units
        for name, width in self.program.widths.items():
            arrays[prefix + name] = np.empty((self.steps * self.samples, width * units))
        for name, (whole, start, stop) in self.program.parts.items():
            arrays[prefix + name] = arrays[prefix + whole][:, start * units : stop * units]

    def _allocate_grads(self) -> None:
        states = self.program.cell.states
        if carried(states[0]) not in self.arrays:
            self._allocate(grad(""))
            for state in states:
                self._share_steps(grad(state + PREVIOUS), carried(state))

    def _share_steps(self, earlier: str, later: str) -> None:
        both = np.zeros((self.steps + 1, self.samples, self.layer.units))
        rows, steps = both.reshape(-1, self.layer.units), list(both)
        self.arrays[earlier], self.arrays[later] = rows[: -self.samples], rows[self.samples :]
        self.by_step[earlier], self.by_step[later] = steps[:-1], steps[1:]

    def forward(self, x: Array) -> Array:
        arrays, program = self.arrays, self.program
        arrays[INPUT] = x
        for state in program.cell.states:
            arrays[state + PREVIOUS][: self.samples] = self.layer.initial[state + "0"]
        run(program.forward, arrays)
        self._loop(program.forward_loop, 1)
        return arrays[program.cell.output]

    def backward(self, upstream: Array, chunk: int | None = None) -> None:
        """With `chunk`, nothing is carried back from the first step of one chunk into the chunk before."""
        arrays, program = self.arrays, self.program
        states = program.cell.states
        self._allocate_grads()
        arrays[program.upstream] = upstream
        for state in states:
            received = self.by_step[carried(state)]
            nothing = received[-1]
            received[:-1] = self.by_step[grad(state + PREVIOUS)][1:]
            if chunk:
                received[chunk - 1 :: chunk] = [nothing] * (self.steps // chunk)
        self._loop(program.backward_loop, -1)
        run(program.backward, arrays)

    def accept(self, grads: dict[str, Array]) -> None:
        self._allocate_grads()
        for name, value in grads.items():
            self.arrays.setdefault(name, value)[...] = value

    def parameter_grad(self, name: str) -> Array:
        if name not in self.program.stacked:
            return self.arrays[grad(name)]
        stack, at = self.program.stacked[name]
        return self.arrays[grad(stack)][at * self.layer.units : (at + 1) * self.layer.units]

    def _loop(self, instructions: list[Instruction], direction: int) -> None:
        # Each `map` is one instruction, waiting to run at every step. `zip` takes one step of each in turn, so no
        # Python bytecode runs between the NumPy calls of a step.
        each, calls = self._each_step, []
        for out, function, first, second in instructions:
            if second is None:
                calls.append(map(function, each(first, direction), each(out, direction)))
            else:
                calls.append(map(function, each(first, direction), each(second, direction), each(out, direction)))
        for _ in zip(*calls, strict=False):
            pass

    def _each_step(self, name: str, direction: int) -> Iterable[Array]:
        steps = self.by_step.get(name)
        if steps is None:
            if name in self.program.shared:
                # A product with a transposed view is slower than with a copy, and here there is one at every step.
                return repeat(np.ascontiguousarray(self.arrays[name]))
            array = self.arrays[name].reshape(self.steps, self.samples, -1)
            if name in (INPUT, self.program.upstream):
                # These come from outside, and may be other arrays in the next run.
                return array[::direction]
            steps = self.by_step[name] = list(array)
        return steps if direction == 1 else reversed(steps)
