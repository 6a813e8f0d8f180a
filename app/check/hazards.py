"""Counts what would make a network's numbers a poor exercise.

Students' numbers are chosen by these counts, so nothing here can change without changing released assignments.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ..document.address import Number
from ..engine.arrays import Array, quietly
from ..engine.compile.sweep import Sweep, run_sweeps
from ..engine.network import Network
from ..engine.scalars import SCALARS
from ..engine.structures import Apply, Fold, Node, Normalise, aligned
from ..measure.probe import has_kink

SHY = 1 - 2**-20
"""Keeps the bounds off round numbers, which sums of tenths reach from either side as the machine's rounding has it."""
ON_KINK, NEAR_KINK = 1e-9 * SHY, 0.05 * SHY
LEAST_GRADIENT = 0.001 * SHY
SATURATED = {"sigmoid": 3 / SHY, "tanh": 2 / SHY}
"""From these sizes of z on, the slope is under a fifth of its largest."""
SURE = 0.97 / SHY
"""A softmax that gives one class more than this is saturated."""
HUGE = 1e15


class Hazards(NamedTuple):
    """How many there are of each, the worst kind first, so that the smaller tuple is the better exercise."""

    undefined: int
    on_kink: int
    vanishing: int
    saturated: int
    near_kink: int


class Survey:
    """Looks at networks of one graph, in which the `values` and the `grads` are to be worked out."""

    def __init__(self, network: Network, values: Iterable[Number], grads: Iterable[Number]) -> None:
        self.values, self.grads, nodes = by_node(values), by_node(grads), network.graph.nodes
        varying: set[Node] = set()
        for node in nodes:
            if node.role in ("inputs", "targets", "parameter", "state") or not varying.isdisjoint(node.args):
                varying.add(node)
        own = [node for node in nodes if node in varying]
        # The condition of a `where` is 0 or 1, and the comparison that gives it has the kink.
        self.kinked = [node for node in own if has_kink(node) and node.op != Apply("where")]
        self.squashing = [node for node in own if isinstance(node.op, Apply) and node.op.name in SATURATED]
        self.softmaxes = [node for node in own if isinstance(node.op, Normalise) and node.op.name == "softmax"]

    @quietly
    def __call__(self, network: Network) -> Hazards:
        sweep = run_sweeps(network)
        grads = joined(sweep.grads[node].take(at) for node, at in self.grads.items())
        values = joined(sweep.values[node].take(at) for node, at in self.values.items())
        distances = joined(distance_to_kink(sweep, node) for node in self.kinked)
        undefined = count(~(values < HUGE)) + count(~(grads < HUGE))
        undefined += bool(network.graph.loss) and not np.isfinite(sweep.loss)
        saturated = sum(self._saturated(sweep))
        sweep.release()
        on_kink, near_kink = count(distances < ON_KINK), count(distances < NEAR_KINK)
        return Hazards(undefined, on_kink, count(grads < LEAST_GRADIENT), saturated, near_kink)

    def _saturated(self, sweep: Sweep) -> Iterator[int]:
        for node in self.squashing:
            assert isinstance(node.op, Apply)
            yield count(np.abs(sweep.values[node.args[0]]) > SATURATED[node.op.name])
        for node in self.softmaxes:
            # A mask may leave a single entry, which is then exactly 1 whatever the numbers are.
            yield count((sweep.values[node] > SURE) & (sweep.values[node] != 1))


def by_node(numbers: Iterable[Number]) -> dict[Node, list[int]]:
    found: defaultdict[Node, list[int]] = defaultdict(list)
    for node, position in numbers:
        found[node].append(position)
    return found


def joined(arrays: Iterable[Array]) -> Array:
    """The sizes of all their entries."""
    found: Array = np.concatenate([[], *arrays], axis=None)
    return np.abs(found)


def count(holds: np.ndarray) -> int:
    return int(np.count_nonzero(holds))


def distance_to_kink(sweep: Sweep, node: Node) -> Array:
    op, arguments = node.op, [sweep.values[arg] for arg in node.args]
    if isinstance(op, Fold):
        chosen = sweep.values[node].reshape(-1, *op.kept(node.args[0].shape))
        gaps = np.abs(arguments[0] - chosen)
        # The chosen entry is no rival of itself, nor in pooling is one ReLU's 0 of another's.
        alone = (gaps == 0).sum(op.axes, keepdims=True) == 1
        harmless = (gaps == 0) & (alone | ((chosen == 0) & (op.name == "first_max")))
        return np.asarray(np.where(harmless, np.inf, gaps).min(op.axes))
    assert isinstance(op, Apply)
    kink = SCALARS[op.name].kink
    assert kink
    return kink(*(aligned(argument, 1 + len(node.shape)) for argument in arguments))
