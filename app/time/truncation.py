"""The truncated gradient beside the full one: how far apart they are, and what the truncation saves."""

from dataclasses import dataclass, replace
from math import atan2, degrees, inf, isfinite, nan
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from ..document.address import Index, require_loss
from ..document.limits import cost_of, enforce
from ..engine.arrays import Array, quietly
from ..engine.network import Network
from ..engine.norms import norm
from .questions import AboutLayer, check_parameter, check_position
from .triangle import narrowed, scored_steps, scored_sweep


class TruncationOptions(AboutLayer):
    sample: Index | None = None
    """Left out, the whole batch."""
    parameter: Annotated[str, Field(max_length=100)] | None = None
    """Compare this parameter of `layer`. Left out: all of the layer's, or without `layer` all of the network's."""


@dataclass
class TruncationEffect:
    full_norm: float
    truncated_norm: float
    relative_error: float
    """‖truncated − full‖ / ‖full‖"""
    angle: float
    """Between the two gradients, in degrees. NaN if either is 0 or has overflowed, and so has no direction."""
    terms: int
    """The cells (t, s) of the triangle whose row has a loss. Each is one backward step for one loss."""
    kept_terms: int
    work_saved: float
    """The share of the terms that is dropped."""
    steps_held: int
    """The most steps that a kept gradient goes through, and so whose values must be remembered."""
    full: Array | None = None
    """With `parameter`: its gradient without the truncation."""
    truncated: Array | None = None


class TruncationRequest:
    """Options checked against a network, with what it will cost to answer them."""

    def __init__(self, network: Network, options: TruncationOptions) -> None:
        layer = options.layer_in(network)
        require_loss(network)
        check_position("sample", options.sample, network.samples, "sample")
        check_parameter(network, layer, options.parameter)
        self.parameter, self.scale = options.parameter, network.scale
        self.network = replace(narrowed(network, options.sample), truncation=network.truncation)
        layers = range(len(network.layers)) if options.layer is None and options.parameter is None else [layer]
        self.compared = [
            node for node in network.graph.parameters if node.layer in layers and options.parameter in (None, node.name)
        ]
        self.numbers = 2 * network.layers[layer].parameters[options.parameter].size if options.parameter else 0
        """How many numbers the answer holds."""
        self.work = cost_of(self.network).work + cost_of(narrowed(self.network)).work // 2
        enforce("work", self.work)

    @quietly
    def run(self) -> TruncationEffect:
        network, truncation = self.network, self.network.truncation
        sweep = scored_sweep(network, self.scale)
        gradients = []
        for cut in (None, truncation) if truncation else (None,):
            sweep.backward(cut, to_input=False)
            sweep.parameter_grads()
            gradients.append(np.concatenate([np.zeros(0), *(sweep.grads[node].ravel() for node in self.compared)]))
        full, truncated = gradients[0], gradients[-1]

        every = np.arange(network.steps)
        reach = [int(truncation.keeps(t, every).sum()) if truncation else t + 1 for t in scored_steps(network)]
        terms, kept = sum(t + 1 for t in scored_steps(network)), sum(reach)
        effect = TruncationEffect(
            norm(full),
            norm(truncated),
            relative_error(truncated, full),
            angle_between(truncated, full),
            terms,
            kept,
            1 - kept / terms if terms else 0.0,
            max(reach, default=0),
        )
        if self.parameter:
            shape = self.compared[0].shape
            effect.full, effect.truncated = full.reshape(shape), truncated.reshape(shape)
        return effect


def relative_error(found: Array, true: Array) -> float:
    error, size = norm(found - true), norm(true)
    if not size:
        return inf if error else 0.0
    return error / size


def angle_between(first: Array, second: Array) -> float:
    sizes = norm(first), norm(second)
    if not all(size and isfinite(size) for size in sizes):
        return nan
    first, second = first / sizes[0], second / sizes[1]
    # The arc cosine of the dot product would round every angle below 1e-8 to 0.
    return degrees(2 * atan2(norm(first - second), norm(first + second)))


def compare_truncation(network: Network, **options: Any) -> TruncationEffect:
    """Set the gradient under the network's truncation beside the full one. See `TruncationOptions`."""
    return TruncationRequest(network, TruncationOptions.read(options)).run()
