"""Every limit on what is accepted, and the estimate of a network's cost that is made before anything is allocated."""

from contextvars import ContextVar
from dataclasses import dataclass
from math import inf
from typing import get_args

from ..engine.graph import Graph, multiplications
from ..engine.network import Network, Truncation
from ..engine.structures import Given, Lookup, Read, Regroup, Rows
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


def tallies(graph: Graph) -> dict[Rows, tuple[int, int, int]]:
    """For each kind of rows: the numbers and the multiplications in one row, and the NumPy calls."""
    if "tallies" not in graph.remembered:
        found = {rows: [0, 0, 0] for rows in get_args(Rows)}
        for node in graph.nodes:
            # The terms of a built-in layer's sums, and the step before, take no memory of their own.
            held = node.traced or isinstance(node.op, Read | Regroup | Lookup | Given)
            tally = found[node.rows]
            tally[0] += node.size * (held and node.role != "parameter" and node not in (graph.targets, graph.losses))
            tally[1] += multiplications(node)
            tally[2] += 4 * (held and node.role is None)
        graph.remembered["tallies"] = {rows: tuple(tally) for rows, tally in found.items()}
        graph.remembered["parameters"] = sum(node.size for node in graph.parameters)
    return graph.remembered["tallies"]  # type: ignore[no-any-return]


def estimate(graph: Graph, steps: int, samples: int, truncation: Truncation | None = None) -> Cost:
    windowed = truncation is not None and truncation.mode == "window" and truncation.steps < steps
    passes = truncation.steps if truncation and windowed else 1
    numbers = work = 0
    for kind, (size, products, calls) in tallies(graph).items():
        rows = 1 if kind == "shared" else samples if kind == "sample" else steps * samples
        numbers += rows * size
        work += rows * ((2 + passes) * products + size * (2 * ELEMENT_WORK + 4 * passes))
        work += calls * CALL_WORK * (steps if kind == "step" and graph.previous else 1)
    parameters = graph.remembered["parameters"]
    return Cost(parameters, 2 * parameters + numbers * (5 if windowed else 2), work)


def cost_of(network: Network) -> Cost:
    return estimate(network.graph, network.steps, network.samples, network.truncation)


def enforce_cost(cost: Cost, loc: Location = ()) -> None:
    enforce("parameters", cost.parameters, loc)
    enforce("numbers", cost.numbers, loc)
    enforce("work", cost.work, loc)
