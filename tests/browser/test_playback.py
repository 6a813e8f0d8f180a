"""Playing, stepping and scrubbing, and what the diagram shows on the way."""

import pytest
from browser.driving import document, mark, read, settle, state, visit
from playwright.sync_api import expect

import backpath

PAINTED = """(canvas) => {
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  return data.filter((value, at) => at % 4 === 3 && value > 200).length;
}"""


def playhead(page):
    return state(page, "state/playback", "m.playhead.value")


def pulses(page, beat):
    return page.evaluate(
        """async (beat) => {
          const { Camera } = await backpathModule("diagram/camera");
          const { pulsesOf } = await backpathModule("diagram/pulses");
          const camera = new Camera();
          camera.size.value = { width: 986, height: 580 };
          return pulsesOf(camera.scene.value, beat);
        }""",
        beat,
    )


@pytest.mark.parametrize("name", ["lecture", "tanh_rnn"])
def test_play_runs_to_the_end_and_space_pauses(page, name):
    visit(page, name)
    page.get_by_label("Speed").select_option("4")
    page.get_by_role("button", name="Play", exact=True).click()
    expect(page.locator(".mark.grad").first).to_have_text("?")
    page.keyboard.press("Space")
    paused = playhead(page)
    page.wait_for_timeout(150)
    assert playhead(page) == paused
    page.keyboard.press("Space")
    expect(page.get_by_role("button", name="Apply")).to_be_enabled(timeout=30_000)
    expect(page.locator(".mark.hidden")).to_have_count(0)


def test_stepping_reveals_each_number_in_its_turn(new_page):
    page = new_page(reduced_motion="reduce")
    visit(page)
    for key, text in [
        ("0:a:0,0", "0.982"),
        ("1:a:0,0", "0.864"),
        ("2:z:0,1", "1.58"),
        (":loss:", "0.417"),
        ("2:z:0,1:grad", "0.117"),
    ]:
        if key != "0:a:0,0":
            expect(mark(page, key)).to_have_text("?")
        page.keyboard.press("ArrowRight")
        expect(mark(page, key)).to_have_text(text)
    expect(page.locator(".caption")).to_contain_text("Each unit of layer 3 gets ∂C/∂a from the loss")
    page.keyboard.press("ArrowLeft")
    expect(mark(page, "2:z:0,1:grad")).to_have_text("?")
    page.get_by_label("Size of a step").select_option("unit")
    page.locator(".scrubber").focus()
    page.keyboard.press("ArrowRight")
    expect(mark(page, "2:z:0,0:grad")).to_have_text("−0.0903")
    expect(mark(page, "2:z:0,1:grad")).to_have_text("?")


def test_scrubbing_a_recurrent_network_shows_the_gradient_going_back_through_time(page):
    visit(page, "tanh_rnn")
    box = page.locator(".segment.backward").bounding_box()
    page.mouse.move(box["x"] + 2, box["y"] + 2)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * 3.4 / 9, box["y"] + 2, steps=4)
    page.mouse.up()
    expected = backpath.trace(backpath.load(document(page))).layers[0].grads["h"][0, 3, 0]
    assert read(mark(page, "0:h:0,3,0:grad")) == pytest.approx(expected, rel=5e-3)
    expect(mark(page, "0:h:0,2,0:grad")).to_have_text("?")
    assert page.locator(".pulses").evaluate(PAINTED) > 50


def test_pulses_carry_the_products_and_fade_with_the_gradient(page):
    visit(page)
    assert [pulse["text"] for pulse in pulses(page, {"phase": "forward", "layer": 0, "unit": 0})] == ["1", "2"]
    assert [pulse["text"] for pulse in pulses(page, {"phase": "backward", "layer": 0, "unit": 0})] == [
        "−0.0915",
        "−0.11",
    ]
    visit(page, "deep_sigmoid")
    radii = [
        max(pulse["radius"] for pulse in pulses(page, {"phase": "backward", "layer": layer})) for layer in (8, 5, 0)
    ]
    assert radii[0] > 1.5 * radii[1] > 1.5 * radii[2]


def test_edge_labels_switch_to_the_shown_samples_share_of_the_gradient(page):
    visit(page, "xor", sample="2")
    page.get_by_role("button", name="Sample’s share").click()
    alone = document(page) | {"inputs": [[1, 1]], "targets": [[0]]}
    expected = backpath.trace(backpath.load(alone)).layers[1].grads["W"][0, 0]
    assert read(mark(page, "1:W:0,0:grad")) == pytest.approx(expected, rel=5e-3)


def test_touching_a_shared_weight_lights_every_copy(page):
    visit(page, "tanh_rnn")
    mark(page, "0:W:0,1").hover()
    expect(page.locator(".wire.lit-value")).to_have_count(4)
    expect(page.locator('.matrix.lit[data-matrix="0:W"]')).to_have_count(5)


def test_a_selected_weight_shows_its_two_numbers_meeting(page):
    visit(page, select="1:W:1,0")
    expect(page.locator(".meeting b")).to_have_text(["0.982", "0.0552"])
    expect(page.locator(".legend b")).to_have_text(["0.982", "0.0552", "0.0542"])


def test_the_reversed_network_multiplies_by_the_slopes(page):
    visit(page)
    page.get_by_role("button", name="Reversed").click()
    expect(page.locator(".mark.sum")).to_have_count(0)
    expect(page.locator(".shape.amplifier")).to_have_count(6)
    expect(page.locator(".mark.slope").first).to_have_text("×0.0177")
    assert read(mark(page, ":inputs:0,1:grad")) == 0.00614


def test_folding_leaves_one_step_and_following_a_loss_shows_its_own_gradients(page):
    visit(page, "vanishing", loss="5")
    assert [read(mark(page, f"0:h:0,{t},0:grad")) for t in range(2, 6)] == [0, 0.0272, 0.102, 0.929]
    expect(page.locator(".mark.factor")).to_have_text(["×0.268", "×0.109"])
    expect(page.locator(".shape.cut")).to_have_count(1)
    page.get_by_role("button", name="Folded").click()
    expect(page.locator(".diagram .mark.node")).to_have_count(1)


def test_the_update_phase_applies_mazurs_step(page):
    visit(page, "mazur", at="99")
    assert read(mark(page, "1:W:0,0:updated")) == 0.3589
    page.get_by_role("button", name="Apply").click()
    settle(page)
    assert backpath.trace(backpath.load(document(page))).loss == pytest.approx(0.291027774, abs=1e-9)
    page.keyboard.press("Control+z")
    assert document(page)["layers"][1]["W"][0][0] == 0.4


def test_presenter_mode_hides_the_chrome_and_follows_a_clicker(new_page):
    page = new_page(reduced_motion="reduce")
    visit(page)
    page.get_by_role("button", name="Settings", exact=True).click()
    page.get_by_role("button", name="Presenter mode").click()
    expect(page.locator(".header, .structure .control")).to_have_count(0)
    expect(mark(page, "0:a:0,0")).to_have_text("?")
    page.keyboard.press("PageDown")
    expect(mark(page, "0:a:0,0")).to_have_text("0.982")
    expect(mark(page, "1:a:0,0")).to_have_text("?")
    page.keyboard.press("PageUp")
    expect(mark(page, "0:a:0,0")).to_have_text("?")
    page.keyboard.press("Escape")
    expect(page.locator(".header")).to_be_visible()


def test_overflow_shows_as_infinity_with_its_place(page):
    layer = {"type": "rnn", "activation": "linear", "U": [[1]], "W": [[1e200]]}
    visit(page, {"layers": [layer], "inputs": [[1]] * 4})
    expect(page.locator(".overflow")).to_contain_text("z of layer 1 at step 3")
    expect(mark(page, "0:h:0,2,0")).to_have_text("∞")


def test_playing_one_loss_back_explains_its_term_and_not_the_total(page):
    visit(page, "vanishing", loss="5", at="9")
    term = backpath.bptt(backpath.load(document(page)), layer=0, parameter="U", index=[0, 0]).terms[5][4]
    expect(page.locator(".inspector .term-view .product")).to_contain_text(f"{term:.3g}")
    expect(page.locator(".wire.lit-grad")).to_have_count(1)


def test_the_loss_can_go_to_the_last_step_and_back_without_losing_targets(page):
    visit(page, "tanh_rnn", time="sequence")
    before = document(page)
    page.get_by_role("button", name="The last step").click()
    assert document(page)["targets"] == [[None, None, None, [0]]]
    page.get_by_role("button", name="Every step").click()
    assert document(page) == before
