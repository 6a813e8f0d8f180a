"""Units that let no gradient through, or next to none: dead ReLUs and saturated curves."""

from collections.abc import Iterator

import numpy as np

from ..document.address import Number
from ..engine.structures import MULTIPLY, Node, Normalise, Read
from ..explain.notes import SATURATED, steepest
from ..messages import message
from .case import Case, Symptom, rounded, weights_of

FEWEST_ROWS = 8
"""In fewer samples and steps than this, many a healthy ReLU is off in all by chance."""
DEAD_SHARE, FLAT_SHARE = 0.5, 0.75
CERTAIN = 0.99
"""A softmax that gives one entry more than this has next to no slope."""


def unit_axis(case: Case, node: Node) -> int:
    """In `[row, *shape]`. A convolution's units are its channels, which come first."""
    slides = any(one.layer == node.layer and isinstance(one.op, Read) and one.op.name == "window" for one in case.nodes)
    return 1 if slides and len(node.shape) > 1 else -1


def dead_units(case: Case) -> Iterator[Symptom]:
    for a, z in case.activations.items():
        if a.function not in ("relu", None):
            continue
        slopes = case.slopes(a).reshape(-1, *(a.shape or (1,)))
        by_unit = np.moveaxis(slopes, axis := unit_axis(case, a), 0)
        dead = np.flatnonzero(~by_unit.reshape(len(by_unit), -1).any(axis=1))
        units, rows = len(by_unit), by_unit[0].size
        if len(dead) < units and (rows < FEWEST_ROWS or len(dead) < DEAD_SHARE * units):
            continue
        first = int(dead[0]) * (a.size // units if axis == 1 else 1)
        key = "dead.some" if len(dead) < units else "dead.all" if rows > 1 else "dead.off"
        yield case.found(key, Number(z, first), True, place=case.place(a), count=len(dead), units=units)


def is_gate(case: Case, node: Node) -> bool:
    """A gate that is wide open or shut is doing its job."""
    readers = case.readers[node]
    return node.function == "sigmoid" and any(
        one.op == MULTIPLY and not weights_of(one) and all(arg.role != "constant" for arg in one.args)
        for one in readers
    )


def saturated_units(case: Case) -> Iterator[Symptom]:
    for a, z in case.activations.items():
        # A cross-entropy cancels the slope of the function before it.
        if a.function not in ("sigmoid", "tanh") or a in case.graph.stepped_over or is_gate(case, a):
            continue
        slopes, limit = case.slopes(a), SATURATED * steepest(a.function)
        flat = slopes < limit
        about = {"place": case.place(a), "function": message(f"function.{a.function}"), "limit": rounded(limit)}
        if a is case.graph.outputs[-1] and a not in case.hidden and case.misses is not None:
            # An output that is flat and right has learned.
            wrong = np.abs(case.misses.reshape(flat.shape)) > 0.5
            if (flat & wrong).sum() > FLAT_SHARE * wrong.sum():
                worst = int(np.where(wrong, slopes, np.inf).argmin())
                yield case.found("saturated.output", Number(z, worst), True, **about)
        elif (share := float(flat.mean())) >= FLAT_SHARE:
            yield case.found(
                "saturated.units", Number(z, int(slopes.argmin())), True, percent=round(100 * share), **about
            )


def saturated_softmax(case: Case) -> Iterator[Symptom]:
    """One inside the network, as in attention whose scores are not divided by √d."""
    for a in case.nodes:
        if not isinstance(a.op, Normalise) or a.function != "softmax" or a is case.graph.outputs[-1]:
            continue
        z = a.args[0]
        if a in case.graph.stepped_over or not z.traced or z not in case.learned:
            continue
        # A row in which a mask leaves one entry has no choice.
        open_rows = (case.values[z] > -np.inf).sum(axis=a.op.axis, keepdims=True) > 1
        certain = open_rows & (case.values[a] > CERTAIN)
        if certain.any() and (share := float(certain.sum() / open_rows.sum())) >= FLAT_SHARE:
            evidence = Number(z, int(certain.argmax()))
            yield case.found("saturated.softmax", evidence, True, place=case.place(a), percent=round(100 * share))
