"""Networks whose numbers travel as bytes, and whose traces leave out what the page does not read."""

import json
import re

import numpy as np
import pytest
from browser.driving import document, read, settle, state, visit
from playwright.sync_api import expect

import backpath

WEIGHT = "{layer: 0, name: 'U_f', index: [1, 1]}"


def number_at(page, **address):
    """As a part of the page would read it: again, once the trace has changed."""
    state(page, "state/trace", f"m.numberAt({json.dumps(address)})")
    settle(page)
    return state(page, "state/trace", f"m.numberAt({json.dumps(address)})")


def test_an_edit_brings_what_is_shown_and_the_rest_when_it_is_looked_at(page):
    random = np.random.default_rng(0)
    given = {"layers": [{"type": "lstm", "units": 48}, {"units": 2}], "seed": 1}
    given |= {"inputs": random.normal(size=(2, 150, 40)).tolist(), "targets": random.random((2, 150, 2)).tolist()}
    given["targets"][0][3] = None
    sizes = []
    page.on("response", lambda got: "api/trace" in got.url and sizes.append(int(got.headers["content-length"])))
    visit(page)
    state(page, "state/document", f"m.open({json.dumps(backpath.dump(backpath.load(given)))})")
    settle(page)
    assert state(page, "model/packed", "m.packBody((await backpathModule('state/document')).network.value).size") > 1e5
    whole = sizes[-1]

    def edit(value):
        state(page, "state/document", f"m.editNumber({WEIGHT}, {value})")
        settle(page)
        return backpath.trace(backpath.load(document(page)))

    trace = edit(2)
    assert sizes[-1] < whole / 2
    assert number_at(page, name="loss", index=[]) == pytest.approx(trace.loss, rel=1e-12)
    for name, side in (("h", "values"), ("f", "values"), ("o", "grads")):
        shown = number_at(page, layer=0, name=name, index=[0, 70, 1], grad=side == "grads")
        assert shown == pytest.approx(getattr(trace.layers[0], side)[name][0, 70, 1], rel=1e-9)

    edit(3)
    page.get_by_role("button", name="Gates and states").click()
    settle(page)
    expect(page.locator(".below canvas").first).to_be_visible()
    trace = edit(-1)
    state(page, "state/view", "m.select({layer: 0, name: 'c', index: [0, 9, 2], grad: true})")
    settle(page)
    expect(page.locator(".arrivals")).to_be_visible()
    expect(page.locator(".arrivals")).not_to_contain_text("NaN")
    state(page, "state/view", "m.tab.value = 'weights'")
    settle(page)
    far = page.locator('.number-grid [data-address="0:W_o:1,1:grad"]')
    expect(far).to_have_count(0)
    page.locator('.number-grid [data-address="0:W_o:0,0:grad"]').scroll_into_view_if_needed()
    expect(far).to_contain_text(re.compile(r"\d"))
    assert read(far) == pytest.approx(trace.layers[0].grads["W_o"][1, 1], rel=0.01)


def open_deep(page):
    given = {"layers": [{"units": 4, "activation": "tanh"}] * 12, "inputs": [1] * 4, "targets": [0] * 4, "seed": 1}
    visit(page)
    state(page, "state/document", f"m.open({json.dumps(backpath.dump(backpath.load(given)))})")
    settle(page)


def test_a_long_worksheet_is_typeset_as_it_is_scrolled_to(page):
    open_deep(page)
    state(page, "state/view", "m.tab.value = 'check'")
    settle(page)
    givens, box = page.locator(".given-formulas"), page.locator(".box").last
    expect(givens.first.locator(".katex").first).to_be_visible()
    expect(givens.last.locator(".katex")).to_have_count(0)
    expect(box.locator(".katex")).to_have_count(0)
    givens.last.scroll_into_view_if_needed()
    expect(givens.last.locator(".katex").first).to_be_visible()
    state(page, "panels/check/boxes", f"m.goToBox('{box.get_attribute('data-key')}')")
    expect(box.locator(".katex")).to_be_in_viewport()
    expect(box.locator("input")).to_be_focused()


def test_the_weights_tab_keeps_edits_that_have_no_trace_yet(page):
    open_deep(page)
    state(page, "state/view", "m.tab.value = 'weights'")
    settle(page)
    page.route("**/api/trace*", lambda route: None)
    field = page.locator('.number-grid input[data-address^="0:W:0,0"]')
    field.fill("7")
    field.press("Enter")
    frozen = page.get_by_role("checkbox", name="frozen").first
    frozen.check()
    page.locator('.number-grid input[data-address^="0:W:1,0"]').evaluate("""(input) => {
        const clipboardData = new DataTransfer();
        clipboardData.setData("text/plain", "1 2 3 4");
        input.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
    }""")
    layer = document(page)["layers"][0]
    assert (layer["W"][0][0], layer["W"][1], layer["frozen"]) == (7, [1, 2, 3, 4], ["W"])
    expect(field).to_have_value("7")
    expect(frozen).to_be_checked()
