"""Graphs, typed layers and typed losses open in every tab, and each of their numbers has an address on the page."""

import json

import numpy as np
import pytest
from browser.driving import document, settle, state, visit
from typed import EVERYTHING, graph

import backpath

ODD_NAMES = graph(
    "c = __proto__ * constructor\nc = c + NaN * 损失\nloss = sum(layer_norm(c * T)) + toString",
    **{"__proto__": 2, "constructor": 3, "NaN": 0.5, "损失": -1, "toString": 4, "T": [[[1, 2], [4, 3]]]},
)
DOCUMENTS = EVERYTHING | {"odd_names": ODD_NAMES}


def last_entries(network):
    """The last entry of each array of the first sample, by its key on the page."""
    loaded = backpath.load(network)
    traced, nodes = backpath.trace(loaded), loaded.graph.traced
    for layer, found in [*enumerate(traced.layers), *[("loss", traced.loss_layer)] * bool(traced.loss_layer)]:
        for suffix, arrays in (("", found.values), (":grad", found.grads)):
            for name, array in arrays.items():
                index = [size - 1 for size in array.shape]
                if nodes[layer][name].rows != "shared":
                    index[0] = 0
                yield f"{layer}:{name}:{','.join(map(str, index))}{suffix}", float(array[tuple(index)])


READ = """async (keys) => {
  const [{ fromKey, addressKey }, { hasAddress }, { numberAt }, { network }] = await Promise.all(
    ["model/address", "model/addressed", "state/trace", "state/document"].map(backpathModule));
  return keys.map(fromKey).map((of) => [addressKey(of), hasAddress(network.value, of), numberAt(of)]);
}"""


def test_every_document_opens_in_every_tab_with_its_numbers(page):
    visit(page)
    for network in DOCUMENTS.values():
        state(page, "state/document", f"m.open(await m.complete(JSON.parse({json.dumps(json.dumps(network))})))")
        page.click("[data-tab=weights]")
        settle(page)
        keys, numbers = zip(*last_entries(network), strict=True)
        found, known, read = zip(*page.evaluate(READ, list(keys)), strict=True)
        assert (found, set(known)) == (keys, {True})
        np.testing.assert_allclose(read, numbers, rtol=1e-12)
        for tab in ("data", "train", "trace"):
            page.click(f"[data-tab={tab}]")
            settle(page)


@pytest.mark.parametrize("key", ["0:c#1:", "0:loss.2/1:0,1,0:grad", "0:损失::grad", "0:__proto__:"])
def test_a_selection_with_any_name_survives_a_reload(page, key):
    visit(page, ODD_NAMES, tab="weights", select=key)
    page.reload()
    settle(page)
    assert state(page, "state/address-bar", "m.writeView().select") == key


def test_an_input_with_any_name_is_edited_and_undone(page):
    visit(page, ODD_NAMES, tab="weights")
    for key, name in (("0:__proto__:", "__proto__"), ("0:constructor:", "constructor")):
        page.fill(f'input[data-address="{key}"]', "7")
        page.keyboard.press("Enter")
        assert document(page)["values"][name] == 7
    page.keyboard.press("Control+z")
    assert document(page)["values"] == ODD_NAMES["values"] | {"__proto__": 7}
