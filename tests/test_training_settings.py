"""A document's `training` gives one answer, whichever call asks."""

import re

import numpy as np
import pytest

import backpath

W = {"layer": 0, "name": "W", "index": [0, 0], "updated": True}
STEEP = {"layers": [{"W": [[2]], "bias": False}], "inputs": [[10]], "targets": [[0]]}
SGD = {"name": "sgd", "lr": 0.1}
PAIR = {"layers": [{"W": [[2]], "bias": False}], "inputs": [[1], [3]], "targets": [[0], [0]]}


def last_number(line):
    return float(re.search(r"= (-?[\d.]+)\}?$", line)[1])


def updated_everywhere(api, document, **options):
    def ask(path, **more):
        return api.post(f"/api/{path}", {"network": document, **options, **more})

    return {
        "train": ask("train").json()["network"]["layers"][0]["W"][0][0],
        "update": ask("update").json()["layers"][0]["updated"]["W"][0][0],
        "explain": ask("explain", of=W).json()["value"],
        "check": ask("check", answers=[{"of": W, "value": "1"}]).json()["answers"][0]["expected"],
        "solution": last_number(ask("export/solution").json()["sections"][-1]["lines"][-1]),
        "latex": last_number(ask("export/latex").text.splitlines()[-2]),
        "to_latex": last_number(backpath.to_latex(backpath.load(document), **options).splitlines()[-2]),
    }


@pytest.mark.parametrize(
    ("training", "options", "expected"),
    [
        ({"clip_norm": 1}, {}, 1.9),
        ({"clip_norm": 1}, {"clip_norm": 2}, 1.8),
        ({"clip_norm": 1}, {"clip_norm": None}, -18),
        ({"clip_norm": 1}, {"optimizer": {"lr": 0.5}}, 1.5),
        ({"l1": 10, "l2": 5}, {}, -20),
        ({"l1": 10, "l2": 5}, {"l1": None}, -19),
        ({"l1": 10, "l2": 5}, {"l1": 0, "l2": None}, -18),
        ({"optimizer": {"name": "adam", "lr": 0.5}}, {}, 1.5),
        ({"optimizer": {"name": "adam", "lr": 0.5}}, {"optimizer": None}, -18),
        ({"update_each_chunk": True}, {}, -18),
    ],
)
def test_every_call_takes_the_same_step(api, training, options, expected):
    found = updated_everywhere(api, STEEP | {"training": {"optimizer": SGD} | training}, **options)
    assert found == pytest.approx(dict.fromkeys(found, expected))


def test_only_training_draws_batches(api):
    document = PAIR | {"training": {"batch_size": 1, "shuffle": False}}
    found = updated_everywhere(api, document)
    assert found == pytest.approx(dict.fromkeys(found, 0) | {"train": 1.8})
    whole = backpath.train(backpath.load(document), batch_size=None)
    assert whole.network.layers[0].parameters["W"].item() == pytest.approx(0)


def test_the_order_of_batches_comes_from_the_document_unless_the_call_says():
    document = {"layers": [{"units": 1, "activation": "sigmoid"}], "data": {"set": "circles"}, "seed": 4}

    def losses(training, **options):
        return backpath.train(backpath.load(document | {"training": training}), steps=5, **options).losses.tolist()

    assert losses({"batch_size": 3, "seed": 9}) == losses({}, batch_size=3, seed=9) != losses({}, batch_size=3)
    assert losses({"batch_size": 3, "seed": 9}, seed=None) == losses({}, batch_size=3, seed=4)
    assert losses({"batch_size": 3, "shuffle": False}, shuffle=None) == losses({}, batch_size=3)


@pytest.mark.torch
def test_after_some_adam_steps_the_sheets_give_m_s_and_t(api):
    import torch

    weight = torch.tensor([[2.0]], dtype=torch.float64, requires_grad=True)
    adam = torch.optim.Adam([weight], lr=0.3)
    for _ in range(4):
        m, s = (float(adam.state[weight].get(key, 0)) for key in ("exp_avg", "exp_avg_sq"))
        adam.zero_grad()
        (0.5 * (10 * weight) ** 2).sum().backward()
        adam.step()

    document = STEEP | {"training": {"optimizer": {"name": "adam", "lr": 0.3}}}
    body = api.post("/api/train", {"network": document, "steps": 3}).json()
    body = {"network": body["network"], "state": body["state"]}
    found = updated_everywhere(api, body["network"], state=body["state"])
    assert found == pytest.approx(dict.fromkeys(found, weight.item()), rel=1e-5)
    for path in ("/api/worksheet", "/api/export/solution?answers=false"):
        sheet = api.post(path, body).json()
        memory = sheet["given"][-1]["formulas"]
        assert [formula[0] for formula in memory] == ["m", "s"]
        np.testing.assert_allclose(list(map(last_number, memory)), [m, s], rtol=1e-6)
        assert {"key": "sheet.remembers", "args": {"t": 4, "letters": "m, s"}} in sheet["conditions"]
    fresh = api.post("/api/export/solution", document).json()["conditions"]
    assert {"key": "sheet.afresh", "args": {"t": 1, "letters": "m = s"}} in fresh
