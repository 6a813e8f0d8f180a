"""Work that a released version left in the browser opens whole."""

import json
from pathlib import Path

from browser.driving import document, visit
from browser.test_check_tab import box
from browser.test_store import recent, stored
from browser.test_train_tab import button, figure, take
from playwright.sync_api import expect

from backpath.examples import example

HERE = Path(__file__).parent


def thaw(path):
    """A frozen value, in which {"same as": path} stands for an object that occurs twice."""
    root = json.loads(path.read_text("utf-8"))

    def link(node):
        for key, entry in node.items() if isinstance(node, dict) else enumerate(node):
            if isinstance(entry, dict) and "same as" in entry:
                node[key] = root
                for step in entry["same as"]:
                    node[key] = node[key][step]
            elif isinstance(entry, dict | list):
                link(entry)

    link(root)
    return root


def return_to(page, entry):
    stored(page)
    page.evaluate("(entry) => { history.pushState(entry, ''); history.pushState(null, ''); history.back(); }", entry)


def check_frozen_work(page):
    """Both samples hold Mazur's network with an answer, and after it three updates on the circles."""
    expect(figure(page, "step")).to_have_text("3")
    start = example("learn_circles")
    assert document(page)["inputs"] == start["inputs"]
    take(page, "1 step", 4)
    for _ in range(4):
        button(page, "Undo").click()
    assert document(page)["layers"] == start["layers"]
    button(page, "Undo").click()
    page.locator('[data-tab="check"]').click()
    expect(box(page, ":loss:").locator("input")).to_have_value("0.298")
    expect(box(page, ":loss:")).to_have_attribute("data-verdict", "right")


def test_answers_and_a_run_in_a_history_entry_of_format_1_open_whole_and_move_to_the_store(page):
    visit(page)
    entry = thaw(HERE / "format-1" / "history-entry-with-work.json")
    return_to(page, entry)
    expect(figure(page, "step")).to_have_text("3")
    stored(page)
    page.reload()
    check_frozen_work(page)


def test_a_store_of_version_1_opens_whole(page):
    sample = thaw(HERE / "store-1.json")
    page.route(
        "**/blank", lambda route: route.fulfill(body='<link rel="icon" href="data:,">', content_type="text/html")
    )
    page.goto("/blank")
    page.evaluate(
        """(tables) => new Promise((done) => {
          const request = indexedDB.open("backpath", 1);
          request.onupgradeneeded = () => {
            for (const [name, rows] of Object.entries(tables)) {
              const inline = name === "summaries";
              const table = request.result.createObjectStore(name, inline ? { keyPath: "key" } : {});
              for (const [key, value] of rows) table.put(value, inline ? undefined : key);
            }
          };
          request.onsuccess = () => done(request.result.close());
        })""",
        sample["tables"],
    )
    visit(page)
    expect(recent(page)).to_contain_text(["trained", "answers: 1"])
    page.keyboard.press("Escape")
    return_to(page, sample["entry"])
    check_frozen_work(page)
