"""Writes a trace as CSV: a line for each number, with its value beside its gradient."""

from collections.abc import Iterator
from itertools import product, repeat

import numpy as np
import orjson

from ..engine.arrays import Array
from ..engine.network import Network
from ..engine.tracing import Numbers, by_sample, read_numbers, run_sweeps
from ..messages import InputError, message

AXES = ("sample", "step", "unit", "from")
"""Counted from 1. For a weight, `unit` is the row and `from` the column."""
MOST_LINES = 2_000_000


def count_lines(network: Network) -> int:
    """About how many lines the table has. Raises `InputError` if that is too many."""
    per_row = network.inputs.shape[2] + sum(layer.units * len(layer.cell.equations) for layer in network.layers)
    parameters = sum(value.size for layer in network.layers for value in layer.parameters.values())
    count: int = parameters + (per_row + network.layers[-1].units + 1) * network.steps * network.samples
    if count > MOST_LINES:
        raise InputError((), "error.limit", what=message("limit.csv"), found=f"{count:,}", most=f"{MOST_LINES:,}")
    return count


def to_csv(network: Network) -> str:
    """Every value and gradient, in full precision. No text of the user's is in it for a spreadsheet to run."""
    count_lines(network)
    parts = [",".join(("layer", "name", *AXES, "value", "gradient"))]
    for layer, name, axes, values, grads in arrays_of(network, Numbers(*read_numbers(run_sweeps(network)))):
        sizes = dict(zip(axes, values.shape, strict=True))
        places = product([layer], [name], *(counted(sizes[axis]) if axis in sizes else [""] for axis in AXES))
        rows = zip(places, spelled(values), repeat("") if grads is None else spelled(grads), strict=False)
        if name == "targets" and network.scored is not None:
            given = np.repeat(network.scored.T.ravel(), sizes["unit"])
            parts += [",".join((*place, value, "")) for (place, value, _), has in zip(rows, given, strict=True) if has]
        else:
            parts.append("\r\n".join(",".join((*place, value, grad)) for place, value, grad in rows))
    return "\r\n".join(parts) + "\r\n"


def counted(size: int) -> list[str]:
    return [str(number) for number in range(1, size + 1)]


def spelled(array: Array) -> list[str]:
    flat = np.ascontiguousarray(array).ravel()
    texts = orjson.dumps(flat, option=orjson.OPT_SERIALIZE_NUMPY).decode()[1:-1].split(",")
    for at in np.flatnonzero(~np.isfinite(flat)):
        texts[at] = "NaN" if np.isnan(flat[at]) else "Infinity" if flat[at] > 0 else "-Infinity"
    return texts


def arrays_of(network: Network, numbers: Numbers) -> Iterator[tuple[str, str, tuple[str, ...], Array, Array | None]]:
    rows = ("sample", "step") if network.recurrent else ("sample",)

    def given(array: Array) -> Array:
        return by_sample(network, array.reshape(-1, array.shape[2]))

    yield "", "inputs", (*rows, "unit"), given(network.inputs), numbers.input_grads
    for number, (layer, traced) in enumerate(zip(network.layers, numbers.layers, strict=True), 1):
        for names, axes in (
            (layer.parameters, ("unit", "from")),
            (layer.initial, ("sample", "unit")),
            (layer.cell.quantities, (*rows, "unit")),
        ):
            for name in names:
                values = traced.values[name]
                yield str(number), name, axes[: values.ndim], values, traced.grads.get(name)
    if network.targets is not None and numbers.losses is not None:
        yield "", "targets", (*rows, "unit"), given(network.targets), None
        yield "", "losses", rows, numbers.losses, None
        yield "", "loss", (), np.array(numbers.loss), None
