"""A document's inputs and targets, to and from the engine's `[step, sample, unit]` arrays."""

from typing import Any

import numpy as np

from ..engine.arrays import Array, Mask
from ..messages import InputError, Location
from .arrays import depth_of, is_list, listed, plain_array, read_array
from .limits import enforce
from .schema import place


def step_first(array: Array, recurrent: bool) -> Array:
    if not recurrent:
        return array[None]
    turned = np.ascontiguousarray(array.swapaxes(0, 1))
    turned.setflags(write=False)
    return turned


def read_inputs(given: Any, recurrent: bool, loc: Location = ("inputs",)) -> Array:
    axes = ("sample", "step", "feature") if recurrent else ("sample", "feature")
    depth = depth_of(given)
    if depth == 3 and not recurrent:
        raise InputError(loc, "error.steps_without_state", place=place(loc))
    if depth == 1 and recurrent and len(given):
        raise InputError(loc, "error.flat_sequence", place=place(loc))
    single = depth == len(axes) - 1 and len(given)
    array = read_array(given, loc, axes[1:])[None] if single else read_array(given, loc, axes)
    enforce("samples", len(array), loc)
    if recurrent:
        enforce("steps", array.shape[1], loc)
    enforce("units", array.shape[-1], loc)
    return step_first(array, recurrent)


def read_targets(
    given: Any, steps: int, samples: int, units: int, recurrent: bool, loc: Location
) -> tuple[Array, Mask | None]:
    """The targets with zeros in place of null, and where they were given, unless that is everywhere."""
    shape = (samples, steps, units) if recurrent else (samples, units)
    enforce("numbers", samples * steps * units, loc)
    array = plain_array(given, len(shape))
    if array is not None and array.shape == shape:
        array.setflags(write=False)
        return step_first(array, recurrent), None

    axes = ("sample", "step", "unit") if recurrent else ("sample", "unit")
    given = listed(given)
    if not is_list(given) or not given:
        read_array(given, loc, axes)
    if samples == 1 and is_one_sample(given, recurrent):
        given = [given]
    if len(given) != samples:
        raise InputError(loc, "error.target_samples", place=place(loc), found=len(given), expected=samples)

    sequences = [[None] * steps if sample is None else listed(sample) for sample in given] if recurrent else [given]
    for at, sequence in enumerate(sequences if recurrent else ()):
        if is_list(sequence) and len(sequence) != steps:
            raise InputError((*loc, at), "error.target_steps", sample=at + 1, found=len(sequence), expected=steps)
    rows = [row for sequence in sequences if is_list(sequence) for row in sequence]
    first = next((listed(row) for row in rows if row is not None), None)
    if first is not None and is_list(first) and len(first) != units:
        raise InputError(loc, "error.target_units", place=place(loc), found=len(first), expected=units)
    nothing = [0.0] * units
    filled = [[nothing if row is None else row for row in rows] if is_list(rows) else rows for rows in sequences]
    array = read_array(filled if recurrent else filled[0], loc, axes)
    scored = np.array([row is not None for row in rows]).reshape(samples, steps).T.copy()
    return step_first(array, recurrent), None if scored.all() else scored


def is_one_sample(targets: list[Any], recurrent: bool) -> bool:
    """Whether the outer list has been dropped. Nulls hide how deep the lists go, so a number has to tell."""
    if all(entry is None for entry in targets):
        return recurrent and len(targets) > 1
    first = listed(next(entry for entry in targets if entry is not None))
    if not is_list(first):
        return True
    return recurrent and any(entry is not None and not is_list(listed(entry)) for entry in first)


def write_samples(array: Array, scored: Mask | None, recurrent: bool) -> list[Any]:
    samples: list[Any] = array.swapaxes(0, 1).tolist()
    if scored is not None:
        for step, sample in np.argwhere(~scored):
            samples[sample][step] = None
    return samples if recurrent else [steps[0] for steps in samples]
