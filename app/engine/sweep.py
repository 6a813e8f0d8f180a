"""The two sweeps over a whole network: forward to the loss, and backward from it."""

from itertools import islice

import numpy as np

from .arrays import Array, Mask
from .diagonals import diagonals
from .equations import INPUT, ONES, PREVIOUS, grad
from .layer_pass import LayerPass, RecurrentPass
from .losses import LOSSES
from .network import Network, Truncation
from .program import compile_cell, run

quietly = np.errstate(all="ignore")
"""Overflow is a result here, not an error: use this to decorate every function that runs a `Sweep`."""

INPUT_GRAD = grad(INPUT)


class Sweep:
    """One run of a network: `forward`, `score`, `take_slopes`, `backward`, `parameter_grads`, in that order.

    A row of any array is one sample at one step, as in `LayerPass`. Between the stages a caller may look at, or
    change, `passes[layer].arrays`.
    """

    __slots__ = ("from_z", "loss", "losses", "network", "passes", "seed")

    def __init__(self, network: Network) -> None:
        self.network = network
        self.from_z = LOSSES[network.loss].after is not None and network.targets is not None
        """Whether the loss passes down ∂C/∂z of the output rather than ∂C/∂y."""
        steps, samples, _ = network.inputs.shape
        ones = np.empty(steps * samples)
        ones.fill(1)
        self.passes: list[LayerPass] = []
        for layer in network.layers:
            scored = self.from_z and layer is network.layers[-1]
            program = compile_cell(layer.cell, from_z=True) if scored else compile_cell(layer.cell)
            self.passes.append(
                RecurrentPass(layer, program, ones, steps) if layer.initial else LayerPass(layer, program, ones)
            )

    def forward(self, inputs: Array | None = None) -> Array:
        """Each layer reads the output of the one before. `inputs` may stand in for the network's, in the same shape."""
        inputs = self.network.inputs if inputs is None else inputs
        a = inputs.reshape(-1, inputs.shape[2])
        for layer_pass in self.passes:
            a = layer_pass.forward(a)
        return a

    @property
    def scored_name(self) -> str:
        """The quantity of the last layer that the loss is computed from."""
        return self.passes[-1].program.enters_at

    def score(self, targets: Array, scored: Mask | None, scale: float) -> float:
        """Set `losses` (C of each row), `loss` (the total L) and `seed` (what L passes down to the last layer)."""
        y = self.passes[-1].arrays[self.scored_name]
        shares, seed = LOSSES[self.network.loss].score(y, targets.reshape(y.shape))
        self.losses: Array = np.add.reduce(shares, 1)
        if scored is not None:
            unscored = ~scored.reshape(-1)
            self.losses[unscored] = seed[unscored] = 0
        self.seed: Array = seed if scale == 1 else seed * scale
        self.loss = float(self.losses.dot(self.passes[0].arrays[ONES])) * scale
        return self.loss

    def take_slopes(self) -> None:
        """Fix each activation's slope: the constants that the backward network multiplies by."""
        for layer_pass in self.passes:
            run(layer_pass.program.slopes, layer_pass.arrays)

    def backward(self, seed: Array, truncation: Truncation | None, *, to_input: bool = True) -> None:
        """Each layer turns the gradient of its output into that of its input, which is the output of the one before."""
        chunk = None
        if truncation and truncation.steps < self.network.steps:
            if truncation.mode == "window":
                return self._backward_in_window(seed, truncation.steps)
            chunk = truncation.steps
        first = self.passes[0]
        for layer_pass in reversed(self.passes):
            layer_pass.backward(seed, chunk)
            if to_input or layer_pass is not first:
                run(layer_pass.program.input_grad, layer_pass.arrays)
                seed = layer_pass.arrays[INPUT_GRAD]

    def _backward_in_window(self, seed: Array, window: int) -> None:
        totals: list[dict[str, Array]] = [{} for _ in self.passes]
        for diagonal in islice(diagonals(self.passes, seed, self.network.samples, from_z=self.from_z), window):
            for layer_pass, total, arrays in zip(self.passes, totals, diagonal, strict=True):
                cell = layer_pass.layer.cell
                for name in map(grad, (INPUT, *cell.quantities, *(state + PREVIOUS for state in cell.states))):
                    if name in total and name in arrays:
                        total[name][: len(arrays[name])] += arrays[name]
                    elif name in arrays:
                        total[name] = arrays[name].copy()
        for layer_pass, total in zip(self.passes, totals, strict=True):
            layer_pass.accept(total)

    def parameter_grads(self) -> None:
        """A weight's gradient is a forward number times a backward number, summed over samples and steps."""
        for layer_pass in self.passes:
            run(layer_pass.program.parameter_grads, layer_pass.arrays)

    def output_grad(self) -> Array:
        """With `from_z`: the ∂L/∂y that the loss gives, which the backward pass stepped over."""
        network, z = self.network, self.passes[-1].arrays[self.scored_name]
        rule = LOSSES[network.loss].output_grad
        assert rule is not None
        assert network.targets is not None
        found = rule(z, network.targets.reshape(z.shape)) * network.scale
        if network.scored is not None:
            found[~network.scored.reshape(-1)] = 0
        return found
