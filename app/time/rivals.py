"""Other cells in one layer's place: how far back each carries the same loss, over many draws of its weights.

One draw proves nothing, for a lucky plain RNN outdoes an unlucky LSTM by many powers of ten.
"""

from dataclasses import dataclass, replace
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from ..document.address import Index
from ..document.document import read_document, write_document
from ..document.layers import write_layer
from ..document.limits import cost_of, enforce
from ..engine.arrays import Array, quietly
from ..engine.initialisation import INITIALISATIONS
from ..engine.layers import LAYER_TYPES, TYPED, declare
from ..engine.network import Layer, Network
from ..engine.norms import norm
from ..measure.trace import trace
from ..messages import InputError
from .gates import band_of, bias_of
from .questions import AboutLayer, check_position, check_stepwise
from .triangle import Question, flows_of, narrowed, row_of_triangle, scored_steps

INIT = "xavier"
OPENING = 3.0
"""A gate with this bias lets 95% through, and with its negative 5%. A cell that kept much and also let much in would
fill up until its output's slope was 0."""
DRAWS, FEWEST_DRAWS, USUAL_WORK = 21, 5, 3_000_000_000
RECURRENT = [kind for kind in LAYER_TYPES if declare(kind).states]
GATED_WORK = 8
"""A gated cell takes up to this many times the work of the layer that it replaces."""
READING_WORK = 500
"""And writing and reading one number of a document as long as this many multiplications."""
ATTENTION, SCORE_WORK = "attention", 20
"""Beside its product, each of attention's scores costs about this many multiplications."""


class RivalOptions(AboutLayer):
    sample: Index | None = None
    """Left out, the whole batch."""
    t: Index | None = None
    """The step of the loss. Left out, the last that has one."""
    draws: Annotated[int, Field(ge=1, le=1000)] | None = None
    """Left out, 21, or as few as 5 of a large network."""
    attention: bool = False
    """Adds causal self-attention. It has no state, so every rival is then measured at the network's inputs."""


@dataclass
class Rival:
    """The curves are `[s]`, up to the loss: the quartiles of ‖∂Cₜ/∂(state at s)‖ over the draws."""

    type: str
    state: list[str]
    """What is measured: the states that are not the output or, if there is none, the output; beside attention, x."""
    biases: dict[str, float]
    """Those that do not start at 0."""
    low: Array
    median: Array
    high: Array
    layers: list[dict[str, Any]]
    """What to put in the layer's place to have the draw that lies nearest to the median."""


@dataclass
class Rivals:
    layer: int
    t: int
    draws: int
    init: str
    rivals: list[Rival]


class RivalRequest:
    """Options checked against a network, with what it will cost to answer them."""

    def __init__(self, network: Network, options: RivalOptions) -> None:
        self.layer = layer = options.layer_in(network)
        check_stepwise(network, layer)
        check_position("sample", options.sample, network.samples, "sample")
        check_position("t", options.t, network.steps, "step")
        graph = network.graph
        if not graph.states(layer):
            raise InputError(("layer",), "bptt.error.no_cell", layer=layer + 1)
        if any(
            len(node.shape) > 1
            for node in (graph.inputs, *graph.outputs)[layer : layer + 2]
            if node and node.rows == "step"
        ):
            raise InputError(("layer",), "bptt.error.not_vectors", layer=layer + 1)
        # What training remembers is of the layer that is to be replaced.
        self.network = replace(network, about={key: kept for key, kept in network.about.items() if key != "training"})
        self.sample, self.seed, asked = options.sample, network.about.get("seed", 0), narrowed(network, options.sample)
        self.t = max(scored_steps(asked), default=network.steps - 1) if options.t is None else options.t
        self.kinds = [*RECURRENT, *[TYPED] * (network.layers[layer].type == TYPED)]
        self.kinds += [ATTENTION] * options.attention
        each = GATED_WORK * len(self.kinds) * cost_of(asked).work // 2
        each += (
            options.attention
            * asked.samples
            * network.steps**2
            * (network.layers[layer].units + SCORE_WORK)
            * GATED_WORK
        )
        self.draws = options.draws or min(DRAWS, max(FEWEST_DRAWS, USUAL_WORK // each))
        self.work = self.draws * each + len(self.kinds) * READING_WORK * network.inputs.size
        self.numbers = len(self.kinds) * (3 * network.steps + GATED_WORK * cost_of(network).parameters)
        """About how many numbers the answer holds."""
        enforce("work", self.work)

    @quietly
    def run(self) -> Rivals:
        return Rivals(self.layer, self.t, self.draws, INIT, [self._rival(kind) for kind in self.kinds])

    def _with_cell(self, kind: str) -> tuple[Network, dict[str, float]]:
        """The network with a built-in cell in the layer's place, and the biases that open its memory."""
        at, units, document = self.layer, self.network.layers[self.layer].units, write_document(self.network)
        layers: list[dict[str, Any]] = [{"type": kind, "units": units}]
        if kind == ATTENTION:
            layers = [{"units": units}, {"type": kind, "causal": True}]
            # Without a state, nothing else tells that the inputs have steps.
            document = {"input_shape": [self.network.inputs.shape[2]]} | document | {"truncation": None}
        function = self.network.graph.outputs[at].function
        if at == len(self.network.layers) - 1 and function in ("sigmoid", "softmax"):
            # The loss expects probabilities, which a gated cell does not give.
            layers.append({"activation": function, "W": np.eye(units)})
        document["layers"][at : at + 1] = layers
        network, biases = read_document(document), {}
        if band := band_of(network.graph, at):
            for gate in (band.gate, *band.others):
                if bias := bias_of(gate):
                    biases[bias.name] = OPENING if gate is band.gate else -OPENING
        return network, biases

    def _drawn(self, layer: Layer, biases: dict[str, float], *draw: int) -> Layer:
        """The matrices are drawn anew. A typed cell's other parameters, which may be gains, stay as they are."""
        random, parameters = np.random.default_rng([self.seed, *draw]), dict(layer.parameters)
        for name, array in layer.parameters.items():
            if array.ndim == 2:
                parameters[name] = INITIALISATIONS[INIT](random, array.shape[0], array.shape[1])
            elif name in biases:
                parameters[name] = np.full(array.shape, biases[name])
        return replace(layer, parameters=parameters)

    def _at_inputs(self, network: Network) -> Array:
        """‖∂Cₜ/∂xₛ‖ for each s up to t. Token ids have no gradient, so their embeddings stand for them."""
        scored = np.zeros((network.steps, network.samples), dtype=bool)
        scored[self.t] = True if network.scored is None else network.scored[self.t]
        traced, first = trace(replace(network, scored=scored, reduction="sum")), network.layers[0]
        grads = traced.layers[0].grads[first.cell.output] if first.type == "embedding" else traced.input_grads
        assert grads is not None
        return np.array([self.network.scale * norm(grads[:, s]) for s in range(self.t + 1)])

    def _rival(self, kind: str) -> Rival:
        at, (network, biases) = self.layer, (self.network, {}) if kind == TYPED else self._with_cell(kind)
        network = narrowed(network, self.sample)

        def drawn(draw: int) -> Network:
            layers = list(network.layers)
            layers[at] = self._drawn(layers[at], biases, draw)
            if kind == ATTENTION:
                layers[at + 1] = self._drawn(layers[at + 1], biases, draw, 1)
            return replace(network, layers=tuple(layers))

        if ATTENTION in self.kinds:
            names, rows = ["x"], [self._at_inputs(drawn(draw)) for draw in range(self.draws)]
        else:
            *_, measured = flows_of(network.graph, at).values()
            names, question = [node.name for node in measured], Question(at, {"flow": measured})
            found = (row_of_triangle(drawn(draw), question, self.t, self.network.scale) for draw in range(self.draws))
            rows = [row["flow"][: self.t + 1] for row in found]
        low, median, high = np.quantile(rows, [0.25, 0.5, 0.75], axis=0, method="nearest")
        apart = np.nan_to_num(np.abs(np.log(rows) - np.log(median)), posinf=1000).sum(axis=1)
        layers = drawn(int(apart.argmin())).layers
        typical = layers[at : at + 1 + len(layers) - len(self.network.layers)]
        return Rival(kind, names, biases, low, median, high, list(map(write_layer, typical)))


def compare_cells(network: Network, **options: Any) -> Rivals:
    """Set each kind of cell in one layer's place, and follow one loss back through it. See `RivalOptions`."""
    return RivalRequest(network, RivalOptions.read(options)).run()
