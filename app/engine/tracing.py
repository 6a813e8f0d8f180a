"""A trace: every value and gradient of a network, with the axes that users see."""

from dataclasses import dataclass

import numpy as np

from .arrays import Array
from .equations import PREVIOUS, grad
from .layer_pass import LayerPass
from .network import Network
from .sweep import INPUT_GRAD, Sweep, quietly


@dataclass(slots=True)
class LayerTrace:
    """Parameters, quantities and initial states by name, in the order of computation. No targets, no `grads`."""

    values: dict[str, Array]
    grads: dict[str, Array]


@dataclass
class Numbers:
    """A quantity is `[sample, unit]`, or `[sample, step, unit]` in a recurrent network."""

    loss: float | None
    losses: Array | None
    input_grads: Array | None
    layers: list[LayerTrace]


@quietly
def run_sweeps(network: Network) -> Sweep:
    """Run both sweeps, or the forward one alone if there are no targets."""
    sweep = Sweep(network)
    sweep.forward()
    if network.targets is not None:
        sweep.score(network.targets, network.scored, network.scale)
        sweep.take_slopes()
        sweep.backward(sweep.seed, network.truncation)
        sweep.parameter_grads()
    return sweep


def by_sample(network: Network, rows: Array) -> Array:
    """View `[step · sample, …]` as users see it."""
    if not network.recurrent:
        return rows
    steps = len(network.inputs)
    return rows[None] if len(rows) == steps else rows.reshape(steps, -1, *rows.shape[1:]).swapaxes(0, 1)


def read_numbers(sweep: Sweep) -> tuple[float | None, Array | None, Array | None, list[LayerTrace]]:
    """The fields of `Numbers`, as views of a finished sweep's arrays."""
    network = sweep.network
    backward = network.targets is not None
    output_grad = total_output_grad(sweep) if sweep.from_z else None
    last = sweep.passes[-1]
    layers = [read_layer(network, p, backward, output_grad if p is last else None) for p in sweep.passes]
    if not backward:
        return None, None, None, layers
    input_grads = sweep.passes[0].arrays[INPUT_GRAD]
    return sweep.loss, by_sample(network, sweep.losses), by_sample(network, input_grads), layers


@quietly
def total_output_grad(sweep: Sweep) -> Array:
    last = sweep.passes[-1]
    carried_back = last.arrays.get(grad(last.layer.cell.output))
    return sweep.output_grad() if carried_back is None else np.add(sweep.output_grad(), carried_back)


def read_layer(network: Network, layer_pass: LayerPass, backward: bool, output_grad: Array | None) -> LayerTrace:
    layer, arrays = layer_pass.layer, layer_pass.arrays
    cell = layer.cell
    if output_grad is not None:
        arrays = arrays | {grad(cell.output): output_grad}
    values: dict[str, Array] = {}
    grads: dict[str, Array] = {}
    recurrent = network.recurrent
    for name in cell.quantities:
        values[name] = by_sample(network, arrays[name]) if recurrent else arrays[name]
    for name in reversed(cell.quantities) if backward else ():
        grads[name] = by_sample(network, arrays[grad(name)]) if recurrent else arrays[grad(name)]
    values |= layer.parameters
    for name in layer.parameters if backward else ():
        grads[name] = layer_pass.parameter_grad(name)
    for state in cell.states:
        values[state + "0"] = arrays[state + PREVIOUS][: network.samples]
        if backward:
            grads[state + "0"] = arrays[grad(state + PREVIOUS)][: network.samples]
    return LayerTrace(values, grads)
