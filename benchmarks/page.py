"""The page in headless Chromium at 1366×768, against a server of its own."""

import json
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from math import isclose
from pathlib import Path
from statistics import median, quantiles
from typing import Any
from urllib.parse import urlsplit

from playwright.sync_api import Page, sync_playwright

import backpath
from backpath.document.encoding import encode

from .documents import dense, recurrent, written
from .servers import serving
from .slow_link import slow_link
from .timing import Row, duration, ratio_row

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
ANIMATED = {
    "100 edges": lambda: dense([5, 10, 5]),
    "1,000 edges": lambda: dense([20, 25, 20]),
    "5,000 edges": lambda: dense([50, 50, 50]),
    "200 steps": lambda: recurrent("rnn", 4, 200),
}
DRAGGED = {
    "784-128-10": (lambda: dense([784, 128, 10], 10), "W", 30),
    "an LSTM of 16 over 1,000 steps": (lambda: recurrent("lstm", 16, 1000), "U_i", 15),
}
"""Each with the matrix of the first layer whose weight is dragged, and the updates a second to reach."""
BIAS = {"layer": 2, "name": "b", "index": [0]}
LINES = ("{} * a", "{} + b", "tanh({})")
GRAPH = {
    "equations": "\n".join(f"v{at + 1} = " + LINES[at % 3].format(f"v{at}") for at in range(30)),
    "values": {"v0": 0.5, "a": 0.9, "b": 0.1},
}
TABS = ("weights", "data", "train", "check", "trace")
HEADINGS = ("Network", "Open", *(f"{tab.capitalize()} tab" for tab in TABS), "All within 150 ms", "Script memory")
SHOWN = {
    "2-8-8-1, 250 samples": lambda: dense([2, 8, 8, 1], 250),
    "2-30-30-1, 2,500 samples": lambda: dense([2, 30, 30, 1], 2500),
    "784-128-10, 10 samples": lambda: dense([784, 128, 10], 10),
    "50 layers of 8": lambda: dense([8] * 51),
    "LSTM of 16, 50 steps": lambda: recurrent("lstm", 16, 50),
    "LSTM of 16, 500 steps": lambda: recurrent("lstm", 16, 500),
}
LOAD_HEADINGS = ("Visit", "Connection", "Until every number is shown", "Requests sent", "Transferred", "Within 0.7 s")


@contextmanager
def browsing() -> Iterator[Callable[[], Page]]:
    """Gives a function that opens a blank page with an empty cache."""
    with serving() as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=next(filter(None, map(shutil.which, BROWSERS)), None))
        yield lambda: browser.new_page(base_url=server.url, viewport={"width": 1366, "height": 768}, locale="en-US")
        browser.close()


def visit(page: Page, address: str = "/") -> None:
    page.goto(address)
    page.locator("html[data-settled]").wait_for(state="attached")


def instruments(page: Page) -> Callable[..., Any]:
    """Opens Backpath, and gives a way to call the functions of `page.js` in it."""
    visit(page)
    handle = page.evaluate_handle(Path(__file__).with_suffix(".js").read_text("utf-8"))
    return lambda name, argument: handle.evaluate("(all, [name, argument]) => all[name](argument)", [name, argument])


def verdict(met: bool) -> str:
    return "yes" if met else "**no**"


def as_text(document: dict[str, Any]) -> str:
    return encode(written(document)).decode()


def delays_of(edited: dict[str, Any]) -> dict[str, float]:
    """In milliseconds. The last edit's result must be the one that Python finds."""
    loss = backpath.trace(backpath.load(json.loads(edited["network"]))).loss
    assert f"{abs(loss):.3g}" in edited["shown"], (loss, edited["shown"])
    return {"median": median(edited["delays"]), "p95": quantiles(edited["delays"], n=20)[-1]}


def within_frames(work: str, edited: dict[str, Any], frame: float) -> Iterator[Row]:
    for (name, delay), most in zip(delays_of(edited).items(), (1, 2), strict=True):
        frames, times = round(delay / frame), (duration(delay / 1000), duration(frame / 1000))
        yield Row(
            f"{work}, {name}", times[0], "one display frame", times[1], f"{frames}×", f"≤ {most}×", frames <= most
        )


def in_the_editor() -> Iterator[Row]:
    with browsing() as new_page:
        measure = instruments(page := new_page())
        frame = 1000 / measure("frameRate", 1000)
        measure("open", as_text(GRAPH))
        page.locator(".cm-content").click()
        page.locator(".graph-figure").wait_for()
        for name, delay in delays_of(measure("keystrokes", None)).items():
            work = f"Keystroke to redraw, a graph of 30 lines, {name}"
            yield Row(work, duration(delay / 1000), "", "", "", "≤ 100 ms", delay <= 100)
        edited = measure("edits", {"layer": 0, "name": "a", "index": []})
        yield from within_frames("Edit to repaint, a graph of 30 lines", edited, frame)


def in_the_page() -> Iterator[Row]:
    with browsing() as new_page:
        measure = instruments(new_page())
        frame = 1000 / measure("frameRate", 1000)
        edited = measure("edits", BIAS)
        yield from within_frames("Edit to repaint, 2-2-2-2", edited, frame)

        for name, document in ANIMATED.items():
            measure("open", as_text(document()))
            rates = [(measure("frameRate", 400), measure("playing", 1400)) for _ in range(3)]
            idle, playing = (median(side) for side in zip(*rates, strict=True))
            yield ratio_row(
                f"Animation, {name}", f"{playing:.0f}/s", "an idle page", f"{idle:.0f}/s", playing / idle, 0.9
            )


def dragging() -> Iterator[Row]:
    with browsing() as new_page:
        for name, (document, matrix, least) in DRAGGED.items():
            measure = instruments(page := new_page())
            measure("open", as_text(document()))
            weight = {"layer": 0, "name": matrix, "index": [1, 1]}
            for tab in ("trace", "weights"):
                measure("showTab", tab)
                drags = [measure("dragging", [weight, 1500]) for _ in range(3)]
                assert isclose(drags[-1]["loss"], backpath.trace(backpath.load(json.loads(drags[-1]["network"]))).loss)
                rate = median(drag["rate"] for drag in drags)
                work = f"Dragging a weight of {name}, {tab.capitalize()} tab"
                yield Row(work, f"{rate:.0f}/s", "", "", "", f"{least}/s", rate >= least)
            page.close()


def every_tab() -> Iterator[tuple[str, ...]]:
    with browsing() as new_page:
        for name, document in SHOWN.items():
            page = new_page()
            measure = instruments(page)
            times = [measure("open", as_text(document())), *(measure("showTab", tab) for tab in TABS)]
            heap = page.context.new_cdp_session(page).send("Runtime.getHeapUsage")["usedSize"]
            yield name, *(duration(ms / 1000) for ms in times), verdict(max(times[1:]) <= 150), f"{heap / 1e6:.0f} MB"
            page.close()


def first_load() -> Iterator[tuple[str, ...]]:
    with browsing() as new_page:
        visit(warming := new_page())
        direct = warming.url.partition("#")[0]
        warming.close()
        with slow_link(urlsplit(direct).port, latency=0.02, bytes_a_second=2.5e6) as distant:
            for connection, address in {"loopback": direct, "20 Mbit/s, 20 ms": distant}.items():
                page, sizes = new_page(), []
                session = page.context.new_cdp_session(page)
                session.send("Network.enable")
                session.on("Network.loadingFinished", lambda done, sizes=sizes: sizes.append(done["encodedDataLength"]))
                for which in ("first", "later"):
                    page.goto("about:blank")
                    sizes.clear()
                    started = time.perf_counter()
                    visit(page, address)
                    seconds = time.perf_counter() - started
                    yield (
                        which,
                        connection,
                        duration(seconds),
                        str(sum(map(bool, sizes))),
                        f"{sum(sizes) / 1e3:,.0f} kB",
                        verdict(seconds <= 0.7) if address == direct else "",
                    )
                page.close()
