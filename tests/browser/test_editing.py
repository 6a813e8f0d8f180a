"""Editing numbers and structure on the diagram and in the Weights tab."""

import pytest
from browser.driving import document, mark, paste, read, settle, state, visit
from playwright.sync_api import expect

import backpath
from backpath import examples


def type_into(page, key, text):
    mark(page, key).click()
    page.keyboard.type(text)
    settle(page)


def assert_shows_the_trace(page):
    traced = backpath.trace(backpath.load(document(page)))
    assert read(mark(page, ":loss:")) == pytest.approx(traced.loss, rel=5e-3)
    assert read(mark(page, "0:z:0,0:grad")) == pytest.approx(traced.layers[0].grads["z"][0, 0], rel=5e-3)


def test_the_page_opens_on_the_lecture_network_with_its_numbers(page):
    visit(page)
    shown = [read(mark(page, key)) for key in ("0:a:0,0", "2:a:0,1", ":loss:", "0:z:0,0:grad", "2:z:0,1:grad")]
    assert shown == [0.982, 0.829, 0.417, -0.00357, 0.117]


def test_typing_replaces_a_weight_and_every_number_follows(page):
    visit(page)
    for text, value in {"-.5": -0.5, "−0.25": -0.25, "0,5": 0.5, "1e-3": 0.001, "1/3": 1 / 3}.items():
        type_into(page, "0:W:0,0", text + "\n")
        assert document(page)["layers"][0]["W"] == [[value, -2], [-1, 1]]
        assert_shows_the_trace(page)
    mark(page, "0:W:0,0").click()
    expect(page.locator(".edit-box input")).to_have_value("0.3333333333333333")


def test_a_bad_value_is_named_at_the_place_and_changes_nothing(page):
    visit(page)
    type_into(page, "0:W:0,0", "1..2\n")
    expect(page.locator(".edit-box [role=alert]")).to_contain_text("“1..2” is not a number")
    page.keyboard.press("Escape")
    assert document(page) == examples.example("lecture")


def test_a_drag_and_the_arrow_keys_change_a_number_and_undo_as_one(page):
    visit(page, at="4.5")
    box = mark(page, "1:W:0,0").bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x - 150, y, steps=10)
    settle(page)
    assert read(mark(page, "1:W:0,0")) == 0.5
    assert read(mark(page, "1:z:0,0")) == 0.372
    assert state(page, "state/playback", "m.playhead.value") == 4.5
    page.mouse.up()
    mark(page, ":inputs:0,0").focus()
    for key in ("ArrowUp", "ArrowUp", "Shift+ArrowDown"):
        page.keyboard.press(key)
    assert document(page)["inputs"] == [[0.2, -1]]
    page.keyboard.press("Control+z")
    assert (document(page)["inputs"], document(page)["layers"][1]["W"][0][0]) == ([[1, -1]], 0.5)
    page.keyboard.press("Control+z")
    assert document(page) == examples.example("lecture")
    page.get_by_role("button", name="Redo").click()
    assert document(page)["layers"][1]["W"][0][0] == 0.5


def test_a_late_reply_never_replaces_a_newer_one(page):
    visit(page)
    held = []
    page.route("**/api/trace*", lambda route: route.continue_() if held else held.append(route))
    for text in ("5\n", "-3\n"):
        mark(page, "0:W:0,0").click()
        page.keyboard.type(text)
    expect(page.locator("html")).to_contain_class("stale")
    held[0].continue_()
    settle(page)
    assert read(mark(page, "0:z:0,0")) == 0
    assert_shows_the_trace(page)


def test_mazurs_example_can_be_typed_into_a_new_network(page):
    visit(page)
    page.locator(".network-button").click()
    page.get_by_role("button", name="New network").click()
    page.get_by_role("button", name="Units of layer 2: one more").click()
    numbers = ".05 .1 .15 .2 .25 .3 .35 .35 .4 .45 .5 .55 .6 .6 .01 .99"
    mark(page, ":inputs:0,0").click()
    for number in numbers.split():
        page.keyboard.type(number)
        page.keyboard.press("Tab")
    settle(page)
    assert backpath.trace(backpath.load(document(page))).loss == pytest.approx(0.298371109)
    assert_shows_the_trace(page)


def test_structure_changes_keep_the_other_weights(page):
    visit(page)
    before = document(page)["layers"]
    page.get_by_role("button", name="Units of layer 1: one more").click()
    page.get_by_role("button", name="Add a layer as layer 3").click()
    page.get_by_role("button", name="Sample", exact=True).click()
    settle(page)
    layers = document(page)["layers"]
    assert layers[0]["W"][:2] == before[0]["W"]
    assert [row[:2] for row in layers[1]["W"]] == before[1]["W"]
    assert layers[3] == before[2]
    assert read(mark(page, ":loss:")) == pytest.approx(2 * read(mark(page, ":losses:1")), rel=1e-2)

    page.get_by_role("button", name="Settings of layer 1").click()
    page.get_by_role("button", name="frozen").click()
    assert document(page)["layers"][0]["frozen"] == ["b"]
    page.get_by_role("button", name="For this layer").click()
    expect(page.get_by_role("button", name="Undo")).to_be_enabled()
    seeded = backpath.load({"layers": [{"units": 3}], "inputs": [0, 0], "seed": 1}).layers[0].parameters["W"]
    expect(mark(page, "0:z:1,0")).not_to_have_text("4")
    assert document(page)["layers"][0]["W"] == seeded.tolist()
    page.get_by_role("button", name="LSTM").click()
    page.get_by_role("button", name="Steps: one more").click()
    settle(page)
    changed = document(page)
    assert (changed["layers"][0]["U_i"], len(changed["inputs"][0])) == (seeded.tolist(), 4)
    assert read(page.locator(".total-loss")) == pytest.approx(backpath.trace(backpath.load(changed)).loss, rel=5e-3)


def test_a_cross_entropy_brings_its_activation_and_leaves_with_it(page):
    visit(page)
    page.get_by_label("Loss", exact=True).select_option("cross_entropy")
    assert document(page)["layers"][2]["activation"] == "softmax"
    page.get_by_label("Activation of layer 3").select_option("tanh")
    expect(page.locator(".notice")).to_contain_text("The loss is now ½ squared error")


def test_an_edit_past_a_limit_is_refused_and_the_last_good_network_stays(page, problems):
    visit(page, {"layers": [{"units": 600}, {"units": 2}, {"units": 1}], "inputs": [1], "targets": [1]})
    before = document(page)
    page.get_by_role("textbox", name="Units of layer 2").click()
    page.keyboard.type("2000\n")
    expect(page.locator(".notice.error")).to_contain_text("Too many parameters", timeout=30_000)
    assert document(page) == before
    problems[:] = [problem for problem in problems if "422" not in problem]


def test_the_weights_tab_edits_and_takes_a_paste(page):
    visit(page, tab="weights")
    page.locator('.number-grid [data-address="0:b:1"]').click()
    page.keyboard.type("1/4\n")
    paste(
        page,
        "0:W:1,1",
        "Parameter containing:\ntensor([[ 0.1000, -0.2000],\n  [ 0.3000,  4.0e-01]], requires_grad=True)",
    )
    paste(page, "1:W:1,0", "0,5\t−1,5\r\n")
    layers = document(page)["layers"]
    assert (layers[0]["b"], layers[0]["W"], layers[1]["W"]) == (
        [1, 0.25],
        [[0.1, -0.2], [0.3, 0.4]],
        [[2, -1], [0.5, -1.5]],
    )
    expected = backpath.trace(backpath.load(document(page))).layers[0].grads["W"][1, 0]
    assert read(page.locator('.number-grid [data-address="0:W:1,0:grad"]')) == pytest.approx(expected, rel=5e-3)
    paste(page, "2:W:0,0", "1\t2\n3\tx")
    expect(page.locator(".notice.error")).to_contain_text("Row 2, column 2")
    assert document(page)["layers"] == layers
