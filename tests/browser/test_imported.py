"""A network from PyTorch keeps its buffers and PyTorch's names through edits on the page."""

import json

from browser.driving import document, settle, state, visit
from playwright.sync_api import expect

TYPED = {
    "type": "equations",
    "equations": "mu = batch_mean(x, running=m)\ny = W @ (x - mu)",
    "parameters": {"W": [[1, 2]]},
    "buffers": {"m": [3, 4]},
    "torch_names": {"W": "head.weight", "m": "head.mean"},
}
DENSE = {"W": [[1, 0], [0, 2]], "bias": False, "torch_names": {"W": "fc.weight"}}
IMPORTED = {"layers": [DENSE, TYPED], "inputs": [[1, 2], [0, 5]], "targets": [[1], [0]]}


def test_edits_keep_buffers_and_pytorchs_names(page):
    visit(page, IMPORTED)
    state(page, "state/editing", "void (m.editedPlace.value = 1)")
    page.click(".cm-content")
    page.keyboard.press("Control+End")
    page.keyboard.type(" * 2")
    settle(page)
    assert document(page)["layers"][1] == TYPED | {"equations": TYPED["equations"] + " * 2"}
    plain = json.dumps(document(page) | {"layers": document(page)["layers"][:1], "targets": [[1, 0], [0, 1]]})
    for module, call in [
        ("as-equations", f"asEquations({plain}, 0)"),
        ("layer-edits", f"withLayerSettings({plain}, 0, {{activation: 'tanh'}})"),
    ]:
        assert state(page, f"model/{module}", f"m.{call}")["layers"][0]["torch_names"] == DENSE["torch_names"]


def test_weights_have_pytorchs_names_and_classes_its_indices(page):
    three = DENSE | {"W": [[1, 0], [0, 2], [1, 1]], "activation": "softmax"}
    visit(
        page, IMPORTED | {"layers": [three], "inputs": [[1, 2]], "targets": [2], "loss": "cross_entropy"}, tab="weights"
    )
    expect(page.locator(".torch-name")).to_have_text("fc.weight")
    names = state(page, "model/samples", f"m.classNames({json.dumps(document(page))})")
    assert names == ["0", "1", "2"]
