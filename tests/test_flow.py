"""The numbers on a graph's picture, and forward mode."""

import json

import numpy as np
import pytest
from typed import CELLS, GRAPHS, NETWORKS, WITH_BLOCKS, graph, network, numbers

import backpath
from backpath.calls.table import respond

BUILT_IN = {
    kind: network([{"type": kind, "units": 2}, {"units": 2, "activation": "softmax"}], loss="cross_entropy")
    for kind in ("dense", "lstm", "gru")
}
DOCUMENTS = WITH_BLOCKS | BUILT_IN


def ask(document, **options):
    answer = respond("/api/graph/flow", body=json.dumps({"network": document, **options}).encode())
    return answer.status, json.loads(answer.content)


def flow(document, **options):
    status, found = ask(document, **options)
    assert status == 200, found
    return found


def wires(found, key="share"):
    names = [node["name"] for node in found["nodes"]]
    return [(names[one["from"]], one.get("exit") or names[one["to"]], one.get(key)) for one in found["wires"]]


def by_name(found):
    return {node["name"]: node for node in found["nodes"]}


def test_each_branch_has_its_own_gradient():
    found = flow(GRAPHS["fan_out"])
    assert [wire for wire in wires(found) if wire[0] == "y"] == [("y", "p", [6]), ("y", "m", [2])]
    assert by_name(found)["y"]["grad"] == [8]
    assert [slope for *_, slope in wires(found, "slope")] == [2, 3, 1, 0, 1, 1, 2, None]


def test_a_name_used_twice_in_one_operation_has_two_wires_and_in_a_folded_line_one():
    document = graph("f = x * x + x", x=3)
    assert wires(flow(document))[:2] == [("x", "f.1", [3]), ("x", "f.1", [3])]
    assert wires(flow(document, folded=True)) == [("x", "f", [7]), ("f", "output", [1])]


def test_a_folded_line_has_its_wires_in_the_order_of_its_text():
    assert [wire[0] for wire in wires(flow(GRAPHS["attention"], folded=True))[:2]] == ["Q", "K"]


def test_a_sigmoid_is_four_gates_or_one():
    document = graph("s = 1 / (1 + exp(-z))", z=0)
    assert [node["op"] for node in flow(document)["nodes"][1:]] == ["negative", "exp", "add", "divide"]
    folded = flow(document, but=["s"])
    assert by_name(folded)["s"]["text"] == "1 / (1 + exp(-z))"
    assert wires(folded, "slope")[0] == ("z", "s", 0.25)


@pytest.mark.parametrize("folded", [False, True])
@pytest.mark.parametrize("name", DOCUMENTS)
def test_the_branches_add_up_to_the_traced_gradient(name, folded):
    net = backpath.load(DOCUMENTS[name])
    traced = backpath.trace(net)
    places = dict(enumerate(traced.layers)) | ({"loss": traced.loss_layer} if traced.loss_layer else {})
    for layer, known in places.items():
        totals = {}
        steps = net.steps if any(node.rows == "step" for node in net.graph.traced[layer].values()) else 1
        for sample, step in np.ndindex(net.samples, steps):
            found = flow(DOCUMENTS[name], layer=layer, sample=sample, step=step, folded=folded)
            for at, node in enumerate(found["nodes"]):
                if node["kind"] == "literal":
                    continue
                shares = [one["share"] for one in found["wires"] if one["from"] == at]
                assert np.sum([np.zeros(len(node["grad"])), *shares], 0) == pytest.approx(node["grad"], abs=1e-12)
                if node["whole"]:
                    index = node["address"]["index"]
                    row = tuple(index[: len(index) - len(node["shape"])])
                    owner = node["address"].get("layer")
                    whole = traced.input_grads if owner is None else places[owner].grads[node["address"]["name"]]
                    assert node["grad"] == pytest.approx(whole[row].ravel(), abs=1e-12)
                elif node["kind"] == "given":
                    totals[node["name"]] = totals.get(node["name"], 0) + np.array(node["grad"])
        for weight, total in totals.items():
            assert total == pytest.approx(known.grads[weight].ravel(), abs=1e-12)


def test_a_state_gets_a_gradient_from_above_and_from_the_next_step():
    document = network([CELLS["residual"]], samples=1)
    here, later = flow(document, step=1), flow(document, step=2)
    exits = {to: share for source, to, share in wires(here) if source == "h"}
    assert exits["output"] == pytest.approx(np.subtract(by_name(here)["h"]["value"], document["targets"][0][1]))
    assert exits["next"] == pytest.approx(by_name(later)["h[t-1]"]["grad"])
    assert by_name(later)["h[t-1]"]["address"]["index"] == [0, 1, 0]
    assert by_name(flow(document))["h[t-1]"]["address"]["name"] == "h0"


def test_a_steadied_logarithm_has_finite_branches():
    found = flow(graph("f = log(sigmoid(z))\ng = f + 2 * z", z=-800), folded=True)
    assert [wire for wire in wires(found) if wire[0] == "z"] == [("z", "f", [1]), ("z", "g", [2])]
    assert wires(found, "slope")[0][2] == 1


def test_an_entry_names_those_it_comes_from_and_goes_to():
    document = graph("C = A @ B\nf = softmax(C)", **numbers(0, A=(2, 2), B=(2, 3)))
    nodes = by_name(flow(document, of={"layer": 0, "name": "C", "index": [1, 2]}))
    assert (nodes["A"]["before"], nodes["B"]["before"], nodes["f"]["after"]) == ([2, 3], [2, 5], [3, 4, 5])


def test_only_what_can_be_seen_is_sent():
    large = {"equations": "f = sum(W * W)", "values": {"W": {"shape": [480, 96]}}}
    weights = by_name(flow(large))["W"]
    assert (weights["every"], len(weights["value"])) == ([10, 2], 48 * 48)

    chain = graph("\n".join(["a0 = x", *(f"a{at} = a{at - 1} + x" for at in range(1, 2000))]), x=1)
    found = flow(chain, part=3)
    assert (len(found["gates"]), len(found["nodes"])) == (2000, 102)
    assert by_name(found)["a299"]["kind"] == "earlier"
    assert ("x", "elsewhere", [1900]) in wires(found)


@pytest.mark.parametrize("wrong", [{"layer": 1}, {"layer": "loss"}, {"step": 1}, {"by": {"layer": 0, "name": "w"}}])
def test_a_place_that_is_not_there_is_named(wrong):
    status, found = ask(GRAPHS["fan_out"], **wrong)
    assert (status, found["detail"][0]["loc"][0]) == (422, next(iter(wrong)))


@pytest.mark.parametrize("name", [name for name in DOCUMENTS if "truncation" not in DOCUMENTS[name]])
def test_forward_mode_finds_the_gradients_of_reverse_mode(name):
    net = backpath.load(DOCUMENTS[name])
    for at, (layer, traced) in enumerate(zip(net.layers, backpath.trace(net).layers, strict=True)):
        for weight, array in layer.parameters.items():
            last = [size - 1 for size in array.shape]
            found = backpath.forward_mode(net, {"layer": at, "name": weight, "index": last})
            assert found.loss == pytest.approx(traced.grads[weight][tuple(last)], abs=1e-12)


def test_forward_mode_gives_a_column_of_the_jacobian_and_counts_the_sweeps():
    net = backpath.load(graph("y = W @ x", W=[[1, 2], [3, 4], [5, 6]], x=[1, 1]))
    found = backpath.forward_mode(net, {"layer": 0, "name": "x", "index": [1]})
    assert (found.layers[0]["y"].tolist(), found.loss) == ([2, 4, 6], None)
    assert found.sweeps == {"forward": 8, "reverse": 3}


def test_forward_mode_follows_a_state_through_time():
    document = NETWORKS["residual"]
    found = backpath.forward_mode(backpath.load(document), {"name": "inputs", "index": [1, 1, 0]})
    moved = json.loads(json.dumps(document))
    moved["inputs"][1][1][0] += 1e-7
    before, after = (backpath.trace(backpath.load(one)).layers[0].values["h"] for one in (document, moved))
    assert found.layers[0]["h"] == pytest.approx((after - before) / 1e-7, abs=1e-6)
