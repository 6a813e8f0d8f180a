"""A student fills in the worksheet."""

import re

import numpy as np
import pytest
from browser.driving import document, mark, read, settle, state, visit
from playwright.sync_api import expect
from typed import GRAPHS, NETWORKS

import backpath
from backpath.examples import example

OUTPUT_DELTA, HIDDEN_DELTA = "1:z:0,0:grad", "0:z:0,0:grad"


def box(page, key):
    return page.locator(f'.box[data-key="{key}"]')


def fill(page, key, text):
    box(page, key).locator("input").fill(text)
    page.keyboard.press("Enter")


def test_answers_are_marked_and_the_first_slip_is_named(page):
    visit(page, "mazur", tab="check")
    typed = {
        "0:a:0,0:grad": ("0.2775", "follows"),
        "0:a:0,0": ("０,５９３", "right"),
        OUTPUT_DELTA: ("0.7414", "wrong"),
        "1:z:0,1:grad": ("0", "more_digits"),
        "0:z:0,1:grad": ("0.00994", "rounding"),
        "1:W:0,1:updated": ("<b>", "unreadable"),
    }
    for key, (text, _) in typed.items():
        fill(page, key, text)
    for key, (_, verdict) in typed.items():
        expect(box(page, key)).to_have_attribute("data-verdict", verdict)
    expect(page.locator('.said[data-verdict="wrong"]')).to_contain_text("slope σ′(z) was left out")
    page.get_by_role("button", name="First wrong step").click()
    expect(box(page, OUTPUT_DELTA).locator("input")).to_be_focused()
    page.locator("#language").click()
    expect(page.locator('.said[data-verdict="wrong"]')).to_contain_text("漏乘了激活函数的导数")


def test_marks_follow_the_network_and_its_learning_rate(page):
    visit(page, "mazur", tab="check")
    fill(page, "1:W:0,0:updated", "0.35892")
    expect(box(page, "1:W:0,0:updated")).to_have_attribute("data-verdict", "right")
    page.locator(".rate input").fill("0.1")
    page.keyboard.press("Enter")
    expect(box(page, "1:W:0,0:updated")).to_have_attribute("data-verdict", "wrong")


def test_hint_then_reveal_then_explanation(page):
    visit(page, "mazur", tab="check")
    box(page, HIDDEN_DELTA).locator("input").click()
    page.locator('[data-help="hint"]').click()
    expect(page.locator(".help .rule")).to_contain_text("∑")
    assert "0.00877" not in page.locator("#page").inner_html()
    page.locator('[data-help="reveal"]').click()
    expect(page.locator(".help output")).to_have_text("= 0.008771")
    expect(box(page, HIDDEN_DELTA).locator("input")).to_have_attribute("placeholder", "0.008771")
    page.locator('[data-help="explain"]').click()
    expect(page.locator(".inspector .numbers")).to_contain_text("0.138")


def test_only_what_is_right_shows_on_the_diagram(page):
    visit(page, "mazur", tab="check")
    fill(page, "0:a:0,0", "0.593")
    fill(page, "0:a:0,1", "0.7")
    settle(page)
    page.locator('[data-tab="trace"]').click()
    expect(mark(page, "0:a:0,0")).to_contain_text("0.593")
    expect(mark(page, "0:a:0,1")).to_contain_text("?")
    page.get_by_role("button", name="Show them").click()
    settle(page)
    assert read(mark(page, "0:a:0,1")) == 0.597


def computed_numbers(name):
    """Each answer as the page would show it, if that has three digits and is no given number."""
    network = backpath.load(example(name))
    trace = backpath.trace(network)
    arrays = [trace.loss, *(array for layer in trace.layers for array in layer.grads.values())]
    arrays += [found.values[q] for at, found in enumerate(trace.layers) for q in network.graph.quantities(at)]
    texts = {f"{abs(value):.3g}" for array in arrays for value in np.ravel(array)}
    return {text for text in texts if re.fullmatch(r"0\.0*[1-9]\d\d", text)}


READABLE = """() => [...document.querySelectorAll("#page *")].flatMap((element) => [
  ...[...element.childNodes].filter((node) => node instanceof Text).map((node) => node.data),
  ...["aria-label", "aria-valuetext", "title"].map((name) => element.getAttribute(name)),
]).join(" ")"""


def answers_on(page, name):
    settle(page)
    return computed_numbers(name) & set(re.findall(r"\d+\.\d+", page.evaluate(READABLE)))


@pytest.mark.parametrize(
    ("name", "view"),
    [
        ("mazur", {"select": HIDDEN_DELTA}),
        ("mazur", {"select": "1:W:0,0", "labels": "gradients", "reversed": "true"}),
        ("tanh_rnn", {"select": "0:W:0,0:grad"}),
        ("gomez_lstm", {"cell": "0,1", "select": "0:c:0,1,0"}),
    ],
)
def test_hidden_answers_show_in_no_tab_and_at_no_point_of_playback(page, name, view):
    visit(page, name, **view)
    assert answers_on(page, name)
    visit(page, name, exercise="true", **view)
    leaks = {}
    for tab in ("weights", "data", "train", "check", "trace"):
        page.locator(f'[data-tab="{tab}"]').click()
        leaks[tab] = answers_on(page, name)
    for beat in range(state(page, "state/playback", "m.timeline.value.length")):
        state(page, "state/playback", f"m.seek({beat + (0.5 if beat % 2 else 1)})")
        leaks[beat] = answers_on(page, name)
    assert {place: found for place, found in leaks.items() if found} == {}


def test_typed_answers_survive_a_reload_another_network_and_clearing(page):
    visit(page, "mazur", tab="check")
    fill(page, ":loss:", "0.298")
    settle(page)
    page.reload()
    expect(box(page, ":loss:")).to_have_attribute("data-verdict", "right")
    page.get_by_role("button", name="New exercise").click()
    expect(box(page, ":loss:").locator("input")).to_have_value("")
    page.locator(".header").get_by_role("button", name="Undo").click()
    expect(box(page, ":loss:").locator("input")).to_have_value("0.298")
    page.get_by_role("button", name="Clear").click()
    expect(box(page, ":loss:").locator("input")).to_have_value("")
    page.locator(".notice").get_by_role("button", name="Undo").click()
    expect(box(page, ":loss:").locator("input")).to_have_value("0.298")


def test_the_link_to_a_new_exercise_opens_with_its_answers_hidden(new_page):
    page = new_page(permissions=["clipboard-read", "clipboard-write"])
    visit(page, "mazur", tab="check")
    page.get_by_label("Kind of exercise").select_option("relu")
    page.get_by_role("button", name="New exercise").click()
    expect(page.locator(".network-button")).to_contain_text("ReLU 2-2-1")
    page.get_by_role("button", name="Copy exercise link").click()
    page.locator(".notice").wait_for()
    other = new_page()
    other.goto(page.evaluate("navigator.clipboard.readText()"))
    settle(other)
    assert document(other) == document(page)
    other.locator('[data-tab="trace"]').click()
    expect(mark(other, ":loss:")).to_contain_text("?")


def test_any_number_of_a_large_network_can_be_checked(page):
    network = {"layers": [{"units": 30, "activation": "tanh"}, {"units": 2}], "inputs": [0.5] * 40, "targets": [1, 0]}
    visit(page, network, tab="check", select="0:W:25,33:grad")
    fill(page, "0:W:25,33:grad", f"{backpath.trace(backpath.load(network)).layers[0].grads['W'][25, 33]:.3g}")
    expect(box(page, "0:W:25,33:grad")).to_have_attribute("data-verdict", "right")


def test_a_missed_branch_of_a_graph_is_named(page):
    visit(page, GRAPHS["fan_out"], tab="check")
    for key, text in {"0:f.1:": "8", "0:x::grad": "4", "0:y::grad": "6"}.items():
        fill(page, key, text)
    expect(page.locator('.box[data-verdict="right"]')).to_have_count(2)
    expect(page.locator('.said[data-verdict="wrong"]')).to_contain_text("comes back through m")


def test_a_typed_cell_and_a_typed_loss_have_boxes(page):
    network = NETWORKS["stacked"]
    visit(page, network, tab="check")
    traced = backpath.trace(backpath.load(network))
    fill(page, "0:f:0,1,0:grad", f"{traced.layers[0].grads['f'][0, 1, 0]:.3e}")
    fill(page, "loss:m:0,1,0", f"{-traced.loss_layer.values['m'][0, 1, 0]:.4f}")
    expect(box(page, "0:f:0,1,0:grad")).to_have_attribute("data-verdict", "right")
    expect(page.locator('.said[data-verdict="wrong"]')).to_contain_text("at m of the loss")


def test_awkward_names_and_operations_are_typeset(page):
    for network in (GRAPHS["awkward_names"], GRAPHS["shapes"], GRAPHS["blocks"], NETWORKS["attention"]):
        visit(page, network, tab="check")
        expect(page.locator(".givens .katex").first).to_be_visible()
        expect(page.locator(".katex-error")).to_have_count(0)


def paste_into(locator, text):
    locator.evaluate(
        """(input, text) => {
          const clipboardData = new DataTransfer();
          clipboardData.setData("text/plain", text);
          input.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
        }""",
        text,
    )


def test_pasted_arrays_are_reported_kept_and_finish_the_exercise(page):
    visit(page, "mazur", tab="check")
    network = backpath.load(example("mazur"))
    traced = backpath.trace(network)
    paste_into(box(page, "1:W:1,0:grad").locator("input"), str(-2 * traced.layers[1].grads["W"]))
    expect(page.locator('[data-array="dW2"]')).to_contain_text("right array times −2")
    paste_into(box(page, OUTPUT_DELTA).locator("input"), "0.74137\t-0.21707")
    expect(page.locator('[data-array="dz2"]')).to_contain_text("First wrong array")
    expect(page.locator('[data-array="dz2"] [data-certain="true"]')).to_contain_text("slope σ′(z) was left out")
    settle(page)
    page.reload()
    expect(page.locator("[data-array]")).to_have_count(2)

    lines = []
    for at, layer in enumerate(traced.layers, 1):
        lines += [f"{name}{at} = {layer.values[name]!r}" for name in "za"]
        lines += [f"d{name}{at}: {grad}" for name, grad in layer.grads.items()]
        lines += [f"W{at}.new = {(layer.values['W'] - 0.5 * layer.grads['W']).tolist()}"]
    page.locator(".arrays textarea").fill("\n".join(lines))
    page.locator(".arrays textarea").blur()
    expect(page.locator('.box:not([data-verdict="right"])')).to_have_count(1)
    page.locator('[data-tab="train"]').click()
    expect(page.locator(".train-empty")).to_contain_text("Finish the exercise")
    page.locator('[data-tab="check"]').click()
    # The last answer is marked only after the tab has been left.
    box(page, ":loss:").locator("input").fill("0.298")
    page.locator('[data-tab="train"]').click()
    expect(page.locator(".training")).to_be_visible()
    page.locator('[data-tab="check"]').click()
    expect(page.get_by_role("button", name="Now train it")).to_be_visible()


def test_the_diagram_lights_the_chosen_box_and_gives_nothing_away(page):
    visit(page, "mazur", tab="check")
    fill(page, OUTPUT_DELTA, "0.187")
    expect(page.locator('.slip[data-certain="false"]')).to_contain_text("Possible slip: This is the local slope alone")
    lit = page.locator(".locator .mark.lit")
    expect(lit).to_have_attribute("data-address", "1:z:0,1:grad")
    expect(lit).to_have_text("?")
    before = document(page)
    mark(page, "0:W:1,0").drag_to(mark(page, ":loss:"))
    mark(page, HIDDEN_DELTA).click()
    expect(box(page, HIDDEN_DELTA).locator("input")).to_be_focused()
    assert document(page) == before
    for step in ("hint", "reveal", "explain"):
        page.locator(f'[data-help="{step}"]').click()
    expect(page.locator(".locator")).to_have_count(0)
    box(page, OUTPUT_DELTA).locator("input").click()
    expect(lit).to_have_attribute("data-address", OUTPUT_DELTA)

    visit(page, "gomez_lstm", tab="check")
    box(page, "0:f:0,1,0:grad").locator("input").click()
    expect(page.locator(".locator .ring.lit")).to_be_in_viewport()
    assert answers_on(page, "gomez_lstm") == set()


def test_a_folded_line_is_open_while_one_of_its_operations_is_the_chosen_box(page):
    visit(page, "cs231n_staged", tab="check")
    state(page, "state/graph", "m.foldAll(true)")
    settle(page)
    gates = page.locator(".locator .gate")
    folded = gates.count()
    box(page, "0:den.2:").locator("input").click()
    expect(page.locator(".locator .ring.lit").first).to_be_in_viewport()
    assert gates.count() > folded
    box(page, "0:f:").locator("input").click()
    expect(gates).to_have_count(folded)


def test_typed_arrays_are_marked_when_asked(page):
    visit(page, "mazur", tab="check")
    page.click("details.arrays summary")
    page.fill("details.arrays textarea", "loss = 0.2984")
    page.get_by_role("button", name="Check these").click()
    expect(page.locator('[data-array="loss"]')).to_have_attribute("data-verdict", "right")


def test_a_large_networks_sheet_offers_a_part(page):
    network = {"layers": [{"units": 30}, {"units": 2}], "inputs": [0.5] * 20, "targets": [1, 0]}
    visit(page, network, tab="check")
    page.get_by_role("button", name="Print…").click()
    expect(page.get_by_role("button", name="A few pages")).to_have_attribute("aria-pressed", "true")
    headings = page.locator(".solution h3:has(+ .blank-lines)")
    expect(headings.first).to_have_text("Layer 1")
    page.get_by_label("Layers to work through").select_option("1")
    expect(headings.first).to_have_text("Layer 2")
