"""axe finds nothing on any tab, and the page works by keyboard and by touch."""

from pathlib import Path

import pytest
from browser.driving import document, mark, settle, visit
from playwright.sync_api import expect

AXE = Path(__file__).parents[2] / "node_modules" / "axe-core" / "axe.min.js"

VIEWS = [
    ("lecture", {}),
    ("lecture", {"select": "0:W:0,0", "tool": "paths"}),
    ("lecture", {"at": "5.5"}),
    ("xor", {"tab": "weights", "select": "1:W:0,0:grad"}),
    ("learn_circles", {"tab": "data"}),
    ("learn_circles", {"tab": "train"}),
    ("mazur", {"tab": "check"}),
    ("vanishing", {"loss": "5,3"}),
    ("gomez_lstm", {"cell": "0,1"}),
    (None, {"lesson": "backpropagation"}),
]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_nothing(new_page, scheme):
    page = new_page(color_scheme=scheme, reduced_motion="reduce")
    found = []
    for name, view in VIEWS:
        visit(page, name, **view)
        page.evaluate(AXE.read_text("utf-8"))
        found += [
            f"{name} {view}: {violation['id']} at {node['target']}: {node['failureSummary']}"
            for violation in page.evaluate("axe.run().then((results) => results.violations)")
            for node in violation["nodes"][:2]
        ]
    assert not found, "\n".join(found)


def test_a_number_has_a_name_and_is_edited_and_explained_by_keyboard(page):
    visit(page)
    page.get_by_role("button", name="W, layer 1, from unit 2 to unit 1: −2").focus()
    page.keyboard.type("3\n")
    assert document(page)["layers"][0]["W"][0] == [1, 3]
    expect(mark(page, "0:W:0,1")).to_be_focused()
    page.get_by_role("button", name="gradient of z, layer 3, unit 1").focus()
    page.keyboard.press("Enter")
    expect(page.locator(".inspector")).to_contain_text("weighted sum")
    expect(page.locator(".caption")).to_have_attribute("aria-live", "polite")


def test_a_phone_can_select_edit_and_play_by_touch(new_page):
    page = new_page(viewport={"width": 390, "height": 844}, has_touch=True, is_mobile=True, reduced_motion="reduce")
    visit(page)
    mark(page, ":inputs:0,0").tap()
    page.keyboard.type("2\n")
    settle(page)
    expect(mark(page, "0:a:0,0")).to_have_text("0.993")
    box = page.locator('[data-weight="1:W:0,0"]').bounding_box()
    page.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    page.locator(".inspector .number-field input").tap()
    page.keyboard.type("-1\n")
    assert document(page)["layers"][1]["W"][0][0] == -1
    page.get_by_role("button", name="Step forward").tap()
    expect(mark(page, "1:a:0,0")).to_have_text("?")
