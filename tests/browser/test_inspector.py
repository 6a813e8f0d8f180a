"""The inspector, used as a student would: by clicks, pointer and keys."""

import shutil
import subprocess

import numpy as np
import pytest
from browser.driving import document, mark, read, settle, state, visit
from networks import random_network
from playwright.sync_api import expect
from reference import reference_trace

from backpath import examples

LECTURE = reference_trace(examples.example("lecture"))
WIDE = {"layers": [{"units": 2, "activation": "tanh"}], "inputs": np.linspace(-1, 1, 784).tolist(), "targets": [1, 0]}


def roughly(number):
    return pytest.approx(number, rel=6e-3)


def explanation(page, key):
    return page.locator(f'.inspector .explanation[data-of="{key}"]')


def link(page, key):
    return page.locator(f'.inspector [data-address="{key}"]').first


def press(page, name):
    page.locator(".inspector").get_by_role("button", name=name, exact=True).click()
    settle(page)


def result(page, key):
    return read(explanation(page, key).locator("output"))


def assert_fits(page):
    assert page.locator(".inspector .katex-error").count() == 0
    clipped = """(panel) => [panel, ...panel.querySelectorAll(".rule, .worked")]
        .filter((part) => part.scrollWidth > part.clientWidth + 1).map((part) => part.textContent)"""
    assert page.locator(".side-inspector").evaluate(clipped) == []


def test_walk_from_the_first_weights_gradient_to_the_loss_and_down_to_an_input_by_clicks(page):
    visit(page, "lecture")
    mark(page, "0:W:0,0").click()
    assert result(page, "0:W:0,0:grad") == roughly(LECTURE["layers"][0]["grads"]["W"][0, 0])
    for layer in range(3):
        link(page, f"{layer}:z:0,0:grad").click()
        assert result(page, f"{layer}:z:0,0:grad") == roughly(LECTURE["layers"][layer]["grads"]["z"][0, 0])
    link(page, ":loss:").click()
    assert result(page, ":loss:") == roughly(LECTURE["loss"])
    for layer in (2, 1, 0):
        for name in "az":
            link(page, f"{layer}:{name}:0,1").click()
            assert result(page, f"{layer}:{name}:0,1") == roughly(LECTURE["layers"][layer]["values"][name][0, 1])
    link(page, ":inputs:0,1").click()
    expect(explanation(page, ":inputs:0,1").get_by_role("textbox")).to_have_value("−1")
    for key in ("0:z:0,1", "0:a:0,1", "1:z:0,1"):
        press(page, "Back")
        expect(explanation(page, key)).to_be_visible()


def test_links_work_by_keyboard_and_used_by_leads_the_other_way(page):
    visit(page, "lecture", select="1:z:0,0:grad")
    onward = page.locator(".used-by").get_by_role("link", name="gradient of b, layer 2, unit 1")
    onward.focus()
    page.keyboard.press("Enter")
    expect(explanation(page, "1:b:0:grad")).to_be_visible()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(explanation(page, "1:z:0,0:grad")).to_be_visible()


def test_hovering_lights_a_term_and_the_diagram_together(page):
    visit(page, "lecture", select="0:z:0,0:grad")
    link(page, "1:W:1,0").hover()
    expect(mark(page, "1:W:1,0")).to_contain_class("lit")
    mark(page, "1:z:0,1:grad").hover()
    expect(page.locator(".inspector .lit")).to_have_attribute("data-address", "1:z:0,1:grad")


def test_editing_a_weight_in_the_inspector_updates_its_gradient(page):
    visit(page, "lecture", select="0:W:0,0")
    field = explanation(page, "0:W:0,0").get_by_role("textbox")
    field.fill("-2.5")
    field.press("Enter")
    settle(page)
    edited = document(page)
    assert edited["layers"][0]["W"][0][0] == -2.5
    assert result(page, "0:W:0,0:grad") == roughly(reference_trace(edited)["layers"][0]["grads"]["W"][0, 0])


def test_a_long_sum_is_folded_and_wraps(new_page):
    page = new_page(viewport={"width": 390, "height": 844})
    visit(page, WIDE, select="0:z:0,0")
    weights = page.locator('.inspector .numbers [data-address^="0:W"]')
    expect(weights).to_have_count(6)
    expect(page.locator(".inspector .numbers")).to_contain_text("779 more")
    press(page, "Show the largest 99")
    expect(weights).to_have_count(99)
    assert_fits(page)


@pytest.mark.parametrize("loss", ["binary_cross_entropy", "cross_entropy"])
def test_every_kind_of_formula_is_drawn_and_fits(page, loss):
    window = {"mode": "window", "steps": 2}
    network = random_network(3, types=["lstm", "gru", "rnn"], loss=loss, samples=2, steps=4, truncation=window)
    visit(page, network)
    places = [{"name": "loss", "index": []}, {"name": "losses", "index": [0, 3]}]
    for layer, traced in enumerate(reference_trace(network)["layers"]):
        arrays = {name: array for name, array in traced["values"].items() if name[0] not in "Ub"}
        places += [
            {"layer": layer, "name": name, "index": [0, 1, 0] if a.ndim == 3 else [0, 0]} for name, a in arrays.items()
        ]
    for place in places:
        for grad in ("true", "false"):
            state(page, "state/view", f"m.select({{...{place}, grad: {grad}}})")
            key = f"{place.get('layer', '')}:{place['name']}:{','.join(map(str, place['index']))}"
            expect(explanation(page, key + (":grad" if grad == "true" else ""))).to_be_visible()
            assert_fits(page)


def test_it_follows_playback_and_withholds_what_is_not_reached(page):
    visit(page, "lecture")
    state(page, "state/playback", "m.seek(1.3)")
    expect(explanation(page, "1:z:0,0").locator("output")).to_have_text("?")
    expect(page.locator(".inspector")).not_to_contain_text("1.84")
    state(page, "state/playback", "m.seek(2)")
    expect(explanation(page, "1:z:0,0").locator("output")).to_have_text("1.84")
    link(page, "0:a:0,0").click()
    expect(explanation(page, "0:a:0,0")).to_be_visible()
    state(page, "state/playback", "m.seek(5)")
    expect(explanation(page, "2:z:0,0:grad")).to_be_visible()


def test_the_curve_and_the_note_on_a_saturated_unit(new_page):
    page = new_page(locale="zh-CN")
    visit(page, "lecture", select="0:z:0,0:grad")
    expect(page.locator('[data-figure="activation"]')).to_contain_text("0.0177")
    expect(page.locator(".remark")).to_contain_text("已饱和：到达它的梯度只有 1.8%")


def test_copied_latex_compiles(new_page, tmp_path):
    page = new_page(permissions=["clipboard-read", "clipboard-write"])
    blocks = []
    for network, key in [("lecture", "0:z:0,0:grad"), (WIDE, "0:z:0,0"), ("lecture", "0:W:0,0:updated")]:
        visit(page, network, select=key)
        press(page, "Copy LaTeX")
        blocks.append(page.evaluate("navigator.clipboard.readText()"))
    assert blocks[0].startswith("\\begin{aligned}\n\\frac{\\partial C}{\\partial z^{[1]}_{1}} &= \\sigma'(z^{[1]}_{1})")
    assert blocks[0].endswith("&= -0.00357\n\\end{aligned}")
    if not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex")
    body = "".join(f"\\[{block}\\]" for block in blocks)
    (tmp_path / "a.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{amsmath}}\begin{{document}}{body}\end{{document}}"
    )
    subprocess.run(["pdflatex", "-halt-on-error", "-interaction=batchmode", "a.tex"], cwd=tmp_path, check=True)


def test_an_update_is_spelled_out(page):
    network = examples.example("lecture") | {"training": {"optimizer": {"name": "adam", "lr": 0.25}}}
    visit(page, network, select="0:W:0,0:grad")
    press(page, "Update")
    # Adam's first step has the size of the learning rate.
    assert result(page, "0:W:0,0:updated") == 1.25
    expect(page.locator(".inspector .step")).to_have_count(4)
    assert_fits(page)


def test_a_cell_of_the_triangle_opens_in_the_inspector(page):
    visit(page, "vanishing", select="0:U:0,0:grad:5,3")
    link(page, "0:U:0,0:grad").click()
    wanted = reference_trace(examples.example("vanishing"))["layers"][0]["grads"]["U"][0, 0]
    assert result(page, "0:U:0,0:grad") == roughly(wanted)


def test_nudge_and_measure(page):
    visit(page, "lecture", select="0:W:0,1")
    press(page, "Nudge and measure")
    wanted = pytest.approx(LECTURE["layers"][0]["grads"]["W"][0, 1], rel=1e-6)
    assert (read(page.locator(".nudge .analytic")), read(page.locator(".nudge .numeric"))) == (wanted, wanted)
    line = page.locator('[data-figure="nudge"] .line.value')
    before = line.get_attribute("d")
    press(page, "Zoom in")
    expect(line).not_to_have_attribute("d", before)


def test_paths_add_up_and_are_lit_in_turn(page):
    visit(page, "lecture", select="0:W:0,0:grad")
    press(page, "Paths")
    page.mouse.move(0, 0)
    products = [read(amount) for amount in page.locator(".paths .part .amount").all()]
    assert len(products) == 4
    assert sum(products) == roughly(LECTURE["layers"][0]["grads"]["W"][0, 0])
    expect(page.locator(".efforts dd")).to_have_text(["50", "36", "26"])
    weights = "m.highlight.value.filter(({ name }) => name === 'W').map(({ index }) => index)"
    assert state(page, "state/view", weights) == [[0, 0], [1, 0], [1, 1]]
    page.locator(".paths .part").nth(1).hover()
    settle(page)
    assert state(page, "state/view", weights) == [[0, 0], [0, 0], [0, 0]]
    expect(page.locator(".diagram .dimmed path.lit-grad")).to_have_count(5)
    press(page, "Close this explanation")
    assert state(page, "state/view", weights) == []


def test_samples_add_up(page):
    visit(page, "xor", select="0:W:0,0:grad")
    shares = [read(amount) for amount in page.locator(".shares .part .amount").all()]
    wanted = reference_trace(examples.example("xor"))["layers"][0]["grads"]["W"][0, 0]
    assert (len(shares), sum(shares)) == (4, pytest.approx(wanted, abs=2e-3))
    page.locator(".shares .part").nth(2).click()
    assert state(page, "state/view", "m.sample.value") == 2


def test_the_gradient_check_reports_on_one_document_only(page):
    visit(page, "lecture")
    press(page, "Check all gradients")
    expect(page.locator(".gradient-check .verdict.good")).to_contain_text("All checked gradients agree (18)")
    state(page, "state/document", "m.editNumber({ layer: 0, name: 'b', index: [0] }, 2)")
    expect(page.locator(".gradient-check .verdict")).to_have_count(0)


def test_ten_sigmoid_layers_vanish_and_relu_cures_it(page):
    def ratio():
        return float(page.locator(".ratio").first.text_content().split(" is ")[1].split()[0].replace("−", "-"))

    visit(page, "deep_sigmoid")
    expect(page.locator('[data-figure="gradient-by-layer"] .dot')).to_have_count(20)
    assert ratio() < 1e-4
    press(page, "Switch to ReLU")
    assert [layer["activation"] for layer in document(page)["layers"]] == ["relu"] * 9 + ["sigmoid"]
    assert ratio() > 0.1


@pytest.mark.parametrize("tool", ["nudge", "paths"])
def test_removing_the_selected_unit_closes_its_explanation(page, tool):
    visit(page, "lecture", select="1:W:1,1:grad", tool=tool)
    expect(page.locator(f".inspector .{tool}")).to_be_visible()
    fewer = "(await backpathModule('model/layer-edits')).withUnits(m.network.value, 1, 1)"
    state(page, "state/document", f"m.edit({fewer})")
    settle(page)
    expect(page.locator(".inspector .overview")).to_be_visible()


def test_an_exercises_answers_are_not_given_away(page):
    visit(page, "lecture", select="0:z:0,0:grad")
    state(page, "state/view", "void (m.concealed.value = (address) => !!address.grad)")
    expect(explanation(page, "0:z:0,0:grad").locator("output")).to_have_text("?")
    for secret in ("0.00357", "0.0458", "0.202", "0.0177", "1.8%"):
        expect(page.locator(".inspector")).not_to_contain_text(secret)


def test_fifteen_digits_wrap(page):
    visit(page, "lecture", select="0:z:0,0:grad")
    state(page, "state/preferences", "m.digits.value = 15")
    settle(page)
    assert result(page, "0:z:0,0:grad") == pytest.approx(LECTURE["layers"][0]["grads"]["z"][0, 0], rel=1e-13)
    assert_fits(page)
    for key in (":loss:", "2:z:0,0:grad"):
        state(page, "state/view", f"m.select((await backpathModule('model/address')).fromKey('{key}'))")
        expect(explanation(page, key)).to_be_visible()
        assert_fits(page)
