"""Makes a network from PyTorch modules, with the data and the loss laid out as PyTorch would take them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..document.arrays import depth_of, listed, read_array
from ..document.document import Document, read_document
from ..engine.losses import LOSSES
from ..engine.network import Network
from ..messages import InputError
from .torch_modules import (
    GATES,
    LOG_SOFTMAX,
    apply_activation,
    flattened,
    is_batch_first,
    kind_of,
    read_layers,
    refusal,
    refuse_option,
)

CRITERIA = {
    "MSELoss": "squared_error",
    "L1Loss": "absolute_error",
    "BCELoss": "binary_cross_entropy",
    "BCEWithLogitsLoss": "binary_cross_entropy",
    "CrossEntropyLoss": "cross_entropy",
    "NLLLoss": "cross_entropy",
}
ENDS_IN = {"BCELoss": ("sigmoid", "Sigmoid"), "NLLLoss": (LOG_SOFTMAX, "LogSoftmax")}
"""The criteria that do not take logits, and what must come before each."""


@dataclass(frozen=True)
class Criterion:
    loss: str
    reduction: str
    takes_logits: bool = False
    """Whether it applies its sigmoid or softmax even to an output that has been through one."""
    ignore_index: int = -100
    label_smoothing: float = 0.0


def from_torch(
    modules: Any,
    inputs: Any,
    targets: Any = None,
    loss: Any = "half_squared_error",
    reduction: str | None = None,
    **keys: Any,
) -> Network:
    """The network that an `nn.Sequential`, a list of modules or one module computes.

    `loss` is one of Backpath's names, or a criterion such as `nn.CrossEntropyLoss()`, which brings its own reduction.
    `keys` are further keys of the document, such as `title` and `truncation`.
    """
    found = list(flattened(modules))
    if found and kind_of(found[0][1]) == "Flatten":
        inputs, found = np.reshape(listed(inputs), (len(inputs), -1)), found[1:]
    recurrent = any(kind_of(module) in GATES for _, module in found)
    batch_first = is_batch_first(found)
    axes: tuple[str, ...] = ("sample",) if not recurrent else ("sample", "step") if batch_first else ("step", "sample")
    if depth_of(inputs) == len(axes):
        axes = tuple(axis for axis in axes if axis != "sample")
    # A module that cannot be represented is the first thing to say, whatever the shape of its inputs.
    first = listed(inputs)
    for _ in range(depth_of(inputs) - 1):
        first = listed(first[0])
    layers = read_layers(found, (*[1] * (depth_of(inputs) - 1), int(np.size(first))))
    if not layers:
        raise InputError(("modules",), "torch.no_layers")
    x = read_array(inputs, ("inputs",), (*axes, "feature"))

    criterion = read_criterion(loss, reduction, layers[-1])
    end_in_probabilities(layers, criterion)
    document = {"layers": layers, "inputs": sample_first(x, axes), "loss": criterion.loss}
    if targets is not None:
        rows = read_rows(targets, x.shape[:-1], axes, layers[-1]["units"], criterion)
        document["targets"] = sample_first(rows, axes).tolist()
    return read_document(document | {"reduction": criterion.reduction} | keys)


def sample_first(array: Any, axes: tuple[str, ...]) -> Any:
    return array[None] if "sample" not in axes else array.swapaxes(0, axes.index("sample"))


def read_criterion(loss: Any, reduction: str | None, last: dict[str, Any]) -> Criterion:
    if isinstance(loss, str):
        name = Document.read({"layers": [{}], "inputs": [], "loss": loss}).loss
        return Criterion(name, reduction or "sum")
    kind, loc = kind_of(loss), ("loss",)
    if kind not in CRITERIA:
        raise refusal(loc, loss, "module", known=", ".join(CRITERIA))
    for option in ("weight", "pos_weight"):
        if getattr(loss, option, None) is not None:
            raise refuse_option(loc, loss, option, None)
    if loss.reduction not in ([reduction] if reduction else ["sum", "mean"]):
        raise refuse_option(loc, loss, "reduction", repr(reduction) if reduction else "'sum' / 'mean'")
    if kind in ENDS_IN and last.get("activation") != ENDS_IN[kind][0]:
        raise refusal(loc, loss, "ends_in", needs=ENDS_IN[kind][1])
    name = CRITERIA[kind]
    # These criteria average over the outputs as well as over the samples.
    if loss.reduction == "mean" and kind == "MSELoss":
        name = "mean_squared_error"
    elif loss.reduction == "mean" and name != "cross_entropy" and last["units"] > 1:
        raise refusal(loc, loss, "mean_over_outputs", units=last["units"])
    options = {key: getattr(loss, key) for key in ("ignore_index", "label_smoothing") if hasattr(loss, key)}
    return Criterion(name, loss.reduction, kind not in ENDS_IN, **options)


def end_in_probabilities(layers: list[dict[str, Any]], criterion: Criterion) -> None:
    """PyTorch keeps a classifier's last sigmoid or softmax inside the loss; here it is the last layer's activation."""
    needs, has = LOSSES[criterion.loss].after, layers[-1].get("activation")
    if has == LOG_SOFTMAX:
        if needs != "softmax":
            raise InputError(("loss",), "torch.log_softmax")
        layers[-1]["activation"] = needs
    elif needs and (has != needs or criterion.takes_logits):
        apply_activation(layers, needs, layers[-1]["units"])


def is_one_hot(table: Any) -> bool:
    return bool(np.isin(table, (0, 1)).all() and np.all(table.sum(axis=-1) == 1))


def read_rows(given: Any, shape: tuple[int, ...], axes: tuple[str, ...], units: int, criterion: Criterion) -> Any:
    """An array over `axes` of one target each, or None. Targets without a step axis are those of the last step."""
    rows = np.empty(shape, dtype=object)
    places = [rows]
    if "step" in axes:
        places.append(np.moveaxis(rows, axes.index("step"), 0)[-1, ...])
    table = np.array(listed(given), dtype=object)
    whole = all(isinstance(entry, int | np.integer) and not isinstance(entry, bool) for entry in table.flat)
    classes = whole and criterion.loss == "cross_entropy"
    if classes and table.shape == shape == (*places[-1].shape, units) and is_one_hot(table):
        raise InputError(("targets",), "torch.one_hot_or_classes", shape=list(shape), units=units)

    def target(entry: Any) -> Any:
        row = listed(entry)
        if isinstance(row, int | float) and classes:
            if row != criterion.ignore_index and not 0 <= row < units:
                raise InputError(("targets",), "torch.class", found=row, last=units - 1)
            row = None if row == criterion.ignore_index else [float(unit == row) for unit in range(units)]
        elif isinstance(row, int | float):
            row = [row]
        smoothing = criterion.label_smoothing
        return [(1 - smoothing) * share + smoothing / units for share in row] if row and smoothing else row

    for place in places:
        ragged = any(entry is None or isinstance(entry, list) for entry in table.flat)
        if table.shape == (*place.shape, units) or (table.shape == place.shape and (classes or ragged or units == 1)):
            for index in np.ndindex(place.shape):
                place[index] = target(table[index])
            return rows
        if place.ndim == 2 and ragged and table.shape == place.shape[:1]:
            filled = [[None] * place.shape[1] if part is None else listed(part) for part in table]
            if all(isinstance(part, list) and len(part) == place.shape[1] for part in filled):
                return read_rows(filled, shape, axes, units, criterion)
    raise InputError(("targets",), "torch.target_shape", found=list(table.shape), expected=[*shape, units])
