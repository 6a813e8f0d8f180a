"""The functions that depend on more than one sample's numbers: batch statistics, dropout, masks and positions."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..structures import Fold, Given, Node
from .builder import Builder, truth
from .mistakes import Mistake, enforce, spelled


def over_batch(name: str) -> Callable[..., Node]:
    def fold(build: Builder, a: Any, axis: Any = (), *, running: Any = None, momentum: Any = 0.1) -> Node:
        """Over every sample and step, and these axes too. `running` follows it, and takes its place in evaluation."""
        a = build.node(a)
        if a.rows == "shared" or build.layer == "loss":
            raise Mistake("no_batch")
        axes = sorted(build.axes(axis, a.shape))
        shape = tuple(size for at, size in enumerate(a.shape) if at not in axes)
        if running is not None:
            if not isinstance(running, Node) or running.role != "buffer" or running.shape != shape:
                raise Mistake("running", shape=spelled(shape))
            if type(momentum) is not float or not 0 <= momentum <= 1:
                raise Mistake("momentum")
            if not build.training:
                return running
        found = build.add(Fold(name, (0, *(at + 1 for at in axes))), [a], shape, "shared")
        build.followed += [] if running is None else [(running, found, momentum)]
        return found

    return fold


def dropout_mask(build: Builder, a: Any, p: Any = 0.5) -> Node:
    """0 with the probability p, and otherwise 1 / (1 − p). In evaluation it is 1."""
    a, share = build.node(a), build.known.get(p) if isinstance(p, Node) else p
    if type(share) is not float or not 0 <= share <= 1:
        raise Mistake("probability")
    return build.add(Given("mask", drop=share if build.training else 0.0), (), a.shape, a.rows)


def dropout(build: Builder, input: Any, p: Any = 0.5, training: Any = True) -> Node:
    a = build.node(input)
    return build.apply("multiply", a, dropout_mask(build, a, p if truth(training, "training") else 0.0))


def causal(build: Builder, scores: Any) -> Node:
    """−∞ wherever a token would see a later one."""
    scores = build.node(scores)
    rows, columns = scores.shape[build.axis(-2, scores.shape) :]
    enforce("entries", build.entries + scores.size)
    return build.apply("where", build.constant(np.tri(rows, columns)), scores, -np.inf)


def sinusoids(build: Builder, count: Any, width: Any) -> Node:
    """The positions of Vaswani et al. (2017): sines in the even columns and cosines in the odd."""
    rows, columns = max(0, build.whole(count)), max(0, build.whole(width))
    enforce("entries", build.entries + max(1, rows) * max(1, columns))
    column = np.arange(columns)
    angles = np.arange(rows)[:, None] / 10_000 ** (column // 2 * 2 / max(1, columns))
    return build.constant(np.where(column % 2, np.cos(angles), np.sin(angles)))


FUNCTIONS: dict[str, Callable[..., Node]] = {
    "batch_mean": over_batch("mean"),
    "batch_var": over_batch("var"),
    "dropout": dropout,
    "dropout_mask": dropout_mask,
    "causal": causal,
    "sinusoids": sinusoids,
}
