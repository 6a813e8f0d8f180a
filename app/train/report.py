"""How far training has got: the loss and accuracy on all samples, and the gradient's size in each layer."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..data.sets import Samples
from ..document.address import Index
from ..document.limits import cost_of
from ..document.schema import Schema
from ..engine.arrays import Array, quietly
from ..engine.compile.sweep import Sweep, run_sweeps, sweep_of
from ..engine.network import Network
from ..messages import InputError
from .descent import norm
from .generation import Generated, GenerateOptions, write_text
from .loop import network_of
from .pictures import GRID_WORK, class_of, output_of, picture


class ReportOptions(Schema):
    """What to measure after the last update, besides the losses, accuracies and gradients."""

    picture: bool = False
    """Whether to add the decision surface, the fitted curve or the predictions."""
    sample: Index = 0
    """The first of the sequences in the picture."""
    generate: GenerateOptions | None = None
    """Adds a sample of generated text."""

    def work(self, network: Network) -> int:
        test = held_out(network)
        work = cost_of(network).work + (cost_of(test).work // 2 if test else 0) + self.picture * GRID_WORK
        return work + (self.generate.work(network) if self.generate else 0)


@dataclass
class Report:
    """An accuracy is None unless the targets are classes, and the test figures unless there is a test set."""

    train_loss: float
    train_accuracy: float | None
    test_loss: float | None
    test_accuracy: float | None
    gradients: list[float]
    """For each layer, the length of its parameters' gradient over all training samples."""
    classifies: bool
    """Whether each target names one class."""
    picture: dict[str, Any] | None
    generated: Generated | None


def held_out(network: Network) -> Network | None:
    """The network on its test set."""
    test: Samples | None = network.about.get("test")
    if test is None:
        return None
    return network_of(network.evaluated(), test.inputs, test.targets, test.scored)


def scored_rows(network: Network, rows: Array) -> Array:
    rows = rows.reshape(-1, rows.shape[-1])
    return rows if network.scored is None else rows[network.scored.ravel()]


def zeros_and_ones(network: Network) -> Array | None:
    """The targets, if the outputs are probabilities and every target is 0 or 1."""
    if network.targets is None or network.is_graph or network.targets.shape[2] != network.graph.output.size:
        return None
    targets = scored_rows(network, network.targets)
    probable = network.graph.outputs[-1].function in ("sigmoid", "softmax")
    meant = probable or "classes" in network.about.get("data", {})
    return targets if meant and len(targets) and ((targets == 0) | (targets == 1)).all() else None


def one_class_each(targets: Array) -> bool:
    return targets.shape[1] == 1 or bool((targets.sum(axis=1) == 1).all())


def accuracy(network: Network, sweep: Sweep) -> float | None:
    """The share of targets whose class is the largest output; with several ones in a target, all must be right."""
    targets = zeros_and_ones(network)
    if targets is None:
        return None
    outputs = scored_rows(network, output_of(sweep))
    right = class_of(outputs) == class_of(targets) if one_class_each(targets) else ((outputs > 0.5) == targets).all(1)
    return float(np.mean(right & np.isfinite(outputs).all(axis=1)))


@quietly
def report_on(network: Network, options: ReportOptions) -> Report:
    test_loss = test_accuracy = None
    if (test := held_out(network)) and test.targets is not None:
        sweep = sweep_of(test)
        sweep.forward()
        test_loss, test_accuracy = sweep.score(), accuracy(test, sweep)
    sweep = run_sweeps(network)
    by_layer: list[list[float]] = [[] for _ in network.layers]
    for node in network.graph.parameters:
        by_layer[int(node.layer or 0)].append(norm(sweep.grads[node].ravel()))
    gradients = [norm(np.array(sizes)) for sizes in by_layer]
    targets, outputs = zeros_and_ones(network), output_of(sweep).reshape(-1, network.samples, network.graph.output.size)
    classifies = targets is not None and one_class_each(targets)
    drawn = (
        picture(network.evaluated(), outputs, classifies, options.sample)
        if options.picture and not network.is_graph
        else None
    )
    try:
        # A network that sees later characters can learn from text, but cannot write any.
        writes = not network.evaluated().graph.mixes_steps
        generated = write_text(network, options.generate) if options.generate and writes else None
    except InputError as error:
        raise error if error.loc[0] == "network" else error.within("report", "generate") from None
    return Report(
        sweep.loss, accuracy(network, sweep), test_loss, test_accuracy, gradients, classifies, drawn, generated
    )
