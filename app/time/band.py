"""How a gated state's gradient comes about: the part that came along the band, and the rest."""

from dataclasses import dataclass
from math import isclose

import numpy as np

from ..document.address import Index
from ..document.limits import cost_of
from ..engine.arrays import quietly
from ..engine.network import Network
from ..messages import InputError
from .gates import band_of
from .questions import AboutLayer, check_position, check_stepwise
from .triangle import narrowed, sweep_of_losses


class BandOptions(AboutLayer):
    step: Index
    sample: Index = 0
    unit: Index = 0
    t: Index | None = None
    """Follow only the loss at this step, without a mean's 1/N. Left out, the total loss."""


@dataclass
class BandParts:
    """`gate` × `passing` = `band`, and `band` + `rest` = `total`, the gradient of the state at the step before."""

    gate: float
    passing: float
    """The state's gradient at this step, less what the truncation stops here."""
    band: float
    rest: float
    total: float


class BandRequest:
    """Options checked against a network, with what it will cost to answer them."""

    numbers = 5

    def __init__(self, network: Network, options: BandOptions) -> None:
        layer = options.layer_in(network)
        check_stepwise(network, layer)
        if not (band := band_of(network.graph, layer)):
            raise InputError(("layer",), "bptt.error.no_band", layer=layer)
        check_position("sample", options.sample, network.samples, "sample")
        check_position("step", options.step, network.steps, "step")
        check_position("t", options.t, network.steps, "step")
        check_position("unit", options.unit, band.state.size, "unit")
        self.band, self.options, self.truncation = band, options, network.truncation
        self.network, self.scale = narrowed(network, options.sample), network.scale if options.t is None else 1.0
        self.work = cost_of(self.network).work

    @quietly
    def run(self) -> BandParts:
        (state, gate, _), step, unit, every = (
            self.band,
            self.options.step,
            self.options.unit,
            np.arange(self.network.steps),
        )
        counted = self.truncation.keeps(every, max(0, step - 1)) if self.truncation else every >= 0
        if self.options.t is not None:
            counted &= every == self.options.t
        sweep = sweep_of_losses(self.network, counted, self.scale)
        before = sweep.grads[state][step - 1] if step else sweep.grads[sweep.graph.previous[state].args[1]][0]
        opening, passing, total = (
            float(row.flat[unit]) for row in (sweep.values[gate][step], sweep.grads[state][step], before)
        )
        band = opening * passing
        return BandParts(opening, passing, band, 0.0 if isclose(total, band, rel_tol=1e-13) else total - band, total)
