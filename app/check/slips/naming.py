"""Says a slip in words, and how sure it is: with hundreds of slips to try, one may give a number by chance."""

from collections.abc import Sequence
from math import log, prod
from typing import Any, NamedTuple, Self

import numpy as np

from ...engine.arrays import Array
from ...engine.network import Network
from ...messages import message, say
from ..typed import Typed
from .slip import Slip

FEW_DIGITS = 3
"""A lone match of no more digits is never certain."""
DOUBT = 0.02
"""Nor is any that a made-up number would have had more often than this. Most would have it far more seldom."""


class Match(NamedTuple):
    """An answer that a slip gives."""

    digits: int
    chance: float
    """That a number which is made up, within a factor of 2 of this one, rounds to it."""
    rivals: int
    """How many different numbers the slips that were tried give within that range."""

    @classmethod
    def among(cls, typed: Typed, tried: Array, expected: float) -> Self:
        if not typed.evidence:
            return cls(0, 1.0, 1)
        ratios = tried[~np.isclose(tried, expected, 1e-8, 0)] / typed.value
        rivals = len(np.unique(ratios[(ratios > 0.5) & (ratios < 2)].round(9)))
        width = 2 * typed.tolerance / abs(typed.value) * 10.0 ** (typed.digits - typed.evidence)
        return cls(typed.evidence, min(1.0, width / log(4)), max(rivals, 1))


def is_certain(matches: Sequence[Match], chances: int) -> bool:
    """`matches` are independent of each other. They are among `chances` wrong answers that the slip has a part in."""
    if not matches or sum(match.digits for match in matches) <= FEW_DIGITS:
        return False
    best, *others = sorted(matches, key=lambda match: match.chance)
    return best.rivals * best.chance * prod(min(1.0, chances * match.chance) for match in others) <= DOUBT


def described(network: Network, slips: Sequence[Slip], certain: bool) -> list[dict[str, Any]]:
    """Only the first can be certain."""
    return [describe(network, slip, certain and not at) for at, slip in enumerate(slips)]


def describe(network: Network, slip: Slip, certain: bool = True) -> dict[str, Any]:
    place = slip.place
    where = message("slip.throughout")
    if "name" in place and (network.is_graph or place["layer"] == "loss"):
        where = message("slip.in_graph" if network.is_graph else "slip.in_loss_equation", name=place["name"])
    elif "name" in place:
        where = message("slip.in_equation", layer=place["layer"] + 1, name=place["name"])
    elif isinstance(place.get("layer"), int):
        where = message("slip.in_layer", layer=place["layer"] + 1)
    elif place:
        where = message("slip.in_loss")
    for axis in ("sample", "step", "unit"):
        if axis in place:
            where = message("place.in", outer=where, inner=message(f"place.{axis}", number=place[axis] + 1))
    if "entry" in place:
        entry = message("slip.entry", entry=", ".join(str(at + 1) for at in place["entry"]))
        where = message("place.in", outer=where, inner=entry)
    said = message("slip.sentence", what=message(f"slip.{slip.key}", **slip.args), where=where)
    said = said if certain else message("slip.possible", slip=said)
    return {"name": slip.name, "place": place, "certain": certain, "message": said, "msg": say(said)}
