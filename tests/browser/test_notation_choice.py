"""The page in a course's notation."""

import re

import pytest
from browser.driving import mark, settle, state, visit

WRITTEN = """() => {
  const page = document.body.cloneNode(true);
  for (const typed of page.querySelectorAll("script, .notation-key")) typed.remove();
  for (const formula of page.querySelectorAll(".katex")) {
    formula.replaceWith((formula.querySelector("annotation") ?? formula).textContent);
  }
  for (const part of page.querySelectorAll(":not(tspan)")) {
    part.append(` ${part.getAttribute("title") ?? ""} ${part.getAttribute("aria-label") ?? ""} `);
  }
  return page.textContent;
}"""
"""All that the page says, with each formula as its TeX."""

USUAL_SYMBOLS = {
    "ng": r"(?<![A-Za-z+])C(?![A-Za-z])|y\^?\{?[*∗]|η|\\eta|(∂|\\partial )[JL][/}]|\\delta(?!\}_\{k)",
    "nielsen": r"(?<![A-Za-z])L(?![A-Za-z12])|y\^?\{?[*∗]|[A-Za-z](\^\{)?\[\d\]|C/∂z|C(\}\{|/)\\partial \{?z",
}

VIEWS = [
    "example=lecture&select=1:W:1,0:grad",
    "example=lecture&reversed=true&select=1:z:0,0:grad&labels=gradients",
    "example=lecture&select=0:b:0:updated&tab=weights",
    "example=softmax_classifier&reversed=true",
    "example=xor&labels=shares&select=:loss:",
    "example=xor&tab=data",
    "example=xor&tab=train",
    "example=mazur&tab=check",
    "example=tanh_rnn",
    "example=gomez_lstm&loss=1,0&select=0:U_i:0,0:grad:1,0",
    "example=block_conv1d",
    "lesson=backpropagation,5",
]


def go(page, view):
    """Without loading the page again."""
    page.evaluate("(view) => new Promise((done) => { onhashchange = done; location.hash = view; })", view)
    settle(page)


@pytest.mark.parametrize("name", USUAL_SYMBOLS)
def test_none_of_the_usual_symbols_is_left(page, name):
    def left():
        text = re.sub(r"\s+", " ", page.evaluate(WRITTEN))
        return {text[max(0, at.start() - 30) : at.end() + 30] for at in re.finditer(USUAL_SYMBOLS[name], text)}

    visit(page, "xor")
    assert left()
    go(page, f"notation={name}")
    found = left()
    for view in VIEWS:
        go(page, view)
        found |= left()
    go(page, "example=lecture")
    for _ in range(9):
        page.keyboard.press("ArrowRight")
        found |= left()
    assert not found, "\n".join(sorted(found))


def test_the_choice_shows_at_once_is_kept_and_travels_in_links(new_page):
    page = new_page()
    visit(page, "lecture")
    mark(page, "1:z:0,0:grad").click()
    page.get_by_role("button", name="Settings", exact=True).click()
    page.get_by_role("combobox", name="Notation").select_option("nielsen")
    settle(page)
    assert page.locator(".explanation h2 annotation").text_content().endswith(r"\mathord{{\delta}^{2}_{1}}")
    assert page.locator(".explanation .rule .grad").first.text_content().startswith("δ")
    assert "δ" in page.locator(".legend").text_content()
    link = state(page, "state/address-bar", "await m.makeLink()")

    visit(page, "xor")
    assert state(page, "model/notation", "m.notationName.value") == "nielsen"

    other = new_page()
    other.goto(link)
    settle(other)
    assert "δ" in other.locator(".explanation h2").text_content()
    visit(other, "xor")
    assert state(other, "model/notation", "m.notationName.value") == "backpath"
