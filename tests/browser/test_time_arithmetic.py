"""Reads the printed numbers of each picture in the panel on time and of an opened cell, and redoes their arithmetic."""

import math
import re

import numpy as np
import pytest
from browser.driving import document, read, settle, state, visit
from playwright.sync_api import expect
from typed import CELLS, NETWORKS, layer, network

import backpath

TWO_SAMPLES = {"inputs": [[[1], [0.5], [-0.5]], [[-1], [2], [0.3]]], "targets": [[None, None, [1]], [None, None, [0]]]}
EVERY_STEP = TWO_SAMPLES | {"targets": [[[0], [1], [1]], [[-1], None, [0]]], "reduction": "mean"}
STACK = [{"type": "rnn", "U": [[0.5]], "W": [[0.7]]}, {"type": "rnn", "U": [[2]], "W": [[1.5]]}]
CHUNKS, WINDOW = ({"truncation": {"mode": mode, "steps": 2}} for mode in ("chunks", "window"))
CASES = {
    "stack": {"layers": STACK} | TWO_SAMPLES,
    "stack_in_a_window": {"layers": [*STACK, {"units": 1}]} | EVERY_STEP | WINDOW,
    "lstm_in_chunks": {"layers": [{"type": "lstm", "units": 1}, {"units": 1}]} | EVERY_STEP | CHUNKS,
    "typed": network([CELLS["tied"]]) | WINDOW,
}
NUMBER = r"−?\d+\.?\d*(?:e−?\d+|×10−?\d+)?"


def numbers_in(text):
    return [float(one.replace("×10", "e").replace("−", "-")) for one in re.findall(NUMBER, text)]


def printed(value, *parts):
    """Equal, but for rounding it and the parts that it is made of to three digits."""
    return pytest.approx(value, abs=5e-3 * sum(map(abs, (value, *parts))))


def assert_sum(parts, total):
    assert sum(parts) == printed(total, *parts)


def press(page, name):
    page.locator(".below").get_by_role("button", name=name, exact=True).click()
    settle(page)


def triangle(page):
    """Each printed cell by (t, s), with None for a sum's edge, and those that the truncation keeps."""
    found = page.locator(".triangle .cell:not(.idle)").evaluate_all(
        "(all) => all.map((one) => [one.dataset.cell, one.textContent, one.classList.contains('kept')])"
    )
    cells = {tuple(int(at) if at else None for at in key.split(",")): (text, kept) for key, text, kept in found}
    return {key: numbers_in(text)[0] for key, (text, _) in cells.items()}, [key for key in cells if cells[key][1]]


def readouts(page, figure, step, steps):
    """What a plot prints beside the pointer, by the class of each curve."""
    plot = page.locator(f".{figure} .step-plot")
    plot.hover(position={"x": 70 + (plot.bounding_box()["width"] - 90) * step / (steps - 1), "y": 50})
    settle(page)
    return {one.get_attribute("class").split()[1]: read(one) for one in plot.locator(".readout").all()}


@pytest.mark.parametrize("given", CASES.values(), ids=CASES)
def test_the_panel_multiplies_out(page, given):
    loaded = backpath.load(given)
    name = next(iter(loaded.layers[0].parameters))
    gradient = backpath.trace(loaded).layers[0].grads[name][0, 0]
    visit(page, given, below="true", select=f"0:{name}:0,0:grad:2,0")

    totals, corner = [], []
    for sample, button in ((0, "All samples"), (0, "Sample 1"), (1, "Sample 2")):
        state(page, "state/view", f"m.showSample({sample})")
        press(page, button)
        cells, kept = triangle(page)
        for at in range(3):
            assert_sum([cells[key] for key in kept if key[0] == at], cells[at, None])
            assert_sum([cells[key] for key in kept if key[1] == at], cells[None, at])
        assert_sum([cells[key] for key in kept], cells[None, None])
        assert_sum([value for key, value in cells.items() if None not in key], read(page.locator(".full-total")))
        assert ("share" in page.locator(".triangle h2").text_content()) == (button != "All samples")
        totals.append(cells[None, None])
        corner.append(cells[2, 0])
        if button != "All samples":
            assert read(page.locator(".own-part b")) == printed(cells[2, 0])

        then, now = (readouts(page, "flow", step, 3) for step in (0, 2))
        said = re.findall(rf"({NUMBER})(%| times)", page.locator(".term-view .remarks").text_content())
        ratios = [numbers_in(number)[0] / (100 if unit == "%" else 1) for number, unit in said]
        assert ratios == pytest.approx([then[curve] / now[curve] for curve in ("own", "second") if curve in now], 0.02)

        rows = page.locator(".term-view .small-matrix").all()
        row, *steps, column = (np.array(numbers_in(" ".join(one.locator("span").all_text_contents()))) for one in rows)
        steps = [step.reshape(len(row), -1) for step in steps]
        product, bound = (loaded.scale * np.linalg.multi_dot([*map(f, (row, *steps, column))]) for f in (np.array, abs))
        assert product == printed(read(page.locator(".term-view .product b")), 3 * bound)

    assert totals[0] == printed(gradient)
    assert_sum(totals[1:], totals[0])
    assert_sum(corner[1:], corner[0])
    terms, result = page.locator(".term-view .sum .katex-mathml annotation").text_content().split("=")
    assert sum(map(tex_product, terms.split("+"))) == pytest.approx(tex_product(result), rel=0.011)
    assert tex_product(result) == printed(corner[0])

    press(page, "Jacobians")
    sizes = []
    for sample, button in ((0, "All samples"), (1, "Sample 2"), (0, "Sample 1")):
        state(page, "state/view", f"m.showSample({sample})")
        press(page, button)
        found = readouts(page, "jacobians", 1, 3)
        sizes.append(found["second"])
        if given["layers"][0]["type"] == "rnn":
            assert found["rival-0"] * found["rival-1"] == printed(found["second"], found["second"])
            assert found["stack"] > found["second"]
    assert sizes[0] == max(sizes[1:]) > min(sizes[1:])

    if "truncation" in given:
        press(page, "Truncation")
        assert "share" in page.locator(".comparison h2").text_content()
        press(page, "All samples")
        assert "share" not in page.locator(".comparison h2").text_content()
        full, cut, error = (
            numbers_in(page.locator(f".comparison tr.{row} td").first.text_content())[0]
            for row in ("full", "truncated", "error")
        )
        if loaded.layers[0].parameters[name].size == 1:
            assert (cut, full) == (totals[0], read(page.locator(".full-total")))
            assert abs(cut - full) == printed(error / 100 * abs(full), cut, full)


def tex_product(tex):
    return math.prod(numbers_in(re.sub(r"\s*\\times\s*10\^\{(-?\d+)\}", r"e\1", tex).replace("-", "−")))


@pytest.mark.parametrize(
    ("kind", "held", "gate", "cut", "view"),
    [
        ("lstm", "c", "f", {}, {}),
        ("lstm", "c", "f", WINDOW, {}),
        ("gru", "h", "u", CHUNKS, {}),
        ("gru", "h", "u", {}, {"loss": "2"}),
    ],
    ids=["lstm", "lstm_in_a_window", "gru_in_chunks", "gru_with_one_loss"],
)
def test_an_opened_cell_multiplies_out(page, kind, held, gate, cut, view):
    def pill(key):
        return read(page.locator(f'.cell-number[data-address="0:{key}"]'))

    visit(page, {"layers": [{"type": kind, "units": 1}, STACK[1]]} | EVERY_STEP | cut, cell="0,2", **view)
    assert ("the loss at step 3" in page.locator(".cell-view .colours").text_content()) == bool(view)
    for step in (2, 1, 0):
        opening, passing = numbers_in(page.locator(".band-sum .product").text_content())
        band, rest, total = (read(page.locator(f".band-sum dd.{part}")) for part in ("band", "rest", "total"))
        assert opening * passing == printed(band, band)
        assert band + rest == pytest.approx(total, rel=0.02)
        assert [read(page.locator(f".band-parts .{part} .number")) for part in ("band", "rest")] == [
            printed(band),
            printed(rest),
        ]
        assert opening == printed(pill(f"{gate}:0,{step},0"))
        assert total == printed(pill(f"{held}:0,{step - 1},0:grad" if step else f"{held}0:0,0:grad"))
        stopped = "truncation" in page.locator(".band-sum").text_content()
        assert (passing == printed(pill(f"{held}:0,{step},0:grad"))) != stopped
        if step:
            press(page, "Step: one fewer")


def test_backward_in_a_cell_ends_with_every_gradient_and_keeps_the_followed_loss(new_page):
    page = new_page(reduced_motion="reduce")
    visit(page, {"layers": [{"type": "lstm", "units": 1}]} | EVERY_STEP, cell="0,1", loss="2")
    press(page, "Backward")
    page.wait_for_function("async () => !(await backpathModule('state/playback')).playing.value")
    expect(page.locator(".cell-view .pulses.backward polyline").first).to_be_attached()
    expect(page.locator(".cell-view")).not_to_contain_text("?")
    assert state(page, "state/view", "m.followedLoss.value.t") == 2


def test_a_lower_row_has_factors_only_while_there_is_room_for_what_comes_from_above(page):
    visit(page, CASES["stack"] | {"layers": [*STACK, {"units": 1}]}, below="true", loss="2")
    expect(page.locator(".diagram .mark.carried")).to_have_count(0)
    expect(page.locator(".diagram .mark.factor")).to_have_count(2)


def test_every_figure_is_about_the_layer_in_the_menu(page):
    visit(page, {"layers": [{"type": "gru", "units": 1}, {"units": 1}]} | EVERY_STEP, time="states")
    page.get_by_label("Layer to take apart").select_option("1")
    expect(page.locator(".strips .strip-name")).to_have_text(["a"])
    press(page, "Jacobians")
    expect(page.locator(".jacobians")).to_contain_text("Neither this layer nor any above it has a state")
    expect(page.locator(".flow .key")).to_have_text(["∥∂C3/∂as∥ / 5"])


def test_an_opened_cell_goes_with_its_layer(page):
    def remove(at):
        page.evaluate(
            """async (at) => {
              const [{ edit, network }, { withoutLayer }] = await Promise.all(
                ["state/document", "model/layer-edits"].map(backpathModule));
              edit(withoutLayer(network.value, at));
            }""",
            at,
        )
        settle(page)

    layers = [{"type": kind, "units": 1} for kind in ("rnn", "rnn", "lstm", "gru")]
    visit(page, {"layers": layers} | EVERY_STEP, cell="2,1")
    remove(0)
    expect(page.locator(".cell-view h2")).to_have_text("Inside layer 2, LSTM")
    remove(1)
    expect(page.locator(".cell-view")).to_have_count(0)


def test_a_second_click_in_the_triangle_goes_back_to_the_total_loss(page):
    visit(page, "vanishing", below="true")
    for followed in ({"t": 5, "s": 3}, None):
        page.locator('.triangle [data-cell="5,3"]').click()
        settle(page)
        assert state(page, "state/view", "m.followedLoss.value") == followed
    expect(page.locator(".term-view")).to_have_count(0)


def test_a_rival_opens_as_a_network_and_pins_say_how_they_differ(page):
    given = {"layers": [{"type": "rnn", "units": 2}], "inputs": [[1]] * 100, "targets": [None] * 99 + [[1, 0]]}
    visit(page, given, compare="true")
    expect(page.locator(".rival-note")).to_contain_text("21 draws. Start: Xavier")
    expect(page.locator(".flow .spread")).to_have_count(3)
    medians = readouts(page, "flow", 0, 100)
    assert min(medians["rival-1"], medians["rival-2"]) > 100 * medians["rival-0"]
    press(page, "Pin")
    state(page, "state/document", "m.editNumber({layer: 0, name: 'b', index: [0]}, 0.25)")
    settle(page)
    press(page, "Pin")
    expect(page.locator(".flow .key.pinned")).to_have_text(["#1 RNN, ∥b∥ = 0", "#2 RNN, ∥b∥ = 0.25"])

    page.locator(".rival-note").get_by_role("button", name="LSTM").click()
    expect(page.locator(".flow .key.second")).to_be_attached()
    settle(page)
    assert document(page)["layers"][0]["b_f"] == [3, 3]
    assert abs(math.log10(readouts(page, "flow", 0, 100)["second"] / medians["rival-1"])) < 1


def test_a_typed_cell_opens_into_its_graph_although_its_names_are_a_built_in_cell_s(page):
    visit(page, network([CELLS["tied"]]), cell="0,1")
    expect(page.locator('.cell-view .graph-figure [data-address^="0:h:0,1"]').first).to_be_attached()
    expect(page.locator(".cell-diagram")).to_have_count(0)


AWKWARD = {
    "matrix_state": network([layer("S = d * S[t-1] + outer(x, x)\ny = S @ (T[0] @ x)", d=(), T=(2, 2, 2))]),
    "no_parameters": network([layer("h = 0.5 * h[t-1] + x")]) | CHUNKS,
} | {name: NETWORKS[name] for name in ("delay", "state_then_sequence")}


@pytest.mark.parametrize("name", AWKWARD)
def test_each_view_of_a_typed_cell_has_a_figure_or_says_why_not(page, problems, name):
    visit(page, AWKWARD[name], below="true", compare="true")
    for view in ("Terms", "Jacobians", "Truncation", "Gates and states"):
        press(page, view)
        for figure in page.locator(".time-figure").all():
            expect(figure.locator(".time-content:not([hidden]) :is(svg, table), .time-empty").first).to_be_visible()
    page.locator(".strips .time-chart").press("ArrowDown")
    assert state(page, "state/view", "m.selection.value.layer") == 0
    if name == "state_then_sequence":
        press(page, "Terms")
        expect(page.locator(".triangle")).to_contain_text("Layer 2 reads the whole sequence at once")
        problems[:] = [problem for problem in problems if "422" not in problem]
