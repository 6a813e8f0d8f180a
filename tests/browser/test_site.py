"""The static site in Chromium, under a path of a plain file host. `test_flows.py` has its main flows."""

import json
import math
import re
import time
from base64 import b64encode
from itertools import product

import pytest
from browser.driving import mark, read, settle
from browser.hosting import ROOT, hosting, write_course
from playwright.sync_api import expect
from workbooks import xlsx

from backpath import course, examples, load, trace
from backpath.calls.catalog import catalog
from backpath.calls.table import CALLS, respond
from backpath.site import build

pytestmark = pytest.mark.xdist_group("site")
PATIENCE = 180_000

SEND = """async ([path, bytes]) => {
  const body = bytes ? new Blob([Uint8Array.from(atob(bytes), (c) => c.charCodeAt(0))]) : undefined;
  return (await backpathModule("transports/workers")).send(path, body, new AbortController().signal);
}"""
ENDLESS = {
    "network": {"layers": [{"units": 2}, {"units": 1}], "inputs": [1], "targets": [1]},
    "steps": 10_000,
}
LONG_CALL = """([path, body]) => backpathModule("state/api").then(async ({ fetchText }) => {
  (async () => { for (;;) await fetchText(path, body); })().catch((error) => (window.ended = error.message));
})"""


@pytest.fixture
def host(site_folder):
    with hosting(site_folder) as host:
        yield host


@pytest.fixture
def server(host):
    """So `page` takes a request to anywhere else, the host's own root too, for a fault."""
    return host.address


@pytest.fixture
def page(new_page):
    page = new_page()
    page.set_default_timeout(PATIENCE)
    return page


def visit(page, link=""):
    page.goto("about:blank")
    page.goto(f"./{link}")
    settle(page)


def live(page):
    page.locator("html[data-live]").wait_for(state="attached")


def edit(page, key, text):
    mark(page, key).click()
    page.locator(".edit-box input:focus").fill(text)
    page.keyboard.press("Enter")


def shows(page, key, text):
    expect(mark(page, key)).to_have_text(re.compile(rf"(^|[\s=]){re.escape(text)}$"), timeout=PATIENCE)


def send(page, path, body=b""):
    return page.evaluate(SEND, [path, b64encode(body).decode()])


def assert_alike(found, expected, where):
    """The browser's exp and matrix products round differently."""
    if isinstance(expected, dict):
        assert found.keys() == expected.keys(), where
        for key in expected:
            assert_alike(found[key], expected[key], f"{where}.{key}")
    elif isinstance(expected, list):
        for at, pair in enumerate(zip(found, expected, strict=True)):
            assert_alike(*pair, f"{where}[{at}]")
    elif isinstance(expected, float):
        assert found == pytest.approx(expected, rel=1e-7, abs=1e-9), where
    else:
        assert found == expected, where


def forgive_failed_requests(problems):
    problems[:] = [problem for problem in problems if "Failed to load resource" not in problem]


def test_the_first_screen_plays_and_takes_edits_before_python_has_come(page, host):
    host.gate.clear()
    visit(page)
    assert read(mark(page, "0:a:0,0")) == pytest.approx(1 / (1 + math.exp(-4)), abs=1e-3)
    expect(page.get_by_role("progressbar")).to_be_visible()
    page.get_by_role("button", name="Play", exact=True).click()
    shows(page, "0:z:0,0:grad", "?")
    visit(page)
    edit(page, "0:W:0,0", "2.5")
    expect(page.locator("html.stale")).to_be_attached()
    expect(page.get_by_text("Starting Python in this browser")).to_be_visible()
    host.gate.set()
    shows(page, "0:z:0,0", "5.5")
    expect(page.get_by_role("progressbar")).to_have_count(0)


def test_a_course_is_in_the_menus_and_its_links_need_no_python(page, host):
    host.gate.clear()
    visit(page, "#example=course.week-2")
    shows(page, "0:z:0,0", "7")
    page.locator(".network-button").click()
    own = page.locator(".examples section").first
    expect(own.locator("h2, .item")).to_have_text(["This course", "Week 2", "<b>Square</b>"])
    own.get_by_text("<b>Square</b>").click()
    expect(page.locator('[data-address="0:f:"]').first).to_contain_text("9", timeout=PATIENCE)
    page.get_by_role("button", name="Lessons", exact=True).click()
    page.get_by_role("button", name="Our chain rule").click()
    expect(page.locator(".lesson")).to_contain_text("z is 7", timeout=PATIENCE)
    for link, shown in {"lesson=course.chain": "z is 7", "example=course.第十周": "<b>Square</b>"}.items():
        page.goto("about:blank")
        page.goto(f"./#{link}")
        expect(page.locator("#page")).to_contain_text(shown, timeout=PATIENCE)
    page.get_by_role("button", name="Help", exact=True).click()
    expect(page.locator(".manual h1")).to_have_text("A ten-minute tour", timeout=PATIENCE)


def test_every_call_and_example_gives_the_servers_numbers(page):
    visit(page)
    asked = []
    for call in (call for call in CALLS.values() if "{name}" not in call.path and call.path != "/api/examples"):
        body = call.body.example if call.body else ""
        asked.append((call.path, "", (body if isinstance(body, str) else json.dumps(body)).encode()))
    asked += [("/api/table", "", xlsx({"数据": [["x", "y"], [1, 2], [3, 4.5]]}))]
    asked += [("/api/table", "", "长度,种类\n1.5,玫瑰\n2.5,月季\n".encode("gbk")), ("/api/trace", "", b"{]")]
    for name in examples.NAMES:
        document = examples.read_example(name)
        asked.append(("/api/trace", "sample=0", json.dumps(document).encode()))
        if "training" in document:
            asked.append(("/api/train", "echo=false", json.dumps({"network": document, "steps": 3}).encode()))
    # The browser's integers have 32 bits where the server's have 64.
    large = {"network": examples.read_example("learn_xor") | {"seed": 2**62}, "batch_size": 2**52, "seed": 2**62}
    asked.append(("/api/train", "echo=false", json.dumps(large | {"steps": 2}).encode()))
    for name in ("lecture", "gomez_lstm", "csc413_attention"):
        network = examples.example(name)
        for (key, array), grad in product(trace(load(network)).layers[0].grads.items(), (False, True)):
            of = {"layer": 0, "name": key, "index": [size - 1 for size in array.shape], "grad": grad}
            asked.append(("/api/explain", "", json.dumps({"network": network, "of": of}).encode()))
    numbers = re.compile(r"-?\d+\.\d+(?:e[-+]?\d+)?")
    for path, query, body in asked:
        found, expected = send(page, f"{path[1:]}?{query}", body), respond(path, query, body)
        assert found["status"] == expected.status, (path, found["text"])
        texts = found["text"], expected.content.decode()
        if path == "/api/gradcheck":
            # Its entries come in the order of their errors, which are those of rounding.
            assert_alike(*(sorted(entry["analytic"] for entry in json.loads(text)["entries"]) for text in texts), path)
        elif expected.media_type == "application/json":
            assert_alike(*map(json.loads, texts), path)
        else:
            assert_alike(*([numbers.split(text), list(map(float, numbers.findall(text)))] for text in texts), path)


def test_every_tab_and_export_works_and_loads_no_more_than_it_needs(new_page, host):
    page = new_page(service_workers="block", permissions=["clipboard-read", "clipboard-write"])
    page.set_default_timeout(PATIENCE)
    visit(page)
    edit(page, "0:W:0,0", "2.5")
    shows(page, "0:z:0,0", "5.5")
    settle(page)
    assert [path for path in host.asked if path.endswith(".zip") and "/start-" not in path] == []
    for tab in page.locator(".tabs button").all():
        tab.click()
        settle(page)
        expect(page.locator(".banner, .notice.error")).to_have_count(0)
    for kind, words in {"pytorch": "import torch", "json": '"input_grads"', "csv": "5.5"}.items():
        page.get_by_role("button", name="Export").click()
        with page.expect_download() as download:
            page.locator(f'[data-export="{kind}"]').click()
        assert words in download.value.path().read_text("utf-8")
    assert not any("chardet" in path or "calamine" in path for path in host.asked)
    page.get_by_role("button", name="Export").click()
    page.locator('[data-export="curl"]').click()
    expect(page.locator(".notice")).to_contain_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()").startswith("curl 'http://127.0.0.1:8000/api/trace'")


def test_a_long_call_holds_up_no_edit_and_can_be_cancelled(page):
    visit(page)
    page.keyboard.press("Shift")
    with page.expect_event("worker", lambda _: len(page.workers) == 2):
        live(page)
    quick, other = page.workers
    # However fast the machine, this worker's call will never end.
    other.evaluate("() => { TextEncoder.prototype.encode = () => { for (;;); }; }")
    page.evaluate(LONG_CALL, ["api/train", ENDLESS])
    banner = page.locator(".banner.slow")
    expect(banner).to_contain_text("Still calculating", timeout=PATIENCE)
    edit(page, "0:W:0,0", "2.5")
    shows(page, "0:z:0,0", "5.5")
    with other.expect_event("close"):
        banner.get_by_role("button", name="Cancel").click()
    assert page.evaluate("window.ended") == "server.cancelled"
    assert quick in page.workers
    assert send(page, "api/train", json.dumps(ENDLESS | {"steps": 1}).encode())["status"] == 200


def test_a_worker_that_dies_is_replaced_and_nothing_is_lost(page):
    visit(page)
    edit(page, "0:W:0,0", "2.5")
    shows(page, "0:z:0,0", "5.5")
    settle(page)
    first = page.workers[0]
    # It stops without a word, in the middle of the next call.
    first.evaluate("() => { addEventListener('message', () => close()); self.postMessage = () => {}; }")
    edit(page, "0:W:0,0", "4")
    shows(page, "0:z:0,0", "7")
    assert first not in page.workers
    page.get_by_role("button", name="Undo").click()
    shows(page, "0:z:0,0", "5.5")


def test_python_that_cannot_be_fetched_is_tried_again(page, host, problems):
    host.refuses = lambda path: ".wasm" in path
    visit(page)
    edit(page, "0:W:0,0", "2.5")
    expect(page.locator(".banner.offline")).to_contain_text("Python could not be started", timeout=PATIENCE)
    host.refuses = lambda path: False
    shows(page, "0:z:0,0", "5.5")
    expect(page.locator(".banner.offline")).to_have_count(0)
    forgive_failed_requests(problems)


def test_a_new_build_replaces_the_old_one_whole(page, host, site_folder, tmp_path, monkeypatch, problems):
    old_engine = next(site_folder.glob("files/engine-*")).relative_to(site_folder).as_posix()

    def same_engine(files, *_):
        kept = (path for pattern in ("py*/*", "engine-*") for path in (site_folder / "files").glob(pattern))
        files.update({path.relative_to(site_folder).as_posix(): path.read_bytes() for path in kept})
        return old_engine

    def z_offline():
        host.refuses = lambda path: True
        visit(page, "#example=course.week-2")
        host.refuses = lambda path: False
        return read(mark(page, "0:z:0,0"))

    def update():
        return old_tab.evaluate("""async () => {
          const registration = await navigator.serviceWorker.ready;
          await registration.update();
          const next = registration.installing ?? registration.waiting;
          while (next?.state === "installing") await new Promise((done) => (next.onstatechange = done));
          return next?.state;
        }""")

    def old_files_kept():
        kept = page.evaluate("""async () => {
          const cache = await caches.open((await caches.keys())[0]);
          return (await cache.keys()).map((request) => request.url);
        }""")
        paths = (address.removeprefix(host.address) for address in kept)
        return [path for path in paths if not (host.folder / path).exists()]

    changed = {"Week 2.json": {"layers": [{"W": [[10]], "b": [1]}], "inputs": [2], "targets": [0]}}
    monkeypatch.setenv(course.FOLDER, str(write_course(tmp_path / "course", changed)))
    monkeypatch.setattr(build, "add_engine", same_engine)
    monkeypatch.setattr("backpath.page.render.catalog", catalog.__wrapped__)
    build.build(tmp_path / "site", ROOT, ROOT)

    old_tab = page.context.new_page()
    old_tab.set_default_timeout(PATIENCE)
    visit(old_tab)
    live(old_tab)
    old_tab.evaluate("navigator.serviceWorker.ready.then(() => {})")
    host.folder, host.refuses = tmp_path / "site", lambda path: "/answers/" in path
    assert update() == "redundant"
    assert z_offline() == 7

    visit(page, "#example=course.week-2")
    assert read(mark(page, "0:z:0,0")) == 21
    assert update() == "installed"
    assert z_offline() == 21
    assert old_files_kept()

    # A page that opens in the instant of the handover can miss both workers in Chromium, so wait until it is over.
    old_tab.close()
    page.route("**/notes", lambda route: route.fulfill(content_type="text/html", body="Beside the site"))
    page.goto("../notes")
    problems.remove(f"outside request: {page.url}")
    deadline = time.monotonic() + PATIENCE / 1000
    while old_files_kept():
        assert time.monotonic() < deadline
        page.wait_for_timeout(50)
    assert z_offline() == 21
    forgive_failed_requests(problems)


def test_a_frame_starts_python_only_when_it_is_used(page, host):
    page.route(
        "**/notes",
        lambda route: route.fulfill(content_type="text/html", body='<iframe src="./#embed=true" width=900 height=600>'),
    )
    page.goto("./notes")
    frame = page.frames[1]
    settle(frame)
    assert not page.workers
    mark(frame, "0:z:0,0").click()
    live(frame)


def test_opened_as_a_file_it_says_what_to_do(browser, site_folder):
    with browser.new_page() as page:
        page.goto((site_folder / "index.html").as_uri())
        expect(page.get_by_text("Put its folder on a web host")).to_be_visible()
