"""The overview says what is wrong, shows the evidence, and keeps quiet where that would give an answer away."""

from browser.driving import read, settle, state, visit
from playwright.sync_api import expect


def test_ten_sigmoid_layers_from_the_symptom_to_its_cure(page):
    visit(page, "deep_sigmoid")
    said, shown = page.locator(".symptoms"), page.locator(".explanation output").first
    expect(said).to_contain_text("at most 0.25")
    said.get_by_role("button", name="Show me").click()
    settle(page)
    assert 0 < abs(read(shown)) < 1e-5
    page.get_by_role("button", name="Close", exact=False).first.click()

    for signal, hiding, usual in (("presenting", "true", "false"), ("concealed", "() => true", "null")):
        state(page, "state/view", f"void (m.formulas.value = true, m.{signal}.value = {hiding})")
        settle(page)
        expect(page.locator(".overview")).to_be_visible()
        expect(said).to_have_count(0)
        state(page, "state/view", f"void (m.{signal}.value = {usual})")
        expect(said).to_have_count(1)

    page.get_by_role("button", name="Switch to ReLU").click()
    settle(page)
    expect(said).to_have_count(0)
    page.get_by_role("button", name="A weight’s gradient").click()
    settle(page)
    assert abs(read(shown)) > 1e-4
