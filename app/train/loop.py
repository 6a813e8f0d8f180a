"""The training loop: the same two sweeps as a trace, batch after batch, each followed by a step of descent."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count, islice
from math import isfinite
from typing import NamedTuple

import numpy as np

from ..engine.arrays import Array, Mask
from ..engine.equations import grad, transposed
from ..engine.network import Network
from ..engine.optimizers import Method
from ..engine.sweep import Sweep, quietly
from .descent import Descent, State

States = list[dict[str, Array]]
"""For each layer, `[sample, unit]` arrays by the names of its initial states."""


class Batch(NamedTuple):
    """What one update sees. Its arrays are laid out as a network's."""

    inputs: Array
    targets: Array
    scored: Mask | None
    samples: "np.ndarray[tuple[int], np.dtype[np.int64]]"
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
        assert network.targets is not None
        shuffled = self.seed is not None and size < network.samples
        order, inputs, targets, scored = np.arange(network.samples), network.inputs, network.targets, network.scored
        first_epoch, skipped = divmod(start, self.updates_per_epoch)
        chunks, updates = self.chunks, self.updates_per_epoch
        for epoch in count(first_epoch):
            if shuffled:
                order = np.random.default_rng([self.seed or 0, epoch]).permutation(network.samples)
                inputs, targets = network.inputs.take(order, 1), network.targets.take(order, 1)
                scored = None if network.scored is None else network.scored.take(order, 1)
            for update in range(skipped, updates):
                sample, step = update // chunks * size, update % chunks * chunk
                part = slice(step, step + chunk), slice(sample, sample + size)
                yield Batch(inputs[part], targets[part], None if scored is None else scored[part], order[part[1]], step)
            skipped = 0


def starting_states(network: Network, batch: Batch) -> States:
    return [
        {name: value[batch.samples] if value.ndim == 2 else value for name, value in layer.initial.items()}
        for layer in network.layers
    ]


def final_states(sweep: Sweep) -> States:
    """Where a forward sweep left each state: what the steps after it would start from."""
    samples = sweep.network.samples
    return [{name + "0": p.arrays[name][-samples:].copy() for name in p.layer.cell.states} for p in sweep.passes]


def start_from(sweep: Sweep, states: States) -> None:
    """Set the initial states of a sweep over a network from `network_of`."""
    for layer, found in zip(sweep.network.layers, states, strict=True):
        layer.initial.update(found)


def network_of(
    network: Network, inputs: Array, targets: Array | None = None, scored: Mask | None = None, *, states: States
) -> Network:
    """The same layers on other data, starting from `states`."""
    layers = tuple(replace(layer, initial=dict(found)) for layer, found in zip(network.layers, states, strict=True))
    return replace(network, layers=layers, inputs=inputs, targets=targets, scored=scored)


def shared_states(network: Network) -> States:
    """The initial states for samples other than the network's own: zeros where each of those has its own."""
    return [
        {name: value if value.ndim == 1 else np.zeros(layer.units) for name, value in layer.initial.items()}
        for layer in network.layers
    ]


def sweep_over(descent: Descent, batch: Batch) -> Sweep:
    """A sweep for batches of this shape, which reads the descent's weights and writes into its gradient."""
    sweep = Sweep(network_of(descent.network, *batch[:3], states=shared_states(descent.network)))
    weights, grads = (descent.layout.views(flat, stacks=True) for flat in (descent.weights, descent.gradient))
    for layer_pass, values, found in zip(sweep.passes, weights, grads, strict=True):
        for name, value in values.items():
            turned = value.T if value.ndim == 2 else value[None]
            layer_pass.arrays |= {name: value, transposed(name): turned, grad(name): found[name]}
    return sweep


@dataclass(frozen=True)
class Run:
    network: Network
    losses: Array
    """Each batch's loss before its update."""
    state: State
    overflowed: Network | None
    """If the run stopped early: the network on the batch whose update would have left the finite numbers."""


@quietly
def run_training(schedule: Schedule, method: Method, state: State, updates: int) -> Run:
    network = schedule.network
    descent = Descent(network, method, state)
    block, last_finite, zeros = descent.block, descent.block.copy(), np.zeros(descent.block.shape)
    recurrent, truncation, mean = network.recurrent, network.truncation, network.reduction == "mean"
    sweeps: dict[tuple[int, ...], Sweep] = {}
    losses: list[float] = []
    carried, overflowed = state.carried, None

    for batch in islice(schedule.batches(state.step), updates):
        inputs, targets, scored, _, first_step = batch
        shape = inputs.shape
        sweep = sweeps.get(shape) or sweeps.setdefault(shape, sweep_over(descent, batch))
        if recurrent:
            start_from(sweep, carried if first_step and carried else starting_states(network, batch))
        scale = 1 / max(1, shape[0] * shape[1] if scored is None else np.count_nonzero(scored)) if mean else 1.0

        sweep.forward(inputs)
        loss = sweep.score(targets, scored, float(scale))
        sweep.take_slopes()
        sweep.backward(sweep.seed, truncation, to_input=False)
        sweep.parameter_grads()
        descent.step()

        # Any finite number times 0 is 0, so this one product checks all the weights and the memory.
        states = final_states(sweep) if recurrent and first_step + shape[0] < network.steps else None
        if not isfinite(loss + block.dot(zeros)) or (states and not all_finite(states)):
            block[:] = last_finite
            began = [layer.initial for layer in sweep.network.layers]
            overflowed = network_of(descent.moved(), inputs, targets, scored, states=began)
            break
        last_finite[:] = block
        losses.append(loss)
        carried = states

    reached = State(state.step + len(losses), state.count + len(losses), descent.memory, carried)
    return Run(descent.moved(), np.array(losses), reached, overflowed)


def all_finite(states: States) -> bool:
    return all(np.isfinite(value).all() for found in states for value in found.values())
