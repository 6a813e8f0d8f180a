"""Typing a graph: inputs, errors, drafts, completion and pointing."""

import json
import math

import pytest
from browser.driving import document, settle, state, visit
from playwright.sync_api import expect

import backpath
from backpath import examples
from backpath.engine.language.functions import FUNCTIONS


def retype(page, text):
    page.click(".cm-content")
    page.keyboard.press("Control+a")
    page.keyboard.type(text)
    settle(page)


def append(page, text):
    page.click(".cm-content")
    page.keyboard.press("Control+End")
    page.keyboard.type(text)
    settle(page)


def shown(page):
    return "\n".join(page.locator(".cm-line").all_text_contents())


def loss(page):
    return state(page, "state/trace", "m.numberAt({name: 'loss', index: []})")


def letter(page, line, column):
    """Where a letter of the text is."""
    return (
        page.locator(".cm-line")
        .nth(line)
        .evaluate(
            """(line, column) => {
          const texts = document.createTreeWalker(line, NodeFilter.SHOW_TEXT);
          while (texts.nextNode().length <= column) column -= texts.currentNode.length;
          const range = new Range();
          range.setStart(texts.currentNode, column);
          range.setEnd(texts.currentNode, column + 1);
          const { x, y, width, height } = range.getBoundingClientRect();
          return [x + width / 2, y + height / 2];
        }""",
            column,
        )
    )


def test_new_equations_are_typed_at_once_and_the_library_is_fetched_only_then(page):
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    visit(page)
    assert not [url for url in fetched if "codemirror" in url]
    page.click(".network-button")
    page.get_by_role("button", name="New equations").click()
    expect(page.locator(".cm-content")).to_be_focused()
    page.keyboard.type(" + bias\ng = f ^ 2")
    settle(page)
    typed = document(page)
    assert typed["equations"] == "f = x * y + bias\ng = f ^ 2"
    assert list(typed["values"]) == ["x", "y", "bias"]
    assert loss(page) == pytest.approx((2 * 3 + typed["values"]["bias"]) ** 2)
    retype(page, "a = sigmoid(w * x + b)")
    assert 0.1 < loss(page) < 0.9


def test_a_name_gets_back_its_value_and_one_used_with_a_matrix_gets_a_shape(page):
    visit(page, "used_twice")
    retype(page, "f = sum(W @ x + b)")
    values = document(page)["values"]
    assert (list(values), len(values["W"]), len(values["x"])) == (["W", "x", "b"], 2, 2)
    assert "title" not in document(page)
    retype(page, "f = x * z")
    assert (document(page)["values"], loss(page)) == ({"x": 3, "z": -1}, -3)


def test_changing_one_shape_takes_the_others_along(page):
    values = {"W": [[1, 2], [3, 4]], "x": [5, 6], "b": [7, 8]}
    visit(page, {"equations": "f = sum(W @ x + b)", "values": values})
    page.get_by_role("button", name="Inputs").click()
    page.get_by_role("button", name="Shape of x").click()
    page.get_by_role("group", name="Length").get_by_role("button").last.click()
    settle(page)
    now = document(page)["values"]
    assert ([row[:2] for row in now["W"]], now["x"][:2], now["b"]) == (values["W"], [5, 6], [7, 8])
    assert [len(now["W"][0]), len(now["x"])] == [3, 3]


def test_an_unfinished_line_keeps_the_graph_and_is_never_lost(page):
    visit(page, "olah")
    append(page, "\n𝑥 = e")
    append(page, " * (")
    good, draft = document(page), "c = a + b\nd = b + 1\ne = c * d\n𝑥 = e * ("
    for leave in (None, "tab", "reload", "example"):
        if leave == "tab":
            page.click("[data-tab=weights]")
            page.click("[data-tab=trace]")
        elif leave == "reload":
            page.reload()
        elif leave == "example":
            page.click(".network-button")
            page.get_by_role("button", name="XOR", exact=True).click()
            settle(page)
            page.click(".network-button")
            page.locator(".recent .item", has_text="unfinished equations").click()
        expect(page.locator(".cm-content .mistake")).to_have_text("(")
        expect(page.locator(".editor .status")).to_contain_text("Line 4, column 9: This “(” is never closed.")
        expect(page.locator(".drawing .dimmed")).to_be_visible()
        assert (shown(page), document(page)) == (draft, good)
    append(page, "a)")
    expect(page.locator(".drawing .dimmed, .mistake")).to_have_count(0)
    assert loss(page) == 12


def test_undo_takes_back_typing_and_redo_brings_back_its_draft(page):
    visit(page, "olah")
    append(page, " + 1")
    append(page, "+")
    for _ in range(20):
        if shown(page) == examples.example("olah")["equations"]:
            break
        page.get_by_role("button", name="Undo").click()
        settle(page)
    assert document(page) == examples.example("olah")
    while page.get_by_role("button", name="Redo").is_enabled():
        page.get_by_role("button", name="Redo").click()
    settle(page)
    assert shown(page).endswith("c * d + 1+")
    page.get_by_role("button", name="Go back to what is drawn").click()
    expect(page.locator(".cm-line").last).to_have_text("e = c * d + 1")


def test_what_is_typed_while_the_server_is_away_is_drawn_when_it_is_back(page, problems):
    visit(page, "olah")
    page.route("**/{api/**,health}", lambda route: route.abort())
    page.click(".cm-content")
    page.keyboard.press("Control+End")
    page.keyboard.type(" + a")
    expect(page.locator(".banner.offline")).to_be_visible()
    expect(page.locator(".drawing .dimmed")).to_be_visible()
    page.unroute_all()
    expect(page.locator(".banner.offline")).to_have_count(0)
    settle(page)
    assert loss(page) == 8
    problems[:] = [problem for problem in problems if "ERR_FAILED" not in problem]


def test_tab_completes_and_enter_starts_a_line(page):
    visit(page, "olah")
    append(page, "\nf = sig")
    expect(page.locator(".cm-tooltip li")).to_have_text(["sigmoid(a)", "sign(a)"])
    page.keyboard.press("Tab")
    page.keyboard.type("e) + co")
    expect(page.locator(".cm-tooltip li").first).to_be_visible()
    page.keyboard.press("Enter")
    assert shown(page).endswith("f = sigmoid(e) + co\n")


def test_the_list_of_functions_is_the_engines_and_wraps_the_selection(page):
    visit(page, "olah")
    append(page, "")
    page.keyboard.press("Shift+ArrowLeft")
    page.get_by_role("button", name="Functions").click()
    expect(page.locator(".functions-menu .item")).to_have_count(len(FUNCTIONS))
    page.get_by_role("button", name="tanh", exact=True).click()
    expect(page.locator(".cm-line").last).to_have_text("e = c * tanh(d)")


@pytest.mark.parametrize(
    ("line", "column", "name", "lit"),
    [(1, 4, "c#1", ["c = a * 2", "c", "c"]), (1, 10, "c.1", ["c * a"]), (0, 4, "a", ["a", "a"])],
)
def test_pointing_at_the_text_lights_its_node_and_the_reverse(page, line, column, name, lit):
    visit(page, {"equations": "c = a * 2\r\nc = c + c * a # 𝑥 a", "values": {"a": 3}})
    page.mouse.move(*letter(page, line, column))
    assert state(page, "state/pointing", "m.pointedNode.value") == {"layer": 0, "name": name}
    page.mouse.move(700, 20)
    expect(page.locator(".cm-content .lit")).to_have_count(0)
    page.locator(f'.drawing [data-address="0:{name}:"]').first.hover()
    expect(page.locator(".cm-content .lit")).to_have_text(lit)


def test_an_array_output_is_given_an_upstream_gradient(page):
    visit(page, {"equations": "y = v * v", "values": {"v": [1, 2]}})
    page.get_by_role("button", name="Give an upstream gradient").click()
    page.click("[data-tab=data]")
    page.fill('input[data-address=":upstream:1"]', "5")
    page.click("[data-tab=trace]")
    settle(page)
    upstream = document(page)["upstream"]
    assert loss(page) == pytest.approx(upstream[0] + 4 * 5)
    retype(page, "y = sum(v)")
    assert ("upstream" in document(page), loss(page)) == (False, 3)
    retype(page, "y = 2 * v")
    assert document(page)["upstream"] == upstream
    assert loss(page) == backpath.trace(backpath.load(document(page))).loss


def test_a_number_that_is_not_defined_is_named_and_shown(page):
    visit(page, {"equations": "q = log(x)\nf = 2 * q", "values": {"x": -1}})
    expect(page.locator(".banner.overflow")).to_contain_text("log(")
    page.get_by_role("button", name="Show it").click()
    assert state(page, "state/address-bar", "m.writeView().select") == "0:q:"


def test_constants_and_a_cross_entropys_target_get_numbers_that_mean_something(page):
    visit(page, {"equations": "f = z", "values": {"z": 4}})
    retype(page, "f = 1 / (1 + e^(-z)) + cos(pi)")
    assert loss(page) == pytest.approx(1 / (1 + math.exp(-4)) - 1)
    assert sorted(document(page)["frozen"]) == ["e", "pi"]
    retype(page, "a = sigmoid(z)\nL = -(y * log(a) + (1 - y) * log(1 - a))")
    assert loss(page) == pytest.approx(math.log(1 + math.exp(-4)))


def test_a_short_text_makes_way_for_a_graph_that_needs_the_width(page):
    visit(page, {"equations": "f = z", "values": {"z": 4}})
    expect(page.locator(".equations.on-top")).to_have_count(0)
    retype(page, "a = sigmoid(w*x + b)\nL = -(y*log(a) + (1-y)*log(1-a))")
    expect(page.locator(".equations.on-top .graph-scroller:not(.wide)")).to_be_visible()
    page.click(".editor .move")
    expect(page.locator(".equations:not(.on-top) .graph-scroller.wide")).to_be_visible()


def test_a_presenters_attention_shows_whole_on_a_low_screen(new_page):
    page = new_page(viewport={"width": 1366, "height": 650})
    visit(page, "csc413_attention", presenting="true")
    expect(page.locator(".graph-figure")).to_be_in_viewport(ratio=0.99)


def test_a_file_has_the_last_keystroke_or_says_that_it_has_not(page):
    def saved_after(text):
        page.keyboard.insert_text(text)
        with page.expect_download() as coming:
            page.keyboard.press("Control+s")
        return json.loads(coming.value.path().read_bytes())["equations"]

    visit(page, {"equations": "f = z", "values": {"z": 4}})
    append(page, "")
    assert saved_after(" * 2") == "f = z * 2"
    expect(page.locator(".notice")).to_have_count(0)
    assert saved_after(" +") == "f = z * 2"
    expect(page.locator(".notice")).to_contain_text("without your latest typing")
