"""A real server and a real Chromium. A test fails on any console error, page error or outside request."""

import shutil

import pytest
from browser.hosting import built_site, hosting
from playwright.sync_api import expect, sync_playwright

from backpath.web.listening import address_of, listen, serve_in_background

BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
"""The first has no window to set up for each test's profile, which saves a sixth of the time."""
NO_ADDRESS_BAR = "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup"
"""Even headless, Chromium loads its address bar's pop-ups as web pages, anew for each profile and so for each test."""

# No test is about speed, and on a busy machine the usual five seconds can pass. A test that is right waits no longer.
expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def server():
    """The page's address, ending in a slash."""
    listener = listen("127.0.0.1", 0)
    running = serve_in_background(listener)
    yield address_of(listener)
    running.should_exit = True


@pytest.fixture(scope="session")
def site_folder(tmp_path_factory, worker_id):
    own = tmp_path_factory.getbasetemp()
    return built_site(own if worker_id == "master" else own.parent)


@pytest.fixture(scope="session")
def site(site_folder):
    """The static site's address, under a path of a plain file host."""
    with hosting(site_folder) as host:
        yield host.address


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        # With none on the PATH, Playwright takes its own.
        path = next(filter(None, map(shutil.which, BROWSERS)), None)
        chromium = playwright.chromium.launch(executable_path=path, args=[NO_ADDRESS_BAR])
        yield chromium
        chromium.close()


@pytest.fixture
def problems():
    """What went wrong in the test's pages. A test that provokes an error removes it from this list."""
    found = []
    yield found
    assert not found


@pytest.fixture
def new_page(browser, server, problems):
    """Opens a blank page in a profile of its own. Takes the options of Playwright's `new_context`."""
    contexts = []

    def note_outside(request):
        if not request.url.startswith((server, "data:", "blob:")):
            problems.append(f"outside request: {request.url}")

    def open_page(**options):
        defaults = {"base_url": server, "viewport": {"width": 1366, "height": 768}, "locale": "en-US"}
        context = browser.new_context(**defaults | options)
        contexts.append(context)
        context.on("console", lambda said: said.type == "error" and problems.append(f"console: {said.text}"))
        context.on("weberror", lambda thrown: problems.append(f"page: {thrown.error.stack or thrown.error}"))
        context.on("request", note_outside)
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()


@pytest.fixture
def page(new_page):
    """A blank page at 1366×768 in English; `page.goto("/")` opens Backpath."""
    return new_page()
