"""Checks the parameters' gradients against slopes that are measured with forward passes alone."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import zip_longest
from math import isfinite, nan
from typing import Any

import numpy as np

from ..document.address import Number, address_of, require_loss
from ..document.limits import cost_of
from ..document.symbols import symbol
from ..engine.arrays import quietly
from ..engine.network import Network
from ..engine.structures import Node
from ..messages import Message, sentence
from ..readable import Readable
from .probe import TOLERANCE, Measurement, Prober, indexes_of

MOST_ENTRIES = 1000
WORK = 4_000_000_000
"""A check takes no new entry after about this many multiplications."""
PASS_WORK = 150_000
"""What setting up and reading one forward pass takes besides its arithmetic."""
LISTED = 20


@dataclass
class Entry(Measurement):
    of: dict[str, Any]
    tex: str


@dataclass(repr=False)
class GradientCheck(Readable):
    ok: bool
    """Whether some gradient was compared with its measured slope, and none is wrong."""
    max_error: float
    tolerance: float
    checked: int
    parameters: int
    """If there are too many to check, the entries are drawn with `seed`, evenly from every matrix and bias."""
    seed: int
    counts: dict[str, int]
    """How many entries have each status."""
    entries: list[Entry]
    """The wrong ones, then those that cannot be compared, then those with the largest error; 20 at most."""
    notes: list[Message]


def pass_work(network: Network) -> int:
    return cost_of(replace(network, truncation=None)).work // 2 + PASS_WORK


def gradcheck_work(network: Network) -> int:
    require_loss(network, ("targets",))
    return min(WORK, 4 * cost_of(network).parameters * pass_work(network))


def drawn_entries(parameters: list[Node], seed: int) -> Iterator[Number]:
    """Every entry once, up to `MOST_ENTRIES` from each parameter, taking the parameters in turn."""
    random = np.random.default_rng(seed)
    nodes = [parameters[at] for at in random.permutation(len(parameters))]
    draws = [random.choice(node.size, min(node.size, MOST_ENTRIES), replace=False) for node in nodes]
    for turn in zip_longest(*draws):
        yield from (Number(node, int(at)) for node, at in zip(nodes, turn, strict=True) if at is not None)


@quietly
def gradcheck(network: Network) -> GradientCheck:
    """Check every parameter's gradient, or in a large network a sample drawn with the document's seed."""
    gradcheck_work(network)
    prober, seed, parameters = Prober(network), network.about.get("seed", 0), cost_of(network).parameters
    if not isfinite(prober.base.loss):
        return GradientCheck(False, nan, TOLERANCE, 0, parameters, seed, {}, [], [sentence("gradcheck.no_loss")])
    most_passes, entries = WORK // pass_work(network), list[Entry]()
    indexes = indexes_of(network.graph)
    movable = [node for node in network.graph.parameters if node not in indexes]
    for number in drawn_entries(movable, seed):
        address = address_of(network, number, grad=True)
        entries.append(Entry(**vars(prober.measure(number)), of=address.written(), tex=symbol(network, address)))
        if len(entries) == MOST_ENTRIES or prober.passes >= most_passes:
            break

    counts: dict[str, int] = dict(Counter(entry.status for entry in entries))
    notes = [sentence(f"gradcheck.{status}", count=count) for status, count in counts.items() if status != "agrees"]
    if skipped := [node.name for node in network.graph.parameters if node in indexes]:
        notes.append(sentence("gradcheck.indexes", names=", ".join(skipped[:LISTED]), count=len(skipped)))
    if prober.detached:
        notes.append(sentence("gradcheck.detached"))
    if len(entries) < sum(node.size for node in movable):
        notes.append(sentence("gradcheck.sampled", checked=f"{len(entries):,}", total=f"{parameters:,}", seed=seed))
    if network.truncation and network.truncation.steps < network.steps:
        notes.append(sentence("gradcheck.truncated"))
    worst = max((entry.error for entry in entries), default=0.0)
    ok = "wrong" not in counts and ("agrees" in counts or "tiny" in counts)
    entries.sort(key=lambda entry: (entry.status != "wrong", entry.status in ("agrees", "tiny"), -entry.error))
    return GradientCheck(ok, worst, TOLERANCE, len(entries), parameters, seed, counts, entries[:LISTED], notes)
