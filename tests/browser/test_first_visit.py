"""What a newcomer meets: quiet controls, examples by week and by search, and Help."""

import pytest
from browser.driving import document, settle, state, visit
from browser.test_accessibility import AXE
from playwright.sync_api import expect


def violations(page):
    page.evaluate(AXE.read_text("utf-8"))
    return page.evaluate("axe.run().then(({violations}) => violations.map(({id, nodes}) => [id, nodes[0].html]))")


def test_structure_controls_come_forward_for_a_pointer_and_a_key_and_stay_for_a_finger(new_page):
    def more(page):
        return page.get_by_role("group", name="Units of layer 1").get_by_role("button").last

    page = new_page()
    visit(page)
    expect(more(page)).to_have_css("opacity", "0")
    page.locator(".insert-control").first.hover()
    expect(more(page)).to_have_css("opacity", "1")
    page.mouse.move(0, 0)
    expect(more(page)).to_have_css("opacity", "0")
    more(page).focus()
    expect(more(page)).to_have_css("opacity", "1")

    tablet = new_page(has_touch=True, is_mobile=True)
    visit(tablet)
    expect(more(tablet)).to_have_css("opacity", "1")
    more(tablet).tap()
    assert len(document(tablet)["layers"][0]["W"]) == 3


def test_examples_stand_by_week_and_are_found_by_typing(page):
    visit(page)
    page.click(".network-button")
    expect(page.locator(".examples h2").first).to_have_text("Week 1 · One neuron")
    box, found = page.get_by_role("searchbox"), page.locator(".examples .item")
    expect(box).to_be_focused()
    assert violations(page) == []
    for typed, titles in [
        ("week 1", ["One input, one weight", "One sigmoid neuron"]),
        ("第1周 cs231n", ["One sigmoid neuron"]),
        ("Batch normalization", ["Batch normalisation"]),
        ("mazur's", ["Mazur’s step-by-step example"]),
        ("ｘｏｒ 学习", ["Learn XOR"]),
        ("(nothing*", []),
    ]:
        box.fill(typed)
        expect(found).to_have_text(titles)
    expect(page.locator(".network-menu")).to_contain_text("No example has “(nothing*”")
    box.fill("spirals")
    expect(found).to_have_count(1)
    box.press("Enter")
    expect(page.locator(".train-tab")).to_be_visible()
    expect(page.locator(".network-menu")).to_be_hidden()
    assert document(page)["title"] == "Learn spirals"


@pytest.mark.parametrize(
    ("locale", "help_name", "title"), [("en-GB", "Help", "A ten-minute tour"), ("zh-CN", "帮助", "十分钟导览")]
)
def test_help_opens_the_tour_whose_links_drive_the_page_and_lead_on(new_page, locale, help_name, title):
    page = new_page(locale=locale)
    visit(page, "xor")
    button, article = page.get_by_role("button", name=help_name, exact=True), page.locator(".manual article")
    button.click()
    expect(article.locator("h1")).to_have_text(title)
    assert violations(page) == []
    link = article.locator('a[href*="example=learn_circles"]')
    link.click()
    expect(page.locator(".train-tab")).to_be_visible()
    expect(article).to_have_count(0)
    settle(page)
    assert state(page, "state/document", "m.canUndo.value")

    button.click()
    expect(link).to_be_in_viewport()
    article.locator("p").last.locator("a").first.click()
    expect(article.locator("h1")).to_have_text("Guide to the page")
    expect(page.locator(".manual > .note")).to_have_text("" if locale == "en-GB" else "本页只有英文版。")
    article.get_by_role("link", name="Each parameter beside its gradient").click()
    expect(article.get_by_role("heading", name="The Weights tab")).to_be_in_viewport()
    page.keyboard.press("Escape")
    expect(article).to_have_count(0)
    expect(button).to_be_focused()


def test_the_header_fits_at_every_width(page):
    visit(page)
    for width in (360, 901, 1061, 1241):
        page.set_viewport_size({"width": width, "height": 700})
        settle(page)
        assert page.locator(".header").evaluate("(header) => header.scrollWidth") <= width
        assert page.locator(".network-button").bounding_box()["width"] > 100
