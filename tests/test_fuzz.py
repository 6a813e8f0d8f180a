"""Every call, given spoiled bodies and awkward networks, answers or refuses in words. FUZZ=20 runs 20 times as many."""

import copy
import json
import os
import random
from urllib.parse import urlencode

import numpy as np
import pytest
import schemathesis
from hypothesis import HealthCheck, settings
from networks import random_network
from schemathesis.checks import not_a_server_error

import backpath
from backpath.calls.table import respond
from backpath.document.limits import TooMuchWork
from backpath.messages import LANGUAGES, say
from backpath.web import lanes
from backpath.web.server import app

FUZZ = int(os.environ.get("FUZZ", 1))
BODIES = {
    path: body
    for path, item in app.openapi()["paths"].items()
    for body in item.get("post", {}).get("requestBody", {}).get("content", {}).values()
}
EXAMPLES = {path: body["example"] for path, body in BODIES.items() if isinstance(body["example"], dict)}
ON_NETWORKS = [path for path, example in EXAMPLES.items() if "network" in example or "layers" in example]
ODD = [None, True, 0, 1, -1, 2, 0.5, 1e308, -1e308, 5e-324, 800, 2**31, 2**63, 10**30, "", "1", "NaN", "Infinity"]
ODD += [
    "a",
    "z",
    "h",
    "h0",
    "W",
    "b",
    "loss",
    "losses",
    "inputs",
    "targets",
    "lstm",
    "softmax",
    "adam",
    "é中\x00{x}%s\\",
]
ODD += [[], {}, [None], [0], [[]], [[0]], [0, 0], [0, 0, 0], [[[[0]]]], {"a": 1}]


def answer_to(path, body, query=None):
    """The status; None for a call that is accepted but too slow to run here."""
    content = body if isinstance(body, bytes) else json.dumps(body).encode()
    try:
        answer = respond(path, urlencode(query or {}), content, lanes.MIDDLING_WORK // 2)
        if answer.media_type == "application/json":
            check_messages(json.loads(answer.content, parse_constant=pytest.fail))
    except TooMuchWork:
        return None
    except Exception as error:
        error.add_note(f"POST {path} {query or ''} {content[:3000]!r}")
        raise
    assert answer.status in (200, 422)
    return answer.status


def check_messages(answer):
    if isinstance(answer, dict) and answer.keys() == {"key", "args"}:
        assert all(say(answer, language) for language in LANGUAGES)
    elif isinstance(answer, dict | list):
        for entry in answer.values() if isinstance(answer, dict) else answer:
            check_messages(entry)


def spoil(body, draw, keys):
    """Change one place. Each level is as likely as the next, so that long lists of numbers do not take every turn."""
    key = draw.choice([*body, draw.choice(keys)] if isinstance(body, dict) else range(len(body)))
    entry = body.get(key) if isinstance(body, dict) else body[key]
    if entry and isinstance(entry, dict | list) and draw.random() < 0.75:
        spoil(entry, draw, keys)
    elif entry is not None and draw.random() < 0.2:
        del body[key]
    else:
        body[key] = copy.deepcopy(draw.choice([*ODD, [entry], [entry, entry]]))


def keys_of(path):
    schemas = [BODIES[path]["schema"], *app.openapi()["components"]["schemas"].values()]
    return [key for schema in schemas for key in schema.get("properties", ())]


@pytest.mark.parametrize("path", EXAMPLES)
def test_a_spoiled_body(path):
    draw, keys, statuses = random.Random(path), keys_of(path), set()
    own = list(BODIES[path]["schema"].get("properties", keys))
    for _ in range(100 * FUZZ):
        body = copy.deepcopy(EXAMPLES[path])
        spoil(body, draw, draw.choice([keys, own]))
        statuses.add(answer_to(path, body))
    assert 422 in statuses


@pytest.mark.parametrize("path", BODIES)
def test_spoiled_bytes_and_queries(path):
    draw, example = random.Random(path), BODIES[path]["example"]
    whole = (json.dumps(example) if path in EXAMPLES else example).encode()
    for _ in range(40 * FUZZ):
        at = draw.randrange(len(whole))
        answer_to(path, whole[:at] + draw.randbytes(draw.randrange(3)) + draw.choice([b"", whole[at + 1 :]]))
    for parameter in app.openapi()["paths"][path]["post"].get("parameters", ()):
        for value in ODD:
            answer_to(path, whole, {parameter["name"]: str(value)})


def made_awkward(document, draw):
    truncation = draw.choice([None, {"mode": "window", "steps": 2}, {"mode": "chunks", "steps": 2}])
    scale = draw.choice([1, 1, 0, 800, 1e-200, 1e100, 1e200, 1e307])
    if "equations" in document:
        values = {name: np.multiply(value, scale).tolist() for name, value in document["values"].items()}
        return document | {"values": values}
    for layer in document["layers"]:
        layer |= {name: np.multiply(layer[name], scale).tolist() for name in layer if name[0] in "UW"}
        if draw.random() < 0.2:
            layer["frozen"] = [name for name in layer if name[0] in "UW" or name.split("_")[0] == "b"]
    targets = draw.choice([document["targets"]] * 8 + [None, [None] * len(document["inputs"])])
    return document | {"targets": targets, "truncation": truncation}


def some_address(document, draw, like=None):
    """Any address, or with `like` one of a weight's gradient."""
    traced = json.loads(respond("/api/trace", "", json.dumps(document).encode()).content)
    at = draw.randrange(len(traced["layers"]))
    choices = [(at, name, value) for name, value in traced["layers"][at]["values"].items()]
    if "layers" in document:
        choices += [(None, "inputs", document["inputs"]), (None, "losses", traced["losses"]), (None, "loss", 0)]
        choices = [choice for choice in choices if not like or choice[1][0] in "UW"]
    layer, name, value = draw.choice(choices)
    address = {"layer": layer, "name": name, "index": [draw.randrange(size) for size in np.shape(value)]}
    more = [{}, {"grad": True}, {"grad": True}, {"updated": True}, {"grad": True, "term": [draw.randrange(3), 0]}]
    return address | draw.choice([more[-1 if "term" in like else 1]] if like else more)


@pytest.mark.parametrize("path", ON_NETWORKS)
def test_an_awkward_network(path):
    draw, example, statuses = random.Random(path), EXAMPLES[path], []
    for seed in range(24 * FUZZ):
        own = backpath.dump(backpath.load(example.get("network", example)))
        document = made_awkward(random_network(seed) if seed % 4 else own, draw)
        body = example | {"network": document} if "network" in example else document
        if "of" in body:
            body["of"] = some_address(document, draw, like=example["of"] if seed % 2 else None)
        if "answers" in body:
            values = ["0.5", "0", "1e308", "-inf", "1/3", "", "?"]
            body["answers"] = [{"of": some_address(document, draw), "value": draw.choice(values)}]
        if "parameter" in body:
            body["parameter"] = draw.choice([None, *(name for name in document["layers"][0] if name[0] in "UW")])
            body["index"] = body["parameter"] and body.get("index")
            body = {key: value for key, value in body.items() if value is not None}
        statuses.append(answer_to(path, body))
    assert 200 in statuses


# Going through the bounds of every field takes minutes, so it is left to longer runs.
PHASES = schemathesis.Config.from_dict({"phases": {"coverage": {"enabled": FUZZ > 1}}})


@schemathesis.openapi.from_asgi("/openapi.json", app, config=PHASES).parametrize()
@settings(
    max_examples=5 * FUZZ, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
def test_what_the_description_allows(case):
    case.call_and_validate(checks=[not_a_server_error])
