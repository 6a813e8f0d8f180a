"""The calls that say where a number came from, and that put it to the test."""

from collections.abc import Mapping
from dataclasses import is_dataclass
from typing import Any

from .. import examples
from ..document.document import read_document
from ..explain.explainer import ExplainOptions, explain_once, explain_work
from ..explain.paths import PathOptions, find_paths, paths_work
from ..measure.gradcheck import gradcheck, gradcheck_work
from ..measure.layer_sizes import SizeOptions, layer_sizes, sizes_work
from ..measure.nudge import NudgeOptions, nudge_work, run_nudge
from ..symptoms.examination import symptoms, symptoms_work
from .call import Family, Job, document_in, json_body, read_network_and

calls = Family("explain")

LECTURE = examples.read_example("lecture")
FIRST_WEIGHT = {"network": LECTURE, "of": {"layer": 0, "name": "W", "index": [0, 0], "grad": True}}


def without_none(value: Any) -> Any:
    """Dataclasses as JSON objects that lack the fields which do not apply."""
    kind = type(value)
    if kind in (float, int, str, bool):
        return value
    if kind is list:
        return list(map(without_none, value))
    fields = value if kind is dict else vars(value) if is_dataclass(value) else None
    return value if fields is None else {key: without_none(one) for key, one in fields.items() if one is not None}


@calls.post("/api/explain", json_body(FIRST_WEIGHT, ExplainOptions))
def explain_number(body: bytes, query: Mapping[str, str]) -> Job:
    """Say where one number came from

    Answers `{"value", "tex", "terms": [{"value", "factors": [{"value", "tex", "of", "arguments"}]}], "used_by", …}`.
    The terms add up to the value, and a term's factors multiply to it.
    """
    network, options = read_network_and(ExplainOptions, body)
    return Job(explain_work(network, options), lambda: without_none(explain_once(network, options)))


@calls.post("/api/gradcheck", json_body(LECTURE))
def check_gradients(body: bytes, query: Mapping[str, str]) -> Job:
    """Check the gradients against finite differences

    Answers `{"ok", "max_error", "checked", "parameters", "counts", "entries", "notes", …}`. A kink, a truncation or
    a gradient too small to measure is explained in `notes`, and is not a failure.
    """
    network = read_document(document_in(body))
    return Job(gradcheck_work(network), lambda: gradcheck(network))


@calls.post("/api/nudge", json_body(FIRST_WEIGHT, NudgeOptions))
def nudge_number(body: bytes, query: Mapping[str, str]) -> Job:
    """Move one number and measure the loss

    Answers the loss along it (`values`, `losses`), and the gradient (`analytic`) beside the slope (`numeric`).
    """
    network, options = read_network_and(NudgeOptions, body)
    return Job(nudge_work(network, options), lambda: without_none(run_nudge(network, options)))


@calls.post("/api/paths", json_body(FIRST_WEIGHT, PathOptions))
def list_paths(body: bytes, query: Mapping[str, str]) -> Job:
    """List the largest paths from a parameter to the loss

    Answers `{"total", "count", "paths": [{"value", "factors", "through"}], "rest", "effort", "by_depth"}`.
    """
    network, options = read_network_and(PathOptions, body)
    return Job(paths_work(network, options), lambda: without_none(find_paths(network, options)))


DEEP = {"network": examples.read_example("deep_sigmoid"), "compare": ["relu"]}


@calls.post("/api/layer-sizes", json_body(DEEP, SizeOptions))
def measure_layers(body: bytes, query: Mapping[str, str]) -> Job:
    """Measure each layer's gradient

    Answers `{"sizes", "compared": {activation: sizes}}`, with one norm for each layer.
    """
    network, options = read_network_and(SizeOptions, body)
    return Job(sizes_work(network, options), lambda: layer_sizes(network, compare=options.compare))


@calls.post("/api/symptoms", json_body(DEEP["network"]))
def find_symptoms(body: bytes, query: Mapping[str, str]) -> Job:
    """Say what is wrong with a network

    Answers `{"symptoms": [{"kind", "message", "evidence"}]}`, which is empty for a healthy one. The kinds are
    `applied_twice`, `unscaled`, `identical`, `dead`, `saturated`, `vanishing` and `exploding`. The evidence is an
    address.
    """
    network = read_document(document_in(body))
    return Job(symptoms_work(network), lambda: {"symptoms": symptoms(network)})
