"""Every call answers for every typed graph, cell and block, and the answers agree with each other."""

import math

import numpy as np
import pytest
from typed import WITH_BLOCKS

import backpath


@pytest.mark.parametrize("name", WITH_BLOCKS)
def test_every_call(api, name):
    document = WITH_BLOCKS[name]
    network = backpath.load(document)
    graph, traced = network.graph, backpath.trace(network)

    def answer(path, body):
        found = api.post(f"/api/{path}", body)
        assert found.status_code == 200, (path, found.text)
        return found if path.startswith("export/") else found.json()

    def ask(path, **options):
        return answer(path, {"network": document, **options})

    node = next(one for one in reversed(graph.parameters) if np.ravel(traced.layers[one.layer].grads[one.name])[0])
    of = {"layer": node.layer, "name": node.name, "index": [0] * len(node.shape), "grad": True}
    gradient = float(np.ravel(traced.layers[node.layer].grads[node.name])[0])

    assert answer("trace", document)["loss"] == pytest.approx(traced.loss)
    assert ask("trace") == answer("trace", document)
    assert answer("trace", answer("network", document))["loss"] == pytest.approx(traced.loss)
    assert len(answer("graph", document)["layers"]) == len(network.layers)
    assert math.fsum(term["value"] for term in ask("explain", of=of)["terms"]) == pytest.approx(gradient)
    assert ask("explain", of=of | {"grad": False})["used_by"]
    nudged = ask("nudge", of=of)
    assert nudged["status"] == "agrees"
    assert nudged.get("truncated", nudged["analytic"]) == pytest.approx(gradient)
    assert answer("gradcheck", document)["ok"]
    if not any(at >= node.layer for at in graph.mixes_samples):
        assert ask("paths", of=of)["gradient"]["value"] == pytest.approx(gradient)
    moved = ask("update", optimizer={"lr": 0.01})["layers"][node.layer]["change"][node.name]
    assert np.ravel(moved)[0] == pytest.approx(-0.01 * gradient)
    assert ask("train", steps=2, optimizer={"lr": 0.01}, report={"picture": True})["losses"][0] == pytest.approx(
        traced.loss
    )
    right, wrong = (
        ask("check", answers=[{"of": of, "value": f"{value:.6g}"}])["answers"][0] for value in (gradient, -gradient)
    )
    assert right["correct"]
    assert "sign" in [slip["name"] for slip in wrong["slips"]]
    assert ask("worksheet")["parts"]
    assert answer("export/solution", document).json()["sections"]
    assert r"\end{document}" in answer("export/latex", document).text
    assert repr(gradient)[:10] in answer("export/csv", document).text
    compile(answer("export/pytorch", document).text, "script", "exec")

    if network.recurrent and not graph.mixes_steps:
        about = {"layer": node.layer, "parameter": node.name}
        assert ask("bptt", **about, index=of["index"])["kept_total"] == pytest.approx(gradient)
        assert len(ask("bptt/jacobians")["sizes"]) == network.steps
        assert ask("bptt/cells")
        for mode in ("chunks", "window"):
            cut = document | {"truncation": {"mode": mode, "steps": 2}}
            kept = answer("bptt", {"network": cut, **about, "index": of["index"]})["kept_total"]
            assert np.ravel(answer("bptt/truncation", {"network": cut, **about})["truncated"])[0] == pytest.approx(kept)
