"""Runs variations for one check, until the work that a check may take is spent."""

from collections.abc import Sequence
from functools import cached_property

from ...document.limits import CALL_WORK, cost_of
from ...engine.arrays import Array
from ...engine.graph import multiplications
from ...engine.network import Network
from ..spots import Spot, Stage
from .variation import Updater, Variation, VariedSweep

BUDGET = 6_000_000_000
"""In multiplications, as in `document/limits.py`. It is counted and not timed, so that a check can be repeated."""
MOST_NUMBERS = 4_000_000
"""A network with more values and gradients than this is marked, but not varied."""

CALLS, LOOPED_CALLS = 10, 7
"""What a node takes in a variation, with its slopes, shares and taps, in NumPy calls: once, or at each step."""
EDIT_WORK = 20 * CALL_WORK
ENTRY_WORK = 100
LAYER_WORK = 120 * CALL_WORK


def sweep_work(network: Network) -> int:
    graph, looped = network.graph, {state.layer for state in network.graph.previous}
    work = 0
    for node in graph.nodes:
        work += graph.count(node, network.steps, network.samples) * (3 * multiplications(node) + 30 * node.size)
        work += CALL_WORK * (LOOPED_CALLS * network.steps if node.rows == "step" and node.layer in looped else CALLS)
    return work


def likely_work(network: Network) -> int:
    """What the variations for a few wrong answers take."""
    return min(BUDGET, 200 * (sweep_work(network) + 2 * LAYER_WORK))


class Trials:
    def __init__(self, network: Network, spots: Sequence[Spot], update: Updater, entries: int = 0) -> None:
        """`entries` is how many numbers of whole arrays are compared after each variation."""
        self.entries = entries
        self.network, self.spots, self.update = network, spots, update
        self.cost, self.sweep_work = cost_of(network), sweep_work(network)
        self.left = BUDGET if self.cost.numbers <= MOST_NUMBERS else 0
        self.complete = True
        """False once a variation has been turned away."""
        self.stage = max(spot.stage for spot in spots)
        self.term_sweeps = len({spot.site.term[0] for spot in spots if spot.site and spot.site.term})

    @cached_property
    def sweep(self) -> VariedSweep:
        return VariedSweep(self.network, self.spots, self.update)

    def run(self, variation: Variation, keep: float = 0.0, until: Stage = Stage.UPDATE) -> Array | None:
        """Each spot's number under a variation, or None if it would leave less than the share `keep` of the budget."""
        work = self._work(variation, min(self.stage, until))
        if self.left - work < keep * BUDGET:
            self.complete = False
            return None
        self.left -= work
        return self.sweep.run(variation, until)

    def limit(self, budget: int) -> None:
        self.left = min(self.left, budget)

    def _work(self, variation: Variation, stage: Stage) -> int:
        network, cost = self.network, self.cost
        cut = variation.truncation or network.truncation
        windowed = network.recurrent and cut and cut.mode == "window" and cut.steps < network.steps
        sweeps = self.term_sweeps + (cut.steps + 1 if cut and windowed else 1)
        rows, edits = network.steps * network.samples, len(variation.edits) + len(variation.copies)
        # An edit may take a product with a matrix, or several passes over its array.
        arrays = max(len(network.layers), len(network.graph.nodes) // 8)
        per_edit = EDIT_WORK * network.steps + (2 * rows * cost.parameters + 20 * cost.numbers) // arrays
        update = 60 * cost.parameters + 2 * LAYER_WORK * arrays if stage == Stage.UPDATE else 0
        reading = 2 * CALL_WORK * len(self.spots) + ENTRY_WORK * self.entries
        return sweeps * (self.sweep_work + edits * per_edit) + update + LAYER_WORK + reading
