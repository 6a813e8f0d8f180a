"""Targets as a loss takes them: like the output, as class indices, or in whatever width a typed loss reads."""

from typing import Any

import numpy as np

from ..engine.arrays import Array, Mask, Shape
from ..engine.language.cell import Cell
from ..engine.language.mistakes import spelled
from ..engine.losses import LOSSES
from ..engine.structures import Node
from ..messages import InputError, Location, message
from .arrays import depth_of, is_list, listed, position
from .equations import read_numbers
from .samples import read_targets
from .schema import place

Targets = tuple[Array, Mask | None, Shape]
"""`[step, sample, unit]`, where they are given, and the shape of one."""


def read_targets_for(given: Any, output: Node, loss: str | Cell, steps: int, samples: int, loc: Location) -> Targets:
    stepped = output.rows == "step"

    def read(rows: Any, width: int) -> tuple[Array, Mask | None]:
        return read_targets(rows, steps if stepped else 1, samples, width, stepped, loc)

    typed = isinstance(loss, Cell)
    if len(output.shape) > 1 and loss == "cross_entropy" and depth_of(given) == stepped + len(output.shape):
        # A class for each row of the output.
        classes, scored = read(flattened(given, 1 + stepped, output.shape[:-1], loc), output.size // output.shape[-1])
        return one_hot(classes, scored, output, loc), scored, output.shape
    if len(output.shape) > 1 and (not typed or depth_of(given) > 2 + stepped):
        return *read(flattened(given, 1 + stepped, output.shape, loc), output.size), output.shape
    try:
        return *read(given, output.size), (output.size,)
    except InputError as error:
        if not typed and (loss != "cross_entropy" or output.size == 1):
            raise
        # One number a target, in a list or bare, or for a typed loss any other width.
        width = last_length(given) if typed else 1
        for rows, wide in ((given, width), (each_in_a_list(given), 1), ([each_in_a_list(given)], 1)):
            try:
                targets, scored = read(rows, wide)
            except InputError:
                continue
            return (
                (targets, scored, (wide,)) if typed else (one_hot(targets, scored, output, loc), scored, output.shape)
            )
        raise error from None


def flattened(given: Any, depth: int, shape: Shape, loc: Location) -> Any:
    """Each target that is an array, as one list."""
    if given is None:
        return None
    if depth:
        rows = listed(given)
        return [flattened(row, depth - 1, shape, (*loc, at)) for at, row in enumerate(rows)] if is_list(rows) else rows
    array = read_numbers(given, loc)
    if array.shape != shape:
        key = "error.target_shape_flat" if array.ndim < 2 <= len(shape) else "error.target_shape"
        raise InputError(loc, key, place=place(loc), found=spelled(array.shape), expected=spelled(shape))
    return array.ravel().tolist()


def last_length(given: Any) -> int:
    """The length of the first innermost list."""
    length = 1
    for _ in range(4):
        if not is_list(given := listed(given)) or not given:
            break
        length, given = len(given), next((entry for entry in given if entry is not None), None)
    return length


def each_in_a_list(given: Any, depth: int = 3) -> Any:
    given = listed(given)
    if is_list(given) and depth:
        return [each_in_a_list(entry, depth - 1) for entry in given]
    return None if given is None else [given]


def first_of(wrong: Mask, output: Node, loc: Location) -> tuple[tuple[int, ...], Location, Any]:
    """The first entry that is marked: where the engine has it, where the document does, and that in words."""
    sample, step, unit = np.argwhere(wrong.swapaxes(0, 1))[0].tolist()
    index = (sample, step) if output.rows == "step" else (sample,)
    return (step, sample, unit), (*loc, *index), position(loc, ("sample", "step"), index)


def one_hot(classes: Array, scored: Mask | None, output: Node, loc: Location) -> Array:
    wrong = (classes != np.floor(classes)) | (classes < 0) | (classes >= output.shape[-1])
    if wrong.any():
        at, path, where = first_of(wrong, output, loc)
        raise InputError(path, "error.class", place=where, found=f"{classes[at]:g}", last=output.shape[-1] - 1)
    found: Array = (
        (classes[..., None] == np.arange(output.shape[-1])).astype(np.float64).reshape(*classes.shape[:2], -1)
    )
    if scored is not None:
        found[~scored] = 0
    found.setflags(write=False)
    return found


def outside_domain(targets: Array, loss: str | Cell, output: Node, loc: Location) -> InputError | None:
    """The error for the first target that the loss is not defined for, with what probably went wrong."""
    if not isinstance(loss, str) or not LOSSES[loss].after:
        return None
    low, high = LOSSES[loss].targets
    if targets.min() >= low and targets.max() <= high:
        return None
    at, path, where = first_of((targets < low) | (targets > high), output, loc)
    whole = bool((targets == np.floor(targets)).all())
    cause = (
        "signs" if whole and np.abs(targets).max() == 1 else "classes" if whole and targets.min() >= 0 else "numbers"
    )
    found, name = f"{targets[at]:g}".replace("-", "−"), message(f"loss.{loss}")
    return InputError(
        path,
        f"error.target_range.{loss}",
        place=where,
        found=found,
        loss=name,
        cause=message(f"error.target_cause.{cause}"),
    )
