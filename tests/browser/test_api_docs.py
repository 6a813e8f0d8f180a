"""The /docs page, and how the page's scripts are loaded."""

from playwright.sync_api import expect

from backpath.page import MODULES


def test_an_example_runs_from_the_docs_page(page):
    page.goto("/docs")
    call = page.locator(".opblock", has=page.locator('[data-path="/api/trace"]'))
    call.locator(".opblock-summary-control").click()
    call.get_by_role("button", name="Execute").click()
    expect(call.locator(".live-responses-table .response .response-col_status")).to_have_text("200")
    expect(call.locator(".live-responses-table")).to_contain_text("input_grads")


def test_every_vendored_module_loads(page):
    page.goto("/")
    for name in MODULES:
        assert page.evaluate("async (name) => Object.keys(await import(name)).length", name) > 0


def test_each_script_is_fetched_once_and_was_announced(page):
    fetched = []
    page.on("request", lambda request: request.resource_type == "script" and fetched.append(request.url))
    page.goto("/")
    announced = page.evaluate("[...document.querySelectorAll('[rel=modulepreload]')].map((link) => link.href)")
    assert sorted(url for url in fetched if "/start.js" not in url) == sorted(announced)
