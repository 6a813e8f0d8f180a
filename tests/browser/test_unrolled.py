"""The unrolled diagram: what is a number at which size, its arrows and names, the drawer, and typed layers."""

import pytest
from browser.driving import document, mark, read, settle, state, visit
from browser.test_legibility import assert_legible
from playwright.sync_api import expect
from typed import HINGE, LAYERS, NETWORKS, network

import backpath


def sequence(kind, units, steps, depth=1):
    rows = [[0.4 * (step - unit) + 0.1 for unit in range(units)] for step in range(steps)]
    return {"layers": [{"type": kind, "units": units}] * depth + [{"units": units}], "inputs": rows, "targets": rows}


IN_SIGHT = """(marks) => {
  const frame = document.querySelector(".diagram .scroller").getBoundingClientRect();
  return marks.filter((mark) => {
    const { top, bottom, left, right } = mark.getBoundingClientRect();
    const inside = top >= frame.top - 1 && bottom <= frame.bottom + 1 && left >= frame.left && right <= frame.right;
    return inside && /\\d/.test(mark.textContent);
  }).map((mark) => mark.dataset.address);
}"""


@pytest.mark.parametrize("height", [768, 650])
def test_small_networks_are_all_numbers(new_page, height):
    page = new_page(viewport={"width": 1366, "height": height})
    for kind, units, steps in [("rnn", 3, 4), ("rnn", 1, 8), ("lstm", 3, 4), ("lstm", 1, 8), ("gru", 2, 3)]:
        visit(page, sequence(kind, units, steps))
        states = ["0:h", "0:c"] if kind == "lstm" else ["0:h"]
        wanted = {f"{name}0:0,{unit}{side}" for name in states for unit in range(units) for side in ("", ":grad")}
        for at in (f"0,{step},{unit}" for step in range(steps) for unit in range(units)):
            wanted |= {f":inputs:{at}", f":targets:{at}"}
            wanted |= {f"{name}:{at}{side}" for name in [*states, "1:a"] for side in ("", ":grad")}
        assert wanted - set(page.locator(".diagram .mark").evaluate_all(IN_SIGHT)) == set(), (kind, units)
        if kind == "rnn":
            expect(page.locator(".mark[data-above]")).to_have_count(units * steps)
        assert_legible(page, (kind, units))


def test_colour_takes_over_row_by_row(page):
    visit(page, sequence("rnn", 1, 4) | {"layers": [{"type": "rnn", "units": 40}, {"units": 1}]})
    expect(mark(page, "0:h:0,0,0")).to_have_count(0)
    expect(mark(page, "1:a:0,3,0:grad")).to_be_visible()
    expect(mark(page, ":inputs:0,3,0")).to_have_text("1.3")


def test_wires_have_arrowheads_and_pointing_at_a_name_lights_all_its_copies(page):
    visit(page, "lecture_rnn")
    expect(page.locator(".wire.forward[marker-end]")).to_have_count(3 + 3 + 3 + 1)
    expect(page.locator(".wire.backward[marker-start]")).to_have_count(3 + 3 + 1)
    expect(page.locator('[data-matrix="0:U"]').last).to_have_text("U[1]")
    names = page.locator('[data-matrix="0:W"]')
    names.last.hover()
    expect(page.locator(".matrix.lit")).to_have_count(4)
    expect(page.locator(".wire.lit-value")).to_have_count(3)
    expect(page.locator(".mark.parameter.lit")).to_have_count(4)
    names.last.click()
    expect(page.locator('.explanation[data-of="0:W:0,0"]')).to_be_visible()


def test_a_states_gradient_lights_the_two_arrows_that_make_it(page):
    visit(page, "tanh_rnn", select="0:h:0,1,0:grad")
    expect(page.locator(".wire.lit-grad")).to_have_count(2)
    expect(page.locator(".arrivals .amount")).to_have_text(["1.48", "−0.624", "0.857"])


def test_the_initial_state_is_edited_in_place(page):
    visit(page, "lecture_rnn")
    mark(page, "0:h0:0,1").click()
    page.keyboard.type("3\n")
    expect(mark(page, "0:h:0,0,0")).to_have_text("5")


def test_the_drawer_opens_by_itself_only_where_the_numbers_still_fit(page):
    panel = page.locator(".through-time")
    visit(page, "vanishing")
    expect(panel).to_be_visible()
    visit(page, "lecture_rnn")
    expect(panel).to_have_count(0)
    page.locator(".below").get_by_role("button", name="Jacobians").click()
    settle(page)
    page.reload()
    expect(panel).to_be_visible()
    page.get_by_role("button", name="Hide the panel on time").click()
    expect(panel).to_have_count(0)


def test_an_open_drawer_hides_no_layer_and_stays_through_an_edit(new_page):
    page = new_page(viewport={"width": 1366, "height": 650})
    visit(page, sequence("lstm", 3, 4, depth=3), below="true")
    assert page.locator(".diagram .scroller").evaluate("(it) => it.scrollHeight - it.clientHeight") <= 1
    page.set_viewport_size({"width": 1366, "height": 768})
    visit(page, "vanishing")
    page.locator(".through-time").get_by_role("button", name="Terms").click()
    state(page, "state/document", f"m.edit(await m.complete({sequence('rnn', 3, 4)}))")
    settle(page)
    expect(page.locator(".through-time")).to_be_visible()


def test_a_followed_loss_is_named_and_has_a_way_back(page):
    visit(page, "tanh_rnn", loss="1")
    page.get_by_role("button", name="Only the loss at step 2").click()
    settle(page)
    whole = backpath.trace(backpath.load(document(page))).layers[0].grads["h"][0, 1, 0]
    assert read(mark(page, "0:h:0,1,0:grad")) == pytest.approx(whole, rel=5e-3)


def test_the_overview_of_a_recurrent_network_is_about_time(page):
    visit(page, "exploding")
    expect(page.locator(".layer-sizes")).to_have_count(0)
    expect(page.locator(".double-sum .rule")).to_contain_text("∑")
    expect(page.locator(".by-distance .ratio")).to_contain_text(f"is {1.8**7:.3g} times")


@pytest.mark.parametrize("width", [700, 900])
def test_an_embedded_diagram_fills_its_frame(new_page, width):
    page = new_page(viewport={"width": width, "height": 760})
    for name in ("lecture", "lecture_rnn"):
        visit(page, name, embed="true")
        last = page.locator(".trace-tab > :visible").last.bounding_box()
        assert page.locator(".transport").bounding_box()["y"] == pytest.approx(last["y"] + last["height"], abs=2)


def test_a_wire_that_is_used_beside_its_matrix_says_so(page):
    visit(page, NETWORKS["residual"])
    expect(page.locator('[data-matrix="0:W"]').last).to_have_text("W,…")
    expect(page.locator('[data-matrix="0:U"]').last).to_have_text("U")


def test_a_typed_layer_shows_its_text_and_no_weights_on_its_wires(page):
    visit(page, network([{"units": 2}, LAYERS["skip"]], loss=HINGE))
    assert " ".join(page.locator(".diagram .code").all_text_contents()) == LAYERS["skip"]["equations"]
    expect(page.locator('.wire[data-weight^="1:"]')).to_have_count(0)
    expect(page.locator('.wire[data-weight^="0:"]')).to_have_count(4)


@pytest.mark.parametrize(
    ("name", "button", "key"),
    [
        ("highway", 1, "0:f:0,1,0"),
        ("attention", 0, "0:A:0,2,1"),
        ("skip", 0, "0:a.3:0,1"),
        ("one_number", 1, "loss:m:0,0"),
    ],
)
def test_a_typed_layer_or_loss_opens_into_its_graph(page, name, button, key):
    visit(page, NETWORKS[name])
    page.locator(".cell-control button").nth(button).click()
    layer, line, index = key.split(":")
    traced = backpath.trace(backpath.load(NETWORKS[name]))
    values = (traced.loss_layer if layer == "loss" else traced.layers[int(layer)]).values
    shown = page.locator(f'.cell-view [data-address="{key}"]').first
    expect(shown).to_be_attached()
    assert read(shown) == pytest.approx(values[line][tuple(map(int, index.split(",")))], rel=5e-2)
    page.keyboard.press("Escape")
    expect(page.locator(".cell-view")).to_have_count(0)


def test_layers_samples_and_targets_cannot_be_read_as_powers_or_outputs(page):
    visit(page, "xor", sample="2")
    assert {"z[2]1", "C(3)", "y∗1"} <= set(page.locator(".diagram .symbol").all_text_contents())


def test_a_matrix_that_shows_its_gradients_is_named_as_a_gradient(page):
    visit(page, "lecture_rnn")
    turned = page.locator(".diagram .matrix.of-grad")
    expect(turned).to_have_count(0)
    page.get_by_role("button", name="Gradients", exact=True).click()
    expect(turned).to_have_text(["∂U[1]", "∂W[1]", "∂W[2]"])
    visit(page, "lecture_rnn", notation="ng", presenting="true")
    page.keyboard.press("End")
    expect(turned).to_have_text(["dU[1]", "dW[1]", "dW[2]"])
