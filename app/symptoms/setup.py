"""Trouble that comes from how a network was put together: a function applied twice, raw inputs, equal weights."""

from collections.abc import Iterator

import numpy as np

from ..document.address import Number
from ..engine.structures import ADD, Fold, Node, Product
from ..messages import message
from .case import Case, Symptom, read_through, rounded, weights_of

LARGE_INPUT = 20
"""As a root mean square. Weights are drawn for inputs of about 1."""


def squashed_twice(case: Case) -> Iterator[Symptom]:
    """A second sigmoid counts only as the output or in the loss, since a chain of them may be meant."""
    graph = case.graph
    for node in graph.nodes:
        name = {"log_softmax": "softmax", "logsigmoid": "sigmoid"}.get(node.function or "", node.function)
        if name != "softmax" and not (name == "sigmoid" and (node in graph.scoring or node in graph.stepped_over)):
            continue
        first = read_through(node.as_written.args[0])
        if first.function == name and first.traced and node.traced:
            key = "applied_twice.loss" if node in graph.scoring else "applied_twice.again"
            about = {"function": message(f"function.{name}"), "place": case.place(first)}
            yield case.found(key, Number(node, 0), False, **about)


def unscaled_inputs(case: Case) -> Iterator[Symptom]:
    """Only those that meet weights as they are: not token ids, and not what is normalised or divided first."""
    inputs = case.graph.inputs
    if not inputs or not any(weights_of(node) and inputs in map(read_through, node.args) for node in case.nodes):
        return
    values = np.abs(case.values[inputs]).reshape(-1, inputs.size)
    sizes = np.sqrt(np.square(values).mean(axis=0))
    if sizes[worst := int(sizes.argmax())] > LARGE_INPUT:
        row = int(values[:, worst].argmax())
        key = "unscaled.one" if len(inputs.shape) == 1 and inputs.size > 1 else "unscaled.all"
        largest = rounded(case.values[inputs].flat[row * inputs.size + worst])
        yield case.found(key, Number(inputs, row * inputs.size + worst), False, number=worst + 1, largest=largest)


def batch_of_one(case: Case) -> Iterator[Symptom]:
    for node in case.nodes:
        if isinstance(node.op, Fold) and 0 in node.op.axes and case.values[node.args[0]].size == node.size:
            yield case.found("lone_sample", Number(node, 0), False, layer=int(node.layer or 0) + 1)


def with_biases(case: Case, node: Node) -> Node:
    """The sum that a product is a term of."""
    while len(readers := case.readers[node]) == 1 and (readers[0].op == ADD or readers[0].is_read):
        node = readers[0]
    return node


def identical_units(case: Case) -> Iterator[Symptom]:
    """Equal weights alone are no trouble: units stay alike only if their sums and their gradients are equal too."""
    for node in case.nodes:
        weights = weights_of(node)
        if not weights or not isinstance(node.op, Product) or len(weights.shape) < 2 or node not in case.hidden:
            continue
        if weights.name in case.network.layers[int(weights.layer or 0)].frozen:
            continue
        # `x @ W` has its units in columns; `W @ x`, `x @ W.T` and a kernel have them first.
        axis = len(weights.shape) - 1 if node.args[1] is weights and len(weights.shape) == 2 else 0
        rows, grads = (np.moveaxis(side[weights][0], axis, 0) for side in (case.values, case.grads))
        units, total = len(rows), with_biases(case, node)
        if len(np.unique(rows.reshape(units, -1)[:, 0])) == units or units not in total.shape or not total.traced:
            continue
        along = 1 + total.shape.index(units) if len(weights.shape) > 2 or total.shape[-1] != units else -1
        sums = np.moveaxis(case.values[total], along, 0)
        groups: dict[bytes, list[int]] = {}
        for unit, row in enumerate(rows):
            groups.setdefault(row.tobytes(), []).append(unit)
        first, *others = max(groups.values(), key=len)
        twins = [unit for unit in others if all(np.allclose(of[unit], of[first], 1e-9, 0) for of in (grads, sums))]
        if twins:
            key = (
                "identical.all" if len(twins) + 1 == units else "identical.two" if len(twins) == 1 else "identical.some"
            )
            entry = np.ravel_multi_index([twins[0] * (at == axis) for at in range(rows.ndim)], weights.shape)
            about = {"first": first + 1, "second": twins[0] + 1, "count": len(twins) + 1, "units": units}
            yield case.found(key, Number(weights, int(entry)), True, place=case.place(node), **about)
