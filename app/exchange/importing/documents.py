"""Makes the document from the translated model: its layers, its data and its loss."""

from math import prod
from typing import Any

import numpy as np

from .losses import Score
from .stretches import Plan, plan
from .tensors import Tensor
from .terms import MixesSamples, Term, Written, indexed, joined, reached, reshaped
from .writing import Text


def steps_of(x: Term, end: Term) -> int | None:
    """The inputs are a sequence if a layer takes them as one, or if the output has a row for each of theirs."""
    offers = [offer for term in reached(end) for offer in term.offers]
    reading = (one.source for one in offers if one.needs_steps or one.layer["type"] in ("attention", "transformer"))
    rows = (
        [end] if len(end.shape) == 2 >= len(x.shape) and not any("conv" in one.layer["type"] for one in offers) else []
    )
    return x.shape[0] if x.shape and any(term.shape[0] == x.shape[0] for term in (*reading, *rows)) else None


def layers_to(x: Term, end: Term, *, by_step: bool, scored: bool = False) -> tuple[dict[str, Any], Plan]:
    """`by_step` allows an output that comes step by step."""
    terms = reached(end)
    training = any(term.form.startswith(("dropout", "batch_")) for term in terms)
    steps = steps_of(x, end)
    found = plan(x, end, steps, training, scored)
    if found is None or (found.stepped and not by_step):
        steps, found = None, plan(x, end, None, training, False)
    assert found is not None
    shape, inputs = x.shape[steps is not None :], np.asarray(x.array)
    document = {"layers": [stretch.layer() for stretch in found.stretches], "inputs": inputs}
    if len(shape) != 1 or (
        steps is not None and not any(one.offer and one.offer.needs_steps for one in found.stretches)
    ):
        document["input_shape"] = list(shape)
    if not training and any(one.offer and "training" in one.offer.layer for one in found.stretches):
        document["mode"] = "eval"
    return document, found


def with_gaps(targets: Any, depth: int) -> Any:
    if depth:
        return [with_gaps(row, depth - 1) for row in targets]
    return None if np.isnan(targets).all() else np.atleast_1d(targets).tolist()


def scored_by_rows(x: Term, score: Score) -> dict[str, Any] | None:
    document, found = layers_to(x, score.output, by_step=True, scored=True)
    targets = score.targets
    if found.last_only:
        earlier = np.full((len(targets), x.shape[0] - 1, *targets.shape[1:]), np.nan)
        targets = np.concatenate([earlier, targets[:, None]], axis=1)
    if score.by_vector and targets.ndim > 2 + found.stepped:
        return None
    return document | {
        "targets": with_gaps(targets, 1 + found.stepped),
        "loss": score.loss,
        "reduction": score.reduction,
    }


def scored_by_text(x: Term, total: Tensor) -> dict[str, Any]:
    """Whatever the loss reads of the model is the network's output; several arrays are laid end to end."""
    loss, reduction = reshaped(total.term, ()), total.pooled or "sum"
    if total.batch and total.batch.samples > 1:
        raise MixesSamples
    if not loss.scores:
        ones = np.ones((len(np.asarray(x.array)), 1))
        layers = layers_to(x, reshaped(loss, (1,)), by_step=False)[0]
        return layers | {"targets": ones, "loss": "weighted_sum", "reduction": reduction}
    terms = [term for term in reached(loss) if term.scores]
    read = list({arg: None for term in terms for arg in term.args if not arg.scores and (arg.varies or arg.learns)})
    target = next(term for term in terms if term.kind == "target")
    whole = len(read) == 1 and len(read[0].shape) == 1
    end = read[0] if whole else joined("concat", [reshaped(term, (prod(term.shape),)) for term in read], 0)
    y, row = Term("", (), end.shape, kind="input"), Term("", (), (prod(target.shape),), kind="target")
    known, start = {y: Written("y"), row: Written("target")}, 0
    parts = {target: reshaped(row, target.shape) if target.shape else Term("{0}[0]", (row,), ())}
    for term in read:
        parts[term] = reshaped(indexed(y, 0, range(start, start := start + prod(term.shape))), term.shape)
    for term in terms:
        if term.kind == "reshape":
            parts[term] = reshaped(parts[term.args[0]], term.shape)
        elif term is not target:
            parts[term] = Term(
                term.form, tuple(parts.get(arg, arg) for arg in term.args), term.shape, term.level, term.kind
            )
    text = "\n".join(Text(parts[loss], known, loss=True).lines)
    targets = np.asarray(target.array).reshape(-1, *row.shape)
    return layers_to(x, end, by_step=False)[0] | {
        "targets": targets,
        "loss": {"equations": text},
        "reduction": reduction,
    }


def document_of(x: Term, result: Tensor, score: Score | None, has_loss: bool) -> dict[str, Any]:
    if not has_loss:
        if result.pooled:
            raise MixesSamples
        return layers_to(x, result.term, by_step=True)[0]
    return (score and scored_by_rows(x, score)) or scored_by_text(x, result)
