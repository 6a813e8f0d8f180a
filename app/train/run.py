"""Training as users call it: checked options in, the moved network out, and a plain account of any divergence."""

from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field

from ..document.limits import CALL_WORK, ELEMENT_WORK, estimate
from ..engine.arrays import Array
from ..engine.network import Network
from ..engine.optimizers import Method
from ..engine.structures import Fold
from ..measure.trace import trace
from ..messages import InputError, message, say
from .descent import State
from .loop import Reached, Schedule, initial_nodes, run_training
from .options import RunOptions, write_state
from .report import Report, ReportOptions, report_on

CALLS_PER_UPDATE = 30
"""NumPy calls outside the layers: for the batch, the loss and the optimizer."""


class TrainOptions(RunOptions):
    """A stretch of training."""

    steps: Annotated[int, Field(ge=0, le=10_000_000)] = 1
    """How many updates to make."""
    report: ReportOptions | None = None
    """Measure the network after the last update. `{}` gives the losses, accuracies and gradient sizes."""


@dataclass
class Trained:
    network: Network
    losses: Array
    """`losses[i]` is the batch's loss before update i, without the penalties."""
    state: dict[str, Any]
    """Pass it to the next call, with `network`, to go on as if the run had not been cut."""
    updates_per_epoch: int
    diverged: dict[str, Any] | None
    """If the run stopped at its last finite weights: `{"step", "of", "message"}`, where `of` overflowed first."""
    warnings: list[str]
    report: Report | None


@dataclass(frozen=True)
class Plan:
    """Options that have been checked against a network."""

    schedule: Schedule
    method: Method
    state: State
    options: TrainOptions

    @property
    def work_per_update(self) -> int:
        schedule, network = self.schedule, self.schedule.network
        cost = estimate(network.graph, schedule.chunk, schedule.batch_size, network.truncation)
        passes = 2 + 2 * len(self.method.optimizer.remembers) + 2 * bool(self.method.l1 or self.method.l2)
        return cost.work + passes * ELEMENT_WORK * cost.parameters + CALLS_PER_UPDATE * CALL_WORK

    def run(self) -> Trained:
        run = run_training(self.schedule, self.method, self.state, self.options.steps)
        diverged = divergence(run, self.method)
        warnings = [say(diverged["message"])] if diverged else []
        if self.options.batch_size and run.network.samples == 1 and any(one.torch_names for one in run.network.layers):
            warnings.append(say(message("torch.one_sample")))
        if self.schedule.batch_size == 1 and not run.network.stepped:
            warnings += [say(message("train.lone_sample", layer=at + 1)) for at in lone_norms(run.network)]
        report = None if self.options.report is None else report_on(run.network, self.options.report)
        per_epoch = self.schedule.updates_per_epoch
        return Trained(run.network, run.losses, write_state(run.state), per_epoch, diverged, warnings, report)


def lone_norms(network: Network) -> list[int]:
    """The layers with a batch statistic to which a sample gives a single number."""
    folds = (node for node in network.graph.nodes if isinstance(node.op, Fold) and 0 in node.op.axes)
    return sorted({node.layer for node in folds if isinstance(node.layer, int) and node.args[0].size == node.size})


def plan(network: Network, options: TrainOptions) -> Plan:
    method, state = options.resolve(network)
    schedule = options.schedule(network)
    if state.carried is not None and (batch := next(schedule.batches(state.step))).first_step:
        for at, _, node in initial_nodes(network.graph):
            if state.carried[at][node.name].shape != (len(batch.samples), *node.shape):
                raise InputError(("state", "carried"), "error.state_network")
    return Plan(schedule, method, state, options)


def train(network: Network, **options: Any) -> Trained:
    """Train a network on its own samples. The options are those of `TrainOptions`."""
    return plan(network, TrainOptions.read(options)).run()


def divergence(run: Reached, method: Method) -> dict[str, Any] | None:
    """The indices in `of` count the samples and steps of the batch that overflowed."""
    if run.overflowed is None:
        return None
    traced = trace(run.overflowed)
    if undefined := traced.domain_error:
        said = message("diverged.undefined", step=run.state.step + 1, why=undefined["message"])
        return {"step": run.state.step, "of": undefined["of"], "message": said}
    overflow = traced.overflow
    where = message("diverged.in_update")
    if overflow:
        in_loss = "layer" not in overflow["of"] and overflow["of"]["name"] in ("loss", "losses")
        where = message("diverged.in_loss") if in_loss else overflow["message"]["args"]["place"]
    advice = message("diverged.lower_or_clip" if method.clip_norm is None else "diverged.lower", lr=method.optimizer.lr)
    said = message("diverged.stopped", step=run.state.step + 1, place=where, advice=advice)
    return {"step": run.state.step, "of": overflow and overflow["of"], "message": said}
