"""An edit changes what was meant, or nothing: during playback, under a finger, and when its field goes away."""

import json

import pytest
from browser.driving import document, mark, settle, state, visit
from playwright.sync_api import expect

from backpath import examples

TINY = {"layers": [{"W": [[1]]}], "inputs": [1], "targets": [0]}
WIDE = {"layers": [{"units": 30}, {"units": 1}], "inputs": [0.5] * 30, "targets": [1]}


def first_weight(page):
    return document(page)["layers"][0]["W"][0][0]


def cell(page, key):
    return page.locator(f'.number-grid [data-address="{key}"]')


def centre(locator):
    locator.scroll_into_view_if_needed()
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def hold(page, locator):
    """Presses the mouse on an element, and gives the way to move it to so many pixels from there."""
    x, y = centre(locator)
    page.mouse.move(x, y)
    page.mouse.down()
    return lambda across: page.mouse.move(x + across, y, steps=5)


def swipe(page, locator, across, down):
    x, y = centre(locator)
    touch = page.context.new_cdp_session(page)
    for step in range(21):
        point = {"x": x + across * step / 20, "y": y + down * step / 20}
        touch.send("Input.dispatchTouchEvent", {"type": "touchMove" if step else "touchStart", "touchPoints": [point]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    settle(page)


@pytest.fixture
def phone(new_page):
    return new_page(viewport={"width": 390, "height": 700}, has_touch=True, is_mobile=True)


def test_a_weight_is_typed_whole_while_playback_passes_it(page):
    visit(page, at="1")
    mark(page, "0:W:0,0").click()
    page.keyboard.type("-1")
    state(page, "state/playback", "m.seek(m.timeline.value.complete)")
    expect(mark(page, "0:W:0,0:grad")).to_be_visible()
    assert first_weight(page) == 1
    page.keyboard.type(".25\n")
    assert first_weight(page) == -1.25


@pytest.mark.parametrize(("moment", "label"), [("complete", "0:W:0,0:grad"), ("length", "0:W:0,0:updated")])
def test_a_label_that_playback_has_turned_still_edits_its_weight(page, moment, label):
    visit(page)
    state(page, "state/playback", f"m.seek(m.timeline.value.{moment})")
    mark(page, label).click()
    expect(page.locator(".edit-box")).to_have_text("W =")
    expect(page.locator(".edit-box input")).to_have_value("1")
    page.keyboard.type("3\n")
    page.keyboard.press("ArrowUp")
    assert first_weight(page) == 3.1
    hold(page, mark(page, label))(50)
    assert first_weight(page) == 3.6


def test_the_box_outlasts_its_label(page):
    visit(page)
    mark(page, "0:W:0,0").click()
    page.keyboard.type("-1")
    page.set_viewport_size({"width": 330, "height": 300})
    expect(mark(page, "0:W:0,0")).to_have_count(0)
    page.keyboard.type(".25\n")
    assert first_weight(page) == -1.25


def test_a_cell_that_scrolls_out_of_view_keeps_what_is_typed(page):
    visit(page, WIDE, tab="weights")
    cell(page, "0:W:0,0").click()
    page.keyboard.type("-1")
    page.locator(".number-grid").first.evaluate("(grid) => grid.scrollTo(5000, 5000)")
    expect(cell(page, "0:W:29,29")).to_be_visible()
    page.keyboard.type(".25\n")
    assert first_weight(page) == -1.25


@pytest.mark.parametrize("tab", ["trace", "weights"])
def test_half_a_number_never_goes_into_another_network(page, tab):
    visit(page, tab=tab)
    page.locator('[data-address="0:W:0,0"]').first.click()
    page.keyboard.type("77")
    state(page, "state/document", "m.fetchExample('mazur').then(m.open)")
    settle(page)
    page.evaluate("document.activeElement.blur()")
    assert document(page) == examples.example("mazur")


def test_saving_takes_the_number_that_stands_in_the_box(page):
    visit(page)
    mark(page, "0:W:0,0").click()
    page.keyboard.type("7.5")
    with page.expect_download() as saved:
        page.keyboard.press("Control+s")
    assert json.loads(saved.value.path().read_text())["layers"][0]["W"][0][0] == 7.5


@pytest.mark.parametrize(
    ("example", "tab", "name"),
    [("lecture", "trace", "Units of layer 1"), ("tanh_rnn", "data", "Steps"), ("xor", "train", "Units")],
)
@pytest.mark.parametrize("away", [-30, 30])
def test_a_dragged_count_comes_back_to_where_it_began(page, example, tab, name, away):
    visit(page, example, tab=tab)
    before = document(page)
    move = hold(page, page.get_by_role("textbox", name=name))
    move(away)
    settle(page)
    assert document(page) != before
    move(0)
    page.mouse.up()
    settle(page)
    assert document(page) == before
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()


def test_a_dragged_weight_comes_back_to_its_last_digit_and_escape_puts_it_back(page):
    visit(page, {"layers": [{"W": [[1 / 3]]}], "inputs": [1], "targets": [1]})
    move = hold(page, mark(page, "0:W:0,0"))
    move(40)
    move(0)
    assert first_weight(page) == 1 / 3
    move(40)
    page.keyboard.press("Escape")
    move(60)
    page.mouse.up()
    assert first_weight(page) == 1 / 3
    assert not state(page, "state/document", "m.history.value.past.length")


def test_a_finger_scrolls_past_a_weight_and_drags_it_only_level(phone):
    visit(phone, TINY)
    for across, down in ((40, -120), (-60, -60), (25, 100)):
        swipe(phone, mark(phone, "0:W:0,0"), across, down)
        assert not state(phone, "state/document", "m.history.value.past.length")
        expect(phone.locator(".edit-box")).to_have_count(0)
    swipe(phone, mark(phone, "0:W:0,0"), 60, 4)
    assert first_weight(phone) == pytest.approx(1.6, abs=0.02)


def test_a_swipe_scrolls_a_wide_matrix_and_a_tap_edits_it(phone):
    visit(phone, WIDE, tab="weights")
    before = document(phone)
    cell(phone, "0:W:0,0").tap()
    phone.keyboard.type("5\n")
    before["layers"][0]["W"][0][0] = 5
    swipe(phone, cell(phone, "0:W:1,2"), -150, 0)
    assert phone.locator(".number-grid").first.evaluate("(grid) => grid.scrollLeft") > 50
    assert document(phone) == before


def test_a_tap_opens_the_box_during_playback_too(phone):
    visit(phone, TINY)
    state(phone, "state/playback", "m.seek(m.timeline.value.complete)")
    mark(phone, "0:W:0,0:grad").tap()
    phone.keyboard.type("-1.25")
    phone.get_by_text("Weights", exact=True).first.tap()
    assert first_weight(phone) == -1.25


def output_of(page):
    network = document(page)
    return network["layers"][-1]["activation"], network["loss"]


def test_one_output_never_gets_a_softmax(page):
    visit(page, {"layers": [{"W": [[1]], "activation": "tanh"}], "inputs": [1], "targets": [1]})
    page.get_by_label("Activation of layer 1").select_option("softmax")
    expect(page.locator(".notice")).to_contain_text("softmax of one unit is always 1")
    assert output_of(page) == ("sigmoid", "half_squared_error")
    for _ in range(2):
        page.get_by_label("Loss", exact=True).select_option("cross_entropy")
        expect(page.locator(".notice")).to_contain_text("sigmoid with binary cross-entropy")
        expect(page.get_by_label("Loss", exact=True)).to_have_value("binary_cross_entropy")
    expect(mark(page, ":loss:")).to_have_text("0.313")

    page.get_by_role("button", name="Units of layer 1: one more").click()
    page.get_by_label("Loss", exact=True).select_option("cross_entropy")
    assert output_of(page) == ("softmax", "cross_entropy")
    page.get_by_role("button", name="Units of layer 1: one fewer").click()
    assert output_of(page) == ("sigmoid", "binary_cross_entropy")
