"""The static site in headless Chromium, from Python's own file server on loopback."""

import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import Browser, sync_playwright

from .page import BIAS, BROWSERS, as_text, delays_of, instruments, visit
from .timing import duration
from .training import RUN, SETTINGS, TIMED_MS, WARM_MS, circles

HEADINGS = ("Work", "Result", "Target", "Met")
VISITS = 3
PLAYGROUND_EPOCHS = 60
"""TensorFlow Playground's page makes one epoch a frame."""

WATCH = """window.reached = {};
new MutationObserver(() => {
  for (const name of document.documentElement?.getAttributeNames() ?? []) {
    requestAnimationFrame(() => (reached[name] ??= performance.now()));
  }
}).observe(document, { subtree: true, attributeFilter: ["data-settled", "data-live"] });"""


@contextmanager
def hosted() -> Iterator[str]:
    with TemporaryDirectory() as folder:
        subprocess.run([sys.executable, "-m", "backpath.site", "--out", folder], check=True, stdout=subprocess.DEVNULL)
        command = [sys.executable, "-u", "-m", "http.server", "--bind", "127.0.0.1", "--directory", folder, "0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as host:
            try:
                yield re.search(r"http://[\d.:]+/", host.stdout.readline())[0]
            finally:
                host.terminate()


def time_row(work: str, ms: float, most: float) -> tuple[str, ...]:
    return work, duration(ms / 1000), f"≤ {duration(most / 1000)}", "yes" if ms <= most else "**no**"


def visits(browser: Browser, address: str) -> Iterator[tuple[str, ...]]:
    times: dict[str, list[dict[str, float]]] = {"first": [], "later": []}
    for _ in range(VISITS):
        with browser.new_page(viewport={"width": 1366, "height": 768}) as page:
            page.add_init_script(WATCH)
            for found in times.values():
                page.goto("about:blank")
                visit(page, address)
                page.locator("html[data-live]").wait_for(state="attached", timeout=120_000)
                page.evaluate("navigator.serviceWorker.ready.then(() => new Promise(requestAnimationFrame))")
                found.append(page.evaluate("reached"))
    for which, found in times.items():
        yield time_row(f"Every number shown, {which} visit", median(one["data-settled"] for one in found), 1500)
        yield time_row(f"Python live, {which} visit", median(one["data-live"] for one in found), 4000)


def static_site() -> Iterator[tuple[str, ...]]:
    with hosted() as address, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=next(filter(None, map(shutil.which, BROWSERS)), None))
        yield from visits(browser, address)

        page = browser.new_page(base_url=address, viewport={"width": 1366, "height": 768})
        measure = instruments(page)
        page.evaluate("navigator.serviceWorker.ready.then(() => {})")
        frame, edited = 1000 / measure("frameRate", 1000), measure("edits", BIAS)
        for name, delay in delays_of(edited).items():
            met = "yes" if round(delay / frame) <= 2 else "**no**"
            yield f"Edit to repaint, 2-2-2-2, {name}", duration(delay / 1000), f"≤ 2 frames of {frame:.1f} ms", met

        visit(page, "#tab=train&pace=full")
        text = as_text(circles([4, 2]) | {"training": SETTINGS})
        updates = median(page.evaluate(RUN, [text, WARM_MS, TIMED_MS])[0] for _ in range(3))
        epochs, least = updates * SETTINGS["batch_size"] / 250, 3 * PLAYGROUND_EPOCHS
        met = "yes" if epochs >= least else "**no**"
        yield "Training 2-4-2-1, 250 points, batch 10", f"{epochs:.0f} epochs/s", f"≥ {least}, 3× Playground", met
        browser.close()
