"""The page by keyboard alone: one Tab stop for a picture, skip links, and a focus that is never lost."""

import pytest
from browser.driving import document, mark, settle, state, visit
from playwright.sync_api import expect


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    settle(page)


def focus_is_in(page, selector):
    expect(page.locator(f"{selector}:focus-within").first).to_be_attached()


def skip_to(page, name):
    for _ in range(4):
        page.keyboard.press("Tab")
        if page.locator(":focus").text_content() == name:
            expect(page.locator(":focus")).to_be_in_viewport()
            return press(page, "Enter")
    raise AssertionError(f"No link “{name}” among the first stops.")


def test_the_diagram_is_one_stop_and_the_inspector_is_a_few_keys_away(page):
    visit(page, "lecture")
    before = document(page)
    skip_to(page, "Skip to the main view")
    focus_is_in(page, ".diagram .figure")
    mark(page, ":inputs:0,0").focus()
    press(page, "ArrowDown")
    expect(mark(page, ":inputs:0,1")).to_be_focused()
    assert (document(page), state(page, "state/playback", "m.resting.value")) == (before, True)
    press(page, "Enter", "ArrowUp", "Enter")
    assert document(page)["inputs"] == [[1, -0.9]]
    press(page, "Tab", "Enter")
    focus_is_in(page, ".inspector")
    press(page, "Escape")
    expect(mark(page, ":inputs:0,1")).to_be_focused()


@pytest.mark.parametrize(
    ("name", "view", "numbers"),
    [
        ("lecture", {}, ".diagram .mark"),
        ("xor", {"reversed": "true"}, ".diagram .mark"),
        ("tanh_rnn", {}, ".diagram .mark"),
        ("gomez_lstm", {"cell": "0,1"}, ".cell-number"),
    ],
)
def test_the_arrow_keys_reach_every_number(new_page, name, view, numbers):
    page = new_page(reduced_motion="reduce")
    visit(page, name, **view)
    press(page, "Tab")
    expect(page.locator(f'{numbers}[tabindex="0"]')).to_have_count(1)
    missed = page.evaluate(
        """(numbers) => {
          const reached = new Set([document.querySelector(`${numbers}[tabindex="0"]`)]);
          for (const from of reached) {
            for (const key of ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"]) {
              from.focus();
              from.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true, cancelable: true }));
              reached.add(document.activeElement);
            }
          }
          return [...document.querySelectorAll(numbers)].filter((one) => !reached.has(one)).map((one) => one.ariaLabel);
        }""",
        numbers,
    )
    assert missed == []
    expect(page.locator(f'{numbers}[tabindex="0"]')).to_have_count(1)


def test_the_arrow_keys_scroll_along_a_long_sequence(page):
    steps = [[0.5]] * 24
    visit(page, {"layers": [{"type": "rnn", "units": 1}], "inputs": [steps], "targets": [steps]}, below="false")
    while (closer := page.locator(".toolbar").get_by_role("button", name="Zoom in")).is_enabled():
        closer.click()
    page.locator(".diagram .scroller").evaluate("(scroller) => scroller.scrollTo(0, 0)")
    press(page, "Tab")
    mark(page, ":inputs:0,0,0").focus()
    for _ in range(23):
        press(page, "ArrowRight")
    expect(mark(page, ":inputs:0,23,0")).to_be_focused()
    expect(mark(page, ":inputs:0,23,0")).to_be_in_viewport()


def test_the_focus_stays_in_a_lesson_after_reveal_and_back(page):
    visit(page, lesson="backpropagation,2")
    page.locator(".lesson").get_by_role("button", name="Back", exact=True).press("Enter")
    expect(page.locator(".lesson h2")).to_have_text("The forward pass")
    focus_is_in(page, ".lesson")
    page.locator(".lesson input").press("Enter")
    expect(page.locator(".lesson .answer")).to_be_visible()
    focus_is_in(page, ".lesson .ask")
    page.get_by_role("button", name="Leave, and go back to my network").press("Enter")
    focus_is_in(page, ".stage")


def test_the_focus_outlasts_the_inspectors_back_and_a_closed_cell(page):
    visit(page, "lecture", select="1:z:0,0:grad")
    page.locator(".used-by").get_by_role("link").first.press("Enter")
    back = page.locator(".inspector").get_by_role("button", name="Back", exact=True)
    back.press("Enter")
    expect(back).to_be_disabled()
    expect(page.locator(".inspector")).to_be_focused()
    visit(page, "gomez_lstm", cell="0,1")
    page.locator(".cell-number").first.press("Escape")
    focus_is_in(page, ".diagram .figure")
