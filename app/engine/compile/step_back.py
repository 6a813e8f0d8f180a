"""One step of the backward pass, taken for many rows at once. What a row stands for is up to the caller.

In `diagonals` it is a step of the sequence: diagonal d holds what the loss at step s + d sends to step s, for every s.
It needs only diagonal d − 1, so however many are visited the memory stays that of one sweep. For a Jacobian, a row is a
row of an identity matrix.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from operator import itemgetter
from typing import Any, NamedTuple, Protocol

import numpy as np

from ..arrays import Array, Mask, Positions
from ..graph import Graph
from ..structures import Node
from .backward import Backward, with_gradients
from .fusion import Rewritten
from .lowering import Passing
from .slots import Arrays, Call, Slot

SMALLEST = np.finfo(np.float64).smallest_normal
CHECK_EVERY = 64


class Swept(Protocol):
    """A sweep after its forward pass and, if the loss is to be followed, after its score."""

    graph: Graph
    steps: int
    samples: int
    weights: Array
    unscored: Mask | None

    @property
    def values(self) -> Mapping[Node, Array]: ...


class Plan(NamedTuple):
    """All the slots that one step's calls use, those of them without rows, and the calls.

    A call that makes the array that it fills, which saves making an empty one first, has that slot apart.
    """

    read: set[Slot]
    shared: list[Slot]
    calls: list[tuple[Callable[..., Array], Callable[[Any], tuple[Array, ...]], Slot | None]]
    """The function, what picks its operands, and the slot that it makes."""


def plan_of(calls: list[Call]) -> Plan:
    slots = dict.fromkeys(slot for found in calls for slot in found.operands)
    plan = Plan({slot.itself for slot in slots}, [slot for slot in slots if slot.rows == "shared"], [])
    seen = set[Slot]()
    for function, operands in calls:
        first, out = operands[0], operands[-1]
        alike = function in (np.add, np.multiply) and (first.shape, first.rows) == (out.shape, out.rows)
        if ((alike and not first.base) or function is np.ndarray.dot) and not out.base and out not in seen:
            plan.calls.append((function, itemgetter(*operands[:-1]), out))
        else:
            plan.calls.append((function, itemgetter(*operands) if operands[1:] else partial(alone, out), None))
        seen.update(slot.itself for slot in operands)
    return plan


def alone(slot: Slot, arrays: Mapping[Slot, Array]) -> tuple[Array]:
    return (arrays[slot],)


class OneStep:
    """The calls of one step for the layers from `lowest` up, with or without a gradient from that step's own loss."""

    def __init__(self, graph: Graph, lowest: int, to_input: bool) -> None:
        rules = {node: node.rule for node in graph.nodes}
        self.states = [state for state in graph.previous if isinstance(state.layer, int) and state.layer >= lowest]

        def admitted(node: Node) -> bool:
            above = node.layer >= lowest if isinstance(node.layer, int) else node is not graph.inputs or to_input
            return node.rows == "step" and above

        wanted = with_gradients(rules, admitted)
        self.values = {node: Slot(node.shape, node.rows) for node in graph.nodes}
        self.of_slot = {slot: node for node, slot in self.values.items()}
        self.received = [Slot(state.shape, "step") for state in self.states]
        self.weights, self.passing = Slot((), "step"), Passing(self.values)
        self.calls: dict[bool, list[Call]] = {}
        self.backward: dict[bool, Backward] = {}
        for scored in (False, True) if graph.losses else (False,):
            self.backward[scored] = backward = Backward(Rewritten(rules), self.passing, wanted, {})
            self.calls[scored] = calls = list[Call]()
            for state, slot in zip(self.states, self.received, strict=True):
                backward.seed(state, slot)
            if scored and graph.losses:
                backward.seed(graph.losses, self.weights)
            for node in reversed(graph.nodes):
                if node in wanted:
                    backward.visit(node, calls)
            backward.set_aside(graph, calls)
        before = [graph.previous[state] for state in self.states]
        self.onward = {backward: list(map(backward.slot, before)) for backward in self.backward.values()}
        self.plans = {scored: plan_of(calls) for scored, calls in self.calls.items()}
        self.nodes = [node for node in graph.nodes if node in self.backward[bool(graph.losses)].live]


class RowArrays(dict[Slot, Array]):
    """Like `Arrays`, but quicker to make, as there is one for each diagonal. It starts with what has no rows."""

    __slots__ = ("count",)
    count: int

    def __missing__(self, slot: Slot) -> Array:
        if slot.view and slot.base:
            array = slot.view(self[slot.base])
        else:
            array = np.empty((self.count, *slot.shape))
            if slot.fill is not None:
                array.fill(slot.fill)
        self[slot] = array
        return array


class Found:
    """The gradients of one step back, each `[row, *shape]`, or None for a node that nothing reaches."""

    __slots__ = ("arrays", "backward")

    def __init__(self, arrays: RowArrays, backward: Backward) -> None:
        self.arrays, self.backward = arrays, backward

    def passed(self, node: Node) -> Array | None:
        """What goes on through the node."""
        slot = self.backward.grads.get(node)
        return None if slot is None else self.arrays[slot]

    def total(self, node: Node) -> Array | None:
        """The same, with what a steadied logarithm takes around it."""
        slot = self.backward.totals.get(node)
        return self.passed(node) if slot is None else self.arrays[slot]

    def slots(self, totals: list[Node], passed: list[Node]) -> list[Slot]:
        """Where `arrays` has these gradients, as zeros if nothing reaches them. It is quicker to ask for them once."""

        def zeros(node: Node) -> Slot:
            return Slot(node.shape, "step", 0.0)

        grads, whole = self.backward.grads, self.backward.totals
        first = [whole.get(node) or grads.get(node) or zeros(node) for node in totals]
        return first + [grads.get(node) or zeros(node) for node in passed]


class StepBack:
    """For a sweep in whose layers from `lowest` up the steps meet through states alone."""

    def __init__(self, sweep: Swept, lowest: int = 0, *, to_input: bool = False) -> None:
        graph, key = sweep.graph, ("step back", lowest, to_input)
        self.sweep, self.step = sweep, graph.remembered.get(key) or OneStep(graph, lowest, to_input)
        step: OneStep = graph.remembered.setdefault(key, self.step)
        self.states, self.nodes = step.states, step.nodes
        """The states, the lowest layer's first, and every node that a gradient can reach."""
        self._whole = Arrays(sweep.steps, sweep.samples)
        self._constants: dict[bool, tuple[dict[Slot, Array], list[tuple[Slot, Array]]]] = {}

    def _fixed(self, scored: bool) -> tuple[dict[Slot, Array], list[tuple[Slot, Array]]]:
        """The values and slopes that the forward pass fixed: those that all rows share, and the others."""
        whole, nodes, read = self._whole, self.step.of_slot, self.step.plans[scored].read

        def fetch(slots: Iterable[Slot]) -> None:
            for slot in slots:
                if slot in nodes and slot not in whole:
                    whole[slot] = np.ascontiguousarray(self.sweep.values[nodes[slot]])

        fetch(read)
        for (node, _, _), (function, operands) in self.step.passing.slopes.items():
            if operands[-1] in read and operands[-1] not in whole:
                fetch([slot.itself for slot in operands])
                function(*map(whole.__getitem__, operands))
                if node in self.sweep.graph.scoring and self.sweep.unscored is not None:
                    whole[operands[-1]][self.sweep.unscored] = 0
        shared = {slot: whole[slot] for slot in self.step.plans[scored].shared}
        self._constants[scored] = (
            shared,
            [(slot, whole[slot]) for slot in read if slot in whole and slot.rows == "step"],
        )
        return self._constants[scored]

    def __call__(self, rows: slice | Positions, received: list[Array], weights: Array | None = None) -> Found:
        """Given what each state receives from the next step and, with `weights`, what each row's loss counts for.

        `rows` picks the rows of the forward pass to stand on.
        """
        step, scored = self.step, weights is not None
        shared, constants = self._constants.get(scored) or self._fixed(scored)
        count = len(received[0] if weights is None else weights)
        arrays = RowArrays(shared)
        arrays.count = count
        for slot, array in constants:
            arrays[slot] = array[rows]
        for at, slot in enumerate(step.received):
            arrays[slot] = received[at]
        if weights is not None:
            arrays[step.weights] = weights
        for function, pick, made in step.plans[scored].calls:
            if made:
                arrays[made] = function(*pick(arrays))
            else:
                function(*pick(arrays))
        return Found(arrays, step.backward[scored])

    def onward(self, found: Found) -> list[Array]:
        """What each state passes back to the step before."""
        return list(map(found.arrays.__getitem__, self.step.onward[found.backward]))

    def diagonals(self) -> Iterator[Found]:
        """For each distance d, gradients in which row block s is ∂C(s + d)/∂(the node at step s).

        Diagonal d has `steps − d` row blocks. Once nothing is carried back any more, the rest are 0 and not yielded.
        """
        samples, weights = self.sweep.samples, self.sweep.weights
        received = [np.zeros((len(weights), *state.shape)) for state in self.states]
        for distance, rows in enumerate(range(len(weights), 0, -samples)):
            found = self(slice(rows), received, None if distance else weights)
            yield found
            received = [found.arrays[slot][samples:] for slot in self.step.onward[found.backward]]
            if distance % CHECK_EVERY == CHECK_EVERY - 1:
                # Below 2e-308 a number has lost its digits, may never reach 0, and is far slower to multiply.
                received = [np.where(np.abs(array) < SMALLEST, 0.0, array) for array in received]
                if not any(array.any() for array in received):
                    return
            if not received:
                return
