"""Times two ways of doing the same work, turn by turn, so that a busy machine slows both alike."""

import gc
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import median
from time import process_time
from typing import Any


@dataclass(frozen=True)
class Row:
    """One line of the table of targets."""

    work: str
    ours: str
    baseline: str
    theirs: str
    result: str
    target: str
    met: bool


def duration(seconds: float) -> str:
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{seconds * scale:.3g} {unit}"


def ratio_row(work: str, ours: str, baseline: str, theirs: str, ratio: float, target: float) -> Row:
    return Row(work, ours, baseline, theirs, f"{ratio:.2f}×", f"{target:g}×", ratio >= target)


def time_row(work: str, baseline: str, seconds: tuple[float, float], target: float) -> Row:
    ours, theirs = seconds
    return ratio_row(work, duration(ours), baseline, duration(theirs), theirs / ours, target)


def time_each(function: Callable[[Any], Any], cases: Sequence[Any]) -> float:
    started = process_time()
    for case in cases:
        function(case)
    return (process_time() - started) / len(cases)


def interleave(
    ours: Callable[[Any], Any], theirs: Callable[[Any], Any], draw: Callable[[], tuple[Any, Any]], rounds: int = 11
) -> tuple[float, float]:
    """Each side's median CPU time for one case. `draw` gives a new case for each side, and is not timed."""
    ours(draw()[0])
    once = time_each(ours, [draw()[0]])
    count = max(1, min(200, round(0.02 / max(once, 1e-6))))
    times = []
    for _ in range(rounds):
        our_cases, their_cases = zip(*(draw() for _ in range(count)), strict=True)
        # Otherwise one side would pay for going through all that was imported and drawn.
        gc.freeze()
        times.append((time_each(ours, our_cases), time_each(theirs, their_cases)))
        gc.unfreeze()
    return median(time for time, _ in times), median(time for _, time in times)
