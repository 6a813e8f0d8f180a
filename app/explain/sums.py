"""A sum as runs of like terms, of which only the largest are ever spelled out."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ..document.symbols import Mark
from ..engine.arrays import Array
from .explanation import Factor, Term, product


class Run(NamedTuple):
    """Terms that one piece of a rule stands for, such as Σⱼ wᵢⱼ aⱼ."""

    rule: str
    values: Array
    factors: Callable[[int], list[Factor]]
    """The factors of the term at a position in `values`."""


class Working(NamedTuple):
    rule: str
    terms: list[Term]


def single(*factors: Factor) -> Run:
    rule = r"\,".join(factor.tex for factor in factors)
    return Run(rule, np.array([product(*factors).value]), lambda _: list(factors))


def over(letter: str, count: int) -> tuple[str, Mark]:
    """The summation sign and the mark of a sum with this many terms. One term needs neither."""
    return (rf"\sum_{{{letter}}} ", letter) if count > 1 else ("", 0)


def largest(values: Array, most: int) -> list[int]:
    """The positions of the `most` largest in size, in their own order. What is not finite counts as largest."""
    if len(values) <= most:
        return list(range(len(values)))
    size = np.nan_to_num(np.abs(values), nan=np.inf, posinf=np.inf)
    return sorted(np.argsort(-size, kind="stable")[:most].tolist())


def add_up(runs: Sequence[Run], most: int) -> Working:
    """At most `most` terms. If there are more, the last holds the sum of all the small ones."""
    if not runs:
        return Working("0", [])
    values = np.concatenate([run.values for run in runs])
    kept = largest(values, most if len(values) <= most else most - 1)
    starts = np.cumsum([0, *(len(run.values) for run in runs)]).tolist()
    terms = [
        product(*run.factors(at - start))
        for run, start in zip(runs, starts, strict=False)
        for at in kept
        if start <= at < start + len(run.values)
    ]
    if len(kept) < len(values):
        rest, count = float(np.delete(values, kept).sum()), len(values) - len(kept)
        terms.append(Term(rest, [Factor(rest, r"\cdots")], count))
    return Working(" + ".join(run.rule for run in runs), terms)
