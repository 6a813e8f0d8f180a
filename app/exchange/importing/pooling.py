"""Finds out how a loss of the user's own pools its samples.

In the exported graph, the 1/m of a mean is a number like any other. Only another batch size tells them apart.
"""

import warnings
from collections.abc import Callable
from math import isclose
from typing import Any

import torch

from ...messages import InputError
from .capture import Wrapped, run_eagerly
from .tensors import Batch


def pooling_of(make: Callable[[], Wrapped], loss: float, data: list[tuple[Any, Batch | None]]) -> str | None:
    """`mean` if the batch taken twice has the same loss, `sum` if it has double, and otherwise None."""
    if not loss or not all(batch and batch.outer == 1 for _, batch in data):
        return None
    doubled = [torch.cat([one, one], batch.axis) for one, batch in data if batch]
    try:
        # The axes are only a guess, and a model may have its batch size built in.
        with warnings.catch_warnings(record=True):
            twice = float(run_eagerly(make(), *doubled).detach())
    except InputError:
        return None
    return "mean" if isclose(twice, loss) else "sum" if isclose(twice, 2 * loss) else None
