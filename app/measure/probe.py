"""The loss as a function of one number of a network, found by forward passes alone, and its slope measured so."""

from copy import copy
from dataclasses import dataclass, replace
from math import inf, isfinite, nan
from typing import Literal, NamedTuple

import numpy as np

from ..document.address import Address, number_at
from ..engine.activations import FUNCTIONS
from ..engine.arrays import Array
from ..engine.compile.sweep import Sweep
from ..engine.equations import ONES, Activation
from ..engine.layer_pass import LayerPass, RecurrentPass
from ..engine.losses import LOSSES
from ..engine.network import Network
from ..engine.program import Instruction, compile_cell
from ..explain.traced import Traced
from ..explain.wiring import spot_of

TOLERANCE = 1e-6
"""The relative error up to which a measured slope and a gradient agree."""
ROUNDING = 16 * float(np.finfo(np.float64).eps)
STEPS = (1e-5, 1e-7, 1e-9, 1e-11, 1e-13)
"""Tried in turn, relative to the size of the number, until the loss is straight enough to be measured."""
LEAST_STEP_AT_KINK = 1e-9
WIDE_STEP = 1e-3
"""Tried when the first step changes the loss by too little for its rounding."""
SETTLED = 1e-3
"""A measurement that is less certain than this, relative to its size, says little."""
NUDGE = "nudge"

Status = Literal["agrees", "tiny", "kink", "rough", "overflow", "wrong"]


class Reading(NamedTuple):
    loss: float
    rounding: float
    """A bound on the rounding error in `loss`."""
    same_side: bool
    """Whether everything with a kink is on the side of it that it was on."""


@dataclass
class Measurement:
    """A gradient beside the slope that forward passes measure."""

    analytic: float
    numeric: float
    error: float
    """|analytic − numeric| / (their size + uncertainty / tolerance); 0 where they cannot be compared."""
    status: Status
    step: float
    above: float
    below: float
    """The loss one `step` up and one down."""


class Trial(NamedTuple):
    """A measurement with one step, and bounds on its two kinds of error."""

    found: Measurement
    bending: float = inf
    noise: float = inf


class Prober:
    """Moves one number at a time. Gradients are those of full BPTT, which are what forward passes can measure."""

    def __init__(self, network: Network) -> None:
        self.network = replace(network, truncation=None)
        self.traced = Traced(self.network)
        self.sides = kink_sides(self.traced.sweep)
        self.passes = 0
        """How many forward passes have been made."""
        # To first order, rounding a number q by a relative ε moves the loss by ε·|q·∂L/∂q|.
        self.inner_rounding = ROUNDING * sum(
            float(np.nansum(np.abs(layer.values[name] * grads), where=np.isfinite(grads)))
            for layer in self.traced.numbers.layers
            for name, grads in layer.grads.items()
        )

    def value(self, address: Address, *, grad: bool = False) -> float:
        return number_at(self.network, self.traced.numbers, address.model_copy(update={"grad": grad}))

    def read(self, address: Address, change: float) -> Reading:
        """The loss with one parameter, input, initial state or quantity changed by so much."""
        self.passes += 1
        network, sweep = self.network, nudged_sweep(self.network, address, change)
        assert network.targets is not None
        sweep.forward()
        loss = sweep.score(network.targets, network.scored, network.scale)
        scored = sweep.passes[-1].arrays[sweep.scored_name]
        size = float(np.abs(sweep.losses).sum() * network.scale + np.abs(scored * sweep.seed).sum())
        same = all(np.array_equal(now, before) for now, before in zip(kink_sides(sweep), self.sides, strict=True))
        return Reading(loss, self.inner_rounding + ROUNDING * size, same)

    def measure(self, address: Address) -> Measurement:
        """The best of a few steps, chosen without regard to whether it agrees with the gradient."""
        analytic, size = self.value(address, grad=True), max(1.0, abs(self.value(address)))
        trials = [Trial(Measurement(analytic, nan, 0.0, "overflow", nan, nan, nan))]
        for relative in STEPS if isfinite(analytic) else ():
            trial = self._try(address, analytic, size * relative)
            trials.append(trial)
            # With a much smaller step, rounding would swallow the nudge and hide the kink.
            if trial.found.status == "kink" and relative <= LEAST_STEP_AT_KINK:
                break
            if trial.noise < inf and trial.bending <= trial.noise + TOLERANCE * abs(trial.found.numeric):
                if relative == STEPS[0] and trial.noise > TOLERANCE * abs(trial.found.numeric):
                    trials.append(self._try(address, analytic, size * WIDE_STEP))
                break
        return min(trials, key=lambda trial: (trial.bending + trial.noise, trial.found.status == "overflow")).found

    def _try(self, address: Address, analytic: float, step: float) -> Trial:
        """Central differences at h and h/2. Their gap bounds the error that the loss's bending causes."""
        readings = [self.read(address, change) for change in (step, -step, step / 2, -step / 2)]
        above, below, near_above, near_below = (reading.loss for reading in readings)
        wide, narrow = (above - below) / (2 * step), (near_above - near_below) / step
        numeric, bending = (4 * narrow - wide) / 3, abs(narrow - wide)
        noise = 2 * max(reading.rounding for reading in readings) / step
        found = Measurement(analytic, numeric, 0.0, "overflow", step, above, below)
        if not isfinite(numeric + noise):
            return Trial(found)
        if not all(reading.same_side for reading in readings):
            return Trial(replace(found, status="kink"))
        return Trial(judged(found, bending, noise), bending, noise)


def judged(found: Measurement, bending: float, noise: float) -> Measurement:
    size, gap = max(abs(found.analytic), abs(found.numeric)), abs(found.analytic - found.numeric)
    error = gap / (size + (bending + noise) / TOLERANCE) if gap else 0.0
    if bending > noise + SETTLED * abs(found.numeric) and gap > noise:
        return replace(found, status="rough")
    if error > TOLERANCE:
        return replace(found, status="wrong", error=error)
    return replace(found, status="tiny" if gap and noise > SETTLED * size else "agrees", error=error)


def kink_sides(sweep: Sweep) -> list[Array]:
    """The sign of everything that a function with a kink at 0 is applied to."""
    network = sweep.network
    sides = [
        np.sign(layer_pass.arrays[equation.of])
        for layer_pass in sweep.passes
        for equation in layer_pass.layer.cell.equations
        if isinstance(equation, Activation) and FUNCTIONS[equation.function].kinked
    ]
    return [*sides, np.sign(sweep.seed)] if LOSSES[network.loss].kinked else sides


def changed(array: Array, index: tuple[int, ...], change: float) -> Array:
    array = array.copy()
    array[index] += change
    return array


def nudged_sweep(network: Network, address: Address, change: float) -> Sweep:
    name, index = address.name, address.index
    if address.layer is None:
        spot = spot_of(network, address)
        return Sweep(replace(network, inputs=changed(network.inputs, (spot.step, spot.sample, index[-1]), change)))
    at, layer = address.layer, network.layers[address.layer]
    if name in layer.cell.quantities:
        return sweep_with_nudged_quantity(network, address, change)
    if name in layer.parameters:
        layer = replace(layer, parameters=layer.parameters | {name: changed(layer.parameters[name], index, change)})
    else:
        by_sample = np.broadcast_to(layer.initial[name], (network.samples, layer.units))
        layer = replace(layer, initial=layer.initial | {name: changed(by_sample, index, change)})
    return Sweep(replace(network, layers=(*network.layers[:at], layer, *network.layers[at + 1 :])))


def sweep_with_nudged_quantity(network: Network, address: Address, change: float) -> Sweep:
    """The layer's own program, with one more instruction: add the nudge as soon as the quantity is computed."""
    assert address.layer is not None
    sweep, layer, name = Sweep(network), network.layers[address.layer], address.name
    program = copy(compile_cell(layer.cell, fused=False))
    stage = "forward_loop" if name in program.looped else "forward"
    instructions: list[Instruction] = list(getattr(program, stage))
    last = max(at for at, instruction in enumerate(instructions) if instruction.out == name)
    instructions.insert(last + 1, Instruction(name, np.add, name, NUDGE))
    setattr(program, stage, instructions)

    ones, spot = sweep.passes[0].arrays[ONES], spot_of(network, address)
    nudged = RecurrentPass(layer, program, ones, network.steps) if layer.initial else LayerPass(layer, program, ones)
    nudged.arrays[NUDGE] = np.zeros((len(ones), layer.units))
    nudged.arrays[NUDGE][spot.step * network.samples + spot.sample, address.index[-1]] = change
    sweep.passes[address.layer] = nudged
    return sweep
