"""How much of one loss's gradient is left some steps back, measured as the curves of flow are, and put into words."""

from typing import NamedTuple

import numpy as np

from ..engine.arrays import Array
from ..engine.compile.sweep import Sweep
from ..engine.norms import norm, row_norms
from ..engine.structures import Node
from ..messages import Message, sentence
from .jacobians import carried_state, plain_recurrence
from .triangle import flows_of


class Decay(NamedTuple):
    left: float | None
    """The gradient's norm at step s over its norm at step t."""
    by_slopes: float | None = None
    """For a plain RNN with no state above it, the two numbers that `left` is the product of."""
    by_weights: float | None = None


def decay_of(sweep: Sweep, layer: int, nodes: list[Node], t: int, s: int) -> Decay:
    """`sweep` has only the loss at t."""

    def by_step(node: Node) -> Array:
        return sweep.grads[node].reshape(sweep.steps, -1)

    start, end = (norm(np.concatenate([by_step(node)[step] for node in nodes])) for step in (t, s))
    if not 0 < start < np.inf:
        return Decay(None)
    alone = carried_state(sweep.graph, layer) == nodes
    plain = plain_recurrence(sweep.wiring(steady=True), layer) if alone else None
    if not plain or t == s or not 0 < end < np.inf:
        return Decay(end / start)
    # Each step back multiplies the gradient's norm once by the slopes and once by W.
    before, between, after = (
        row_norms(by_step(node)[s + 1 : t + 1]) for node in (plain.h, plain.z, sweep.graph.previous[plain.h])
    )
    return Decay(end / start, *(float(np.exp(np.log(ratios).sum())) for ratios in (between / before, after / between)))


def notes_on_decay(sweep: Sweep, layer: int, t: int, s: int) -> list[Message]:
    """One sentence for each curve of flow. Where there are two, or other layers' states, it names its own."""
    flows, notes = flows_of(sweep.graph, layer).values(), list[Message]()
    above = any(state.layer != layer for state in carried_state(sweep.graph, layer))
    for nodes in flows if t > s else ():
        left, by_slopes, by_weights = decay_of(sweep, layer, nodes, t, s)
        if left is None:
            continue
        how = "overflowed" if left == np.inf else "grown" if left > 1 else "left"
        about = {"distance": t - s, "times": short(left), "percent": short(100 * left)}
        if len(flows) > 1 or above:
            notes.append(sentence(f"bptt.term.{how}_at", name=", ".join(node.name for node in nodes), **about))
        else:
            notes.append(sentence(f"bptt.term.{how}", **about))
        if by_slopes is not None and by_weights is not None:
            notes.append(sentence("bptt.term.blame", slopes=short(by_slopes), weights=short(by_weights)))
    return [*notes, sentence("bptt.term.from_above")] if notes and above else notes


RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def short(number: float) -> str:
    """A number that is not negative, to three digits, for a sentence."""
    digits, _, exponent = f"{number:.3g}".replace("inf", "∞").partition("e")
    return f"{digits}×10{str(int(exponent)).translate(RAISED)}" if exponent else digits
