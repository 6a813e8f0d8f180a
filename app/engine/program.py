"""Compiles a cell's equations into the NumPy calls of its forward and backward pass.

The backward pass is the chain rule: take the equations in reverse, and let the gradient of each quantity be the sum
of what every equation that reads it passes back. Whatever does not depend on the previous step is kept out of the
time loop and done for all steps at once.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple

import numpy as np

from .arrays import Array
from .equations import INPUT, PREVIOUS, Activation, Call, Cell, Equation, Sum, grad, slope, transposed
from .fusion import Fused, fuse

UPSTREAM = "∂↓"
"""What the layer above, or the loss, passes down to this layer."""


@cache
def carried(state: str) -> str:
    """The name of what the next step passes back to a state."""
    return grad(state) + "₊"


class Instruction(NamedTuple):
    """`out = function(first, second)`, by the names of the arrays. A function of one array has no `second`."""

    out: str
    function: Callable[..., Array]
    first: str
    second: str | None = None


def run(instructions: Iterable[Instruction], arrays: dict[str, Array]) -> None:
    """Carry out instructions on all rows at once. A result that is already in `arrays` is overwritten in place."""
    for out, function, first, second in instructions:
        if second is None:
            arrays[out] = function(arrays[first], arrays.get(out))
        else:
            arrays[out] = function(arrays[first], arrays[second], arrays.get(out))


class Program:
    """A cell's instructions, in stages. The two loops run once a step; all other stages run on all steps at once."""

    def __init__(self, cell: Cell, fused: Fused, enters_at: str) -> None:
        self.cell, self.stacks, self.parts = cell, fused.stacks, fused.parts
        self.enters_at = enters_at
        """The quantity whose gradient is passed down."""
        self.forward: list[Instruction] = []
        self.forward_loop: list[Instruction] = []
        self.slopes: list[Instruction] = []
        self.backward_loop: list[Instruction] = []
        self.backward: list[Instruction] = []
        self.input_grad: list[Instruction] = []
        self.parameter_grads: list[Instruction] = []
        self.upstream = UPSTREAM
        """The name under which to supply what is passed down."""
        self.widths: dict[str, int] = {equation.name: equation.name.count("|") + 1 for equation in fused.equations}
        """How many times the layer's width each computed quantity is."""
        self.scratch: dict[str, int] = {}
        """The same for the arrays that hold a term until it is added."""
        self.looped = {state + PREVIOUS for state in cell.states}
        """The quantities that depend on the previous step."""
        for equation in fused.equations:
            self._compile_forward(equation)
        self._compile_backward(fused.equations, enters_at)
        parameters = [*cell.parameters, *self.stacks]
        self.shared = {*self.scratch, *parameters, *map(transposed, parameters)}
        """The arrays of which every step uses the same one."""
        self.stacked = {name: (stack, at) for stack, names in self.stacks.items() for at, name in enumerate(names)}
        """For each parameter that is part of a wide one: which, and in what place."""

    def _compile_forward(self, equation: Equation) -> None:
        name = equation.name
        if self.looped.intersection(equation.reads):
            self.looped |= {name, *(part for part, (whole, _, _) in self.parts.items() if whole == name)}
        if isinstance(equation, Activation):
            self._add_up(self.forward_loop if name in self.looped else self.forward, name, [equation.value()])
            self._add_up(self.slopes, slope(name), [equation.slope()])
            return
        early: list[Call | str] = [t.value() for t in equation.terms if not self.looped.intersection(t.reads)]
        late: list[Call | str] = [t.value() for t in equation.terms if self.looped.intersection(t.reads)]
        if any(isinstance(term, Call) for term in early):
            self._add_up(self.forward, name, early)
            early = [name]
        if late:
            self._add_up(self.forward_loop, name, early + late, self.widths[name])

    def _compile_backward(self, equations: list[Equation], enters_at: str) -> None:
        cell = self.cell
        passed: defaultdict[str, list[Call | str]] = defaultdict(list)
        passed[enters_at].append(UPSTREAM)
        for state in cell.states:
            passed[state].append(carried(state))

        for equation in reversed(equations):
            name = equation.name
            stage = self.backward_loop if name in self.looped or name in cell.states else self.backward
            parts = [part for part, (whole, _, _) in self.parts.items() if whole == name and passed[part]]
            if passed[name] == [UPSTREAM]:
                self.upstream = grad(name)
            elif not passed[name] and not parts:
                continue
            else:
                for receiver in parts or [name]:
                    self._add_up(stage, grad(receiver), passed[receiver])
            for read, call in equation.pass_back():
                passed[read].append(call)

        for state in cell.states:
            self._add_up(self.backward_loop, grad(state + PREVIOUS), passed[state + PREVIOUS])
        self._add_up(self.input_grad, grad(INPUT), passed[INPUT])
        stacked = {name for names in self.stacks.values() for name in names}
        for parameter in [*self.stacks, *(name for name in cell.parameters if name not in stacked)]:
            self._add_up(self.parameter_grads, grad(parameter), passed[parameter])

    def _add_up(self, stage: list[Instruction], out: str, terms: list[Call | str], width: int = 1) -> None:
        """Append the instructions for `out = Σ terms`, where a term is a call or the name of an array."""
        ready = [term for term in terms if isinstance(term, str)]
        calls = [term for term in terms if isinstance(term, Call)]
        # `dot` cannot write into a run of columns, so such a product goes through the scratch array.
        in_columns = out.removeprefix("∂") in self.parts
        if out in ready:
            ready.remove(out)
        elif calls and not (in_columns and calls[0].function is np.ndarray.dot):
            first = calls.pop(0)
            stage.append(Instruction(out, first.function, *first.arguments))
        elif len(ready) > 1:
            stage.append(Instruction(out, np.add, ready.pop(), ready.pop()))
        else:
            source = ready.pop() if ready else self._hold(stage, out, calls.pop(0), width)
            stage.append(Instruction(out, np.positive, source))
        for name in ready:
            stage.append(Instruction(out, np.add, out, name))
        for call in calls:
            stage.append(Instruction(out, np.add, out, self._hold(stage, out, call, width)))

    def _hold(self, stage: list[Instruction], out: str, call: Call, width: int) -> str:
        name = "+" + out
        if stage is self.forward_loop or stage is self.backward_loop:
            name = f"+{width}"
            self.scratch[name] = width
        stage.append(Instruction(name, call.function, *call.arguments))
        return name


@cache
def compile_cell(cell: Cell, *, fused: bool = True, from_z: bool = False) -> Program:
    """With `from_z`, what is passed down is the gradient of the last activation's argument, not of its result."""
    last: Equation = cell.equations[-1]
    enters_at = last.of if from_z and not isinstance(last, Sum) else last.name
    return Program(cell, fuse(cell) if fused and cell.states else Fused(list(cell.equations)), enters_at)
