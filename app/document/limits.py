"""Every limit on what is accepted, and the estimate of a network's cost that is made before anything is allocated."""

from collections.abc import Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from functools import lru_cache
from math import inf, prod

from ..engine.equations import Cell
from ..engine.network import Network, Truncation
from ..messages import InputError, Location, message

LIMITS = {
    "body": 32 * 2**20,
    "values": 4_500_000,
    "layers": 100,
    "units": 2048,
    "steps": 2000,
    "samples": 20_000,
    "parameters": 1_000_000,
    "numbers": 24_000_000,
    "answer": 8_000_000,
    "work": 10_000_000_000,
}
"""`body` counts a request's bytes and `values` the numbers, lists and keys in it. `numbers` counts the values and
gradients held at once, `answer` those sent, and `work` the multiplications."""

CALL_WORK = 2000
"""One NumPy call takes about as long as this many multiplications."""
ELEMENT_WORK = 20
"""And so does finding one value of a quantity, or its gradient."""
WORK_OF_ONE = {"work": 1, "parameters": 2000, "numbers": 150}
"""What one of each counts for against `most_work`: it stands for the time to draw it, and for its memory."""

most_work: ContextVar[float] = ContextVar("most_work", default=inf)
"""Set by a caller that has time for only so much, and would rather hand a bigger job on."""


class TooMuchWork(Exception):
    """What was asked for is within the limits, but past `most_work`."""


def afford(work: int) -> None:
    """Call this before anything big is drawn or allocated."""
    if work > most_work.get():
        raise TooMuchWork


def enforce(limit: str, found: int, loc: Location = ()) -> None:
    if found > LIMITS[limit]:
        raise InputError(
            loc, "error.limit", what=message(f"limit.{limit}"), found=f"{found:,}", most=f"{LIMITS[limit]:,}"
        )
    if limit in WORK_OF_ONE:
        afford(WORK_OF_ONE[limit] * found)


@dataclass(frozen=True)
class Cost:
    """What one forward and backward sweep takes."""

    parameters: int
    numbers: int
    work: int


def estimate(
    layers: Sequence[tuple[Cell, int]], features: int, steps: int, samples: int, truncation: Truncation | None = None
) -> Cost:
    """`layers` gives each layer's cell and units."""
    return remembered_estimate(tuple(layers), features, steps, samples, truncation)


@lru_cache(maxsize=256)
def remembered_estimate(
    layers: tuple[tuple[Cell, int], ...], features: int, steps: int, samples: int, truncation: Truncation | None
) -> Cost:
    parameters, per_row, calls, width = 0, features, 0, features
    for cell, units in layers:
        parameters += sum(prod(shape) for shape in cell.shapes(width, units).values())
        per_row += len(cell.equations) * units
        calls += 4 * len(cell.equations) * (steps if cell.states else 1)
        width = units
    rows = steps * samples
    windowed = truncation is not None and truncation.mode == "window" and truncation.steps < steps
    backward_passes = truncation.steps if truncation and windowed else 1
    work = rows * ((2 + backward_passes) * parameters + ELEMENT_WORK * per_row * 2 + per_row * 4 * backward_passes)
    return Cost(parameters, 2 * parameters + rows * per_row * (5 if windowed else 2), work + calls * CALL_WORK)


def cost_of(network: Network) -> Cost:
    steps, samples, features = network.inputs.shape
    return estimate(
        [(layer.cell, layer.units) for layer in network.layers], features, steps, samples, network.truncation
    )
