"""Norms that stay true where squares would not: a gradient of 1e-300 is not 0, and one of 1e300 is not ∞."""

import numpy as np

from .arrays import Array, divide

LIFT = 2.0**600
"""A power of two, so that scaling by it is exact. It brings any number whose square is out of range into range."""
LEAST_SQUARE = 1e-280


def row_norms(rows: Array) -> Array:
    """The Euclidean norm of each row of a matrix. A row in which anything has overflowed gives ∞ or NaN."""
    if rows.shape[1] == 1:
        return np.abs(rows[:, 0])
    squares: Array = np.einsum("ij,ij->i", rows, rows)
    if squares.min() > LEAST_SQUARE and squares.max() < np.inf:
        return np.sqrt(squares)
    lift = np.where(squares <= LEAST_SQUARE, LIFT, np.where(squares < np.inf, 1.0, 1 / LIFT))
    lifted = rows * lift[:, None]
    squares = np.einsum("ij,ij->i", lifted, lifted)
    return divide(np.sqrt(squares), lift)


def norm(array: Array) -> float:
    """The Frobenius norm; ∞ if anything in the array has overflowed."""
    return float(overflowed(row_norms(array.reshape(1, -1)))[0])


def spectral_norms(matrices: Array) -> Array:
    """The most that each of `[matrix, row, column]` can stretch a vector: its largest singular value."""
    largest = overflowed(np.abs(matrices).max(axis=(1, 2)))
    usable = (largest > 0) & (largest < np.inf)
    scaled = matrices[usable] / largest[usable, None, None]
    largest[usable] *= np.sqrt(np.linalg.eigvalsh(scaled @ scaled.mT)[:, -1])
    return largest


def spectral_radius(matrix: Array) -> float:
    """The largest modulus of an eigenvalue: the rate at which the matrix's powers grow in the long run."""
    return float(np.abs(np.linalg.eigvals(matrix)).max())


def overflowed(array: Array) -> Array:
    """Turn NaN into ∞, in place. From finite weights and inputs, NaN arises only as ∞ − ∞ or 0 · ∞."""
    np.copyto(array, np.inf, where=np.isnan(array))
    return array
