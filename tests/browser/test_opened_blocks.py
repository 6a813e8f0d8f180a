"""The row of blocks and an opened one: they fit the screen, play place by place, and come back from a link."""

import pytest
from browser.driving import document, read, settle, state, visit
from browser.test_pictures import cell, line, under
from playwright.sync_api import expect
from typed import graph, numbers

import backpath

SCROLLS = "(one) => one.scrollWidth > one.clientWidth || one.scrollHeight > one.clientHeight"


def seek(page, to):
    state(page, "state/playback", f"m.seek({to})")
    settle(page)


def test_an_opened_convolution_fits_and_is_played_place_by_place(page):
    page.set_viewport_size({"width": 1366, "height": 768})
    visit(page, "block_conv2d", cell="0,0")
    layer = backpath.trace(backpath.load(document(page))).layers[0]
    seek(page, 6)
    assert under(page, ".window.now", "z", (1, 1, 3, 3)) == {(0, 0, 1, 2)}
    assert line(page)[1] == pytest.approx(layer.values["z"][0, 0, 1, 2], rel=5e-3)
    assert [cell(page, f"0:{key}").text_content().strip() for key in ("z:0,0,2,0", "a:0,0,0,0")] == ["?", "?"]
    last = state(page, "state/playback", "m.timeline.value.beats.findLastIndex(({place}) => place === 8)")
    seek(page, last)
    expect(cell(page, ":inputs:0,0,1,1:grad")).to_contain_text("?")
    seek(page, last + 1)
    assert line(page)[1] == read(cell(page, "0:W:0,0,0,0:grad")) == pytest.approx(layer.grads["W"][0, 0, 0, 0], 5e-3)
    expect(cell(page, ":inputs:0,0,1,1:grad")).not_to_contain_text("?")
    page.keyboard.press("Escape")
    assert state(page, "state/playback", "m.beat.value") == {"phase": "backward", "layer": 0}

    visit(page, "learn_shapes", cell="0,0")
    assert not page.locator(".graph-scroller").evaluate(SCROLLS)
    page.get_by_role("button", name="Open layer 2").click()
    expect(cell(page, "1:a:0,0,1,1")).to_be_visible()


def test_a_link_keeps_the_head_the_line_and_the_playhead(page):
    layers = [{"type": "embedding", "num_embeddings": 3, "embedding_dim": 4}, {"type": "attention", "num_heads": 2}]
    visit(page, {"layers": layers, "inputs": [[2, 0, 1]]}, cell="1,0")
    page.get_by_label("Head shown").select_option("1")
    seek(page, 5)
    expect(page.locator(".caption")).to_contain_text("A score is the query")
    for whole in (False, True):
        link = state(page, "state/address-bar", "m.makeLink()")
        page.goto("about:blank")
        page.goto(link)
        expect(cell(page, "1:K:0,1,0,0")).to_be_attached()
        expect(cell(page, "1:A:0,1,0,0")).to_have_count(int(whole))
        assert state(page, "state/playback", "m.beat.value.node") == "S"
        page.get_by_role("button", name="Whole layer").click()


def test_the_row_fills_the_stage_slides_a_window_and_is_exported_with_its_words(page):
    page.set_viewport_size({"width": 1920, "height": 1080})
    visit(page, "learn_shapes", select=":inputs:0,0,0,1:grad")
    stage, first, last = (
        page.locator(one).bounding_box() for one in (".block-row", "[data-block='-1']", ".loss.block")
    )
    assert last["x"] + last["width"] - first["x"] > 0.8 * stage["width"]
    assert first["height"] > 0.8 * stage["height"]
    assert not page.locator(".block-row > ol").evaluate(SCROLLS)
    # The second pixel of the top row lies in two windows, in each of eight channels.
    expect(page.locator("[data-block='0'] .grad .seen")).to_have_count(16)
    svg = state(page, "charts/standalone", "m.toSvg(m.figures()[0]).then(({blob}) => blob.text())")
    assert (svg.count("<image"), "max pool<" in svg, "8 × 6 × 6<" in svg, ">Open<" in svg) == (10, True, True, False)
    seek(page, 0.65 * 8.5 / 36)
    window = page.locator("[data-block='-1'] .window")
    pixel = window.evaluate("(one) => one.ownerSVGElement.viewBox.baseVal.width") / 8
    assert [float(window.get_attribute(key)) / pixel for key in ("x", "y", "width")] == pytest.approx([2, 1, 3])


def test_tokens_go_when_their_given_changes_its_rows(page):
    visit(page, graph("S = Q @ K.T", **numbers(3, Q=(2, 2), K=(2, 2))) | {"tokens": {"Q": ["a", "b"], "K": ["c", "d"]}})
    changed = "m.withArray((await backpathModule('state/document')).network.value, 0, 'K', [[1, 2]]).tokens"
    assert state(page, "model/edits", changed) == {"Q": ["a", "b"]}


def test_a_signals_window_brings_the_kernel_of_its_own_channel(page):
    visit(page, "block_conv1d", cell="0,0", at="8")
    expect(cell(page, "0:W:1,0,0")).to_be_visible()
    assert [factors[1] for factors in line(page)[0]] == pytest.approx(
        document(page)["layers"][0]["parameters"]["W"][1][0], 5e-3
    )


def test_the_lesson_on_attention_has_its_whole_graph_in_view_and_names_the_tokens(page):
    page.set_viewport_size({"width": 1366, "height": 768})
    visit(page, lesson="attention,4")
    expect(page.locator(".graph-working .means")).to_contain_text("“cat” attends more to “the”")
    assert not page.locator(".graph-scroller").evaluate(SCROLLS)


def test_images_are_chosen_as_images_and_kernels_are_drawn_as_tiles(page):
    visit(page, "learn_shapes", tab="data")
    page.locator(".gallery").get_by_role("button", name="Sample 3", exact=True).click()
    assert state(page, "state/view", "m.sample.value") == 2
    page.click("[data-tab=train]")
    page.locator("[data-figure=network] rect.unit").nth(5).click()
    assert state(page, "state/address-bar", "m.writeView().select") == "0:W:5,0,1,1"
