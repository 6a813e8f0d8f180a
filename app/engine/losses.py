"""The built-in losses, as equations for one sample at one step: C from the output `y` and its `target`."""

from dataclasses import dataclass
from math import inf


@dataclass(frozen=True)
class Loss:
    text: str
    """It may call the shares of a loss in `scalars.py`, which are explained in one piece."""
    spelled: str
    """The same as a user would type it."""
    after: str | None = None
    """The activation that this loss must follow. It is computed from z, where it cannot overflow."""
    targets: tuple[float, float] = (-inf, inf)
    """The range in which a target means something."""


LOSSES: dict[str, Loss] = {
    "half_squared_error": Loss("C = sum(half_squared_error(y, target))", "C = sum((y - target)^2) / 2"),
    "squared_error": Loss("C = sum(squared_error(y, target))", "C = sum((y - target)^2)"),
    "mean_squared_error": Loss("C = mean(squared_error(y, target))", "C = mean((y - target)^2)"),
    "absolute_error": Loss("C = sum(absolute_error(y, target))", "C = sum(abs(y - target))"),
    "binary_cross_entropy": Loss(
        "C = sum(binary_cross_entropy(y, target))",
        "C = -sum(target * log(y) + (1 - target) * log(1 - y))",
        "sigmoid",
        (0, 1),
    ),
    "cross_entropy": Loss("C = sum(cross_entropy(y, target))", "C = -sum(target * log(y))", "softmax", (0, inf)),
    "weighted_sum": Loss("C = sum(target * y)", "C = sum(target * y)"),
}
