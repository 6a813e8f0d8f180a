"""Tries each axis that the samples may lie along, and gives the first network that agrees with PyTorch."""

from collections.abc import Iterator
from dataclasses import replace
from inspect import signature
from typing import Any

import numpy as np
import torch
from torch import nn

from ...document.arrays import listed
from ...document.document import read_document, write_document
from ...document.equations import read_numbers
from ...engine.arrays import Array
from ...engine.layers import TYPED
from ...engine.network import Network
from ...measure.trace import trace
from ...messages import InputError
from ..torch_weights import by_torch_names
from .arithmetic import multiply
from .capture import Chain, Wrapped, as_module, exported, in_float64, run_eagerly, wide
from .documents import document_of
from .pooling import pooling_of
from .rows import ByRows, Criterion, criterion_of
from .tensors import Batch, Tensor, own_shape
from .terms import MixesSamples, Term
from .walk import Walk

TOLERANCE = 1e-7
"""Of a difference, as a share of the largest number. PyTorch's own softplus is 2e-9 off at its threshold."""
LOOKING_UP = (nn.Embedding, nn.EmbeddingBag)
TARGET_NAMES = ("target", "targets", "label", "labels")


def as_tensor(given: Any, name: str, whole: bool) -> Any:
    """Integers in a plain list stay integers only if `whole`."""
    if not isinstance(given, torch.Tensor | np.ndarray):
        array = read_numbers(given, (name,))
        given = array.astype(int) if whole and np.array(given).dtype.kind == "i" else array
    found = wide(given)
    read_numbers(found.double().numpy(), (name,))
    return found


def takes_reals(model: nn.Module) -> bool:
    """Whether it begins with a stock module that would refuse integers."""
    if isinstance(model, Chain):
        return len(model) > 0 and takes_reals(model[0])
    return type(model).__module__.startswith("torch.nn.") and not isinstance(model, LOOKING_UP)


def takes_targets(model: nn.Module, others: int) -> bool:
    """Whether its second argument is named like them. A `y` may also be the first of `others` inputs."""
    second = [*signature(model.forward).parameters, "", ""][1]
    return second in TARGET_NAMES or (second == "y" and not others)


def fits_pytorch(criterion: Criterion, model: nn.Module, out: Any, targets: Any) -> bool:
    """Whether the criterion takes these targets as they are."""
    table = np.array(listed(targets), dtype=object)
    if any(entry is None or isinstance(entry, list) for entry in table.flat):
        return False
    if criterion.loss != "cross_entropy":
        # Against a column of outputs, these two criteria compare every target with every output.
        broadcasts = criterion.kind in ("MSELoss", "L1Loss") and isinstance(targets, torch.Tensor)
        column = table.ndim == 1 and table.size > 1 and out.shape == (table.size, 1)
        return bool(table.shape == out.shape or (broadcasts and column))
    if isinstance(model, Chain | nn.RNNBase) and any(isinstance(one, nn.RNNBase) for one in model.modules()):
        return False
    if all(isinstance(entry, int) for entry in table.flat):
        return bool(table.shape == (out.shape[:1] + out.shape[2:] if out.ndim > 1 else ()))
    return bool(table.shape == out.shape)


def layouts(x: Any, y: Any) -> Iterator[tuple[Batch | None, Batch | None]]:
    """Where the samples may lie in the inputs and the targets. The last resort takes the whole batch as one sample."""
    for axis, samples in enumerate(x.shape[:2]):
        if y is None:
            yield Batch(axis, samples), None
            continue
        for at, length in sorted(enumerate(y.shape[:2]), key=lambda one: one[0] != axis):
            for outer in dict.fromkeys((1, length // samples)) if length % samples == 0 else ():
                yield Batch(axis, samples), Batch(at, samples, outer) if samples > 1 or length == 1 else None
    yield None, None


def given_tensor(kind: str, real: Any, batch: Batch | None) -> tuple[Any, Tensor]:
    array, shape = real.detach().double().numpy(), tuple(real.shape)
    rows = batch.sample_first(array) if batch else array[None]
    return real, Tensor(Term("", (), own_shape(shape, batch), kind=kind, array=rows), shape, batch)


def difference(network: Network, run: Wrapped, result: Any, x: Any, places: list[Batch | None]) -> InputError | None:
    """`result` is PyTorch's loss, or its output if there is none. `places` are the samples' in `x` and in that."""
    masks = {node: np.ones_like(network.given(node)) for node in network.graph.masks}
    traced = trace(replace(network, masks=masks, truncation=None))
    pairs: dict[str, tuple[Any, Array]] = {}

    def rows(real: Any, batch: Batch | None) -> Array:
        array: Array = real.detach().double().numpy()
        return batch.sample_first(array) if batch else array

    if network.has_loss:
        pairs["L"] = traced.loss, rows(result, None)
        named = {name: one for name, one in (*run.model.named_parameters(), ("x", x)) if one.requires_grad}
        if result.requires_grad:
            theirs = torch.autograd.grad(result, list(named.values()), retain_graph=True, materialize_grads=True)
            ours = by_torch_names(network, [layer.grads for layer in traced.layers])
            for (name, one), grad in zip(named.items(), theirs, strict=True):
                mine = traced.input_grads if one is x else ours.get(name, np.zeros(grad.shape))
                pairs[f"∂L/∂{name}"] = mine, rows(grad, places[0] if one is x else None)
    else:
        pairs["y"] = traced.layers[-1].values[network.graph.outputs[-1].name], rows(result, places[1])
    largest = [np.abs(np.nan_to_num(expected, posinf=0, neginf=0)).max() for _, expected in pairs.values()]
    for (name, (found, expected)), size in zip(pairs.items(), largest, strict=True):
        found, expected = np.ravel(found), np.ravel(expected)
        margin = TOLERANCE * (size + 1e-5 * max(largest)) + 1e-14
        if len(wrong := np.flatnonzero(~np.isclose(found, expected, 0, margin, equal_nan=True))):
            ours_there, theirs_there = f"{found[wrong[0]]:.9g}", f"{expected[wrong[0]]:.9g}"
            return InputError(("model",), "torch.differs", name=name, found=ours_there, expected=theirs_there)
    return None


def refuse_misuse(targets: Any, loss: Any, reduction: str | None, keys: dict[str, Any]) -> None:
    """`loss` is None for the model's own."""
    if isinstance(targets, tuple) and any(isinstance(one, torch.Tensor) and one.ndim for one in targets):
        raise InputError(("targets",), "torch.several_targets")
    for name in keys.keys() & {"criterion", "loss_fn"}:
        raise InputError((name,), "torch.loss_keyword", name=name)
    if isinstance(loss, type):
        raise InputError(("loss",), "torch.loss_class", name=loss.__name__)
    if not (loss is None or isinstance(loss, str) or callable(loss)):
        raise InputError(("loss",), "torch.not_a_loss", found=type(loss).__name__)
    if targets is None and callable(loss) and not isinstance(loss, nn.Module):
        raise InputError(("targets",), "torch.loss_needs_targets")
    if reduction and not isinstance(loss, str) and getattr(loss, "reduction", None) != reduction:
        raise InputError(("reduction",), "torch.reduction", found=reduction)


def imported(given: Any, inputs: Any, targets: Any, loss: Any, reduction: str | None, keys: dict[str, Any]) -> Network:
    model = as_module(given)
    if isinstance(model, Chain) and not len(model):
        raise InputError(("model",), "torch.no_layers")
    several = isinstance(inputs, tuple) and bool(inputs) and isinstance(inputs[0], torch.Tensor)
    first, *more = inputs if several else (inputs,)
    own = loss is None and targets is not None and takes_targets(model, len(more))
    loss = "half_squared_error" if loss is None and not own else loss
    refuse_misuse(targets, loss, reduction, keys)
    test = keys.get("test")
    if isinstance(test, dict) and isinstance(test.get("inputs"), torch.Tensor) and not more:
        # Tensors are as the model and the loss take them, which only importing them tells.
        try:
            laid_out = write_document(imported(model, test["inputs"], test.get("targets"), loss, reduction, {}))
        except InputError as error:
            raise error.within("test") from error
        keys = keys | {"test": test | {key: laid_out[key] for key in ("inputs", "targets") if key in laid_out}}
    with in_float64():
        looks_up = any(isinstance(module, LOOKING_UP) for module in model.modules())
        x = as_tensor(first, "inputs", looks_up)
        x = x if looks_up or (isinstance(first, torch.Tensor) and not takes_reals(model)) else x.double()
        criterion = None if own or targets is None else criterion_of(loss, reduction)
        if criterion and criterion.kind:
            out = run_eagerly(Wrapped(model, tuple(more), None, False), x.clone())
            criterion = None if fits_pytorch(criterion, model, out, targets) else criterion
        y = None
        if targets is not None and not criterion:
            by_class = not isinstance(loss, nn.Module) or isinstance(loss, nn.CrossEntropyLoss | nn.NLLLoss)
            y = as_tensor(targets, "targets", by_class)
            y = y if by_class or isinstance(targets, torch.Tensor) else y.double()
        score = None if y is None or own else loss
        return checked(lambda: Wrapped(model, tuple(more), score, own), x, y, targets, criterion, keys)


def freeze_unreached(result: Any, *models: nn.Module) -> None:
    """PyTorch's optimizers pass over a parameter that gets no gradient, as behind `detach`, so it does not decay."""
    named = {name: one for name, one in models[0].named_parameters() if one.requires_grad}
    if not (named and result.requires_grad):
        return
    grads = torch.autograd.grad(result.sum(), list(named.values()), retain_graph=True, allow_unused=True)
    for name in (name for name, grad in zip(named, grads, strict=True) if grad is None):
        for model in models:
            model.get_parameter(name).requires_grad_(False)


def refuse_lost_truncation(network: Network, model: nn.Module) -> None:
    """A recurrence that is written out step after step has no state left to cut."""
    if network.truncation and any(layer.type == TYPED for layer in network.layers):
        cells = [one for one in model.modules() if isinstance(one, nn.RNNBase | nn.RNNCellBase)]
        expected = sum(getattr(one, "num_layers", 1) for one in cells)
        if len({state.layer for state in network.graph.previous}) < max(1, expected):
            raise InputError(("truncation",), "torch.truncation")


def checked(make: Any, x: Any, y: Any, targets: Any, criterion: Criterion | None, keys: dict[str, Any]) -> Network:
    reference, run, extra = make(), make(), [] if y is None else [y]
    leaf = x.clone().requires_grad_(x.is_floating_point())
    result = run_eagerly(reference, leaf.clone(), *extra)
    if not isinstance(result, torch.Tensor) or (y is not None and result.numel() != 1):
        raise InputError(("model" if y is None else "loss",), "torch.no_tensor" if y is None else "torch.loss_shape")
    freeze_unreached(result, reference.model, run.model)
    program = exported(run, x.clone(), *extra)
    refusal = InputError(("model",), "torch.no_layout")
    # The model is compared in its own mode.
    own_keys = {key: value for key, value in keys.items() if key != "mode"}
    for batch, of_targets in layouts(x, y):
        data = [given_tensor("input", x, batch), *(given_tensor("target", one, of_targets) for one in extra)]
        pooled = (
            None if y is None or run.stock else pooling_of(make, float(result.detach()), [(x, batch), (y, of_targets)])
        )
        samples = batch.samples if batch else 1
        try:
            out = Walk(program, run.model, data, samples, pooled).run()
            if (pooled, out.pooled) == ("mean", "sum"):
                out = replace(multiply(samples, out), pooled="mean")
            if not out.term.varies:
                raise InputError(("model",), "torch.ignores_inputs")
            rows = ByRows(out, targets, criterion) if criterion else None
            score = rows.score if rows else getattr(out, "score", None)
            document = document_of(data[0][1].term, out, score, targets is not None)
        except MixesSamples:
            continue
        network = read_document(document | own_keys)
        expected = rows.reference(result, network.graph.output.rows != "step") if rows else result
        if not (found := difference(network, reference, expected, leaf, [batch, out.batch])):
            refuse_lost_truncation(network, run.model)
            return read_document(document | keys) if "mode" in keys else network
        refusal = found
    raise refusal
