"""Seeded starting weights."""

from collections.abc import Callable
from math import sqrt

import numpy as np

from .arrays import Array


def xavier(random: np.random.Generator, rows: int, columns: int) -> Array:
    bound = sqrt(6 / (rows + columns))
    return random.uniform(-bound, bound, (rows, columns))


def he(random: np.random.Generator, rows: int, columns: int) -> Array:
    return random.normal(0, sqrt(2 / columns), (rows, columns))


def orthogonal(random: np.random.Generator, rows: int, columns: int) -> Array:
    q, r = np.linalg.qr(random.normal(size=(max(rows, columns), min(rows, columns))))
    q *= np.sign(np.diag(r))
    return np.ascontiguousarray(q if rows >= columns else q.T)


INITIALISATIONS: dict[str, Callable[[np.random.Generator, int, int], Array]] = {
    "xavier": xavier,
    "he": he,
    "orthogonal": orthogonal,
    "uniform": lambda random, rows, columns: random.uniform(-0.5, 0.5, (rows, columns)),
    "normal": lambda random, rows, columns: random.normal(size=(rows, columns)),
    "zeros": lambda random, rows, columns: np.zeros((rows, columns)),
}
"""Each draws one matrix. Biases start at 0."""
