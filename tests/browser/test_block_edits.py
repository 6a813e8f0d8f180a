"""Changes to a network of blocks that reach beyond the block: the targets, the steps, and its text."""

import numpy as np
import pytest
from browser.driving import document, settle, state, visit
from browser.test_blocks import finished, in_menu
from typed import BLOCKS, blocks

import backpath


def test_another_output_shape_resizes_the_targets_and_can_be_undone(page, problems):
    visit(page, "block_conv2d")
    before = document(page)
    in_menu(page, 4).get_by_role("group", name="Units").get_by_role("button").last.click()
    notice = page.locator(".notices").filter(has_text="now has the shape 3")
    notice.wait_for()
    assert (document(page)["targets"], document(page)["loss"]) == ([[1, 0, 0]], "cross_entropy")
    page.keyboard.press("Escape")
    notice.get_by_role("button", name="Undo").click()
    assert document(page) == before
    after = finished(page, "state/block-edits", "m.changeLayers(({layers}) => [layers.slice(0, 2)])")
    assert (np.shape(after["targets"]), after["loss"]) == ((1, 2, 2, 2), "half_squared_error")
    forgive_refusals(problems)


def test_learned_positions_follow_the_steps(page):
    visit(page, "learn_reverse")
    before = document(page)["layers"][1]["parameters"]["P"]
    for steps in (7, 3):
        positions = finished(page, "state/sequences", f"m.setSteps({steps})")["layers"][1]["parameters"]["P"]
        assert (len(positions), positions[:5]) == (steps, before[:steps])


def test_a_layer_norm_keeps_its_axes_when_their_lengths_change(page):
    layers = [{"type": "conv2d", "out_channels": 2, "kernel_size": 2}, {"type": "layer_norm"}, {"type": "flatten"}]
    visit(page, blocks([*layers, {"units": 1}], (1, 3, 4)))
    in_menu(page, 2).get_by_label("Normalise over").select_option(label="2 × 2 × 3")
    after = finished(page, "state/block-edits", "m.changeLayer(0, {out_channels: 3})")["layers"][1]
    assert (after["normalized_shape"], np.shape(after["parameters"]["gamma"])) == ([3, 2, 3], (3, 2, 3))


@pytest.mark.parametrize("name", ["convolution", "normalised", "evaluated", "dropout", "transformer"])
def test_a_block_as_equations_is_the_same_network_in_both_modes(page, name):
    visit(page, BLOCKS[name])
    before = document(page)
    for layer in range(len(before["layers"])):
        state(page, "panels/structure/settings", f"m.editAsEquations({layer})")
        page.locator(f".graph-figure [data-address^='{layer}:']").first.wait_for()
        settle(page)
    after = document(page)
    assert {layer["type"] for layer in after["layers"]} == {"equations"}
    for mode in ("train", "eval"):
        old, new = (backpath.train(backpath.load(one | {"mode": mode}), steps=2).network for one in (before, after))
        assert backpath.trace(new).loss == pytest.approx(backpath.trace(old).loss, rel=1e-12)
        for one, other in zip(old.layers, new.layers, strict=True):
            assert all(np.allclose(array, other.buffers[key]) for key, array in one.buffers.items())


def test_a_convolution_as_equations_shows_the_line_that_is_being_typed(page):
    visit(page, "learn_shapes")
    state(page, "panels/structure/settings", "m.editAsEquations(0)")
    page.locator(".graph-figure [data-gate='z']").wait_for()
    page.locator(".editor [contenteditable]").press("Control+End")
    page.keyboard.type(" * 2")
    page.locator(".graph-figure [data-gate='a']").wait_for()


def forgive_refusals(problems):
    problems[:] = [one for one in problems if "status of 422" not in one]


def test_targets_that_were_cut_come_back_when_the_output_fits_them_again(page, problems):
    visit(page, "block_conv2d")
    before = document(page)
    cut = finished(page, "state/block-edits", "m.changeLayers(({layers}) => [layers.toSpliced(2, 1)])")
    assert cut["targets"] != before["targets"]
    after = finished(page, "state/block-edits", "m.putLayer(2, 0, () => ({type: 'flatten'}))")
    assert (after["targets"], after["loss"]) == (before["targets"], before["loss"])
    forgive_refusals(problems)


@pytest.mark.parametrize(
    ("example", "chosen", "types"),
    [
        ("block_conv2d", "shapes", "conv2d max_pool flatten dense"),
        ("block_dropout", "shapes", None),
        ("block_transformer", "reverse", "embedding transformer dense"),
        ("small_gru", "reverse", "embedding gru dense"),
    ],
)
def test_ones_own_layers_are_kept_for_images_and_tokens(page, problems, example, chosen, types):
    visit(page, example, tab="train")
    own = [layer["type"] for layer in document(page)["layers"][:-1]]
    page.get_by_label("Keep my hidden layers").check()
    after = finished(page, "state/data-sets", f"m.chooseSet('{chosen}')")
    found = [layer["type"] for layer in after["layers"]]
    assert (after["data"]["set"], found) == (chosen, types.split() if types else ["flatten", *own, "dense"])
    assert backpath.train(backpath.load(after), steps=2).diverged is None
    forgive_refusals(problems)


def test_layers_that_cannot_take_a_set_are_given_up_openly(page, problems):
    visit(page, "block_transformer", tab="train")
    page.get_by_label("Keep my hidden layers").check()
    finished(page, "state/data-sets", "m.chooseSet('shapes')")
    assert "cannot take these data" in page.locator(".notices").inner_text()
    forgive_refusals(problems)


def test_an_embedding_is_refused_where_there_are_no_token_ids(page):
    visit(page, "tanh_rnn")
    before = document(page)
    assert finished(page, "panels/structure/block-settings", "m.replaceLayer(0, 'embedding')") == before
    assert "token ids" in page.locator(".notices").inner_text()


@pytest.mark.parametrize(
    ("example", "chosen"), [("peephole_lstm", "moons"), ("block_embedding", "moons"), ("block_batch_norm", "echo")]
)
def test_layers_that_cannot_take_vectors_or_sequences_are_given_up_openly_too(page, example, chosen):
    visit(page, example, tab="data")
    page.get_by_label("Keep my hidden layers").check()
    after = finished(page, "state/data-sets", f"m.chooseSet('{chosen}')")
    assert "cannot take these data" in page.locator(".notices").inner_text()
    assert np.isfinite(backpath.trace(backpath.load(after)).loss)


def test_a_two_way_layer_keeps_its_direction_and_each_weight_its_unit(page):
    visit(page, "block_bidirectional")
    [[forward, backward]] = document(page)["layers"][1]["W"]
    [wider] = finished(page, "state/block-edits", "m.changeLayer(0, {units: 2})")["layers"][1]["W"]
    assert (len(wider), wider[::2]) == (4, [forward, backward])
    gated = finished(page, "panels/structure/block-settings", "m.replaceLayer(0, 'lstm')")["layers"]
    assert (gated[0]["type"], gated[0]["direction"], gated[1]["W"]) == ("lstm", "both", [wider])
    [halved] = finished(page, "state/block-edits", "m.changeLayer(0, {direction: 'backward'})")["layers"][1]["W"]
    assert halved == wider[2:]
