"""The calls that train a network."""

from collections.abc import Mapping
from typing import Any

from .. import examples
from ..document.document import write_document, write_layer
from ..document.limits import LIMITS, cost_of, enforce
from ..document.schema import Schema
from ..messages import InputError
from ..train.generation import GenerateOptions, write_text
from ..train.landscape import LandscapeOptions, landscape, resolution_for, work_per_point
from ..train.options import UpdateOptions
from ..train.run import TrainOptions, plan
from ..train.step import step_of
from .call import Family, Job, json_body, read_network_and

calls = Family("training")

MAZUR = {"network": examples.read_example("mazur"), "optimizer": {"name": "sgd", "lr": 0.5}}


class TrainQuery(Schema):
    echo: bool = True
    """Whether `network` is the whole document, or only its `layers`."""


@calls.post("/api/train", json_body(MAZUR | {"steps": 10}, TrainOptions), query=TrainQuery)
def train_network(body: bytes, query: Mapping[str, str]) -> Job:
    """Train a network

    Answers `{"network", "losses", "state", "updates_per_epoch", "most_steps", "diverged", "warnings", "report"}`. Pass
    `network` and `state` to the next call to go on: a run cut into several calls equals one long call.
    """
    network, options = read_network_and(TrainOptions, body)
    echo, planned = TrainQuery.read(dict(query)).echo, plan(network, options)
    most = max(1, LIMITS["work"] // planned.work_per_update)
    if options.steps > most:
        raise InputError(("steps",), "error.train_steps", found=f"{options.steps:,}", most=f"{most:,}")
    if options.report and options.report.generate:
        enforce("work", options.report.generate.work(network), ("report", "generate", "length"))

    def answer() -> dict[str, Any]:
        trained = planned.run()
        moved = trained.network
        written = write_document(moved) if echo else {"layers": [write_layer(layer) for layer in moved.layers]}
        return vars(trained) | {"network": written, "most_steps": most}

    work = options.steps * planned.work_per_update + (options.report.work(network) if options.report else 0)
    return Job(work, answer, background=options.steps > 0)


@calls.post("/api/update", json_body(MAZUR, UpdateOptions))
def update_once(body: bytes, query: Mapping[str, str]) -> Job:
    """Take one step on the whole batch, in the open

    Answers `{"loss_before", "loss_predicted", "loss_after", "layers": [{"updated", "change", "buffers"}], "clip",
    "finite", "optimizer", "state"}`.
    """
    network, options = read_network_and(UpdateOptions, body)
    method, state = options.resolve(network)
    return Job(2 * cost_of(network).work, lambda: step_of(network, method, state))


PLANE = {
    key: {"of": {"layer": 0, "name": "W", "index": [0, at]}, "range": [-5, 5]}
    for at, key in enumerate(("across", "up"))
}


@calls.post("/api/landscape", json_body({"network": MAZUR["network"], **PLANE, "resolution": 5}, LandscapeOptions))
def loss_over_plane(body: bytes, query: Mapping[str, str]) -> Job:
    """Find the loss on a grid of two weights

    Answers `{"across", "up", "losses"}`: the two weights' values, and the loss at each pair as `[up][across]`.
    """
    network, options = read_network_and(LandscapeOptions, body)
    side = resolution_for(network, options)
    return Job(side**2 * work_per_point(network), lambda: landscape(network, options, side))


WRITER = {
    "layers": [{"type": "rnn", "units": 4}, {"units": 3, "activation": "softmax"}],
    "data": {"set": "text", "text": "abcabcabc", "steps": 3},
}


@calls.post("/api/generate", json_body({"network": WRITER, "prompt": "ab", "length": 20}, GenerateOptions))
def generate_text(body: bytes, query: Mapping[str, str]) -> Job:
    """Write text, a character at a time

    The document needs `data.vocabulary`, as the `text` data set gives it. Answers `{"prompt", "text"}`.
    """
    network, options = read_network_and(GenerateOptions, body)
    enforce("work", options.work(network), ("length",))
    return Job(options.work(network), lambda: write_text(network, options))
