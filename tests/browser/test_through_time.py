"""The through-time panel and the inside of a cell, used as a student would."""

import math

import numpy as np
import pytest
from browser.driving import document, read, settle, state, visit
from playwright.sync_api import expect
from reference import reference_trace

import backpath
from backpath import examples
from backpath.document.address import Address, number_at


def linear(w, steps, **more):
    layer = {"type": "rnn", "activation": "linear", "U": [[0.5]], "W": [[w]]}
    return {"layers": [layer], "inputs": [[1]] * steps, "targets": [[1]] * steps, "loss": "weighted_sum", **more}


def shown(value):
    """Equal to the three digits that the page shows."""
    return pytest.approx(value, rel=5e-3)


def cell(page, t, s):
    return page.locator(f'.triangle [data-cell="{t},{s}"]')


def total(page, which):
    return read(page.locator(f".triangle .{which}-total"))


def press(page, name):
    page.locator(".below").get_by_role("button", name=name, exact=True).click()
    settle(page)


def drag(page, slider, *shares):
    """Take a slider's thumb through positions from 0 to 1, and yield at each with the button still down."""
    box, thumb = slider.bounding_box(), 16
    start = slider.evaluate("(input) => (input.value - input.min) / (input.max - input.min)")
    for at, share in enumerate((start, *shares)):
        page.mouse.move(box["x"] + thumb / 2 + share * (box["width"] - thumb), box["y"] + box["height"] / 2, steps=3)
        if at:
            settle(page)
            yield
        else:
            page.mouse.down()
    page.mouse.up()


@pytest.mark.parametrize(("mode", "expected"), [("chunks", [6, 11.22, 17.82969]), ("window", [6, 13.74, 17.82969])])
def test_dragging_k_gives_the_figures_of_the_leaky_sum(page, mode, expected):
    visit(page, linear(0.9, 6), time="truncation")
    page.locator(".truncation-control select").select_option(mode)
    slider = page.get_by_role("slider", name="Truncation length k")
    for _, k, kept in zip(drag(page, slider, 0, 0.4, 1), (1, 3, 6), expected, strict=True):
        assert document(page)["truncation"] == {"mode": mode, "steps": k}
        assert (total(page, "kept"), total(page, "full")) == (shown(kept), shown(17.82969))
        assert read(page.locator(".comparison .truncated td").first) == shown(kept)
        error = page.locator(".comparison .error td").first.text_content().removesuffix("%")
        assert float(error) == shown(100 * (1 - kept / 17.82969))
        assert page.locator(".triangle .dropped").count() == {1: 15, 3: 9 if mode == "chunks" else 6, 6: 0}[k]
    page.keyboard.press("Control+z")
    assert document(page)["truncation"]["steps"] == 3


def test_dragging_the_radius_rescales_w_and_the_flow_follows_at_1000_steps(page):
    visit(page, linear(0.9, 1000), time="jacobians", loss="999,0")
    for _ in drag(page, page.get_by_role("slider", name="Spectral radius of W"), 0.17, 0.34, 0.6):
        w = document(page)["layers"][0]["W"][0][0]
        assert read(page.locator(".flow .readout")) == pytest.approx(w**999, rel=5e-3, abs=0)
    assert w == pytest.approx(1.8, abs=0.05)
    press(page, "Terms")
    assert total(page, "full") == shown(sum((1000 - d) * w**d for d in range(1000)))


def test_dragging_w_on_the_diagram_changes_the_totals(page):
    visit(page, linear(0.9, 6, truncation={"mode": "window", "steps": 3}))
    box = page.locator('.diagram [data-address="0:W:0,0"]').first.bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 40, y, steps=4)
    settle(page)
    dragged, name = document(page), page.locator(".triangle select").input_value()
    assert dragged["layers"][0]["W"][0][0] > 0.9
    for which, given in (("kept", dragged), ("full", dragged | {"truncation": None})):
        assert total(page, which) == shown(reference_trace(given)["layers"][0]["grads"][name][0, 0])


def test_the_radius_of_a_matrix_is_set_by_typing(page):
    visit(page, "tanh_rnn", time="jacobians")
    before = np.array(document(page)["layers"][0]["W"])
    page.get_by_role("textbox", name="Spectral radius of W").fill("1.25")
    page.keyboard.press("Enter")
    np.testing.assert_allclose(document(page)["layers"][0]["W"], before * 1.25 / math.sqrt(np.linalg.det(before)))


def test_a_cell_opens_its_product_and_a_row_plays_its_loss(page):
    visit(page, "vanishing")
    assert (total(page, "kept"), total(page, "full"), read(cell(page, 5, ""))) == (1.17, 1.09, 0.153)
    cell(page, 5, 3).click()
    expect(page.locator(".term-view .product .katex-html")).to_have_text("0.929⋅0.109⋅0.268⋅0.351=0.00954")
    expect(page.locator(".term-view")).to_contain_text("2.92% of the gradient is left")
    assert state(page, "state/view", "m.followedLoss.value") == {"t": 5, "s": 3}

    page.keyboard.press("ArrowLeft")
    expect(page.locator(".term-view")).to_contain_text("The truncation drops this term")

    page.locator('.triangle [data-row="4"]').click()
    assert state(page, "state/playback", "[m.playing.value, m.timeline.value.beats[4 + 3].t]") == [True, 4]
    assert state(page, "state/view", "[m.selection.value, m.followedLoss.value]") == [None, {"t": 4}]


def test_the_jacobians_of_an_lstm_are_matrices_over_h_and_c(page):
    visit(page, "lstm_memory", select="0:U_g:0,0:grad:49,0")
    matrices = page.locator(".term-view .small-matrix")
    expect(matrices).to_have_count(7)
    assert [matrix.locator("span").count() for matrix in matrices.all()] == [2, 4, 4, 4, 4, 4, 2]
    expect(page.locator(".term-view")).to_contain_text("45 Jacobians multiplied out")


def test_one_sample_or_the_batch_and_one_entry_or_the_norms(page):
    network = examples.example("tanh_rnn")
    network["inputs"].append([[0.3], [-1], [2], [0]])
    network["targets"].append([[1], None, [0], [-1]])
    alone = network | {"inputs": network["inputs"][1:], "targets": network["targets"][1:]}
    visit(page, network, sample=1, entry="0:W:1,0", loss="3,1", batch="false")
    assert total(page, "full") == shown(reference_trace(alone)["layers"][0]["grads"]["W"][1, 0])
    assert read(page.locator(".term-view .product b")) == read(cell(page, 3, 1))
    press(page, "All samples")
    assert total(page, "full") == shown(reference_trace(network)["layers"][0]["grads"]["W"][1, 0])
    press(page, "Norms")
    assert read(cell(page, 3, 1)) == shown(backpath.bptt(backpath.load(network), parameter="W").terms[3, 1])
    expect(page.locator(".triangle .sum")).to_have_count(0)


def test_a_long_table_zooms_in_to_its_numbers(page):
    visit(page, linear(0.9, 1000))
    expect(page.locator(".triangle .cell")).to_have_count(0)
    while (closer := page.get_by_role("button", name="Zoom into the table")).is_enabled():
        closer.click()
        settle(page)
    assert read(cell(page, 999, 997)) == 0.81
    box = cell(page, 999, 997).bounding_box()
    page.mouse.move(box["x"] + 5, box["y"] + 5)
    page.mouse.down()
    page.mouse.move(box["x"] + 5 + 4 * box["width"], box["y"] + 5, steps=4)
    page.mouse.up()
    settle(page)
    assert read(cell(page, 999, 993)) == shown(0.9**6)
    assert state(page, "state/view", "m.selection.value") is None


def test_overflow_shows_as_infinity_with_a_message(page):
    network = linear(1e100, 6) | {"inputs": [[1e-300]] + [[0]] * 5}
    visit(page, network)
    assert [read(cell(page, t, 0)) for t in (3, 4, 5)] == [1, math.inf, math.inf]
    expect(page.locator(".flow .time-warning")).to_contain_text("outgrows 64-bit numbers at step 2")
    assert math.isnan(total(page, "full"))
    assert page.locator(".below").inner_html().count("NaN") == 3
    visit(page, network, select="0:U:0,0:grad", below="true")
    expect(page.locator(".explanation output")).to_have_text(cell(page, "", "").text_content().strip())
    cell(page, 5, 0).click()
    expect(page.locator(".explanation output")).to_have_text("∞")
    assert "NaN" not in page.locator(".explanation").inner_text()


def test_a_pinned_curve_stays_and_the_other_cells_are_compared(page):
    visit(page, linear(0.5, 6), time="jacobians", loss="5,0")
    press(page, "Pin")
    page.get_by_role("textbox", name="Spectral radius of W").fill("2")
    page.keyboard.press("Enter")
    settle(page)
    assert (read(page.locator(".flow .readout.own")), read(page.locator(".flow .readout.pinned"))) == (32, 0.0313)
    press(page, "RNN · LSTM · GRU")
    expect(page.locator(".flow .key")).to_contain_text(["∂C", "RNN", "LSTM", "GRU", "#1 RNN, W = 0.5"])


def test_making_a_sequence(page):
    visit(page, "vanishing", time="sequence")
    inputs = page.locator(".sequence").get_by_label("Inputs", exact=True)
    inputs.fill("1, −2, 1/4")
    inputs.press("Enter")
    assert document(page)["inputs"] == [[[1], [-2], [0.25]]]
    inputs.fill("1, two")
    inputs.press("Enter")
    expect(page.locator(".sequence [role=alert]")).to_contain_text("two")
    inputs.fill("1,5")
    inputs.press("Enter")
    expect(page.locator(".sequence [role=alert]")).to_contain_text("1.5")
    inputs.press("Escape")

    press(page, "Sine")
    press(page, "The last step")
    page.locator(".sequence").get_by_role("textbox", name="Steps").fill("20")
    page.keyboard.press("Enter")
    page.locator(".sequence").get_by_label("Targets").fill("0.5")
    page.keyboard.press("Enter")
    made = document(page)
    np.testing.assert_allclose(np.ravel(made["inputs"]), np.sin(np.arange(20) * np.pi / 6), atol=0.005)
    assert made["targets"] == [[None] * 19 + [[0.5]]]
    press(page, "Impulse")
    press(page, "Every step")
    made = document(page)
    assert (made["inputs"], made["targets"]) == ([[[1]] + [[0]] * 19], [[[0]] * 6 + [[0.5]] * 14])


def test_a_strip_selects_a_gate_and_opens_its_step(page):
    visit(page, "small_gru", time="states")
    expect(page.locator(".strips .strip-name")).to_have_text(["r", "u", "n", "h"])
    page.locator(".strips .number").nth(6).dblclick()
    assert state(page, "state/view", "[m.selection.value.name, m.openCell.value]") == ["u", {"layer": 0, "t": 2}]


@pytest.mark.parametrize(
    "layer", [{"type": "lstm"}, {"type": "gru"}, {"type": "gru", "reset": "before"}, {"type": "rnn"}]
)
def test_every_number_in_a_cell_is_the_trace_s_and_can_be_selected(page, layer):
    given = {"layers": [layer | {"units": 2}], "inputs": [[1], [-2], [0.5]], "targets": [[1, 0]] * 3}
    network = backpath.load(given)
    traced, declared = backpath.trace(network), network.layers[0].cell
    visit(page, given, cell="0,1")
    page.get_by_role("button", name="Unit: one more").click()
    numbers = page.locator(".cell-number")
    expect(numbers).to_have_count(2 * (len(declared.lines) + len(declared.states) + 1))
    for number in numbers.all():
        at, name, index, *grad = number.get_attribute("data-address").split(":")
        address = Address(layer=int(at) if at else None, name=name, index=index.split(","), grad=bool(grad))
        assert read(number) == shown(number_at(network, traced, address))
    page.locator('.cell-number[data-address="0:h:0,0,1:grad"]').click()
    assert state(page, "state/view", "m.selection.value") == {"layer": 0, "name": "h", "index": [0, 0, 1], "grad": True}
    expect(page.locator(".cell-equations li")).to_have_count(len(declared.lines))


def test_the_playhead_moves_through_the_gates_and_back(page):
    def unknown(side):
        numbers = page.locator(f".cell-number.{side}").filter(has_text="?").all()
        return {number.get_attribute("data-address").split(":")[1] for number in numbers}

    visit(page, "gomez_lstm", cell="0,0", at=1.4)
    assert unknown("value") == {"c", "a_c", "h"}
    expect(page.locator(".pulses.forward circle")).to_have_count(4)
    assert state(page, "state/view", "m.openCell.value.t") == 1
    visit(page, "gomez_lstm", cell="0,1", at=3.4)
    assert unknown("value") == set()
    assert {"f", "z_f"} <= unknown("grad")
    assert not {"a_c"} & unknown("grad")
    expect(page.locator(".pulses.backward circle")).to_have_count(4)
