"""Presenter mode: numbers that can be read from the back of a room, and no answer before its turn."""

import pytest
from browser.driving import mark, settle, state, visit
from browser.test_legibility import assert_legible
from playwright.sync_api import expect

SIZES = """(texts) => texts.filter((text) => /\\d/.test(text.textContent)).map((text) =>
  [text.parentNode.matches(".parameter:not(.as-grad)"), text.getAttribute("font-size") * text.getScreenCTM().a])"""


@pytest.mark.parametrize(("width", "height"), [(1366, 768), (1920, 1080)])
def test_the_lecture_networks_numbers_are_large_and_grow_with_the_screen(new_page, width, height):
    page = new_page(viewport={"width": width, "height": height}, reduced_motion="reduce")
    for name in ("lecture", "lecture_rnn"):
        for labels in ("weights", "gradients"):
            visit(page, name, presenting="true", labels=labels)
            sizes = page.locator(".diagram .mark text").evaluate_all(SIZES)
            assert len(sizes) > 35
            assert all(size >= (20 if weight else 24) * width / 1366 for weight, size in sizes), (name, sizes)
            assert_legible(page, name)


def test_the_recurrent_lectures_numbers_stay_large_beside_an_explanation(new_page):
    page = new_page(viewport={"width": 1366, "height": 768}, reduced_motion="reduce")
    visit(page, "lecture_rnn", presenting="true", select="0:W:0,0:grad")
    expect(page.locator(".explanation")).to_be_visible()
    sizes = page.locator(".diagram .mark text").evaluate_all(SIZES)
    assert len(sizes) > 35
    assert all(size >= (20 if weight else 24) for weight, size in sizes), sizes
    assert_legible(page, "lecture_rnn")


@pytest.fixture
def lecture(new_page):
    """The lecture's network, presented up to the end of the forward pass."""
    page = new_page(reduced_motion="reduce")
    visit(page, "lecture", presenting="true", at="3")
    return page


def test_the_choice_of_labels_keeps_the_place_and_the_secrets(lecture):
    for choice, key, text in [("Gradients", "0:W:0,0:grad", "?"), ("Weights", "0:W:0,0", "1")]:
        lecture.get_by_role("button", name=choice, exact=True).click()
        expect(mark(lecture, key)).to_have_text(text)
        expect(mark(lecture, "2:z:0,0:grad")).to_have_text("?")
        assert state(lecture, "state/playback", "m.playhead.value") == 3


def test_a_weights_update_is_hidden_with_its_gradient(lecture):
    mark(lecture, "2:W:0,0").click()
    lecture.locator(".inspector").get_by_role("button", name="Update").click()
    settle(lecture)
    shown = lecture.locator('.explanation[data-of="2:W:0,0:updated"]')
    expect(shown.locator("output")).to_have_text("?")
    assert "0.07" not in shown.text_content()
    lecture.keyboard.press("End")
    mark(lecture, "2:W:0,0:grad").click()
    lecture.locator(".inspector").get_by_role("button", name="Update").click()
    expect(shown).to_contain_text("0.07")


def test_escape_closes_the_explanation_before_it_leaves(lecture):
    mark(lecture, "0:a:0,0").click()
    expect(lecture.locator(".explanation")).to_be_visible()
    lecture.keyboard.press("Escape")
    expect(lecture.locator(".explanation")).to_have_count(0)
    expect(mark(lecture, ":loss:")).to_have_text("?")
    lecture.keyboard.press("Escape")
    expect(lecture.locator(".header")).to_be_visible()


def test_what_arrives_at_a_state_is_hidden_until_its_step(new_page):
    page = new_page(reduced_motion="reduce")
    visit(page, "lecture_rnn", presenting="true", at="9")
    expect(page.locator(".mark.carried:visible")).to_have_text(["2,", "2"])
