"""The training loop: the same two sweeps as a trace, batch after batch, each followed by a step of descent."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count, islice
from math import isfinite
from typing import NamedTuple

import numpy as np

from ..engine.arrays import Array, Mask, Positions, quietly
from ..engine.compile.sweep import Sweep
from ..engine.graph import Graph
from ..engine.network import Network
from ..engine.optimizers import Method
from ..engine.structures import Node
from .descent import Descent, State
from .running import Running

States = list[dict[str, Array]]
"""For each layer, `[sample, unit]` arrays by the names of its initial states."""


class Batch(NamedTuple):
    """What one update sees. Its arrays are laid out as a network's."""

    inputs: Array
    targets: Array | None
    scored: Mask | None
    samples: Positions
    """Which of the network's samples these are."""
    first_step: int
    """Where in their sequences it starts."""


@dataclass(frozen=True)
class Schedule:
    """Which samples and steps each update sees. It depends on nothing but the update's number."""

    network: Network
    batch_size: int
    chunk: int
    """The steps in one update: all of them, unless there is an update after each chunk."""
    seed: int | None
    """None takes the samples in their own order."""

    @property
    def chunks(self) -> int:
        return -(-self.network.steps // self.chunk)

    @property
    def updates_per_epoch(self) -> int:
        return -(-self.network.samples // self.batch_size) * self.chunks

    def batches(self, start: int) -> Iterator[Batch]:
        """The batches from update `start` on, without end."""
        network, size, chunk = self.network, self.batch_size, self.chunk
        shuffled = self.seed is not None and size < network.samples
        order, inputs, targets, scored = np.arange(network.samples), network.inputs, network.targets, network.scored
        first_epoch, skipped = divmod(start, self.updates_per_epoch)
        chunks, updates = self.chunks, self.updates_per_epoch
        for epoch in count(first_epoch):
            if shuffled:
                order = np.random.default_rng([self.seed or 0, epoch]).permutation(network.samples)
                inputs = network.inputs.take(order, 1)
                targets = None if network.targets is None else network.targets.take(order, 1)
                scored = None if network.scored is None else network.scored.take(order, 1)
            for update in range(skipped, updates):
                sample, step = update // chunks * size, update % chunks * chunk
                part = slice(step, step + chunk), slice(sample, sample + size)
                wanted, counted = None if targets is None else targets[part], None if scored is None else scored[part]
                yield Batch(inputs[part], wanted, counted, order[part[1]], step)
            skipped = 0


def initial_nodes(graph: Graph) -> Iterator[tuple[int, Node, Node]]:
    """Each state's layer, the state, and its initial value."""
    for state, previous in graph.previous.items():
        assert isinstance(state.layer, int)
        yield state.layer, state, previous.args[1]


def starting_states(network: Network, samples: Positions | None = None) -> States:
    """Those of some of the network's samples. For other samples, zeros stand in where each has its own."""
    found: States = [{} for _ in network.layers]
    for at, _, node in initial_nodes(network.graph):
        value = network.given(node)
        own = value.shape != node.shape
        found[at][node.name] = value if not own else np.zeros(node.shape) if samples is None else value[samples]
    return found


def final_states(sweep: Sweep) -> States:
    """Where a forward sweep left each state: what the steps after it would start from."""
    found: States = [{} for _ in sweep.graph.outputs]
    for at, state, node in initial_nodes(sweep.graph):
        found[at][node.name] = sweep.values[state][-sweep.samples :].copy()
    return found


def start_from(sweep: Sweep, states: States) -> None:
    for at, _, node in initial_nodes(sweep.graph):
        sweep.values[node][...] = states[at][node.name]


def network_of(
    network: Network,
    inputs: Array,
    targets: Array | None = None,
    scored: Mask | None = None,
    states: States | None = None,
) -> Network:
    """The same layers on other data. Without targets, only its forward pass means anything."""
    pairs = zip(network.layers, states or starting_states(network), strict=True)
    layers = tuple(replace(layer, initial=dict(found)) for layer, found in pairs)
    return replace(network, layers=layers, inputs=inputs, targets=targets, scored=scored, masks={})


@dataclass(frozen=True)
class Reached:
    network: Network
    losses: Array
    """Each batch's loss before its update."""
    state: State
    overflowed: Network | None
    """If the run stopped early: the network on the batch whose update would have left the finite numbers."""


@quietly
def run_training(schedule: Schedule, method: Method, state: State, updates: int) -> Reached:
    network = schedule.network
    descent = Descent(network, method, state)
    layout, graph, running = descent.layout, network.graph, Running(network)
    block, last_finite, zeros = descent.block, descent.block.copy(), np.zeros(descent.block.shape)
    recurrent, truncation, mean = network.recurrent, network.truncation, network.reduction == "mean"
    sweeps: dict[tuple[int, ...], Sweep] = {}
    losses: list[float] = []
    carried, overflowed = state.carried, None

    for batch in islice(schedule.batches(state.step), updates):
        inputs, targets, scored, samples, first_step = batch
        shape = inputs.shape
        if shape not in sweeps:
            sweeps[shape] = Sweep(layout.program, shape[0], shape[1], layout.slots(descent.weights, descent.gradient))
            for node in (node for node in graph.nodes if node.role == "buffer"):
                sweeps[shape].values[node][...] = network.given(node)
        sweep, began = sweeps[shape], None
        if recurrent:
            start_from(sweep, began := carried if first_step and carried else starting_states(network, samples))
        counted = len(sweep.weights) if scored is None else int(np.count_nonzero(scored))

        for node in graph.masks:
            sweep.values[node][...] = network.mask(node, len(sweep.values[node]), state.step + len(losses))
        sweep.load_data(inputs, targets, scored, 1 / max(1, counted) if mean else 1.0)
        sweep.forward()
        loss = sweep.score()
        sweep.backward(truncation, to_input=False)
        sweep.parameter_grads()
        descent.step()

        # Any finite number times 0 is 0, so this one product checks all the weights and the memory.
        states = final_states(sweep) if recurrent and first_step + shape[0] < network.steps else None
        if not isfinite(loss + block.dot(zeros)) or (states and not all_finite(states)):
            block[:] = last_finite
            overflowed = network_of(descent.moved(), inputs, targets, scored, began)
            break
        last_finite[:] = block
        losses.append(loss)
        if graph.mixes_samples:
            running.follow(sweep)
        carried = states

    reached = State(state.step + len(losses), state.count + len(losses), descent.memory, carried)
    return Reached(running.kept_in(descent.moved()), np.array(losses), reached, overflowed)


def all_finite(states: States) -> bool:
    return all(np.isfinite(value).all() for found in states for value in found.values())
