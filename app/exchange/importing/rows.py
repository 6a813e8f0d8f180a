"""A loss that is given by name, or whose targets are laid out by sample and step with the classes last."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from ...document.arrays import listed, read_array
from ...document.document import NamedLoss
from ...engine.arrays import Array, Shape
from ...engine.losses import LOSSES
from ...messages import InputError
from .arithmetic import activated, softmax
from .losses import ENTROPY, Score, entrywise_loss, huber, logits_of
from .tensors import Tensor
from .terms import MixesSamples

CRITERIA = {
    "MSELoss": "squared_error",
    "L1Loss": "absolute_error",
    "BCELoss": "binary_cross_entropy",
    "BCEWithLogitsLoss": "binary_cross_entropy",
    "CrossEntropyLoss": "cross_entropy",
    "NLLLoss": "cross_entropy",
}
ENDS_IN = {"BCELoss": "Sigmoid", "NLLLoss": "LogSoftmax"}
"""The criteria that do not take logits, and what must come before each."""
FORMS = {"squared_error": "({0:3} - {1:2})^2", "absolute_error": huber(0, 1), "binary_cross_entropy": ENTROPY}


@dataclass(frozen=True)
class Criterion:
    loss: str
    reduction: str
    kind: str = ""
    """PyTorch's class, if it is one."""
    ignore_index: int = -100
    label_smoothing: float = 0.0


def criterion_of(loss: Any, reduction: str | None) -> Criterion | None:
    if isinstance(loss, str):
        return Criterion(NamedLoss.read({"loss": loss}).loss, reduction or "sum")
    kind = type(loss).__name__
    weighted = any(getattr(loss, option, None) is not None for option in ("weight", "pos_weight"))
    if kind not in CRITERIA or type(loss) is not getattr(torch.nn, kind) or weighted or loss.reduction == "none":
        return None
    options = {key: getattr(loss, key) for key in ("ignore_index", "label_smoothing") if hasattr(loss, key)}
    return Criterion(CRITERIA[kind], loss.reduction, kind, **options)


def is_one_hot(table: Any) -> bool:
    return bool(np.isin(table, (0, 1)).all() and np.all(table.sum(axis=-1) == 1))


def read_rows(given: Any, output: Shape, time: int | None, criterion: Criterion) -> Array:
    """Targets in the output's shape, NaN where there is none. Without the axis `time`, they are the last step's."""
    rows, shape, units = np.full(output, np.nan), output[:-1], output[-1]
    places = [rows] if time is None else [rows, np.moveaxis(rows, time, 0)[-1]]
    table = np.array(listed(given), dtype=object)
    whole = all(isinstance(entry, int | np.integer) and not isinstance(entry, bool) for entry in table.flat)
    classes = whole and criterion.loss == "cross_entropy"
    if classes and table.shape == shape == places[-1].shape and is_one_hot(table):
        raise InputError(("targets",), "torch.one_hot_or_classes", shape=list(shape), units=units)
    key = "torch.classes_need_loss" if whole and not classes and table.shape == shape else "torch.target_shape"
    mismatch = InputError(("targets",), key, found=list(table.shape), expected=list(output))

    def target(entry: Any) -> Any:
        row = listed(entry)
        if row is None or (classes and row == criterion.ignore_index):
            return np.nan
        if isinstance(row, int | float) and classes:
            if not 0 <= row < units:
                raise InputError(("targets",), "torch.class", found=row, last=units - 1)
            row = [float(unit == row) for unit in range(units)]
        found = read_array(row if isinstance(row, list) else [row], ("targets",), ("unit",))
        if len(found) != units:
            raise mismatch
        return (1 - criterion.label_smoothing) * found + criterion.label_smoothing / units

    ragged = any(entry is None or isinstance(entry, list) for entry in table.flat)
    for place in places:
        if table.shape == place.shape or (table.shape == place.shape[:-1] and (classes or ragged or units == 1)):
            for index in np.ndindex(place.shape[:-1]):
                place[index] = target(table[index])
            return rows
        if place.ndim == 3 and ragged and table.shape == place.shape[:1]:
            filled = [[None] * place.shape[1] if part is None else listed(part) for part in table]
            if all(isinstance(part, list) and len(part) == place.shape[1] for part in filled):
                return read_rows(filled, output, time, criterion)
    raise mismatch


class ByRows:
    """The loss for one layout of the output: as a `Score`, and in PyTorch for the check."""

    def __init__(self, out: Tensor, targets: Any, criterion: Criterion) -> None:
        if out.pooled or (out.batch and out.dropped is None and out.ndim != 2):
            raise MixesSamples
        self.criterion, self.needs = criterion, LOSSES[criterion.loss].after
        self.single = not out.term.shape
        shape = (*out.shape, 1) if self.single else out.shape
        sequence = len(out.term.shape) == 2 and (not out.batch or out.dropped is not None)
        self.rows = read_rows(targets, shape, int(out.dropped == 0) if sequence else None, criterion)
        self.squashed = out.term.form == f"{self.needs}({{0}})" and criterion.kind in ("", "BCELoss")
        logits = logits_of(out) if self.needs == "softmax" else None
        if criterion.kind in ENDS_IN and not (logits or self.squashed):
            raise InputError(("loss",), "torch.ends_in", loss=criterion.kind, needs=ENDS_IN[criterion.kind])
        y = out
        if self.needs and not self.squashed:
            y = softmax(logits or out, -1) if self.needs == "softmax" else activated("sigmoid", out)
        loss: Any = criterion.loss
        if criterion.kind and loss in FORMS:
            loss = entrywise_loss(FORMS[loss], criterion.reduction, y.term)
        rows = out.batch.sample_first(self.rows) if out.batch else self.rows[None]
        self.score = Score(y.term, loss, criterion.reduction, rows)

    def reference(self, out: Any, by_sample: bool) -> Any:
        """`by_sample` tells that a row is a sample's whole output, and not a vector of it."""
        name, counts = self.criterion.loss, ~np.isnan(self.rows[..., 0])
        y, target = out.reshape(self.rows.shape)[torch.tensor(counts)], torch.tensor(self.rows[counts])
        if self.needs == "softmax":
            each = -target * (y.log() if self.squashed else y.log_softmax(-1))
        elif self.needs:
            entropy = functional.binary_cross_entropy if self.squashed else functional.binary_cross_entropy_with_logits
            each = entropy(y, target, reduction="none")
        elif name == "weighted_sum":
            each = target * y
        else:
            each = (y - target).abs() if name == "absolute_error" else (y - target) ** 2 / (1 + name.startswith("half"))
        rows, mean = len(self.score.targets) if by_sample else len(y), self.criterion.reduction == "mean"
        if self.criterion.kind:
            return each.sum() / (1 if not mean else len(y) if self.needs == "softmax" else each.numel())
        return each.sum() / (each.numel() / rows if name == "mean_squared_error" else 1) / (rows if mean else 1)
