"""“Nudge and measure”: the loss along one number, with its gradient beside the slope that is measured there."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from ..document import symbols
from ..document.address import Address, Number, locate, number_of, require_loss
from ..document.schema import Schema
from ..engine.arrays import Array, quietly
from ..engine.compile.sweep import run_sweeps
from ..engine.losses import LOSSES
from ..engine.network import Network
from ..messages import InputError, Message, sentence
from .gradcheck import WORK, pass_work
from .probe import Measurement, Prober, indexes_of

MOST_POINTS, FEWEST_POINTS = 61, 5
STEEP = 30
"""A span is too wide if the loss at its ends is this many times what the tangent leads one to expect."""


class NudgeOptions(Schema):
    of: Address
    """A parameter, an input, an initial state or a quantity. `grad` makes no difference."""
    span: Annotated[float, Field(gt=0, le=1e100)] | None = None
    """How far to go either way. Left out, it is chosen to show the bend of the loss."""


@dataclass
class Nudge(Measurement):
    """`analytic` is the full gradient. Under truncation, `truncated` is the traced one."""

    tex: str
    loss_tex: str
    at: float
    loss: float
    span: float
    values: Array
    losses: Array
    truncated: float | None
    note: Message
    held: Message | None
    """Says so, if detached values were held fixed."""


def moved_number(network: Network, address: Address) -> Number:
    """The value that an address asks to have nudged. Raises `InputError` if it cannot be."""
    kind = locate(network, address)
    require_loss(network)
    if kind in ("loss", "losses", "targets") or address.updated or address.term:
        raise InputError(("of",), "error.nudge")
    number, graph = number_of(network, address), network.graph
    if isinstance(network.loss, str) and LOSSES[network.loss].after and number.node is graph.outputs[-1]:
        raise InputError(("of",), "error.nudge_output")
    if number.node in indexes_of(graph):
        raise InputError(("of",), "error.nudge_index", name=address.name)
    return number


def points_of(network: Network) -> int:
    return max(FEWEST_POINTS, min(MOST_POINTS, WORK // 2 // pass_work(network))) | 1


def nudge_work(network: Network, options: NudgeOptions) -> int:
    moved_number(network, options.of)
    return (points_of(network) + 8) * pass_work(network)


def nudge(network: Network, of: Address | dict[str, Any], **options: Any) -> Nudge:
    """Move one number, run the network forward again, and compare the loss's slope with the gradient."""
    return run_nudge(network, NudgeOptions.read({"of": of, **options}))


@quietly
def run_nudge(network: Network, options: NudgeOptions) -> Nudge:
    number = moved_number(network, options.of)
    truncated = None
    if network.truncation and network.truncation.steps < network.steps:
        truncated = float(run_sweeps(network).grads[number.node].flat[number.position])
    prober = Prober(network)
    at, loss, found = prober.value(number), prober.base.loss, prober.measure(number)
    span = options.span or fitting_span(prober, number, found.analytic, points_of(network) // 4)
    changes = span * np.linspace(-1, 1, points_of(network))
    losses = np.array([prober.read(number, change).loss for change in changes])
    differs = truncated is not None and found.status == "agrees" and not np.isclose(truncated, found.analytic, 1e-9, 0)
    return Nudge(
        **vars(found),
        tex=symbols.number_symbol(network, number),
        loss_tex=symbols.total_loss(network),
        at=at,
        loss=loss,
        span=span,
        values=at + changes,
        losses=losses,
        truncated=truncated,
        note=sentence("nudge.truncated" if differs else f"nudge.{found.status}"),
        held=sentence("gradcheck.detached") if prober.detached else None,
    )


def fitting_span(prober: Prober, number: Number, gradient: float, tries: int) -> float:
    """A wide span, unless the loss shoots up within it, as it does along a weight that is applied 1,000 times."""
    loss, value = prober.base.loss, abs(prober.value(number))
    span = max(2.0, value) if value < 1e100 else 2.0
    for _ in range(tries):
        expected = STEEP * (max(1.0, abs(loss)) + abs(gradient) * span)
        if all(abs(prober.read(number, change).loss - loss) <= expected for change in (span, -span)):
            break
        span /= 4
    return span
