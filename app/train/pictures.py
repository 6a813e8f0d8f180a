"""What a network has learned, as numbers to draw: a surface, a curve, sequences, or predictions against targets."""

from typing import Any

import numpy as np

from ..data.sets import Samples, with_features
from ..document.limits import estimate
from ..engine.arrays import Array
from ..engine.compile.sweep import Sweep, sweep_of
from ..engine.network import Network
from ..engine.structures import Node
from .loop import network_of

RESOLUTIONS = (61, 31, 16)
"""Points along each side of the plane. The finest that costs no more than `GRID_WORK` is taken."""
GRID_WORK = 60_000_000
CURVE_POINTS = 121
MAP_STRIDE = 3
MOST_UNITS = 12
"""Units of one layer that get a map or a line."""
MOST_MAPPED_LAYERS = 12
MOST_POINTS = 400
MOST_CLASSES = 20
MOST_SEQUENCES = 4
MOST_SEQUENCE_NUMBERS = 20_000
LEVELS = 100


def forward_on(network: Network, inputs: Array) -> Sweep:
    sweep = sweep_of(network_of(network, inputs))
    sweep.forward()
    return sweep


def output_of(sweep: Sweep, node: Node | None = None) -> Array:
    """`[row, unit]`"""
    found = sweep.values[node or sweep.graph.output]
    return found.reshape(len(found), -1)


def class_of(rows: Array) -> Any:
    """The largest output, or for a single output whether it is above ½."""
    return rows.argmax(axis=-1) if rows.shape[-1] > 1 else (rows[..., 0] > 0.5).astype(int)


def extent(network: Network, axis: int) -> tuple[float, float]:
    """The range of one input over the training and test samples, with a margin."""
    test: Samples | None = network.about.get("test")
    values = np.concatenate([inputs[0, :, axis] for inputs in (network.inputs, *([test.inputs] if test else []))])
    low, high = float(values.min()), float(values.max())
    margin = 0.08 * high - 0.08 * low or max(1.0, abs(low))
    return low - margin, high + margin


def unit_maps(columns: Array) -> dict[str, Any]:
    """`[point, unit]` values as whole numbers up to ±LEVELS: a unit's value is its level · scale / LEVELS."""
    values = np.nan_to_num(columns[:, :MOST_UNITS].T)
    scales = np.abs(values).max(axis=1)
    levels = np.rint(values / np.where(scales > 0, scales, 1)[:, None] * LEVELS)
    return {"levels": np.ascontiguousarray(levels, dtype=np.int8), "scales": scales}


def maps_of(sweep: Sweep, points: Any) -> list[dict[str, Any]] | None:
    """The maps of the inputs and then of each layer's units, at some of the sweep's points."""
    if len(sweep.graph.outputs) > MOST_MAPPED_LAYERS:
        return None
    columns = [output_of(sweep, node) for node in (sweep.graph.inputs, *sweep.graph.outputs)]
    return [unit_maps(values[points]) for values in columns]


def plane_features(network: Network) -> list[str] | None:
    """The features that follow x₁ and x₂, if the inputs are a point in the plane and just those."""
    inputs = network.inputs
    features: list[str] = network.about.get("data", {}).get("features", []) if inputs.shape[2] > 2 else []
    fits = inputs.shape[2] == 2 + len(features) and np.allclose(with_features(inputs, features), inputs, atol=1e-3)
    return features if fits else None


def affordable(network: Network, points: int) -> bool:
    return estimate(network.graph, 1, points).work <= GRID_WORK


def surface(network: Network, features: list[str], resolution: int) -> dict[str, Any]:
    """A grid's points are in rows of rising x₁, and the rows in order of rising x₂."""
    x1, x2 = extent(network, 0), extent(network, 1)
    points = np.stack(np.meshgrid(np.linspace(*x1, num=resolution), np.linspace(*x2, num=resolution)), axis=-1)
    inputs = with_features(points.reshape(1, -1, 2), features)
    sweep = forward_on(network, inputs)
    stride = MAP_STRIDE if resolution == RESOLUTIONS[0] else 1
    coarse = np.arange(resolution**2).reshape(resolution, -1)[::stride, ::stride].ravel()
    maps, outputs = maps_of(sweep, coarse), output_of(sweep)[:, :MOST_CLASSES].T
    if np.abs(outputs).max() < np.finfo(np.float32).max:
        outputs = outputs.astype(np.float32, order="C")
    return {"kind": "surface", "x1": x1, "x2": x2, "resolution": resolution, "outputs": outputs, "maps": maps}


def curve(network: Network) -> dict[str, Any]:
    x1 = extent(network, 0)
    inputs = np.linspace(*x1, num=CURVE_POINTS).reshape(1, -1, 1)
    sweep = forward_on(network, inputs)
    maps = maps_of(sweep, slice(None, None, MAP_STRIDE))
    return {"kind": "curve", "x1": x1, "outputs": output_of(sweep)[:, :MOST_UNITS].T, "maps": maps}


def sequences(network: Network, outputs: Array, first: int) -> dict[str, Any]:
    """`outputs` is `[sample, step, unit]` for a few training samples from `first` on."""
    first = min(first, network.samples - 1)
    count = max(1, min(MOST_SEQUENCES, MOST_SEQUENCE_NUMBERS // outputs[:, 0].size))
    return {"kind": "sequences", "first": first, "outputs": outputs[:, first : first + count].swapaxes(0, 1)}


def confusion(network: Network, outputs: Array) -> dict[str, Any]:
    """`counts[target][prediction]` over the training samples, and one sample of each cell, or −1."""
    assert network.targets is not None
    classes = max(2, outputs.shape[2])
    samples = np.arange(network.samples) if network.scored is None else np.flatnonzero(network.scored[0])
    cells = (class_of(network.targets[0]) * classes + class_of(outputs[0]))[samples]
    counts, examples = np.zeros(classes**2, dtype=int), np.full(classes**2, -1)
    found, first, times = np.unique(cells, return_index=True, return_counts=True)
    counts[found], examples[found] = times, samples[first]
    return {"kind": "confusion", "counts": counts.reshape(classes, -1), "examples": examples.reshape(classes, -1)}


def picture(network: Network, outputs: Array, classifies: bool, first: int) -> dict[str, Any]:
    """`outputs` is `[step, sample, unit]` on the training samples."""
    if network.graph.output.rows == "step":
        return sequences(network, outputs, first)
    flat = (
        not network.stepped
        and len(network.about.get("input_shape", [1])) == 1
        and network.layers[0].type != "embedding"
    )
    if flat and network.inputs.shape[2] == 1 and affordable(network, CURVE_POINTS):
        return curve(network)
    resolution = next((side for side in RESOLUTIONS if affordable(network, side**2)), None)
    if resolution and flat and (features := plane_features(network)) is not None:
        return surface(network, features, resolution)
    if classifies and outputs.shape[2] <= MOST_CLASSES:
        return confusion(network, outputs)
    stride = -(-network.samples // MOST_POINTS)
    return {"kind": "predictions", "stride": stride, "outputs": outputs[0, ::stride, :MOST_UNITS].T}
