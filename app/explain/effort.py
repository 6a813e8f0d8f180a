"""Why backwards: the multiplications that three methods need to find every gradient for one sample.

One is counted for each local derivative that a gradient is multiplied by, and one for each use of a weight.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log10, prod

from ..engine.equations import INPUT, PREVIOUS, Cell
from ..engine.network import Network
from ..time.triangle import use_of
from .wiring import links

Shape = Sequence[tuple[Cell, int]]
"""Each layer's cell and units."""

LEAST_DEPTH, MOST_DEPTHS = 12, 40


@dataclass
class Count:
    log10: float
    exact: int | None
    """Left out where it is too large for JSON's numbers to hold exactly."""


def count(number: int) -> Count:
    return Count(log10(max(1, number)), number if number < 2**53 else None)


@dataclass
class Effort:
    depth: int
    """Layers or, in a recurrent network, steps."""
    recursion: Count
    """Each unit follows the chain rule to the loss alone, and remembers nothing."""
    sweeps: Count
    """One fresh backward sweep for each layer and step."""
    backpropagation: Count


def recursion_counts(shape: Shape, steps: int) -> list[int]:
    """The running total over the last 1, 2, … steps, without the weights' own multiplications."""
    totals, total = [], 0
    later: list[dict[str, int]] = [{} for _ in shape]
    for _ in range(steps):
        from_above = 0
        for at, (cell, units) in reversed(list(enumerate(shape))):
            cost: dict[str, int] = {}

            def crossing(name: str, known: dict[str, int], cell: Cell = cell, units: int = units) -> int:
                found = links(cell).get(name, ()) if known else ()
                return sum((units if link.mixes else 1) * (1 + known[link.target]) for link in found)

            for name in reversed(cell.quantities):
                cost[name] = crossing(name, cost) + crossing(name + PREVIOUS, later[at])
                cost[name] += from_above if name == cell.output else 0
            total += units * sum(cost[name] for name in {use_of(cell, name)[0] for name in cell.parameters})
            from_above, later[at] = crossing(INPUT, cost), cost
        totals.append(total)
    return totals


def effort(shape: Shape, features: int, steps: int, recursion: int, depth: int) -> Effort:
    weights = sweeps = each_step = between_steps = entering = 0
    for at, (cell, units) in reversed(list(enumerate(shape))):
        width = shape[at - 1][1] if at else features
        weights += steps * sum(prod(size) for size in cell.shapes(width, units).values() if len(size) == 2)
        each_step += entering
        for name, found in links(cell).items():
            crossings = (width if name == INPUT else units) * sum(units if link.mixes else 1 for link in found)
            if name == INPUT:
                entering = crossings
            elif name.endswith(PREVIOUS):
                between_steps += crossings
            else:
                each_step += crossings
        # A sweep down to this layer, n steps before the end, crosses n steps and the n − 1 gaps between them.
        sweeps += each_step * steps * (steps + 1) // 2 + between_steps * steps * (steps - 1) // 2
    once = each_step * steps + between_steps * (steps - 1)
    return Effort(depth, count(recursion + weights), count(sweeps + weights), count(once + weights))


def with_depth(shape: Shape, depth: int) -> Shape:
    """The same network with its first layer repeated, or with its last hidden layers taken out."""
    if depth >= len(shape):
        return [shape[0]] * (depth - len(shape)) + list(shape)
    return [*shape[: depth - 1], shape[-1]]


def efforts(network: Network) -> tuple[Effort, list[Effort]]:
    """For this network, and for networks like it against depth. Truncation is left aside."""
    shape, features = [(layer.cell, layer.units) for layer in network.layers], network.inputs.shape[2]
    own = network.steps if network.recurrent else len(shape)
    deepest = max(LEAST_DEPTH, own)
    depths = sorted({own, deepest, *range(1, deepest, -(-deepest // MOST_DEPTHS))})
    if network.recurrent:
        recursion = recursion_counts(shape, deepest)
        found = [effort(shape, features, depth, recursion[depth - 1], depth) for depth in depths]
    else:
        shapes = [with_depth(shape, depth) for depth in depths]
        found = [effort(layers, features, 1, recursion_counts(layers, 1)[0], len(layers)) for layers in shapes]
    return found[depths.index(own)], found
