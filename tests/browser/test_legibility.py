"""No label overlaps another or leaves the diagram, in any example and at any size."""

import json
from pathlib import Path

import pytest
from browser.driving import settle, state, visit
from playwright.sync_api import expect
from typed import NETWORKS

from backpath import examples

CLASHES = (Path(__file__).parent / "clashes.js").read_text("utf-8").partition("export const clashes = ")[2]


def dense(*sizes):
    layers = [{"units": units, "activation": "tanh"} for units in sizes[1:]]
    return {"layers": layers, "inputs": [0.5] * sizes[0], "targets": [0.5] * sizes[-1]}


def recurrent(kind, units, steps, depth=1):
    layers = [{"type": kind, "units": units}] * depth + [{"units": 1}]
    return {"layers": layers, "inputs": [[0.5]] * steps, "targets": [[1]] * steps}


EXTREMES = {
    "1-1": dense(1, 1),
    "4-5-3": dense(4, 5, 3),
    "784-128-10": dense(784, 128, 10),
    "50 layers": dense(*[4] * 51),
    "1,000 steps": recurrent("lstm", 16, 1000),
    "stack": recurrent("gru", 3, 5, depth=3),
    **{name: NETWORKS[name] for name in ("stacked", "state_then_sequence", "delay", "skip", "window")},
}
EXAMPLES = {name: found for name in examples.NAMES if "layers" in (found := examples.read_example(name))}


def assert_legible(page, what):
    found = page.evaluate(CLASHES)
    assert found["count"] > 5, what
    assert not found["clashes"], what


@pytest.mark.parametrize(
    ("width", "height", "locale"), [(1366, 768, "en-US"), (1920, 1080, "zh-CN"), (390, 844, "en-US")]
)
def test_no_labels_overlap(new_page, width, height, locale):
    page = new_page(viewport={"width": width, "height": height}, locale=locale, reduced_motion="reduce")
    visit(page)
    for name, network in (EXAMPLES | EXTREMES).items():
        state(page, "state/document", f"m.open(await m.complete({json.dumps(network)}))")
        state(page, "panels/block-row", "m.chosenRow.value = false")
        settle(page)
        assert_legible(page, name)
        state(page, "state/view", "(m.edgeLabels.value = 'gradients', m.reversed.value = m.folded.value = true)")
        settle(page)
        assert_legible(page, f"{name}, reversed or folded")
        state(page, "state/view", "m.edgeLabels.value = 'weights'")


def test_zooming_in_brings_the_numbers_back_and_a_strip_answers_the_pointer(page):
    visit(page, EXTREMES["1,000 steps"])
    expect(page.locator(".mark.loss")).to_have_count(0)
    box = page.locator(".shape.strip-value").first.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    expect(page.locator(".tip")).to_contain_text("input, unit 1, step 50")
    zoom = page.get_by_role("button", name="Zoom in").first
    for _ in range(7):
        zoom.click()
    expect(page.locator(".mark.node").first).to_be_visible()
    assert_legible(page, "zoomed")
    page.locator(".diagram .scroller").evaluate("(scroller) => scroller.scrollBy(0, scroller.scrollHeight)")
    expect(page.locator(".mark.given").first).to_have_text("0.5")
    assert_legible(page, "zoomed, at the inputs")
