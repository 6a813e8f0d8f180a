"""How much each step can stretch or shrink a gradient, and how much of that is due to the weights."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, StrictBool

from ..document.address import Index
from ..document.limits import ELEMENT_WORK, cost_of, enforce
from ..engine.arrays import Array, quietly
from ..engine.compile.sweep import sweep_of
from ..engine.network import Network
from ..engine.norms import overflowed, spectral_norms, spectral_radius
from ..messages import InputError
from .jacobians import Jacobians, Part, carried_state, numbers_per_step, part_of, plain_recurrence, recurrent_matrices
from .questions import AboutLayer, check_defined, check_position
from .triangle import narrowed


class JacobianOptions(AboutLayer):
    sample: Index | None = 0
    """With null, the whole batch, whose Jacobian is as large as its largest sample's."""
    resolution: Annotated[int, Field(ge=1, le=1_000_000)] | None = None
    """Measure at most this many steps, evenly spread."""
    matrices: StrictBool = False
    """Whether to answer the Jacobians themselves as well."""


@dataclass
class JacobianSizes:
    """The Jacobian of step k is ∂(state at k)/∂(state at k − 1); that of step 0 is by the initial state."""

    layer: int
    state: list[Part]
    """What the state is made of, in the order of the Jacobians' rows and columns."""
    steps: NDArray[np.intp]
    sizes: Array
    """The spectral norm of each step's Jacobian."""
    spectral_radius: dict[str, float]
    """Of each of the layer's recurrent matrices."""
    own_sizes: Array | None = None
    """If layers above have states too: the norm of the block that is the layer's own."""
    weight_share: float | None = None
    """For h = f(W h₋ + …): the spectral norm of W."""
    slope_share: Array | None = None
    """And what the slopes make of it at each step, so that the two multiply to ‖∂h/∂h₋‖."""
    matrices: Array | None = None
    """`[step, entry of the state, entry of the state before]`"""


class JacobianRequest:
    """Options checked against a network, with what it will cost to answer them."""

    def __init__(self, network: Network, options: JacobianOptions) -> None:
        self.layer, self.options = options.layer_in(network), options
        check_position("sample", options.sample, network.samples, "sample")
        self.network = narrowed(network, options.sample)
        graph = network.graph
        size = sum(state.size for state in carried_state(graph, self.layer))
        if not size:
            raise InputError(("layer",), "bptt.error.no_state", layer=self.layer)
        if options.matrices and self.network.samples > 1:
            raise InputError(("matrices",), "bptt.error.matrices_of_batch")
        count = min(network.steps, options.resolution or network.steps)
        self.steps = (np.arange(1, count + 1) * network.steps - 1) // count
        self.recurrent = recurrent_matrices(graph, self.layer)

        cost = cost_of(self.network)
        self.numbers = count * (3 + options.matrices * size**2)
        """How many numbers the answer holds."""
        count *= self.network.samples
        self.work = cost.work + count * (size * cost.parameters + size**2 * (size + 400))
        self.work += count * ELEMENT_WORK * numbers_per_step(graph, self.layer)
        self.work += 10 * sum(matrix.shape[0] ** 3 for matrix in self.recurrent)
        enforce("work", self.work)
        enforce("numbers", self.numbers + 4 * numbers_per_step(graph, self.layer) + 6 * size**2)

    @quietly
    def run(self) -> JacobianSizes:
        sweep = sweep_of(self.network)
        sweep.forward()
        jacobians, layer = Jacobians(sweep, self.layer), self.network.layers[self.layer]
        samples, width = sweep.samples, sum(state.size for state in sweep.graph.states(self.layer))
        stacked, whole, blocks, matrices = 0 < width < jacobians.size, [], [], []
        for run in jacobians((self.steps[:, None] * samples + np.arange(samples)).ravel()):
            whole.append(spectral_norms(run))
            blocks.append(spectral_norms(run[:, :width, :width]) if stacked else whole[-1])
            if self.options.matrices:
                matrices.append(run)
        sizes, own = (np.concatenate(runs).reshape(-1, samples).max(axis=1) for runs in (whole, blocks))
        if np.isinf(sizes).any():
            check_defined(self.network)
        radii = {matrix.name: spectral_radius(layer.parameters[matrix.name]) for matrix in self.recurrent}
        parts = list(map(part_of, jacobians.states))
        answer = JacobianSizes(self.layer, parts, self.steps, sizes, radii, own if stacked else None)
        if plain := plain_recurrence(sweep.wiring(steady=True), self.layer):
            answer.weight_share = weight = float(spectral_norms(layer.parameters[plain.weights.name][None])[0])
            answer.slope_share = overflowed(own / weight) if weight else None
        if matrices:
            answer.matrices = np.concatenate(matrices)
        return answer


def jacobians(network: Network, **options: Any) -> JacobianSizes:
    """Measure each step's Jacobian over the whole carried state. See `JacobianOptions`."""
    return JacobianRequest(network, JacobianOptions.read(options)).run()
