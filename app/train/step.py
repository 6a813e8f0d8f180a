"""One step in the open: how each weight moves, and the loss before, as the gradient predicts it, and after."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..engine.arrays import Array, quietly
from ..engine.compile.sweep import sweep_of
from ..engine.network import Network
from ..engine.optimizers import RULES, Method
from ..measure.trace import trace
from .descent import State
from .one_update import one_update
from .options import UpdateOptions, write_state
from .running import Running


@dataclass
class LayerUpdate:
    updated: dict[str, Array]
    change: dict[str, Array]
    buffers: dict[str, Array]
    """Batch norm's running statistics, after they have taken this batch in."""


@dataclass
class Updated:
    loss_before: float
    loss_predicted: float
    """The loss before plus Σ ∂L/∂w · Δw: what it would become if it were linear in the weights."""
    loss_after: float
    layers: list[LayerUpdate]
    clip: float
    """The factor that clipping applied to the gradient; 1 if it did nothing."""
    finite: bool
    """Whether all that the step leaves behind is finite, so that it can be applied."""
    optimizer: dict[str, Any]
    """The optimizer, with every setting written out."""
    state: dict[str, Any]


def update(network: Network, **options: Any) -> Updated:
    """Take one step on the whole batch. The options are those of `UpdateOptions`."""
    return step_of(network, *UpdateOptions.read(options).resolve(network))


def followed(network: Network) -> Network:
    """With the running statistics that one batch leaves."""
    running = Running(network)
    if running.buffers and network.graph.mixes_samples:
        sweep = sweep_of(network)
        sweep.forward()
        running.follow(sweep)
    return running.kept_in(network)


@quietly
def step_of(network: Network, method: Method, state: State) -> Updated:
    traced, optimizer = trace(network), method.optimizer
    assert traced.loss is not None
    taken = one_update(network, traced, method, state)
    layers, predicted, left = [], traced.loss, list(taken.state.memory.values())
    for moves, found, kept in zip(taken.layers, traced.layers, followed(network).layers, strict=True):
        change = {name: 0.0 - optimizer.lr * move.direction for name, move in moves.items()}
        layers.append(LayerUpdate({name: move.updated for name, move in moves.items()}, change, dict(kept.buffers)))
        predicted += sum(float(np.vdot(found.grads[name], moved)) for name, moved in change.items())
        left += layers[-1].updated.values()
    sweep = sweep_of(taken.network)
    sweep.forward()
    after = sweep.score()
    finite = all(np.isfinite(array).all() for array in left)
    settings = {"name": optimizer.name} | {key: getattr(optimizer, key) for key in RULES[optimizer.name].defaults}
    return Updated(traced.loss, predicted, after, layers, taken.clip, finite, settings, write_state(taken.state))
