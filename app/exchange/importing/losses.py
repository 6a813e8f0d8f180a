"""PyTorch's losses: written out for one sample and, where they can be, as the loss of each row of the output."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...engine.arrays import Array
from .arithmetic import Rule, activated, add, divide, multiply, scaled, softmax
from .arranging import one_hot
from .tensors import Tensor, along, fold, move, pointwise
from .terms import PRODUCT, SUM, MixesSamples, Term, Written, reshaped, unshaped

REDUCTIONS = (None, "mean", "sum")


@dataclass(frozen=True)
class Score:
    """A loss that is the same for each row of `output`."""

    output: Term
    loss: Any
    """As a document has it."""
    reduction: str
    targets: Array
    """`[sample, *output.shape]`, and NaN in a row without a loss."""
    by_vector: bool = False
    """Whether it is right only if each row is a vector."""


@dataclass(frozen=True, eq=False)
class Scored(Tensor):
    score: Score | None = None


def reduced(each: Tensor, reduction: int) -> Tensor:
    return fold(name, each) if (name := REDUCTIONS[reduction]) else each


def scored(total: Tensor, score: Score) -> Tensor:
    return Scored(total.term, total.shape, total.batch, total.pooled, score)


def given_targets(target: Tensor) -> Array | None:
    return found.array if (found := unshaped(target.term)).kind == "target" else None


ENTROPY = "-({1:2} * log({0}) + (1 - {1:2}) * log(1 - {0:2}))"
BUILT_IN = {
    ("({0:3} - {1:2})^2", "sum"): "squared_error",
    ("({0:3} - {1:2})^2", "mean"): "mean_squared_error",
    ("abs({0:3} - {1:2})", "sum"): "absolute_error",
    (ENTROPY, "sum"): "binary_cross_entropy",
}


def entrywise_loss(form: str, reduction: str, output: Term) -> Any:
    name = BUILT_IN.get((form, reduction)) or (BUILT_IN.get((form, "sum")) if output.shape[-1:] == (1,) else None)
    if name and (form != ENTROPY or output.form == "sigmoid({0})"):
        return name
    return {"equations": f"C = {reduction}({form.format(Written('y'), Written('target'))})"}


def entrywise(form: str, y: Tensor, target: Tensor, reduction: int, weight: Tensor | None = None) -> Tensor:
    each = pointwise(form, y, target, level=SUM)
    total = reduced(multiply(weight, each) if weight else each, reduction)
    if weight or (targets := given_targets(target)) is None or not reduction or y.shape != target.shape:
        return total
    output, how = unshaped(y.term), str(REDUCTIONS[reduction])
    rows = targets.reshape(-1, *output.shape)
    return scored(total, Score(output, entrywise_loss(form, how, output), how, rows, output.shape[-1:] == (1,)))


def with_logits(a: Tensor, target: Tensor, weight: Any, pos_weight: Any, reduction: int) -> Tensor:
    inner = Tensor(unshaped(a.term), unshaped(a.term).shape)
    p = activated("sigmoid", inner).term
    y = Tensor(reshaped(p, a.term.shape), a.shape, a.batch)
    if not pos_weight:
        return entrywise(ENTROPY, y, target, reduction, weight)
    each = pointwise(ENTROPY.replace("-({1:2}", "-({2:2} * {1:1}"), y, target, pos_weight, level=PRODUCT)
    return reduced(multiply(weight, each) if weight else each, reduction)


def huber(delta: float, over: float) -> str:
    gap = "abs({0:3} - {1:2})"
    if not delta:
        return gap
    found = f"where({gap} < {delta!r}, ({{0:3}} - {{1:2}})^2 / 2, {delta!r} * ({gap} - {delta / 2!r}))"
    return found if over == 1 else f"{found} / {over!r}"


def entropy(
    logs: Tensor, logits: Tensor | None, target: Tensor, weight: Any, reduction: int, ignored: int, smoothing: float
) -> Tensor:
    """The classes are along the last axis, of `target` too if it has one for them."""
    classes, indices, targets = logs.shape[-1], target.ndim < logs.ndim, given_targets(target)
    shares = one_hot(target, classes) if indices else target
    ignores = indices and (targets is None or bool((targets == ignored).any()))
    if ignores:
        shares = multiply(shares, np.arange(classes) != ignored) if 0 <= ignored < classes else shares
    counted = fold("sum", multiply(shares, weight) if weight else shares, -1)
    if smoothing:
        even = multiply(fold("sum", shares, -1, True), smoothing / classes) if ignores else smoothing / classes
        shares = add(scaled(shares, 1 - smoothing), even)
    each = pointwise("-{0:1}", fold("sum", multiply(multiply(shares, weight) if weight else shares, logs), -1), level=2)
    score = None
    if logits and targets is not None and reduction and not weight:
        rows = targets.reshape(-1, *logits.term.shape[: -1 if indices else None])
        if indices:
            rows = np.where((rows == ignored)[..., None], np.nan, rows[..., None] == np.arange(classes))
        rows = (1 - smoothing) * rows + smoothing / classes
        score = Score(softmax(logits, -1).term, "cross_entropy", str(REDUCTIONS[reduction]), rows, True)
    if REDUCTIONS[reduction] != "mean" or not indices or not (weight or ignores):
        total = reduced(each, reduction)
    elif not each.batch:
        total = divide(fold("sum", each), fold("sum", counted))
    elif score:
        # How many targets count depends on the whole batch, which only the built-in loss can tell.
        total = Tensor(Term("", (logs.term, target.term), (), kind="mixes"), (), None, "mean")
    else:
        raise MixesSamples
    return scored(total, score) if score else total


def classes_last(a: Tensor) -> Tensor:
    return move(a, 1, -1) if a.ndim > 2 else a


def cross_entropy(
    a: Tensor, target: Tensor, weight: Any, reduction: int, ignore_index: int, label_smoothing: float
) -> Tensor:
    logits, target = classes_last(a), classes_last(target) if target.ndim == a.ndim else target
    return entropy(along("log_softmax", logits, -1), logits, target, weight, reduction, ignore_index, label_smoothing)


def logits_of(logs: Tensor) -> Tensor | None:
    """What a tensor is the log_softmax of."""
    term = unshaped(logs.term)
    if term.form != "log_softmax({0})" or term.shape[-1] != logs.shape[-1]:
        return None
    return Tensor(reshaped(term.args[0], logs.term.shape), logs.shape, logs.batch)


def nll(a: Tensor, target: Tensor, weight: Any, reduction: int, ignore_index: int) -> Tensor:
    logs = classes_last(a)
    return entropy(logs, logits_of(logs), target, weight, reduction, ignore_index, 0)


def kl_div(a: Tensor, target: Tensor, reduction: int, log_target: bool) -> Tensor:
    form = "exp({1}) * ({1:3} - {0:2})" if log_target else "{1:2} * (log(where({1:3} > 0, {1}, 1)) - {0:2})"
    return entrywise(form, a, target, reduction)


RULES: dict[str, Rule] = {
    "mse_loss": lambda a, target, reduction: entrywise("({0:3} - {1:2})^2", a, target, reduction),
    "l1_loss": lambda a, target, reduction: entrywise(huber(0, 1), a, target, reduction),
    "huber_loss": lambda a, target, reduction, delta: entrywise(huber(delta, 1), a, target, reduction),
    "smooth_l1_loss": lambda a, target, reduction, beta: entrywise(huber(beta, beta), a, target, reduction),
    "binary_cross_entropy": lambda a, target, weight, reduction: entrywise(ENTROPY, a, target, reduction, weight),
    "binary_cross_entropy_with_logits": with_logits,
    "cross_entropy_loss": cross_entropy,
    **dict.fromkeys(("nll_loss", "nll_loss_nd"), nll),
    "kl_div": kl_div,
}
