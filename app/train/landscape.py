"""The loss over a plane: two numbers of the parameters move across a grid, and all the others stay."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from ..document.address import Address, locate, number_of, require_loss
from ..document.limits import CALL_WORK, LIMITS, cost_of
from ..document.schema import Schema
from ..engine.arrays import Array, quietly
from ..engine.compile.sweep import sweep_of
from ..engine.network import Network
from ..messages import InputError

FINEST, COARSEST = 61, 9
"""Points along each side, unless they are asked for."""
USUAL_WORK = 400_000_000
Bound = Annotated[float, Field(ge=-1e300, le=1e300)]


class Axis(Schema):
    of: Address
    """An entry of a parameter, or of a graph's given."""
    range: tuple[Bound, Bound]


class LandscapeOptions(Schema):
    across: Axis
    up: Axis
    resolution: Annotated[int, Field(ge=2, le=201)] | None = None
    """Points along each side. By default as many as are quickly done, from 9 to 61."""


@dataclass
class Landscape:
    across: Array
    up: Array
    losses: Array
    """`[up, across]`, without L1 and L2."""


def work_per_point(network: Network) -> int:
    """A forward pass is about a third of a trace."""
    return cost_of(network).work // 3 + 10 * CALL_WORK


def resolution_for(network: Network, options: LandscapeOptions) -> int:
    """Checks the options. Raises `InputError`."""
    require_loss(network)
    for key, axis in (("across", options.across), ("up", options.up)):
        if locate(network, axis.of, (key, "of")) != "parameter" or axis.of.grad or axis.of.updated:
            raise InputError((key, "of"), "landscape.not_a_parameter", name=axis.of.name)
    if number_of(network, options.across.of) == number_of(network, options.up.of):
        raise InputError(("up", "of"), "landscape.same")
    work = work_per_point(network)
    side = options.resolution or max(COARSEST, min(FINEST, int((USUAL_WORK / work) ** 0.5)))
    if side**2 * work > LIMITS["work"]:
        raise InputError(("resolution",), "landscape.too_large", side=side)
    return side


@quietly
def landscape(network: Network, options: LandscapeOptions, side: int) -> Landscape:
    sweep, losses = sweep_of(network), np.empty((side, side))
    (one, column), (other, row) = (number_of(network, axis.of) for axis in (options.across, options.up))
    across, up = (np.linspace(*axis.range, num=side) for axis in (options.across, options.up))
    for j, i in np.ndindex(side, side):
        sweep.values[one].flat[column], sweep.values[other].flat[row] = across[i], up[j]
        sweep.forward()
        losses[j, i] = sweep.score()
    sweep.release()
    return Landscape(across, up, losses)
