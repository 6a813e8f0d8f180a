"""Checks the parameters' gradients against slopes that are measured with forward passes alone."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import zip_longest
from math import isfinite, nan

import numpy as np

from ..document.address import Address
from ..document.limits import cost_of
from ..document.symbols import symbol
from ..engine.arrays import quietly
from ..engine.network import Network
from ..explain.explanation import Written, sentence
from ..messages import InputError, Message
from .probe import TOLERANCE, Measurement, Prober

MOST_ENTRIES = 1000
WORK = 4_000_000_000
"""A check takes no new entry after about this many multiplications."""
PASS_WORK = 150_000
"""What setting up and reading one forward pass takes besides its arithmetic."""
LISTED = 20


@dataclass
class Entry(Measurement):
    of: Written
    tex: str


@dataclass
class GradientCheck:
    ok: bool
    """Whether no gradient is wrong. It is also false if the loss has overflowed, so that none could be checked."""
    max_error: float
    tolerance: float
    checked: int
    parameters: int
    """If this is more than `checked`, the entries were drawn with `seed`, evenly from every matrix and bias."""
    seed: int
    counts: dict[str, int]
    """How many entries have each status."""
    entries: list[Entry]
    """The wrong ones, then those that cannot be compared, then those with the largest error; 20 at most."""
    notes: list[Message]


def pass_work(network: Network) -> int:
    return cost_of(replace(network, truncation=None)).work // 2 + PASS_WORK


def gradcheck_work(network: Network) -> int:
    if network.targets is None:
        raise InputError(("targets",), "error.no_targets")
    return min(WORK, 4 * cost_of(network).parameters * pass_work(network))


def drawn_entries(network: Network, seed: int) -> Iterator[Address]:
    """Every entry once, up to `MOST_ENTRIES` from each parameter, taking the parameters in turn."""
    random = np.random.default_rng(seed)
    arrays = [(at, name, array) for at, layer in enumerate(network.layers) for name, array in layer.parameters.items()]
    arrays = [arrays[at] for at in random.permutation(len(arrays))]
    draws = [random.choice(array.size, min(array.size, MOST_ENTRIES), replace=False) for _, _, array in arrays]
    for turn in zip_longest(*draws):
        for (at, name, array), flat in zip(arrays, turn, strict=True):
            if flat is not None:
                yield Address(
                    layer=at, name=name, index=tuple(map(int, np.unravel_index(flat, array.shape))), grad=True
                )


@quietly
def gradcheck(network: Network) -> GradientCheck:
    """Check every parameter's gradient, or in a large network a sample drawn with the document's seed."""
    gradcheck_work(network)
    prober, seed, parameters = Prober(network), network.about.get("seed", 0), cost_of(network).parameters
    if not isfinite(prober.traced.sweep.loss):
        return GradientCheck(False, nan, TOLERANCE, 0, parameters, seed, {}, [], [sentence("gradcheck.no_loss")])
    most_passes, entries = WORK // pass_work(network), list[Entry]()
    for address in drawn_entries(network, seed):
        entries.append(Entry(**vars(prober.measure(address)), of=address.written(), tex=symbol(network, address)))
        if len(entries) == MOST_ENTRIES or prober.passes >= most_passes:
            break

    counts: dict[str, int] = dict(Counter(entry.status for entry in entries))
    notes = [sentence(f"gradcheck.{status}", count=count) for status, count in counts.items() if status != "agrees"]
    if len(entries) < parameters:
        notes.append(sentence("gradcheck.sampled", checked=f"{len(entries):,}", total=f"{parameters:,}", seed=seed))
    if network.truncation and network.truncation.steps < network.steps:
        notes.append(sentence("gradcheck.truncated"))
    worst = max(entry.error for entry in entries)
    entries.sort(key=lambda entry: (entry.status != "wrong", entry.status in ("agrees", "tiny"), -entry.error))
    return GradientCheck(
        "wrong" not in counts, worst, TOLERANCE, len(entries), parameters, seed, counts, entries[:LISTED], notes
    )
