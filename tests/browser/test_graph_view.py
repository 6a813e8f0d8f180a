"""The picture of a graph, read as a student reads it: its arithmetic is redone from the printed numbers."""

import json
import math
import re
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from browser.driving import document, read, settle, state, visit
from playwright.sync_api import expect
from typed import GRAPHS, graph

from backpath import examples

SIGMOID = graph("z = w * x + b\ns = 1 / (1 + exp(-z))", w=0.7, x=1.3, b=-0.4)


def draw(page, network, **view):
    visit(page, network, **view)
    page.locator(".graph-figure").wait_for()
    settle(page)


def cell(page, key, kind="address"):
    return page.locator(f'.graph-figure [data-{kind}="{key}"]')


def grid(page, name, shape, suffix=""):
    keys = (",".join(map(str, index)) for index in np.ndindex(shape))
    return np.reshape([read(cell(page, f"0:{name}:{key}{suffix}")) for key in keys], shape)


def working(page):
    """The numbers of each line under the graph."""
    lines = page.locator(".graph-working .line").all()
    return [[read(number) for number in line.locator("b").all()] for line in lines]


def go_to(page, beat):
    state(page, "state/playback", f"m.seek({beat})")
    settle(page)


def gates(page):
    return page.locator(".graph-figure .gate").all_text_contents()


def test_each_branch_has_its_own_gradient_and_their_sum_stands_under_the_value(page):
    draw(page, "used_twice")
    x, y, z, p, m, f = (read(cell(page, f"0:{name}:")) for name in "xyzpmf")
    assert (p, m, f) == (x * y, max(y, z), 2 * (p + m))
    shares = {one.get_attribute("data-through"): read(one) for one in cell(page, "0:y::grad", "share").all()}
    assert shares == {"p": x * read(cell(page, "0:p::grad")), "m": read(cell(page, "0:m::grad"))}
    assert sum(shares.values()) == read(cell(page, "0:y::grad")) == 8
    value, gradient = (cell(page, key).bounding_box() for key in ("0:p:", "0:p::grad"))
    assert value["x"] == gradient["x"]
    assert value["y"] < gradient["y"]
    tops = [cell(page, f"0:{name}:").bounding_box()["y"] for name in "xyz"]
    assert tops == sorted(tops)


def test_playback_names_each_pattern_and_shows_nothing_early(page):
    draw(page, "used_twice", presenting="true", at="0")
    assert set(page.locator(".graph-figure .computed:not(.as-bare) text").all_text_contents()) == {"?"}
    said = []
    for beat in range(6, 11):
        go_to(page, beat)
        said.append(page.locator(".caption").text_content())
        assert (cell(page, "0:y::grad").text_content().strip() == "?") == (beat < 10)
    for caption, pattern in zip(
        said, ["by a constant", "+ copies", "max routes", "× swaps", "Branches add"], strict=True
    ):
        assert pattern in caption
    assert working(page) == [[6, 2, 8]]


def test_every_printed_line_multiplies_out_and_lands_on_its_wire(page):
    draw(page, SIGMOID)
    seen = 0
    for beat in range(8, 14):
        go_to(page, beat)
        names = [text.split()[-1] for text in page.locator(".graph-working .part:last-child small").all_text_contents()]
        for name, (upstream, local, downstream) in zip(names, working(page), strict=True):
            assert float(f"{upstream * local:.3g}") == downstream == read(cell(page, f"0:{name}::grad"))
            seen += 1
    assert seen == 8


def test_a_sigmoid_is_four_gates_or_one_and_a_link_keeps_that(page):
    draw(page, SIGMOID, at="8")
    assert len(gates(page)) == 6
    page.locator('.knob[data-line="s"]').click()
    settle(page)
    assert ["".join(text.split()) for text in gates(page)] == ["×", "+", "1/(1+exp(-z))"]
    s = 1 / (1 + math.exp(-read(cell(page, "0:z:"))))
    assert working(page) == [pytest.approx([1, s * (1 - s), s * (1 - s)], abs=1e-3)]
    page.wait_for_url(re.compile("but=s"))
    page.reload()
    expect(page.locator(".graph-figure .gate")).to_have_count(3)
    expect(page.locator(".caption")).to_contain_text("A folded line")


def test_attention_is_redone_from_its_grids_and_an_entry_lights_its_row(page):
    draw(page, "csc413_attention")
    expect(page.locator(".graph-figure .as-heat")).to_have_count(0)
    shapes = {"Q": (2, 2), "K": (3, 2), "S": (2, 3), "A": (2, 3), "V": (3, 3), "Y": (2, 3)}
    q, k, s, a, v, y = (grid(page, *pair) for pair in shapes.items())
    upstream = np.reshape(
        [read(one) for one in page.locator('.graph-figure [data-address^=":upstream"]').all()], (2, 3)
    )
    assert s == pytest.approx(q @ k.T / 2**0.5, abs=0.01)
    assert y == pytest.approx(a @ v, abs=0.01)
    by_a = grid(page, "A", (2, 3), ":grad")
    assert by_a == pytest.approx(upstream @ v.T)
    assert grid(page, "S", (2, 3), ":grad") == pytest.approx(a * (by_a - (a * by_a).sum(1)[:, None]), abs=0.005)

    cell(page, "0:S:0,0:grad").click()
    settle(page)
    rings = [ring.bounding_box() for ring in page.locator(".ring.comes").all()]
    row = [cell(page, f"0:A:0,{at}:grad").bounding_box() for at in range(3)]
    assert [box[side] for box in rings for side in "xy"] == pytest.approx(
        [box[side] for box in row for side in "xy"], abs=3
    )


def test_givens_and_the_upstream_gradient_are_dragged_and_typed_in_place(page):
    draw(page, graph("y = a * v", [1, 1], a=2, v=[3, 4]))
    box = cell(page, "0:a:").bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 100, y, steps=4)
    page.mouse.up()
    settle(page)
    assert grid(page, "y", (2,)).tolist() == [9, 12]
    cell(page, ":upstream:1").click()
    page.keyboard.type("-2")
    page.keyboard.press("Enter")
    settle(page)
    assert (document(page)["upstream"], read(cell(page, "0:a::grad"))) == ([1, -2], -5)
    state(page, "state/document", "(m.undo(), m.undo())")
    expect(cell(page, "0:y:0")).to_have_text("6")


def test_the_keyboard_reaches_every_number_from_one_tab_stop(page):
    draw(page, "cs231n_sum_product")
    assert page.locator(".graph-space [tabindex='0']").count() == 1
    page.locator(".graph-figure").focus()
    spoken = page.locator(".graph-spoken")
    expect(spoken).to_have_text("x: −2")
    page.keyboard.type("1")
    page.keyboard.press("Enter")
    expect(cell(page, "0:f:")).to_have_text("−24")
    page.keyboard.press("ArrowDown")
    expect(spoken).to_have_text("gradient of x: −4")
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    assert state(page, "state/view", "m.selection.value.name") == "q"
    assert state(page, "state/playback", "m.resting.value")

    cell(page, "0:f::grad").click()
    page.keyboard.press("ArrowRight")
    assert not state(page, "state/playback", "m.resting.value")


def test_forward_mode_ends_at_the_gradient_of_the_chosen_input(page):
    draw(page, "olah")
    gradients = {name: read(cell(page, f"0:{name}::grad")) for name in "ab"}
    page.get_by_role("button", name="Forward mode").click()
    for name, gradient in gradients.items():
        cell(page, f"0:{name}:", "derivative").click()
        settle(page)
        assert read(cell(page, "0:e:", "derivative")) == gradient
    expect(page.locator(".sweeps")).to_have_text("All gradients: 2 sweeps in forward mode, 1 in reverse mode")
    go_to(page, 3)
    ((one, by_one, other, by_other, total),) = working(page)
    assert one * by_one + other * by_other == total == gradients["b"]


def test_hidden_answers_stay_hidden_on_every_wire(page):
    draw(page, "used_twice", at="9")
    state(page, "state/view", "m.concealed.value = (address) => !!address.grad")
    settle(page)
    assert set(page.locator(".graph-figure :is(.of-grad, .of-share) .cell text").all_text_contents()) == {"?"}
    expect(page.locator(".graph-working .line, .graph-figure .slope")).to_have_count(0)


def test_a_large_array_is_a_heatmap_that_answers_the_pointer(page):
    weights = np.arange(600.0).reshape(20, 30)
    draw(page, graph("f = sum(W^2)", W=weights.tolist()))
    box = page.locator(".as-heat.of-grad .frame").first.bounding_box()
    page.mouse.move(box["x"] + box["width"] * 10.5 / 30, box["y"] + box["height"] * 5.5 / 20)
    assert read(page.locator(".graph-figure .tip")) == 2 * weights[5, 10]


def test_a_long_chain_is_drawn_in_parts_that_follow_playback_and_the_pointer(page):
    lines = ["a0 = x", *(f"a{at} = a{at - 1} + w" for at in range(1, 2000))]
    draw(page, graph("\n".join(lines), x=1, w=2), part="19")
    assert (len(gates(page)), read(cell(page, "0:a1999:")), read(cell(page, "0:w::grad"))) == (100, 3999, 1999)
    go_to(page, 751)
    expect(cell(page, "0:a750:")).to_be_in_viewport()
    expect(cell(page, "0:a751:")).to_have_text("?")
    state(page, "state/pointing", "m.pointedNode.value = { layer: 0, name: 'a1234' }")
    expect(page.locator('.gate.pointed[data-gate="a1234"]')).to_be_in_viewport()


def test_pointing_at_a_gate_names_it_to_the_text(page):
    draw(page, "used_twice")
    page.locator('[data-gate="f.1"]').hover()
    assert state(page, "state/pointing", "m.pointedNode.value") == {"layer": 0, "name": "f.1"}


def test_a_new_line_leaves_the_others_in_their_order(page):
    text = examples.read_example("cs231n_staged")

    def heights(equations):
        draw(page, text | {"equations": equations})
        return [cell(page, f"0:{name}:").bounding_box()["y"] for name in ("x", "y", "num", "den")]

    before, after = heights(text["equations"]), heights(text["equations"] + "\ng = f * 2 + y")
    assert np.argsort(before).tolist() == np.argsort(after).tolist()


def test_the_layout_library_is_fetched_only_for_a_graph(page):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    visit(page, "lecture")
    assert not [url for url in asked if "dagre" in url]
    draw(page, "olah")
    assert [url for url in asked if "dagre" in url]


def test_the_exported_picture_has_the_numbers_and_no_controls(page):
    draw(page, "used_twice")
    page.get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.locator('[data-picture="graph"]').get_by_text("SVG").click()
    picture = Path(download.value.path()).read_text("utf-8")
    assert {"16", "8", "max", "× 2"} <= set(re.findall(r">([^<]+)</text>", picture))


BOXES = """() => [...document.querySelectorAll(".graph-figure text")].map((text) => {
  const { left, right, top, bottom, height } = text.getBoundingClientRect();
  return [text.textContent.trim(), left, right, top + height / 4, bottom - height / 4];
}).filter(([text]) => text)"""


def test_no_labels_overlap_in_any_typed_graph_or_example(page):
    shipped = {name: examples.read_example(name) for name in examples.NAMES}
    visit(page)
    for name, network in (GRAPHS | {name: one for name, one in shipped.items() if "equations" in one}).items():
        state(page, "state/document", f"m.open(await m.complete({json.dumps(network)}))")
        for folded in ("false", "true"):
            state(page, "state/graph", f"m.foldAll({folded})")
            page.locator(".graph-figure").wait_for()
            settle(page)
            pairs = combinations(page.evaluate(BOXES), 2)
            clashes = [(a[0], b[0]) for a, b in pairs if a[1] < b[2] and b[1] < a[2] and a[3] < b[4] and b[3] < a[4]]
            assert not clashes, name


def test_a_typed_cell_opens_into_its_graph_where_a_state_adds_what_comes_from_above_and_from_later(page):
    cell_text = {"type": "equations", "equations": "h = h[t-1] + tanh(u * x)", "parameters": {"u": 0.5}}
    draw(page, {"layers": [cell_text], "inputs": [[1], [2], [-1]], "targets": [[0], [1], [2]]}, cell="0,1")
    shares = {one.get_attribute("data-through"): read(one) for one in cell(page, "0:h:0,1,0:grad", "share").all()}
    h = read(cell(page, "0:h:0,1,0"))
    assert h == pytest.approx(read(cell(page, "0:h:0,0,0")) + math.tanh(1), abs=0.01)
    assert shares == pytest.approx({"output": h - 1, "next": h + math.tanh(-0.5) - 2}, abs=0.01)
    assert read(cell(page, "0:h:0,1,0:grad")) == pytest.approx(sum(shares.values()), abs=0.01)
    expect(cell(page, "0:u::grad")).to_have_count(0)


def test_a_finger_taps_a_given_to_type_over_it(new_page):
    page = new_page(viewport={"width": 390, "height": 844}, has_touch=True)
    draw(page, "cs231n_sum_product")
    cell(page, "0:z:").tap()
    page.keyboard.type("2")
    page.keyboard.press("Enter")
    expect(cell(page, "0:f:")).to_have_text("6")
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_on_a_phone_a_tall_graph_scrolls_sideways_only(new_page):
    page = new_page(viewport={"width": 390, "height": 844}, has_touch=True)
    visit(page, "cs231n_staged")
    expect(page.locator(".graph-figure")).to_be_visible()
    page.wait_for_function("(box) => box.scrollHeight <= box.offsetHeight", arg=page.query_selector(".graph-scroller"))
