"""What the inputs' axes mean: which are samples, which steps, and which belong to one input such as an image."""

from collections.abc import Sequence
from math import prod
from typing import Any

import numpy as np

from ..engine.arrays import Array, Shape
from ..engine.language.assembly import Block, Blueprint
from ..engine.language.mistakes import spelled
from ..messages import InputError, Location
from .arrays import depth_of, listed, read_array
from .limits import enforce
from .samples import read_inputs, step_first
from .schema import place

SPATIAL = ("conv1d", "conv2d", "max_pool", "avg_pool", "flatten")
ATTENDING = ("attention", "transformer")


def layout_of(given: Any, outlines: Sequence[Blueprint | Block], shape: Shape | None) -> tuple[Shape | None, bool]:
    """The shape of one input, or None for a vector of features, and whether there is a step axis."""
    kinds = [outline.kind for outline in outlines if isinstance(outline, Block)]
    stepped = any(isinstance(one, Blueprint) and (one.cell.states or one.reads_sequence) for one in outlines)
    if shape is not None:
        return shape, stepped or depth_of(given) == len(shape) + 2
    if not kinds:
        return None, stepped
    first, depth = getattr(outlines[0], "kind", None), depth_of(given)
    if first in SPATIAL and depth > 2 + stepped:
        for _ in range(1 + stepped):
            given = listed(given)[0]
        lengths: list[int] = []
        while isinstance(given := listed(given), list | tuple) and given and len(lengths) < 8:
            lengths.append(len(given))
            given = given[0]
        return tuple(lengths), stepped
    stepped = stepped or (first not in SPATIAL and any(kind in ATTENDING for kind in kinds))
    # Token ids need no list of their own at each step.
    return () if first == "embedding" and depth == 1 + stepped else None, stepped


def read_shaped(given: Any, shape: Shape | None, stepped: bool, loc: Location = ("inputs",)) -> Array:
    """`[step, sample, entry]`"""
    if shape is None:
        return read_inputs(given, stepped, loc)
    lead = ("sample", "step")[: 1 + stepped]
    depth, own = depth_of(given), (*["row"] * (len(shape) - 1), "column")[: len(shape)]
    array = read_array(given, loc, (*lead, *own)) if depth == len(lead) + len(shape) else None
    if array is None or array.shape[len(lead) :] != shape:
        found = spelled(array.shape[len(lead) :]) if array is not None else "?"
        key = "error.input_shape" if array is not None else "error.input_depth"
        raise InputError(
            loc, key, place=place(loc), found=found, depth=depth, wanted=len(lead) + len(shape), expected=spelled(shape)
        )
    enforce("samples", len(array), loc)
    enforce("steps", array.shape[1] if stepped else 1, loc)
    return step_first(np.reshape(array, (*array.shape[: len(lead)], prod(shape))), stepped)
