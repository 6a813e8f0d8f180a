"""“Nudge and measure”: the loss along one number, with its gradient beside the slope that is measured there."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from ..document import symbols
from ..document.address import Address, locate
from ..document.schema import Schema
from ..engine.arrays import Array, quietly
from ..engine.losses import LOSSES
from ..engine.network import Network
from ..explain.explanation import sentence
from ..explain.traced import Traced
from ..messages import InputError, Message
from .gradcheck import WORK, pass_work
from .probe import Measurement, Prober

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


def moved_address(network: Network, address: Address) -> Address:
    """The value that an address asks to have nudged. Raises `InputError` if it cannot be."""
    kind = locate(network, address)
    if network.targets is None:
        raise InputError(("network", "targets"), "error.no_targets")
    if kind in ("loss", "losses", "targets") or address.updated or address.term:
        raise InputError(("of",), "error.nudge")
    last = len(network.layers) - 1
    if LOSSES[network.loss].after and (address.layer, address.name) == (last, network.layers[last].cell.output):
        raise InputError(("of",), "error.nudge_output")
    return address.model_copy(update={"grad": False})


def points_of(network: Network) -> int:
    return max(FEWEST_POINTS, min(MOST_POINTS, WORK // 2 // pass_work(network))) | 1


def nudge_work(network: Network, options: NudgeOptions) -> int:
    moved_address(network, options.of)
    return (points_of(network) + 8) * pass_work(network)


def nudge(network: Network, of: Address | dict[str, Any], **options: Any) -> Nudge:
    """Move one number, run the network forward again, and compare the loss's slope with the gradient."""
    return run_nudge(network, NudgeOptions.read({"of": of, **options}))


@quietly
def run_nudge(network: Network, options: NudgeOptions) -> Nudge:
    address = moved_address(network, options.of)
    truncated = None
    if network.truncation and network.truncation.steps < network.steps:
        truncated = Traced(network).at(address.model_copy(update={"grad": True})).value
    prober = Prober(network)
    at, loss, found = prober.value(address), prober.traced.sweep.loss, prober.measure(address)
    span = options.span or fitting_span(prober, address, found.analytic, points_of(network) // 4)
    changes = span * np.linspace(-1, 1, points_of(network))
    losses = np.array([prober.read(address, change).loss for change in changes])
    differs = truncated is not None and found.status == "agrees" and not np.isclose(truncated, found.analytic, 1e-9, 0)
    return Nudge(
        **vars(found),
        tex=symbols.symbol(network, address),
        loss_tex=symbols.total_loss(network),
        at=at,
        loss=loss,
        span=span,
        values=at + changes,
        losses=losses,
        truncated=truncated,
        note=sentence("nudge.truncated" if differs else f"nudge.{found.status}"),
    )


def fitting_span(prober: Prober, address: Address, gradient: float, tries: int) -> float:
    """A wide span, unless the loss shoots up within it, as it does along a weight that is applied 1,000 times."""
    loss, value = prober.traced.sweep.loss, abs(prober.value(address))
    span = max(2.0, value) if value < 1e100 else 2.0
    for _ in range(tries):
        expected = STEEP * (max(1.0, abs(loss)) + abs(gradient) * span)
        if all(abs(prober.read(address, change).loss - loss) <= expected for change in (span, -span)):
            break
        span /= 4
    return span
