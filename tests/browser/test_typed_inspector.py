"""The inspector on graphs, typed layers and typed losses."""

import pytest
from browser.driving import read, settle, visit
from browser.test_inspector import assert_fits, explanation, link, press
from playwright.sync_api import expect
from typed import EVERYTHING, GRAPHS, NETWORKS, graph


@pytest.mark.parametrize(
    "name", ["fan_out", "awkward_names", "attention", "network_peephole", "network_pooled", "network_one_number"]
)
def test_the_overview_leads_to_a_gradient_whose_paths_and_nudge_agree_with_it(page, name):
    visit(page, EVERYTHING[name])
    page.locator(".inspector .start.grad").click()
    settle(page)
    gradient = read(page.locator(".explanation output"))
    assert_fits(page)
    press(page, "Nudge and measure")
    assert read(page.locator(".nudge .numeric")) == pytest.approx(gradient, rel=6e-3, abs=1e-9)
    press(page, "Paths")
    *parts, total = map(read, page.locator(".paths .amount").all())
    assert sum(parts) == pytest.approx(total, rel=0.03)
    if name in GRAPHS or name == "network_one_number":
        assert total == gradient


def test_a_link_leads_to_a_number_with_any_name(page):
    visit(page, graph("c = 损失 * 2\nc = (c + x_1) * c", **{"损失": 3, "x_1": 1}), select="0:c:")
    for key in ("0:c.1:", "0:c#1:", "0:损失:"):
        link(page, key).click()
        expect(explanation(page, key)).to_be_visible()


def test_a_rule_is_given_as_matrices_with_their_shapes(page):
    visit(page, GRAPHS["classifier"], select="0:W:0,0:grad")
    expect(page.locator(".as-matrices .rule").first).to_contain_text("⊤")
    expect(page.locator(".as-matrices .shapes")).to_contain_text("3×2")
    expect(page.locator(".slopes .step")).to_have_count(2)
    assert_fits(page)


def test_a_typed_loss_is_explained_and_nudged(page):
    visit(page, NETWORKS["stacked"], select="loss:m:0,1,0:grad", tool="nudge")
    assert read(page.locator(".nudge .numeric")) == pytest.approx(read(page.locator(".explanation output")), rel=6e-3)
