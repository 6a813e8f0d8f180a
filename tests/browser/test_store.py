"""Work is stored as it changes: through reloads, Back, closed tabs, other tabs, and a store that fails."""

import json
from pathlib import Path

import pytest
from browser.driving import document, mark, settle, state, visit
from browser.test_check_tab import box, fill
from browser.test_keeping import forgive, open_file, set_weight
from browser.test_train_tab import button, figure, take
from playwright.sync_api import expect

from backpath.examples import example

BIG = {
    "title": "Big",
    "layers": [{"units": 64, "activation": "tanh"}, {"units": 10}],
    "inputs": [0.5] * 64,
    "targets": [0] * 10,
}
REFUSE = "IDBFactory.prototype.open = () => { throw new DOMException('', 'SecurityError'); }"
TABLE = """(name) => new Promise((done) => {
  indexedDB.open("backpath").onsuccess = ({ target: { result } }) => {
    const table = result.transaction(name).objectStore(name);
    const [keys, values] = [table.getAllKeys(), table.getAll()];
    values.onsuccess = () => { result.close(); done(keys.result.map((key, at) => [key, values.result[at]])); };
  };
})"""


def weight(page):
    return document(page)["layers"][0]["W"][0][0]


def type_weight(page, text):
    """In the inspector, where a weight of a network of any size can be typed."""
    state(page, "state/view", "m.select({layer: 0, name: 'W', index: [0, 0]})")
    page.locator(".inspector .explanation input").click()
    page.keyboard.press("Control+a")
    page.keyboard.type(text)


def stored(page):
    """Wait until the store has caught up with the page, and the address names the work."""
    page.evaluate("""async () => {
      const [saving, { changed, work }] = await Promise.all(
        ["saving", "work"].map((name) => backpathModule(`state/${name}`)));
      const behind = () => changed.value.length || Object.keys(saving.unwritten()).length || saving.atRisk();
      while (behind() || !location.hash.includes(saving.keyOf(work.value))) await new Promise(requestAnimationFrame);
    }""")


def recent(page):
    page.locator(".network-button").click()
    return page.locator(".recent li")


def another_tab(page, address="/"):
    other = page.context.new_page()
    other.goto(address)
    settle(other)
    return other


def paste_link(page, name):
    page.evaluate(f"location.hash = 'example={name}'")
    expect(page.locator(".network-button")).to_have_text(example(name)["title"])
    settle(page)


def go(page, way, title):
    page.evaluate(f"history.{way}()")
    expect(page.locator(".network-button")).to_have_text(title)
    settle(page)


def test_a_big_network_is_found_again_by_its_address_alone(page, problems):
    """A reload with the server down ends on the browser's error page, which has no history state."""
    visit(page, BIG)
    type_weight(page, "21\n")
    stored(page)
    before, address = document(page), page.url
    page.route("**/*", lambda route: route.abort())
    with pytest.raises(Exception, match="ERR_FAILED"):
        page.reload()
    page.unroute("**/*")
    assert document(another_tab(page, address)) == before
    forgive(problems, "ERR_FAILED")


def test_a_network_of_megabytes_survives_a_reload_and_an_edit_stores_only_its_rows(page, tmp_path):
    (tmp_path / "wide.json").write_text(json.dumps({"layers": [{"units": 600}], "inputs": [0.5] * 600}))
    visit(page)
    open_file(page, tmp_path / "wide.json")
    expect(page.locator(".network-button")).to_have_text("Network 600-600")
    count = f"async () => (await ({TABLE})('blocks')).length"
    whole = "m.stringify((await backpathModule('state/document')).network.value)"
    stored(page)
    blocks = page.evaluate(count)
    type_weight(page, "21\n")
    stored(page)
    assert page.evaluate(count) == blocks + 1
    before = state(page, "model/json", whole)
    assert len(before) > 7e6
    assert page.evaluate("JSON.stringify(history.state).length") < 1000
    page.reload()
    settle(page)
    assert state(page, "model/json", whole) == before


def test_back_and_forward_keep_each_networks_edits_and_their_undo(page):
    visit(page, "xor")
    page.evaluate(
        "(link) => { location.hash = link; }",
        state(page, "model/link", f"m.pack('{json.dumps(BIG)}').then((n) => 'n=' + n)"),
    )
    expect(page.locator(".network-button")).to_have_text("Big")
    for text in ("21\n", "22\n", "23\n"):
        type_weight(page, text)
        page.keyboard.press("Escape")
    go(page, "back", "XOR")
    assert document(page) == example("xor")
    go(page, "forward", "Big")
    assert weight(page) == 23
    button(page, "Undo").click()
    assert weight(page) == 22


def test_a_number_left_in_its_box_goes_to_its_own_network(page):
    visit(page, "lecture")
    paste_link(page, "xor")
    mark(page, "0:W:0,0").click()
    page.keyboard.type("77")
    go(page, "back", example("lecture")["title"])
    page.keyboard.press("Enter")
    assert document(page) == example("lecture")
    go(page, "forward", "XOR")
    assert weight(page) == 77


def test_forward_finds_a_work_that_has_not_been_written_yet(page):
    never_opens = "Object.setPrototypeOf(new EventTarget(), IDBOpenDBRequest.prototype)"
    page.add_init_script(f"IDBFactory.prototype.open = () => {never_opens}")
    visit(page, "lecture")
    paste_link(page, "xor")
    set_weight(page, "77")
    go(page, "back", example("lecture")["title"])
    go(page, "forward", "XOR")
    assert weight(page) == 77


def test_a_number_left_in_its_box_survives_a_reload(page):
    visit(page)
    mark(page, "0:W:0,0").click()
    page.keyboard.type("77")
    page.reload()
    settle(page)
    assert weight(page) == 77


def test_saving_takes_the_number_and_the_title_that_are_being_typed(page):
    def saved():
        with page.expect_download() as download:
            page.keyboard.press("Control+s")
        return json.loads(Path(download.value.path()).read_text())

    visit(page)
    mark(page, "0:W:0,0").click()
    page.keyboard.type("77")
    assert saved()["layers"][0]["W"][0][0] == 77
    page.locator(".network-button").click()
    page.get_by_label("Title of this network").fill("Mine")
    assert saved()["title"] == "Mine"


def test_esc_in_the_title_keeps_the_old_name_and_enter_or_a_click_elsewhere_takes_the_new(page):
    visit(page, "xor")
    for name, finish, expected in (("No", "Escape", "XOR"), ("Yes", "Enter", "Yes"), ("Too", None, "Too")):
        page.locator(".network-button").click()
        page.get_by_label("Title of this network").fill(name)
        if finish:
            page.keyboard.press(finish)
        page.locator(".header h1").click()
        expect(page.locator(".network-button")).to_have_text(expected)
    assert state(page, "state/document", "m.history.value.past.length") == 2


def test_an_answer_typed_without_enter_stays_with_its_network_and_is_marked_only_when_left(page):
    visit(page, "mazur", tab="check")
    loss = box(page, ":loss:")
    loss.locator("input").press_sequentially("0.298")
    settle(page)
    assert loss.get_attribute("data-verdict") is None
    page.evaluate("location.hash = 'example=xor&tab=check'")
    expect(page.locator(".network-button")).to_have_text("XOR")
    expect(loss.locator("input")).to_have_value("")
    page.go_back()
    expect(loss).to_have_attribute("data-verdict", "right")
    assert state(page, "state/worksheet", "m.hiding.value")
    loss.locator("input").press_sequentially("4")
    typed = loss.locator("input").input_value()
    page.reload()
    expect(loss.locator("input")).to_have_value(typed)


def test_answers_follow_the_same_network_but_not_one_of_the_same_name_and_shape(page):
    def reopen(network):
        state(page, "state/document", f"m.open({json.dumps(network)})")
        settle(page)
        return box(page, ":loss:").locator("input")

    visit(page, "mazur", tab="check")
    fill(page, ":loss:", "0.298")
    expect(reopen(example("mazur") | {"inputs": [[1, 2]]})).to_have_value("")
    expect(reopen(example("mazur"))).to_have_value("0.298")


def test_a_run_outlives_a_tab_that_is_closed_without_a_word(page):
    visit(page, "learn_circles", tab="train")
    for step in (1, 2, 3):
        take(page, "1 step", step)
    stored(page)
    trained = document(page)
    other = another_tab(page, "/#tab=train")
    recent(other).locator(".item").click()
    expect(figure(other, "step")).to_have_text("3")
    assert document(other) == trained
    for tab in (page, other):
        take(tab, "1 step", 4)
    assert document(other) == document(page)


def test_recent_lists_what_was_worked_on_and_removes_it(page):
    visit(page, "mazur")
    paste_link(page, "xor")
    set_weight(page, "7")
    stored(page)
    page.reload()
    settle(page)
    set_weight(page, "8")
    stored(page)
    other = another_tab(page)
    page.close()
    entries = recent(other)
    expect(entries.locator(".name")).to_have_text(["XOR"])
    entries.locator(".item").click()
    expect(other.locator(".network-button")).to_have_text("XOR")
    assert weight(other) == 8

    recent(other).get_by_role("button", name="Remove XOR").click()
    expect(entries).to_have_count(0)
    assert document(other) == example("lecture")
    assert "XOR" not in [summary["title"] for _, summary in other.evaluate(TABLE, "summaries")]
    other.locator(".notice").get_by_role("button", name="Undo").click()
    recent(other).locator(".item").click()
    expect(other.locator(".network-button")).to_have_text("XOR")
    assert weight(other) == 8


def test_two_tabs_on_one_work_each_keep_their_own(page):
    visit(page, BIG)
    type_weight(page, "1\n")
    stored(page)
    other = another_tab(page, page.url)
    for tab, text in ((other, "2\n"), (page, "3\n")):
        type_weight(tab, text)
        stored(tab)
    for tab, expected in ((other, 2), (page, 3)):
        tab.reload()
        settle(tab)
        assert weight(tab) == expected
    expect(recent(page)).to_have_count(2)


def test_a_work_that_another_tab_removed_is_stored_whole_at_its_next_edit(page):
    visit(page, BIG)
    type_weight(page, "1\n")
    stored(page)
    other = another_tab(page)
    recent(other).get_by_role("button", name="Remove Big").click()
    expect(other.locator(".notice")).to_contain_text("Removed")
    page.keyboard.type("2\n")
    stored(page)
    assert document(another_tab(page, page.url)) == document(page)


def test_an_address_shows_its_own_numbers_after_the_work_has_gone_on(page):
    visit(page)
    set_weight(page, "7")
    stored(page)
    page.reload()
    settle(page)
    set_weight(page, "8")
    stored(page)
    address = page.url
    set_weight(page, "9")
    stored(page)
    assert weight(another_tab(page, address)) == 8
    assert "work=" not in state(page, "state/address-bar", "m.makeLink()")


def test_a_refused_store_is_announced_at_the_first_edit_and_offers_the_file(page):
    page.add_init_script(REFUSE)
    visit(page)
    expect(page.locator(".banner.unsaved")).to_have_count(0)
    set_weight(page, "7")
    expect(page.locator(".banner.unsaved")).to_contain_text("does not let the page store")
    with page.expect_download() as download:
        page.locator(".banner.unsaved").get_by_role("button", name="Save as JSON").click()
    assert json.loads(Path(download.value.path()).read_text()) == document(page)
    page.reload()
    settle(page)
    assert weight(page) == 7


def test_a_reload_keeps_an_edit_whose_write_the_browser_dropped(page):
    visit(page, BIG)
    type_weight(page, "1\n")
    stored(page)
    page.evaluate("IDBDatabase.prototype.transaction = () => { throw new DOMException('', 'AbortError'); }; 0")
    page.keyboard.type("2")
    page.reload()
    settle(page)
    assert weight(page) == 2
    expect(recent(page)).to_have_count(1)


def test_a_slow_reload_keeps_an_edit_that_the_address_does_not_have_yet(page, server):
    def answer_late(route):
        page.wait_for_timeout(600)
        route.continue_()

    visit(page)
    stored(page)
    page.route(server, answer_late)
    mark(page, "0:W:0,0").click()
    page.keyboard.type("77")
    page.reload()
    settle(page)
    assert weight(page) == 77


def test_a_full_store_is_announced_until_there_is_room(page, server):
    tools = page.context.new_cdp_session(page)
    tools.send("Storage.overrideQuotaForOrigin", {"origin": server.rstrip("/"), "quotaSize": 20_000})
    visit(page, BIG)
    type_weight(page, "1\n")
    expect(page.locator(".banner.unsaved")).to_contain_text("storage is full")
    tools.send("Storage.overrideQuotaForOrigin", {"origin": server.rstrip("/")})
    page.keyboard.type("2\n")
    expect(page.locator(".banner.unsaved")).to_have_count(0)
    stored(page)
    assert document(another_tab(page, page.url)) == document(page)


def test_copies_that_are_not_listed_are_bounded_and_listed_ones_stay(page):
    visit(page)
    set_weight(page, "7")
    page.evaluate("""async () => {
      const [{ open, network }, { recent }] = await Promise.all(
        ["document", "saving"].map((name) => backpathModule(`state/${name}`)));
      for (let at = 0; at < 100; at++) open({ ...network.value, title: `Seen ${at}` }, false);
      await recent();
    }""")
    stored(page)
    state(page, "state/store", "m.dropSpares([])")
    kept = [summary["listed"] for _, summary in page.evaluate(TABLE, "summaries")]
    assert (kept.count(True), kept.count(False)) == (1, 60)


def test_a_document_without_layers_and_a_draft_come_back_as_they_were_stored(page):
    visit(page)
    rows = [[row + column / 7 for column in range(90)] for row in range(90)]
    graph = {"equations": "f = sum(W @ x)", "values": {"W": rows, "x": rows[0], "k": 2}}
    sparse = [[None, [1, 0]]] * 40
    contents = {"documents": {"past": [], "present": graph, "future": []}, "pieces": {"draft": "f = (", "t": sparse}}
    found = page.evaluate(
        """async (contents) => {
          const { Copy, read } = await backpathModule("state/store");
          await new Copy("graph.1").write(contents, { saved: Date.now(), listed: false });
          return (await read("graph.1")).contents;
        }""",
        contents,
    )
    assert found == contents


def test_a_link_copied_during_a_lesson_has_the_senders_numbers_and_step(page, new_page):
    visit(page, lesson="backpropagation,2")
    expect(page.locator(".lesson .label")).to_contain_text("2 /")
    state(page, "state/playback", "m.seek(null)")
    set_weight(page, "7")
    other = new_page()
    other.goto(state(page, "state/address-bar", "m.makeLink()"))
    expect(other.locator(".lesson .label")).to_contain_text("2 /")
    settle(other)
    assert document(other) == document(page)
    assert weight(other) == 7
    expect(mark(other, "0:W:0,0")).to_contain_class("selected")


def test_a_lesson_keeps_a_half_typed_prediction_and_gives_back_the_work_before_it(page):
    visit(page, "mazur", tab="check")
    fill(page, ":loss:", "0.298")
    state(page, "state/lesson", "m.startLesson('backpropagation')")
    page.locator(".lesson input").press_sequentially("1.5")
    page.reload()
    expect(page.locator(".lesson input")).to_have_value("1.5")
    button(page, "Leave, and go back to my network").click()
    expect(box(page, ":loss:")).to_have_attribute("data-verdict", "right")
