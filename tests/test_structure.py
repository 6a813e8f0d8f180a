"""What `/api/graph` says of a document."""

import json

import pytest
from typed import CELLS, EVERYTHING, GRAPHS, NETWORKS, network

import backpath
from backpath.calls.table import respond


def described(document):
    answer = respond("/api/graph", body=json.dumps(document).encode())
    assert answer.status == 200, answer.content
    return json.loads(answer.content)


def spelled(layer):
    """Each computed node as its operation and its arguments."""
    return {
        node["name"]: [node["op"], *(arg.get("name", arg.get("value")) for arg in node["args"])]
        for node in layer["nodes"]
        if node["op"]
    }


def test_every_operation_is_a_node_with_its_place_in_the_text():
    (layer,) = described(GRAPHS["fan_out"])["layers"]
    assert spelled(layer) == {
        "p": ["multiply", "x", "y"],
        "m": ["maximum", "y", "z"],
        "f.1": ["add", "p", "m"],
        "f": ["multiply", 2, "f.1"],
    }
    spans = {node["name"]: layer["text"][slice(*node["span"])] for node in layer["nodes"] if node["span"]}
    assert spans["m"] == "m = max(y, z)"
    assert spans["f.1"].strip("()") == "p + m"


def test_a_built_in_line_is_one_node_that_reads_the_input_and_the_step_before():
    (layer,) = described(network([{"type": "rnn", "units": 2}]))["layers"]
    assert spelled(layer) == {"z": ["add", "U", "x", "W", "h[t-1]", "b"], "h": ["tanh", "z"]}
    assert [node["name"] for node in layer["nodes"] if node.get("whole")] == ["z"]
    assert (layer["output"], layer["states"], layer["reads_sequence"]) == ("h", ["h"], False)


def test_a_sequence_and_a_typed_loss_are_read_by_their_own_names():
    assert spelled(described(NETWORKS["pooled"])["layers"][0])["y"] == ["matmul", "s", "X"]
    assert spelled(described(NETWORKS["stacked"])["loss"])["m.1"] == ["multiply", "target", "y"]
    assert spelled(described(network([CELLS["delay"]]))["layers"][0])["p"] == ["linear", "x"]


@pytest.mark.parametrize("name", EVERYTHING)
def test_the_nodes_are_those_of_the_trace(name):
    traced = backpath.trace(backpath.load(EVERYTHING[name]))
    for layer, found in zip(described(EVERYTHING[name])["layers"], traced.layers, strict=True):
        assert {node["name"] for node in layer["nodes"]} == set(found.values)
        seen = set()
        for node in layer["nodes"]:
            assert {arg["name"] for arg in node["args"] if arg["kind"] == "node"} <= seen
            seen.add(node["name"])
