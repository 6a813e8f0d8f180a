"""Nothing is lost: links, reloads, files, and a server that goes away."""

import json
import re
from pathlib import Path

from browser.driving import document, mark, read, settle, state, visit
from playwright.sync_api import expect

import backpath
from backpath import examples

FROZEN = Path(__file__).parent / "format-1"
BIG = {"layers": [{"units": 64, "activation": "tanh"}, {"units": 1}], "inputs": [0.5] * 100, "targets": [1]}


def set_weight(page, text):
    mark(page, "0:W:0,0").click()
    page.keyboard.type(text + "\n")


def forgive(problems, *words):
    problems[:] = [problem for problem in problems if not any(word in problem for word in words)]


def open_file(page, path):
    page.locator(".network-button").click()
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Open…").click()
    chooser.value.set_files(path)


def test_the_address_holds_the_exact_network_step_and_selection(page, new_page):
    visit(page, at="5.5")
    set_weight(page, "1/3")
    expect(page).to_have_url(re.compile(r"#n=.*select=0:W:0,0"))
    other = new_page()
    other.goto(page.url)
    settle(other)
    assert document(other) == document(page)
    assert state(other, "state/playback", "m.playhead.value") == 5.5
    expect(mark(other, "0:W:0,0")).to_contain_class("selected")


def test_a_reload_straight_after_an_edit_keeps_it_and_its_undo(page):
    visit(page)
    set_weight(page, "0.123456789")
    page.reload()
    settle(page)
    assert document(page)["layers"][0]["W"][0][0] == 0.123456789
    page.keyboard.press("Control+z")
    assert document(page) == examples.example("lecture")


def test_a_network_too_big_for_a_link_says_so_offers_the_file_and_survives_a_reload(page):
    visit(page, BIG)
    before = document(page)
    page.get_by_role("button", name="Too big to link").click()
    with page.expect_download() as download:
        page.locator(".notice").get_by_role("button", name="Save as JSON").click()
    assert json.loads(Path(download.value.path()).read_text()) == before
    page.reload()
    settle(page)
    assert document(page) == before


def test_a_saved_file_opens_and_a_bad_one_is_explained(page, tmp_path, problems):
    title = '<img src=x onerror="alert(1)"> $\\frac{a}{b}$ “引号”'
    saved = examples.example("gomez_lstm") | {"title": title}
    visit(page, saved)
    with page.expect_download() as download:
        page.keyboard.press("Control+s")
    download.value.save_as(tmp_path / "saved.json")
    visit(page)
    open_file(page, tmp_path / "saved.json")
    expect(page.locator(".network-button")).to_have_text(title)
    assert document(page) == saved

    (tmp_path / "bad.json").write_text('{"layers": [{"W": [[1, 2]]}, {"W": [[1, 2, 3]]}], "inputs": [1, 2]}')
    open_file(page, tmp_path / "bad.json")
    expect(page.locator(".notice.error")).to_contain_text("Layer 2: W has 3 columns, but layer 1 has 1 unit.")
    page.locator("#language").click()
    expect(page.locator(".notice.error")).to_contain_text("第 2 层：W 有 3 列")
    assert document(page) == saved
    forgive(problems, "422")


def test_a_cut_off_link_is_explained(page):
    page.goto("/#n=eJyrVspJrEwtKlayiq5WClcCUtGGOkaxsbWxOkqZeQWlJSAZ")
    expect(page.locator(".notice.error")).to_contain_text("cut off")
    assert document(page) == examples.example("lecture")


def test_a_link_pasted_over_ones_work_can_be_undone(page):
    visit(page)
    set_weight(page, "7")
    page.evaluate("location.hash = 'example=xor'")
    expect(page.locator(".network-button")).to_have_text("XOR")
    page.get_by_role("button", name="Undo").click()
    assert document(page)["layers"][0]["W"][0][0] == 7


def test_a_link_and_a_history_entry_of_format_1_open_whole(page):
    expected = json.loads((FROZEN / "network.json").read_text("utf-8"))
    page.goto("/" + (FROZEN / "link.txt").read_text().strip())
    settle(page)
    assert document(page) == expected
    assert state(page, "state/view", "[m.sample.value, m.selection.value.name]") == [1, "h"]
    visit(page)
    entry = (FROZEN / "history-entry.json").read_text("utf-8")
    page.evaluate(
        "(entry) => { history.pushState(JSON.parse(entry), ''); history.pushState(null, ''); history.back(); }", entry
    )
    expect(page.locator(".network-button")).to_have_text(expected["title"])
    assert document(page) == expected


def test_without_a_server_the_page_says_so_keeps_the_edits_and_recovers(page, problems):
    visit(page)
    page.route("**/*", lambda route: route.abort())
    set_weight(page, "-3")
    expect(page.locator(".banner.offline")).to_be_visible()
    expect(page.locator("html")).to_contain_class("stale")
    expect(mark(page, ":loss:")).to_have_css("opacity", "0.4")
    page.get_by_role("button", name="Units of layer 2: one more").click()
    page.unroute("**/*")
    settle(page)
    expect(page.locator(".banner.offline")).to_have_count(0)
    assert (read(mark(page, "0:z:0,0")), len(document(page)["layers"][1]["W"])) == (0, 3)
    forgive(problems, "ERR_FAILED")


def test_a_big_network_shown_from_python_opens_whole(page, monkeypatch):
    monkeypatch.setattr("webbrowser.open", lambda address: True)
    network = backpath.load(BIG)
    address = backpath.show(network, block=False)
    assert "#open=" in address
    plain = page.context.browser.new_page()
    plain.goto(address)
    settle(plain)
    assert document(plain) == backpath.dump(network)
    plain.close()
