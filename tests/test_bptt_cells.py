"""The comparison of cells, the band of a gated cell, and what is said of a gradient's decay."""

import numpy as np
import pytest
from networks import random_network
from reference import reference_trace
from test_bptt import close
from test_bptt_term import explained
from typed import CELLS, layer, network

import backpath
from backpath import InputError, compare_cells, examples
from backpath.time.decay import short
from backpath.time.tables import bptt

PATTERNS = {
    "impulse": np.eye(100)[0],
    "sine": np.sin(np.arange(100) * np.pi / 6),
    "noise": np.random.default_rng(0).normal(size=100),
    "constant": np.ones(100),
}


@pytest.mark.parametrize("units", [1, 4])
@pytest.mark.parametrize("pattern", PATTERNS)
def test_gates_carry_a_gradient_over_100_steps_and_a_plain_rnn_does_not(pattern, units):
    layers, targets = [{"type": "rnn", "units": units}, {"units": 1}], [None] * 99 + [[1]]
    found = compare_cells(backpath.load({"layers": layers, "inputs": PATTERNS[pattern][:, None], "targets": targets}))
    rnn, lstm, gru = found.rivals
    assert (found.draws, lstm.biases, gru.biases) == (21, {"b_f": 3, "b_i": -3}, {"b_u": 3})
    assert min(lstm.median[0], gru.median[0]) > 100 * rnn.median[0]
    assert all((one.low <= one.median).all() and (one.median <= one.high).all() for one in found.rivals)


LAST = {
    "probability": random_network(1, types=["rnn"], loss="binary_cross_entropy", samples=2, steps=4),
    "classes": network(
        [{"type": "gru", "units": 2}, {"type": "rnn", "units": 3, "activation": "softmax"}], loss="cross_entropy"
    ),
    "linear": examples.example("lecture_w999") | {"inputs": [[1]] * 4, "targets": [[1]] * 4},
    "over_dropout": network([{"type": "dropout", "p": 0.3}, {"type": "rnn", "units": 2}], samples=4),
    "typed": network([CELLS["peephole"]], reduction="mean"),
}


@pytest.mark.parametrize("document", LAST.values(), ids=LAST)
def test_a_rival_of_the_last_layer_opens_as_a_network_with_its_curve(api, document):
    at, sample = len(document["layers"]) - 1, None if document is LAST["linear"] else 1
    found = api.post("/api/bptt/cells", {"network": document, "layer": at, "draws": 1, "sample": sample}).json()
    assert [one["type"] for one in found["rivals"]] == [
        "rnn",
        "lstm",
        "gru",
        *["equations"] * (document is LAST["typed"]),
    ]
    for rival in found["rivals"]:
        opened = backpath.load(document | {"layers": document["layers"][:at] + rival["layers"]})
        row = bptt(opened, layer=at, sample=sample, t=found["t"])
        close((row.flow if row.cell_flow is None else row.cell_flow)[: found["t"] + 1], rival["median"])
        assert any(rival["median"])


def test_a_state_that_is_a_matrix_has_no_rivals():
    with pytest.raises(InputError, match="other than a vector"):
        compare_cells(backpath.load(network([layer("S = 0.5 * S[t-1] + w * outer(x, x)", w=())])))


@pytest.mark.parametrize("cut", [None, {"mode": "chunks", "steps": 2}, {"mode": "window", "steps": 2}])
@pytest.mark.parametrize(("kind", "state", "gate"), [("lstm", "c", "f"), ("gru", "h", "u")])
def test_the_band_and_the_rest_add_up_to_the_traced_gradient(api, kind, state, gate, cut):
    document = random_network(2, types=[kind, "rnn"], loss="squared_error", samples=2, steps=4, activation="tanh")
    document |= {"truncation": cut, "reduction": "mean"}
    traced = reference_trace(document)["layers"][0]
    values, grads = traced["values"], backpath.trace(backpath.load(document)).layers[0].grads
    for step in range(4):
        found = api.post("/api/bptt/band", {"network": document, "step": step, "sample": 1}).json()
        before = grads[state][1, step - 1, 0] if step else grads[f"{state}0"][1, 0]
        close([found["gate"], found["band"] + found["rest"]], [values[gate][1, step, 0], before])
        close(found["band"], found["gate"] * found["passing"])
        if not cut:
            close(found["passing"], traced["grads"][state][1, step, 0])
        elif cut["mode"] == "chunks" and step == 2:
            assert found["band"] == 0
        if kind == "lstm" and step:
            close(found["rest"], grads["a_c"][1, step - 1, 0] * (1 - values["a_c"][1, step - 1, 0] ** 2))


@pytest.mark.parametrize("sample", [None, 1])
@pytest.mark.parametrize("types", [["rnn", "rnn"], ["lstm"], ["rnn", "dense"]], ids="-".join)
def test_what_is_said_to_be_left_is_what_the_curves_show(types, sample):
    given = random_network(4, types=types, loss="squared_error", samples=2, steps=3, activation="tanh")
    loaded = backpath.load(given | {"truncation": None})
    name = next(iter(loaded.layers[0].parameters))
    row, notes = bptt(loaded, t=2, sample=sample), explained(loaded, name, (0, 0), 2, 0, 0, sample).notes
    said = [note["args"]["times"] for note in notes if "times" in note["args"]]
    assert said == [short(flow[0] / flow[2]) for flow in (row.flow, row.cell_flow) if flow is not None]
    assert (notes[-1]["key"] == "bptt.term.from_above") == (types == ["rnn", "rnn"])
