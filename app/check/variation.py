"""Runs the engine as a person might have: with something done differently, or with their own numbers carried on.

The sweep is the ordinary one. After the instruction that finishes an array, a tap may change that array in place,
and all that is computed later then follows from the change.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from copy import copy
from dataclasses import dataclass
from itertools import cycle

import numpy as np

from ..engine.arrays import ZERO, Array, Mask
from ..engine.compile.sweep import Sweep
from ..engine.equations import PREVIOUS, Cell, grad
from ..engine.layer_pass import LayerPass, RecurrentPass
from ..engine.network import Network, Truncation
from ..engine.program import Instruction, Program, compile_cell
from .spots import LOSS, LOSSES, SEED, Node, Spot, Stage, updated

ALL = slice(None)
TARGETS, WEIGHT = "ŷ", "1/N"
"""What an edit of the loss sees beside the last layer's arrays: the targets, and each row's factor in the total."""

Parameters = list[dict[str, Array]]
Updater = Callable[[Parameters], Parameters]
"""From each layer's gradients to its updated parameters."""


@dataclass(frozen=True)
class View:
    """A layer's arrays, at the rows that are being computed."""

    arrays: dict[str, Array]
    rows: slice

    def __getitem__(self, name: str) -> Array:
        return self.arrays[name][self.rows]


Change = Callable[[Array, View], Array]


@dataclass(frozen=True)
class Edit:
    node: Node
    change: Change
    """From what the engine found to what is used instead."""
    where: Mask | None = None
    """The entries that it applies to. None means all."""


@dataclass(frozen=True)
class Variation:
    edits: tuple[Edit, ...] = ()
    """What is done differently."""
    copies: tuple[Edit, ...] = ()
    """How a result is written down for later use. A result is read as it was before this."""
    truncation: Truncation | None = None
    """Stands in for the network's."""

    def __add__(self, other: "Variation") -> "Variation":
        return Variation(self.edits + other.edits, self.copies + other.copies, other.truncation or self.truncation)


def by_node(edits: Iterable[Edit]) -> dict[Node, list[Edit]]:
    found = defaultdict(list)
    for edit in edits:
        found[edit.node].append(edit)
    return dict(found)


class VariedSweep:
    """Runs as far as `spots` need, after which `read` gives their numbers."""

    def __init__(self, network: Network, variation: Variation, spots: Sequence[Spot], update: Updater) -> None:
        self.network, self.sweep = network, Sweep(network)
        self.edits, self.copies = by_node(variation.edits), by_node(variation.copies)
        self.truncation = variation.truncation or network.truncation
        self.found: dict[Node, Array] = {}
        """The nodes that are not among a layer's arrays, and those that were changed in copying, as they were."""
        self.copying = True
        self.cuts: range = range(0)
        """The steps from which nothing is carried further back."""
        self.carried: dict[Node, Array] = {}
        """Stands in for what each step passes back to the one before."""
        self.sweep.passes = [self._tapped(at, layer_pass) for at, layer_pass in enumerate(self.sweep.passes)]
        stage = max(spot.stage for spot in spots)
        self.sweep.forward()
        if stage >= Stage.LOSS:
            seed = self._score()
        if stage >= Stage.BACKWARD:
            self.sweep.take_slopes()
            terms = self._terms(seed, {spot.node for spot in spots if spot.node and spot.node.term})
            self._backward(seed)
        if stage >= Stage.PARAMETERS:
            grads = self._parameter_grads(terms)
        if stage >= Stage.UPDATE:
            for at, parameters in enumerate(update(grads)):
                for name, values in parameters.items():
                    self._finish(Node(at, updated(name)), values.copy())

    def read(self, spot: Spot) -> float:
        node = spot.node
        if node is None:
            return np.nan
        array = self.found[node] if node in self.found else self.sweep.passes[node.layer or 0].arrays[node.name]
        return float(array[spot.row, spot.column])

    def _tapped(self, at: int, layer_pass: LayerPass) -> LayerPass:
        """The same pass with each gate on its own, the output's activation as a step of its own, and the taps."""
        layer, steps, samples = layer_pass.layer, self.network.steps, self.network.samples
        program: Program = copy(compile_cell(layer.cell, fused=False))
        wanted = {node.name for node in (*self.edits, *self.copies) if node.layer == at}
        wanted |= {grad(state + PREVIOUS) for state in layer.cell.states}
        each_step = [slice(step * samples, (step + 1) * samples) for step in range(steps)]
        stages = {"forward": [ALL], "forward_loop": each_step, "slopes": [ALL]}
        stages |= {"backward_loop": each_step[::-1], "backward": [ALL], "input_grad": [ALL]}
        for stage, rows in reversed(stages.items()):
            instructions: list[Instruction] = []
            for instruction in reversed(getattr(program, stage)):
                if instruction.out in wanted:
                    wanted.remove(instruction.out)
                    instructions.append(self._tap(Node(at, instruction.out), rows))
                instructions.append(instruction)
            if stage == "backward" and program.upstream in wanted:
                instructions.append(self._tap(Node(at, program.upstream), rows))
            setattr(program, stage, instructions[::-1])
        ones = np.ones(steps * samples)
        return RecurrentPass(layer, program, ones, steps) if layer.initial else LayerPass(layer, program, ones)

    def _tap(self, node: Node, calls: list[slice]) -> Instruction:
        each_call, carries = cycle(calls), node.name.endswith(PREVIOUS)

        def tap(values: Array, out: Array | None) -> Array:
            rows = next(each_call)
            if carries and rows.start // self.network.samples in self.cuts:
                values.fill(0)
            view = View(self.sweep.passes[node.layer or 0].arrays, rows)
            if node in self.carried:
                values[...] = self.carried[node][rows]
                self._copy(node, values, view)
            else:
                self._apply(node, values, view)
            return values

        return Instruction(node.name, tap, node.name)

    def _apply(self, node: Node, values: Array, view: View) -> None:
        change(values, self.edits.get(node, ()), view)
        if self.copying:
            self._copy(node, values, view)

    def _copy(self, node: Node, values: Array, view: View) -> None:
        if node in self.copies:
            if node not in self.found:
                self.found[node] = np.empty(values.shape if view.rows is ALL else view.arrays[node.name].shape)
            self.found[node][view.rows] = values
            change(values, self.copies[node], view)

    def _finish(self, node: Node, values: Array, arrays: dict[str, Array] | None = None) -> Array:
        """Edit and keep an array that no instruction makes."""
        flat = np.atleast_2d(values)
        self._apply(node, flat, View(arrays or self.sweep.passes[node.layer or 0].arrays, ALL))
        self.found.setdefault(node, flat)
        return values

    def _score(self) -> Array:
        network, sweep, last = self.network, self.sweep, self.sweep.passes[-1]
        assert network.targets is not None
        # Cross-entropy is computed from z, but here what it passes down goes through the activation like any other.
        program, last.program = last.program, compile_cell(last.layer.cell, fused=False, from_z=sweep.from_z)
        sweep.score(network.targets, network.scored, network.scale)
        seed = sweep.output_grad() if sweep.from_z else sweep.seed
        last.program = program
        scored = np.ones(len(seed)) if network.scored is None else network.scored.reshape(-1)
        arrays = last.arrays | {TARGETS: network.targets.reshape(seed.shape)}
        arrays[WEIGHT] = np.where(scored[:, None], network.scale, 0.0)
        arrays[LOSSES.name] = losses = self._finish(LOSSES, sweep.losses[:, None], arrays)
        self._finish(LOSS, network.scale * losses.sum(keepdims=True), arrays)
        return self._finish(SEED, seed, arrays)

    def _only(self, seed: Array, steps: slice) -> Array:
        part = np.zeros((self.network.steps, self.network.samples, seed.shape[1]))
        part[steps] = seed.reshape(part.shape)[steps]
        return part.reshape(seed.shape)

    def _terms(self, seed: Array, nodes: set[Node]) -> dict[Node, Array]:
        """A term is the gradient of one step's loss, summed over the rows of one step only."""
        found, samples = {}, self.network.samples
        self.copying = False
        for t in {node.term[0] for node in nodes if node.term}:
            self.sweep.backward(self._only(seed, slice(t, t + 1)), None)
            for node in nodes:
                if node.term and node.term[0] == t:
                    layer_pass, s = self.sweep.passes[node.layer or 0], node.term[1]
                    view = View(layer_pass.arrays, slice(s * samples, (s + 1) * samples))
                    found[node] = share(layer_pass.layer.cell, node.name, view)
        self.copying = True
        return found

    def _backward(self, seed: Array) -> None:
        cut, steps = self.truncation, self.network.steps
        if not cut or cut.mode == "chunks" or cut.steps >= steps or not self.network.recurrent:
            return self.sweep.backward(seed, cut)
        # The engine's own window does not run a pass's program, and so would miss the taps. But the losses that are a
        # whole window apart have windows that do not overlap, and these are chunks.
        self.copying = False
        totals: dict[Node, Array] = {}
        for first in range(cut.steps):
            self.cuts = range(first + 1, steps, cut.steps)
            self.sweep.backward(self._only(seed, slice(first, None, cut.steps)), None)
            for at, layer_pass in enumerate(self.sweep.passes):
                for node in (Node(at, grad(state + PREVIOUS)) for state in layer_pass.layer.cell.states):
                    totals[node] = totals.get(node, ZERO) + layer_pass.arrays[node.name]
        # With all that is carried between steps known, one more pass gives the totals within each step.
        self.copying, self.carried = True, totals
        self.sweep.backward(seed, None)

    def _parameter_grads(self, terms: dict[Node, Array]) -> Parameters:
        self.sweep.parameter_grads()
        for node, values in terms.items():
            miscopied = self._finish(node, values.copy()) - values
            if node.term and (self.truncation or Truncation("window", self.network.steps)).keeps(*node.term):
                self.sweep.passes[node.layer or 0].arrays[node.name] += miscopied
        return [
            {name: self._finish(Node(at, grad(name)), one.parameter_grad(name)) for name in one.layer.parameters}
            for at, one in enumerate(self.sweep.passes)
        ]


def change(values: Array, edits: Iterable[Edit], view: View) -> None:
    for edit in edits:
        np.copyto(values, edit.change(values, view), where=True if edit.where is None else edit.where[view.rows])


def share(cell: Cell, name: str, view: View) -> Array:
    """What the rows in view add to the parameter's gradient of that name."""
    calls = (call for equation in cell.equations for read, call in equation.pass_back() if grad(read) == name)
    function, arguments = next(calls)
    return function(*(view[argument] for argument in arguments))
