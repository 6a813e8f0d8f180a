"""Runs variations for one check, until the work that a check may take is spent."""

from collections.abc import Sequence

import numpy as np

from ..document.limits import CALL_WORK, cost_of
from ..engine.arrays import Array
from ..engine.network import Network
from .spots import Spot, Stage
from .variation import Updater, Variation, VariedSweep

BUDGET = 5_000_000_000
"""In multiplications, as in `document/limits.py`. It is counted and not timed, so that a check can be repeated."""
MOST_NUMBERS = 4_000_000
"""A network with more values and gradients than this is marked, but not varied."""

LAYER_WORK = 120 * CALL_WORK
EDIT_WORK = 20 * CALL_WORK


def likely_work(network: Network) -> int:
    """What the variations for a few wrong answers take."""
    return min(BUDGET, 200 * (cost_of(network).work + LAYER_WORK * (len(network.layers) + 2)))


class Trials:
    def __init__(self, network: Network, spots: Sequence[Spot], update: Updater) -> None:
        self.network, self.spots, self.update = network, spots, update
        self.cost = cost_of(network)
        self.left = BUDGET if self.cost.numbers <= MOST_NUMBERS else 0
        self.complete = True
        """False once a variation has been turned away."""
        self.stage = max(spot.stage for spot in spots)
        self.term_sweeps = len({spot.node.term[0] for spot in spots if spot.node and spot.node.term})

    def run(self, variation: Variation, keep: float = 0.0) -> Array | None:
        """Each spot's number under a variation, or None if it would leave less than the share `keep` of the budget."""
        work = self._work(variation)
        if self.left - work < keep * BUDGET:
            self.complete = False
            return None
        self.left -= work
        sweep = VariedSweep(self.network, variation, self.spots, self.update)
        return np.array([sweep.read(spot) for spot in self.spots])

    def _work(self, variation: Variation) -> int:
        network, cost = self.network, self.cost
        cut = variation.truncation or network.truncation
        windowed = network.recurrent and cut and cut.mode == "window" and cut.steps < network.steps
        sweeps = self.term_sweeps + (cut.steps + 1 if cut and windowed else 1)
        rows, edits = network.steps * network.samples, len(variation.edits) + len(variation.copies)
        # An edit may take a product with a matrix, or several passes over its array.
        per_edit = EDIT_WORK * network.steps + (2 * rows * cost.parameters + 20 * cost.numbers) // len(network.layers)
        looped = sum(len(layer.cell.equations) + 2 for layer in network.layers if layer.initial)
        sweep = 3 * rows * cost.parameters + 20 * cost.numbers + 12 * looped * network.steps * CALL_WORK
        update = 60 * cost.parameters + 2 * LAYER_WORK * len(network.layers) if self.stage == Stage.UPDATE else 0
        fixed = LAYER_WORK * (len(network.layers) + 2) + 2 * CALL_WORK * len(self.spots)
        return sweeps * (sweep + edits * per_edit) + update + fixed
