"""A program bound to arrays: the two sweeps over a whole network, forward to the loss and backward from it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

import numpy as np

from ..arrays import Array, Mask, quietly
from ..edges import Wiring
from ..memory import Memory
from ..network import Network, Truncation
from ..structures import Node
from .program import Program, Style, program_of
from .slots import Arrays, Slot
from .stages import Stages, Tap
from .step_back import StepBack


class ByNode(Mapping[Node, Array]):
    """A sweep's values or gradients, each `[row, *shape]`. They are overwritten when the sweep is run again."""

    def __init__(self, arrays: Arrays, nodes: Iterable[Node], slot: Callable[[Node], Slot]) -> None:
        self.arrays, self.nodes, self.slot = arrays, nodes, slot

    def __getitem__(self, node: Node) -> Array:
        return self.arrays[self.slot(node)]

    def __iter__(self) -> Iterator[Node]:
        return iter(self.nodes)

    def __len__(self) -> int:
        return sum(1 for _ in self.nodes)


class Sweep:
    """`load`, `forward`, `score`, `backward`, `parameter_grads`, in that order and as often as is wanted.

    `given` has arrays to use for some slots, as training does for the weights.
    """

    def __init__(
        self,
        program: Program,
        steps: int,
        samples: int,
        given: Mapping[Slot, Array] | None = None,
        taps: Mapping[Slot, Tap] | None = None,
    ) -> None:
        self.program, self.graph, self.steps, self.samples = program, program.graph, steps, samples
        self.arrays = arrays = Arrays(steps, samples)
        arrays.update(given or {})
        self.values = ByNode(arrays, program.rules, program.values.__getitem__)
        self.grads = ByNode(arrays, program.rules, program.grad)
        self.passed = ByNode(arrays, program.rules, program.backward.slot)
        """The part of each gradient that goes on through its node: all, unless a logarithm steps over the node."""
        self.unscored: Mask | None = None
        """The rows of the loss that have no target."""
        self.loss = 0.0
        self.readout: Any = None
        """For `readout.py` to keep its views in."""
        self.stages = Stages(program, arrays, steps, samples, taps or {})
        self._givens = [
            (
                node.layer,
                node.role == "state",
                node.name,
                self.values[node] if node.role == "state" else self.values[node][0, ...],
            )
            for node in self.graph.nodes
            if node.role in ("parameter", "state") and isinstance(node.layer, int)
        ]
        graph = self.graph
        self._others = [node for node in graph.nodes if node.role in ("buffer", "mask")]
        self._inputs = self.values[graph.inputs].reshape(steps, samples, -1) if graph.inputs else None
        self._targets = self.values[graph.targets].reshape(-1, samples, graph.targets.size) if graph.targets else None
        self.output = self.values[graph.output]
        if graph.losses:
            self.losses, self.weights = self.values[graph.losses], arrays[program.weights]

    def load(self, network: Network) -> None:
        """Copy in a network that has this graph, and these many steps and samples."""
        layers = network.layers
        for at, is_state, name, array in self._givens:
            array[...] = (layers[at].initial if is_state else layers[at].parameters)[name]
        for node in self._others:
            self.values[node][...] = network.given(node)
        self.load_data(network.inputs, network.targets, network.scored, network.scale)

    def load_data(self, inputs: Array, targets: Array | None, scored: Mask | None, scale: float) -> None:
        """The arrays are laid out as a network's. `scale` is the factor of each C in the total."""
        if self._inputs is not None:
            self._inputs[...] = inputs
        if self._targets is not None and targets is not None:
            self._targets[...] = targets
        if self.graph.losses:
            self.weigh(scored, scale)

    def weigh(self, scored: Mask | None, scale: float) -> None:
        """Say which losses count, and by how much. `score` must follow."""
        self.weights.fill(scale)
        self.unscored = None if scored is None else ~scored.reshape(-1)
        if self.unscored is not None:
            self.weights[self.unscored] = 0

    def forward(self) -> Array:
        """The output, by rows."""
        self.run("forward")
        return self.output

    def score(self) -> float:
        """Set `losses` (C of each row) and `loss` (the total L)."""
        self.run("score")
        if self.unscored is not None:
            for slot in self.program.scoring:
                self.arrays[slot][self.unscored] = 0
        self.loss = float(self.losses.dot(self.weights))
        return self.loss

    def backward(self, truncation: Truncation | None = None, *, to_input: bool = True) -> None:
        """Find the gradient of everything that has rows."""
        cut = truncation if truncation and truncation.steps < self.steps and self.graph.previous else None
        if cut and cut.mode == "window":
            return self._backward_in_window(cut.steps, to_input)
        self.run("slopes")
        if self.graph.previous:
            self.stages.cut_into(cut.steps if cut else None)
        self.run("backward")
        if to_input:
            self.run("inputs")
        for slot in self.program.carried.values() if cut else ():
            self.arrays[slot].reshape(self.steps, -1)[cut.steps - 1 :: cut.steps] = 0  # type: ignore[union-attr]

    def parameter_grads(self) -> None:
        """A weight's gradient is a forward number times a backward number, summed over samples and steps."""
        self.run("parameters")

    def run(self, stage: str) -> None:
        for bound in self.stages[stage]:
            bound()

    def wiring(self, steady: bool = False) -> Wiring:
        assert self.graph.loss is None or self.graph.losses
        weights = self.weights if self.graph.losses else np.zeros(0)
        return Wiring(self.graph, self.values, self.steps, self.samples, weights, steady)

    def release(self) -> None:
        """Let a later `sweep_of` use these arrays again. Nothing that was read from them may be kept."""
        if self.reusable:
            weight = self.arrays.numbers + 100 * len(self.arrays) + 20 * self.steps * len(self.stages.by_step)
            SPARE.keep((self.program, self.steps, self.samples), self, weight)

    @property
    def reusable(self) -> bool:
        return self.arrays.numbers <= LARGEST_SPARE

    def _backward_in_window(self, window: int, to_input: bool) -> None:
        """A window of k steps is the sum of the first k diagonals."""
        step_back, program = StepBack(self, to_input=to_input), self.program
        nodes = {program.backward.slot(node).itself: node for node in step_back.nodes if node in program.rules}
        totals = {node: self.passed[node] for node in nodes.values() if node is not self.graph.losses}
        for total in totals.values():
            total.fill(0)
        for found in islice(step_back.diagonals(), window):
            for node, total in totals.items():
                if (part := found.passed(node)) is not None:
                    total[: len(part)] += part
        self.run("slopes")


LARGEST_SPARE = 1_000_000
SPARE: Memory[tuple[Program, int, int], Sweep] = Memory(4_000_000, 64)
"""Sweeps that are not in use, weighed in numbers. For a small network, binding one takes longer than running it."""


def sweep_of(network: Network, style: Style = "fast") -> Sweep:
    """A sweep with the network loaded."""
    if network.fault:
        raise network.fault
    program, (steps, samples) = program_of(network.graph, style), network.inputs.shape[:2]
    sweep = SPARE.take((program, steps, samples)) or Sweep(program, steps, samples)
    sweep.load(network)
    return sweep


@quietly
def run_sweeps(network: Network, style: Style = "fast") -> Sweep:
    """Run both sweeps, or the forward one alone if there is no loss."""
    sweep = sweep_of(network, style)
    sweep.forward()
    if network.graph.loss:
        sweep.score()
        sweep.backward(network.truncation)
        sweep.parameter_grads()
        if network.graph.stepped_over:
            sweep.run("aside")
    return sweep
