"""The two parts of each state's gradient: what arrives from its own step, and what from the next."""

from itertools import islice

import numpy as np

from ..engine.arrays import Array, quietly
from ..engine.compile.readout import as_seen
from ..engine.compile.step_back import StepBack
from ..engine.compile.sweep import Sweep
from ..engine.network import Network
from ..engine.structures import Node


def from_later(network: Network, sweep: Sweep, step_back: StepBack) -> list[Array]:
    cut = network.truncation
    if not cut or cut.mode == "chunks" or cut.steps >= network.steps:
        return [sweep.arrays[sweep.program.carried[state]] for state in step_back.states]
    # In a window of k steps, only what the k − 1 nearest losses send is carried on.
    totals = [np.zeros(sweep.values[state].shape) for state in step_back.states]
    for diagonal in islice(step_back.diagonals(), cut.steps - 1):
        for total, part in zip(totals, step_back.onward(diagonal), strict=True):
            total[: len(part) - network.samples] += part[network.samples :]
    return totals


@quietly
def arriving(network: Network, sweep: Sweep, sample: int | None) -> list[dict[str, dict[str, Array]]]:
    """For each layer, `{state: {"above", "later"}}`, from a finished sweep. They add up to the traced gradient."""
    found: list[dict[str, dict[str, Array]]] = [{} for _ in network.layers]
    if not (network.recurrent and network.has_loss):
        return found
    step_back, every = StepBack(sweep), np.arange(network.steps * network.samples)
    rows = every if sample is None else every[sample :: network.samples]
    later = [array[rows] for array in from_later(network, sweep, step_back)]

    def above(at: int, state: Node) -> Array:
        # Subtracting would lose a small part beside a large one, so the step is taken again without the other part.
        if network.graph.mixes_steps:
            return np.asarray(sweep.grads[state][rows] - later[at])
        others = [np.zeros(part.shape) if other == at else part for other, part in enumerate(later)]
        part = step_back(rows, others, sweep.weights[rows]).total(state)
        return others[at] if part is None else part

    for at, state in enumerate(step_back.states):
        parts = {"above": above(at, state), "later": later[at]}
        found[int(state.layer or 0)][state.name] = {
            key: as_seen(state, part, network.steps) for key, part in parts.items()
        }
    return found
