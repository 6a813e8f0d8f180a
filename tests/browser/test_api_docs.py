"""The /docs page, and how the page's scripts are loaded."""

from browser.driving import visit
from playwright.sync_api import expect

from backpath.page.files import PACKAGES


def test_an_example_runs_from_the_docs_page(page):
    page.goto("/docs")
    call = page.locator(".opblock", has=page.locator('[data-path="/api/trace"]'))
    call.locator(".opblock-summary-control").click()
    call.get_by_role("button", name="Execute").click()
    expect(call.locator(".live-responses-table .response .response-col_status")).to_have_text("200")
    expect(call.locator(".live-responses-table")).to_contain_text("input_grads")


def test_every_vendored_module_loads(page):
    page.goto("/")
    for name in PACKAGES:
        assert page.evaluate("async (name) => Object.keys(await import(name)).length", name) > 0


def test_each_script_is_fetched_once_and_was_announced(page):
    fetched = []
    page.on("request", lambda request: request.resource_type == "script" and fetched.append(request.url))
    page.goto("/")
    announced = page.evaluate("[...document.querySelectorAll('[rel=modulepreload]')].map((link) => link.href)")
    assert sorted(url for url in fetched if "/start.js" not in url) == sorted(announced)
    assert len(announced) < 12


def test_libraries_that_could_not_be_fetched_come_when_the_server_is_back(page, problems):
    page.route("**/vendor/{codemirror,dagre}.mjs*", lambda route: route.abort())
    visit(page, {"equations": "q = x + y", "values": {"x": 1, "y": 2}})
    expect(page.get_by_text("The editor could not be loaded")).to_be_visible()
    expect(page.get_by_text("draws graphs could not be fetched")).to_be_visible()
    page.unroute_all(behavior="wait")
    expect(page.locator(".cm-content")).to_have_text("q = x + y", timeout=30_000)
    expect(page.locator('.graph-view [data-address="0:q:"]').first).to_be_visible(timeout=30_000)
    problems[:] = [problem for problem in problems if "ERR_FAILED" not in problem]
