"""Seeded documents of a given size."""

from itertools import count
from typing import Any

import numpy as np

import backpath

SEEDS = count()


def with_data(layers: list[dict[str, Any]], rows: tuple[int, ...], features: int) -> dict[str, Any]:
    """Each call gives other weights and data."""
    seed = next(SEEDS)
    random = np.random.default_rng(seed)
    inputs, targets = random.normal(size=(*rows, features)), random.uniform(size=(*rows, layers[-1]["units"]))
    return {"layers": layers, "inputs": inputs, "targets": targets, "seed": seed}


def dense(sizes: list[int], samples: int = 1, activation: str = "tanh") -> dict[str, Any]:
    return with_data([{"units": units, "activation": activation} for units in sizes[1:]], (samples,), sizes[0])


def recurrent(kind: str, units: int, steps: int, samples: int = 1) -> dict[str, Any]:
    """Four features, one recurrent layer, and two linear outputs with a loss at every step."""
    return with_data([{"type": kind, "units": units}, {"units": 2}], (samples, steps), 4)


def written(document: dict[str, Any]) -> dict[str, Any]:
    """With every weight written out, as the page sends it."""
    return backpath.dump(backpath.load(document))
