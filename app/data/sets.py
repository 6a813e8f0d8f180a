"""The built-in data sets. Each is drawn from a seed, so a short recipe stands for all of its numbers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.random import Generator

from ..engine.arrays import Array, Mask

Task = Literal["number", "two_classes", "classes"]

OUTPUTS: dict[Task, tuple[str, str]] = {
    "number": ("linear", "half_squared_error"),
    "two_classes": ("sigmoid", "binary_cross_entropy"),
    "classes": ("softmax", "cross_entropy"),
}
"""The last activation and the loss that suit each task."""


@dataclass(frozen=True)
class Samples:
    """Inputs and targets, laid out as a network's: `[step, sample, unit]`."""

    inputs: Array
    targets: Array
    scored: Mask | None = None

    def take(self, chosen: Any) -> "Samples":
        scored = None if self.scored is None else self.scored[:, chosen].copy()
        return Samples(self.inputs[:, chosen].copy(), self.targets[:, chosen].copy(), scored)

    def split(self, held_out: int) -> "tuple[Samples, Samples | None]":
        """The last `held_out` samples become the test set."""
        kept = self.inputs.shape[1] - held_out
        return self.take(slice(kept)), self.take(slice(kept, None)) if held_out else None


FEATURES: dict[str, Callable[[Array, Array], Array]] = {
    "x1_squared": lambda x1, x2: x1 * x1,
    "x2_squared": lambda x1, x2: x2 * x2,
    "product": lambda x1, x2: x1 * x2,
    "sin_x1": lambda x1, x2: np.sin(np.pi * x1),
    "sin_x2": lambda x1, x2: np.sin(np.pi * x2),
}
"""The inputs that can follow x₁ and x₂."""


def with_features(points: Array, features: Sequence[str]) -> Array:
    """`[…, 2]` points with the named features after their coordinates."""
    x1, x2 = points[..., 0], points[..., 1]
    return np.stack([x1, x2, *(FEATURES[name](x1, x2) for name in features)], axis=-1)


def one_hot(labels: Any, classes: int) -> Array:
    return np.asarray(np.asarray(labels)[..., None] == np.arange(classes), dtype=np.float64)


def scatter(random: Generator, x1: Array, x2: Array, labels: Any, noise: float, classes: int = 2) -> Samples:
    """Labelled points within about ±2, each moved by Gaussian noise."""
    points = np.column_stack([x1, x2]) + random.normal(0, noise, (len(x1), 2))
    return Samples(points[None], one_hot(labels, classes)[None, :, 1 if classes == 2 else 0 :])


def labels_for(random: Generator, size: int, classes: int = 2) -> Any:
    return random.permutation(np.arange(size) % classes)


def xor(random: Generator, size: int, noise: float) -> Samples:
    labels, side = labels_for(random, size), random.choice([-1, 1], size)
    x1, x2 = random.uniform(0.15, 1.9, (2, size))
    return scatter(random, side * x1, side * (1 - 2 * labels) * x2, labels, noise)


def circles(random: Generator, size: int, noise: float) -> Samples:
    labels, angle, spread = labels_for(random, size), random.uniform(0, 2 * np.pi, size), random.random(size)
    radius = np.where(labels, 0.9 * np.sqrt(spread), 1.35 + 0.55 * spread)
    return scatter(random, radius * np.cos(angle), radius * np.sin(angle), labels, noise)


def moons(random: Generator, size: int, noise: float) -> Samples:
    labels, angle = labels_for(random, size), random.uniform(0, np.pi, size)
    side = 1 - 2 * labels
    return scatter(random, side * (1.2 * np.cos(angle) - 0.6), side * (1.4 * np.sin(angle) - 0.35), labels, noise)


def spirals(random: Generator, size: int, noise: float) -> Samples:
    labels, along = labels_for(random, size), random.random(size) ** 0.7
    radius, angle = 0.15 + 1.8 * along, 3 * np.pi * along + np.pi * labels
    return scatter(random, radius * np.cos(angle), radius * np.sin(angle), labels, noise)


def blobs(random: Generator, size: int, noise: float) -> Samples:
    labels = labels_for(random, size, 3)
    angle, (x1, x2) = 2 * np.pi * labels / 3, random.normal(0, 0.33, (2, size))
    return scatter(random, x1 + 1.15 * np.sin(angle), x2 + 1.15 * np.cos(angle), labels, noise, 3)


def curve(random: Generator, size: int, noise: float) -> Samples:
    x = random.uniform(-2, 2, (1, size, 1))
    return Samples(x, np.sin(2.5 * x) + 0.3 * x + random.normal(0, noise, x.shape))


def sine(random: Generator, size: int, noise: float, steps: int) -> Samples:
    """Each wave has its own phase and period, so one value alone does not tell the next."""
    phase, speed = random.uniform(0, 2 * np.pi, size), random.uniform(0.4, 0.8, size)
    wave = np.sin(phase + speed * np.arange(steps + 1)[:, None])[..., None]
    return Samples(wave[:-1] + random.normal(0, noise, wave[1:].shape), wave[1:])


def echo(random: Generator, size: int, noise: float, steps: int, delay: int) -> Samples:
    """Whether the input `delay` steps ago was +1 rather than −1. The first steps have no target."""
    bits = random.integers(0, 2, (steps, size, 1))
    targets, scored = np.zeros(bits.shape), np.zeros((steps, size), dtype=bool)
    targets[delay:], scored[delay:] = bits[:-delay], True
    return Samples(2 * bits - 1 + random.normal(0, noise, bits.shape), targets, scored)


def parity(random: Generator, size: int, noise: float, steps: int) -> Samples:
    """Whether the ones so far are odd in number."""
    bits = random.integers(0, 2, (steps, size, 1))
    return Samples(bits + random.normal(0, noise, bits.shape), (bits.cumsum(axis=0) % 2).astype(np.float64))


SIDE = 8
FIGURES = ("□", "+", "×")
TOKENS = tuple("abcde")


def figure(kind: int, side: int) -> Mask:
    rows, columns = np.abs(np.indices((side, side)) - side // 2)
    return np.asarray([np.maximum(rows, columns) == side // 2, np.minimum(rows, columns) == 0, rows == columns][kind])


def shapes(random: Generator, size: int, noise: float) -> Samples:
    """One of `FIGURES`, 3 or 5 pixels wide, anywhere in an image."""
    labels, images = labels_for(random, size, len(FIGURES)), np.zeros((size, SIDE, SIDE))
    for image, label, side in zip(images, labels, random.choice([3, 5], size), strict=True):
        top, left = random.integers(0, SIDE - side + 1, 2)
        image[top : top + side, left : left + side] = figure(label, side)
    images += random.normal(0, noise, images.shape)
    return Samples(images[None, :, None], one_hot(labels, len(FIGURES))[None])


def reverse(random: Generator, size: int, steps: int) -> Samples:
    """The ids of some `TOKENS`, which are to be given back in the opposite order."""
    ids = random.integers(0, len(TOKENS), (steps, size))
    return Samples(ids.astype(np.float64), one_hot(ids[::-1], len(TOKENS)))


def vocabulary_of(text: str) -> list[str]:
    return sorted(set(text))


def next_character(random: Generator, size: int, steps: int, text: str, part: slice = slice(None)) -> Samples:
    """Up to `size` windows spread evenly over a part of the text, in its order."""
    codes = {character: code for code, character in enumerate(vocabulary_of(text))}
    text = text[part]
    places = len(text) - steps
    starts = np.linspace(0, places - 1, min(size, places)).round().astype(int)
    windows = np.array([codes[character] for character in text])[starts + np.arange(steps + 1)[:, None]]
    rows = one_hot(windows, len(codes))
    return Samples(rows[:-1], rows[1:])


@dataclass(frozen=True)
class DataSet:
    draw: Callable[..., Samples]
    task: Task
    defaults: dict[str, Any]
    """The settings that `draw` takes, with their default values. A set that takes `steps` is one of sequences."""
    test_share: float = 0.3
    planar: bool = False
    """Whether its inputs are points in a plane, which `FEATURES` can follow."""
    input_shape: tuple[int, ...] | None = None
    """Of one input, unless that is a vector."""
    names: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """Its `classes` or its `vocabulary`."""


TEXT = "values flow forward. gradients flow back. each weight takes a small step down. then values flow forward again. "

DATA_SETS: dict[str, DataSet] = {
    "xor": DataSet(xor, "two_classes", {"size": 300, "noise": 0.05}, planar=True),
    "circles": DataSet(circles, "two_classes", {"size": 300, "noise": 0.05}, planar=True),
    "moons": DataSet(moons, "two_classes", {"size": 300, "noise": 0.15}, planar=True),
    "spirals": DataSet(spirals, "two_classes", {"size": 400, "noise": 0.05}, planar=True),
    "blobs": DataSet(blobs, "classes", {"size": 300, "noise": 0.1}, planar=True),
    "curve": DataSet(curve, "number", {"size": 150, "noise": 0.1}),
    "sine": DataSet(sine, "number", {"size": 100, "noise": 0.0, "steps": 16}),
    "echo": DataSet(echo, "two_classes", {"size": 200, "noise": 0.0, "steps": 12, "delay": 5}),
    "parity": DataSet(parity, "two_classes", {"size": 150, "noise": 0.0, "steps": 8}),
    "text": DataSet(next_character, "classes", {"size": 40, "steps": 20, "text": TEXT}, test_share=0.0),
    "shapes": DataSet(
        shapes, "classes", {"size": 300, "noise": 0.0}, input_shape=(1, SIDE, SIDE), names={"classes": FIGURES}
    ),
    "reverse": DataSet(reverse, "classes", {"size": 200, "steps": 5}, input_shape=(), names={"vocabulary": TOKENS}),
}
