"""Networks with blocks open in every tab, are drawn as a row, and are edited and trained without losing a number."""

import numpy as np
import pytest
from browser.driving import document, mark, paste, read, settle, state, visit
from browser.test_typed_documents import READ, last_entries
from playwright.sync_api import expect
from typed import BLOCKS, blocks

import backpath

PAIRED = blocks([{"type": "lstm", "units": 2, "bias": "pair"}, {"units": 1}], (2,), steps=3)
del PAIRED["input_shape"]
DOCUMENTS = BLOCKS | {"paired": PAIRED, "last_axis": blocks([{"units": 2, "activation": "tanh"}], (2, 3))}


@pytest.mark.parametrize("name", DOCUMENTS)
def test_a_document_opens_in_every_tab_with_its_numbers(page, name):
    network = DOCUMENTS[name]
    visit(page, network, tab="weights")
    keys, numbers = zip(*last_entries(network), strict=True)
    found, known, read = zip(*page.evaluate(READ, list(keys)), strict=True)
    assert (found, set(known)) == (keys, {True})
    np.testing.assert_allclose(read, numbers, rtol=1e-12)
    for tab in ("data", "train", "check", "trace"):
        page.click(f"[data-tab={tab}]")
        settle(page)
    for layer in range(len(network["layers"])):
        state(page, "state/view", f"m.chosenCell.value = {{layer: {layer}, t: 0}}")
        settle(page)
        assert page.locator(".cell-view svg").count()
    if page.locator(".block-strip").count():
        page.get_by_role("button", name="Units", exact=True).click()
    state(page, "state/playback", "Array.from({length: 40}, () => m.stepBack()).length")
    settle(page)
    assert page.locator(".diagram").count()


def test_the_row_has_each_blocks_shape_and_gradient_size(page):
    network = BLOCKS["convolution"]
    visit(page, network)
    assert page.locator(".block .shape").all_text_contents() == ["1 × 3 × 3", "2 × 4 × 4", "2 × 2 × 2", "8", "2"]
    grads = backpath.trace(backpath.load(network)).layers[0].grads
    size = np.hypot(np.linalg.norm(grads["W"]), np.linalg.norm(grads["b"]))
    assert float(page.locator('[data-block="0"] .weights b').text_content()) == pytest.approx(size, rel=5e-3)
    picture = page.locator('[data-block="-1"] .grad .array-image')
    picture.click(position={"x": picture.bounding_box()["width"] - 2, "y": 2})
    assert state(page, "state/address-bar", "m.writeView().select") == ":inputs:0,0,0,2:grad"


def test_an_image_is_pasted_into_as_one_row(page):
    visit(page, BLOCKS["convolution"], tab="data")
    paste(page, ":inputs:0,0,0,2", "7\t8")
    expected = np.array(BLOCKS["convolution"]["inputs"])
    expected[0, 0, 0, 2], expected[0, 0, 1, 0] = 7, 8
    assert document(page)["inputs"] == expected.tolist()


@pytest.mark.parametrize("how", ["m.train('step')", "update"])
def test_training_carries_the_running_statistics(page, how):
    network = BLOCKS["normalised"]
    visit(page, network)
    if how == "update":
        how = "m.applyUpdate(await (await backpathModule('state/api')).call('api/update', {network: NETWORK}))"
    state(
        page, "state/training", how.replace("NETWORK", state(page, "state/document", "JSON.stringify(m.network.value)"))
    )
    settle(page)
    first, norm, _ = network["layers"]
    batch = np.array(network["inputs"]) @ np.array(first["W"]).T + first["b"]
    expected = 0.9 * np.array(norm["buffers"]["running_mean"]) + 0.1 * batch.mean(axis=0)
    np.testing.assert_allclose(document(page)["layers"][1]["buffers"]["running_mean"], expected)


def in_menu(page, layer):
    page.keyboard.press("Escape")
    page.get_by_role("button", name=f"Settings of layer {layer}").first.click()
    return page.locator(".menu:popover-open")


@pytest.mark.parametrize("kind", ["conv1d", "flatten", "layer_norm", "batch_norm", "dropout", "residual"])
def test_a_block_is_added_and_removed_and_the_weights_stay(page, problems, kind):
    visit(page, "xor", tab="weights")
    before = document(page)
    in_menu(page, 1).get_by_label("Add a block after this").select_option(kind)
    page.get_by_role("button", name="Settings of layer 3").wait_for()
    settle(page)
    layers = document(page)["layers"]
    assert (layers[1]["type"], layers[0], layers[-1]["b"]) == (kind, before["layers"][0], before["layers"][-1]["b"])
    if kind == "conv1d":
        # Its channels do not fit the targets until they are flattened.
        assert (layers[2]["type"], "422" in problems.pop()) == ("flatten", True)
    else:
        in_menu(page, 2).get_by_role("button", name="Remove this layer").click()
        page.get_by_role("button", name="Settings of layer 3").wait_for(state="detached")
        assert document(page)["layers"] == before["layers"]
        assert "input_shape" not in document(page)


def test_a_block_that_does_not_fit_is_refused(page, problems):
    visit(page, "xor", tab="weights")
    before = document(page)
    in_menu(page, 1).get_by_label("Add a block after this").select_option("attention")
    page.locator(".notices").filter(has_text="Attention takes a sequence").wait_for()
    assert document(page) == before
    problems[:] = [one for one in problems if "status of 4" not in one]


def test_an_option_keeps_the_numbers_that_still_have_a_place(page):
    visit(page, BLOCKS["convolution"])
    in_menu(page, 1).get_by_role("group", name="Channels").get_by_role("button").last.click()
    page.get_by_text("3 × 4 × 4").wait_for()
    assert document(page)["layers"][0]["parameters"]["W"][:2] == BLOCKS["convolution"]["layers"][0]["parameters"]["W"]


def test_a_recurrent_layer_runs_both_ways_and_back(page):
    visit(page, PAIRED, tab="weights")
    before = document(page)["layers"]
    menu = in_menu(page, 1)
    for direction in ("both ways", "forward"):
        menu.get_by_role("button", name=direction, exact=True).click()
        menu.get_by_role("button", name=direction, exact=True, pressed=True).wait_for()
        settle(page)
        assert ("W_i_rev" in document(page)["layers"][0]) == (direction == "both ways")
    assert document(page)["layers"] == before


def test_evaluation_turns_dropout_off(page):
    visit(page, BLOCKS["dropout"])
    page.get_by_role("button", name="Evaluation").click()
    settle(page)
    assert np.all(np.array(state(page, "state/trace", "m.traced.value.trace.layers[1].values.mask")) == 1)


@pytest.mark.parametrize("remedy", ["Add skips", "Add normalisation"])
def test_a_remedy_lets_the_gradient_through_ten_layers(page, remedy):
    def reach():
        sizes = backpath.layer_sizes(backpath.load(document(page))).sizes
        return sizes[0] / sizes[-1]

    visit(page, "deep_sigmoid")
    before = reach()
    page.get_by_role("button", name=remedy).click()
    page.get_by_role("button", name=remedy).wait_for(state="detached")
    settle(page)
    assert reach() > 100 * before


def test_attention_joins_the_comparison_and_opens_as_a_network(page):
    visit(page, "vanishing")
    state(page, "state/view", "m.timePanel.value = true")
    page.get_by_role("button", name="RNN · LSTM · GRU").click()
    page.get_by_role("button", name="+ attention").click()
    page.locator(".ways-in").get_by_role("button", name="self-attention").click()
    page.locator(".block-row .block").first.wait_for()
    assert document(page)["layers"][1]["type"] == "attention"


def finished(page, module, expression):
    """The document after a change that waits for the server."""
    state(page, module, expression)
    while state(page, "state/api", "m.waiting.value"):
        settle(page)
    settle(page)
    return document(page)


def test_a_set_of_tokens_is_tuned_redrawn_and_left(page):
    visit(page, "learn_reverse", tab="train")
    before = document(page)["layers"][1]["parameters"]
    longer = finished(page, "state/data-sets", "m.tuneSet({steps: 6})")
    assert (np.shape(longer["inputs"]), longer["layers"][1]["parameters"]["P"][:5]) == ((140, 6), before["P"])
    redrawn = finished(page, "state/data-sets", "m.reshape((old) => old, {reseed: true})")
    assert redrawn["layers"][1]["parameters"]["W_q"] != before["W_q"]
    state(page, "state/data-sets", "m.chosenKeeping.value = true")
    for name, first in (("moons", "dense"), ("shapes", "flatten"), ("echo", "gru")):
        chosen = finished(page, "state/data-sets", f"m.chooseSet('{name}')")
        assert (chosen["data"]["set"], chosen["layers"][0]["type"]) == (name, first)
        state(page, "state/data-sets", "m.chosenKeeping.value = true")


@pytest.mark.parametrize("name", ["block_conv1d", "block_transformer", "block_residual", "block_batch_norm"])
def test_every_option_has_a_control_with_its_value(page, name):
    visit(page, name, tab="weights")
    for layer in (1, 2):
        menu = in_menu(page, layer)
        menu.get_by_text("Remove this layer").wait_for()
        values = menu.locator("input:not([type=checkbox]), select[title]").evaluate_all(
            "(all) => all.map((one) => one.value)"
        )
        assert len(values) > 2
        assert not {"", "undefined", "NaN"} & set(values)


@pytest.mark.parametrize("name", ["backward", "both_ways"])
def test_a_layer_that_runs_backward_is_not_played_step_by_step(page, name):
    visit(page, BLOCKS[name])
    assert page.locator('.diagram .mark[data-address^="0:h:"]').count()
    assert not page.locator('.diagram .mark[data-address^="0:h0:"]').count()
    assert state(page, "state/playback", "m.timeline.value.beats.every(({t}) => t === undefined)")


def test_the_arrows_of_a_two_way_layer_carry_each_states_gradient_against_its_own_way(page):
    visit(page, "block_bidirectional")
    layer, grads = document(page)["layers"][0], backpath.trace(backpath.load(document(page))).layers[0].grads
    for ending, way in (("", 1), ("_rev", -1)):
        carried = page.locator(f'.diagram .mark[data-later="0:h{ending}:0,1,0:grad"]')
        assert read(carried) == pytest.approx(layer[f"W{ending}"][0][0] * grads[f"z{ending}"][0, 1 + way, 0], rel=5e-3)
        middle = mark(page, f"0:h{ending}:0,1,0").bounding_box()["x"]
        assert np.sign(carried.bounding_box()["x"] - middle) == way


def test_the_overview_of_a_two_way_layer_plots_how_far_one_loss_reaches_each_way(page):
    network = blocks([{"type": "rnn", "units": 2, "direction": "both"}, {"units": 1}], (2,), steps=5)
    visit(page, network | {"reduction": "mean"}, sample=1)
    alone = [[row if step == 2 else None for step, row in enumerate(rows)] for rows in network["targets"]]
    grads = backpath.trace(backpath.load(network | {"targets": alone, "reduction": "sum"})).layers[0].grads
    chart = page.locator(".both-ways")
    expect(chart).to_contain_text("the loss at step 3")
    ticks = chart.locator('.plot-axes text[text-anchor="end"]').all()
    scale = np.polyfit([float(tick.get_attribute("y")) for tick in ticks], np.log([read(tick) for tick in ticks]), 1)
    for tone, name, steps in (("grad", "h", slice(3)), ("muted", "h_rev", slice(2, 5))):
        heights = [float(dot.get_attribute("cy")) for dot in chart.locator(f".dot.{tone}").all()]
        assert np.exp(np.polyval(scale, heights)) == pytest.approx(np.linalg.norm(grads[name][1, steps], axis=1))


def test_a_small_convolution_shows_whole_beside_the_worksheet(page):
    visit(page, "csc413_convolution", tab="check")
    expect(page.locator(".locator .graph-figure")).to_be_visible()
    expect(page.locator(".locator .graph-scroller.wide")).to_have_count(0)


def test_what_arrives_at_a_backward_state_comes_from_the_step_before(page):
    visit(page, "block_bidirectional")
    for step, source in enumerate(("No step comes before", "From step 1", "From step 2")):
        mark(page, f"0:h_rev:0,{step},0:grad").click()
        expect(page.locator(".arrivals")).to_contain_text(source)


def test_the_names_of_many_strips_do_not_overlap(page):
    visit(page, blocks([{"type": "lstm", "units": 2, "direction": "both"}], (1,), steps=3), time="states")
    names = page.locator(".strip-name")
    expect(names).to_have_count(14)
    assert names.nth(13).bounding_box()["y"] - names.nth(0).bounding_box()["y"] > 13 * 13
