"""What browsers lack that the tests cannot run in: old ones, and Safari's unprefixed properties."""

from pathlib import Path

import pytest
from browser.driving import visit
from playwright.sync_api import expect

STATIC = Path(__file__).parents[2] / "static"


@pytest.mark.parametrize(
    "lack", ["delete Map.groupBy", "delete HTMLElement.prototype.popover", "CSS.supports = () => false"]
)
def test_an_old_browser_is_told_which_would_do(page, lack):
    page.add_init_script(lack)
    page.goto("/#example=xor")
    expect(page.get_by_text("This browser is too old")).to_be_visible()
    expect(page.get_by_text("此浏览器版本过旧")).to_be_visible()
    expect(page.locator("#page")).to_be_empty()
    assert page.url.endswith("#example=xor")


def test_a_new_browser_is_not(page):
    visit(page)
    expect(page.locator("#too-old")).to_be_hidden()


def test_safari_is_kept_from_selecting_wherever_others_are():
    styles = "".join(path.read_text(encoding="utf-8") for path in STATIC.glob("css/*.css"))
    assert styles.count(" user-select:") == styles.count("-webkit-user-select:") > 0
