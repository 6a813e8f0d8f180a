"""The optimizers, with PyTorch's rules and defaults. Each finds a direction d, and a weight moves by −η·d."""

from collections.abc import Callable
from dataclasses import dataclass, field
from math import sqrt
from typing import Any

import numpy as np

from .arrays import Array, divide

Memory = dict[str, Array]
"""What an optimizer remembers of earlier gradients, by name. Each array has the gradient's shape and starts at 0."""


@dataclass(frozen=True)
class Optimizer:
    """A rule with its settings. `RULES` says which settings each rule reads."""

    name: str = "sgd"
    lr: float = 0.1
    momentum: float = 0.0
    alpha: float = 0.99
    betas: tuple[float, float] = (0.9, 0.999)
    eps: float = 1e-8
    nesterov: bool = False
    weight_decay: float = 0.0
    """λ · w joins the gradient after clipping or, if the rule is `decoupled`, the direction. Biases decay too."""

    @property
    def remembers(self) -> tuple[str, ...]:
        """The names in its `Memory`."""
        return RULES[self.name].remembers + (("velocity",) if self.momentum else ())


@dataclass(frozen=True)
class Method:
    """How a gradient becomes an update: add the penalties' gradient, clip the sum, and hand it to the optimizer."""

    optimizer: Optimizer = field(default_factory=Optimizer)
    l1: float = 0.0
    l2: float = 0.0
    """The penalties are l1 · Σ|w| + ½ · l2 · Σw², over matrices and not biases."""
    clip_norm: float | None = None


def blend(average: Array, new: Array, keep: float) -> Array:
    """A running average, in place: keep · average + (1 − keep) · new."""
    average *= keep
    average += (1 - keep) * new
    return average


def sgd(optimizer: Optimizer, g: Array, memory: Memory, count: int) -> Array:
    """d = g, or with momentum μ: v ← μv + g and d = v. Nesterov's looks ahead: d = g + μv."""
    if not optimizer.momentum:
        return g
    velocity = memory["velocity"]
    velocity *= optimizer.momentum
    velocity += g
    return g + optimizer.momentum * velocity if optimizer.nesterov else velocity


def rmsprop(optimizer: Optimizer, g: Array, memory: Memory, count: int) -> Array:
    """s ← αs + (1 − α)g², and d = g / (√s + ε)."""
    root = np.sqrt(blend(memory["square"], g * g, optimizer.alpha))
    root += optimizer.eps
    return divide(g, root, root)


def adam(optimizer: Optimizer, g: Array, memory: Memory, count: int) -> Array:
    """m ← β₁m + (1 − β₁)g and s ← β₂s + (1 − β₂)g². With m̂ = m / (1 − β₁ᵗ) and ŝ = s / (1 − β₂ᵗ), d = m̂ / (√ŝ + ε)."""
    first, second = optimizer.betas
    root = np.sqrt(blend(memory["square"], g * g, second))
    root /= sqrt(1 - second**count)
    root += optimizer.eps
    root *= 1 - first**count
    return divide(blend(memory["mean"], g, first), root, root)


@dataclass(frozen=True)
class Rule:
    direction: Callable[[Optimizer, Array, Memory, int], Array]
    """(optimizer, gradient, memory, t) → d, where t counts updates from 1. The memory is brought up to date."""
    defaults: dict[str, Any]
    """The settings that it reads, with PyTorch's values."""
    remembers: tuple[str, ...] = ()
    decoupled: bool = False


ADAM = {"lr": 1e-3, "betas": (0.9, 0.999), "eps": 1e-8}
RULES: dict[str, Rule] = {
    "sgd": Rule(sgd, {"lr": 1e-3, "momentum": 0.0, "nesterov": False, "weight_decay": 0.0}),
    "rmsprop": Rule(rmsprop, {"lr": 1e-2, "alpha": 0.99, "eps": 1e-8, "weight_decay": 0.0}, ("square",)),
    "adam": Rule(adam, ADAM | {"weight_decay": 0.0}, ("mean", "square")),
    "adamw": Rule(adam, ADAM | {"weight_decay": 1e-2}, ("mean", "square"), decoupled=True),
}
