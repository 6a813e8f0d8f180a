"""A seeded run of edits, undo, tab changes and playback. At each stop, every number shown is the API's."""

import os
import random

import numpy as np
import pytest
from browser.driving import document, settle, state, visit

import backpath
from backpath.document.address import Address, number_at

STOPS = int(os.environ.get("RANDOM_RUN_STOPS", "40"))

SHOWN = """async () => {
  const { fromKey } = await backpathModule("model/address");
  const numbers = document.querySelectorAll(
    ".diagram .mark[data-address]:not(.slope, .factor, .shade), .number-grid [data-address]:not(:focus), .total-loss");
  return [...numbers].map((element) => ({
    address: fromKey(element.dataset.address),
    text: (element.matches("input") ? element.value : element.textContent).trim().split(" ").at(-1),
    share: element.matches(".as-grad"),
  }));
}"""


def click_any(page, generator, selector):
    found = page.locator(f"{selector} >> visible=true")
    if count := found.count():
        found.nth(generator.randrange(count)).click()
    return count


def type_a_number(page, generator):
    if click_any(page, generator, ".mark.editable:not(.shade), .number-grid input"):
        page.keyboard.type(f"{generator.uniform(-2, 2):.2f}\n")
        page.evaluate("document.activeElement.blur()")


def change_a_layer(page, generator):
    if click_any(page, generator, "button[aria-label^='Settings of']"):
        page.locator(".menu:popover-open button").first.wait_for()
        click_any(page, generator, ".menu:popover-open button:enabled")
        page.evaluate("document.querySelector(':popover-open')?.hidePopover()")


def choose_an_option(page, generator):
    found = page.locator(".structure select, .toolbar select, .pace select")
    chosen = found.nth(generator.randrange(found.count()))
    if chosen.is_visible():
        chosen.select_option(
            generator.choice(chosen.locator("option:enabled").evaluate_all("all => all.map((o) => o.value)"))
        )


def press_keys(page, generator):
    page.evaluate("document.activeElement.blur()")
    for key in generator.choices(
        ["ArrowRight", "ArrowLeft", "Space", "Escape", "End", "Control+z", "Control+Shift+z"], k=3
    ):
        page.keyboard.press(key)


ACTIONS = [
    type_a_number,
    type_a_number,
    change_a_layer,
    change_a_layer,
    choose_an_option,
    press_keys,
    lambda page, generator: click_any(
        page, generator, ".toolbar > button:enabled, .toolbar .counter button:enabled, .toolbar .segmented button"
    ),
    lambda page, generator: click_any(page, generator, ".mark.computed:not(.shade)"),
    lambda page, generator: page.locator(
        f"[data-tab={generator.choice(['trace'] * 4 + ['weights'] * 2 + ['data', 'train', 'check'])}]"
    ).click(),
    lambda page, generator: page.locator("[data-tab=trace]").click(),
]


def compare(page):
    """How many numbers were compared."""
    network = backpath.load(document(page))
    traced = backpath.trace(network)
    following = state(page, "state/view", "!!m.followedLoss.value")
    compared = 0
    for shown in page.evaluate(SHOWN):
        address = Address.read(shown["address"])
        one_samples_share = shown["share"] and network.samples > 1 and not network.recurrent
        if shown["text"] in ("?", "–", "") or address.updated or one_samples_share or (following and address.grad):
            continue
        found = float(shown["text"].replace("−", "-").replace("∞", "inf"))
        # A cramped label has two digits.
        np.testing.assert_allclose(found, number_at(network, traced, address), rtol=0.05, err_msg=str(shown))
        compared += 1
    return compared


@pytest.mark.parametrize("name", ["lecture", "tanh_rnn"])
def test_the_page_never_shows_a_number_that_the_api_does_not_give(new_page, name):
    page = new_page(reduced_motion="reduce")
    visit(page, name)
    generator = random.Random(f"{name} {STOPS}")
    compared = 0
    for _ in range(STOPS):
        generator.choice(ACTIONS)(page, generator)
        # On the Train tab, Space starts a run, during which the weights do not hold still to be compared.
        state(page, "state/training", "m.pause()")
        settle(page)
        state(page, "state/playback", "m.pause()")
        settle(page)
        compared += compare(page)
    assert compared > 5 * STOPS
