"""Homework on the page: set, done, handed in and marked."""

import csv
import json
import re
from base64 import b64encode
from pathlib import Path

from browser.driving import mark, settle, state, visit
from browser.test_accessibility import AXE
from classroom import NETWORK, VARY, handed_in, set_homework, worked
from playwright.sync_api import expect
from test_marking import zipped

import backpath

FROZEN = Path(__file__).parent.parent / "frozen"
RELEASED = json.loads((FROZEN / "homework_1_numbers.json").read_bytes())
CLIPBOARD = ["clipboard-read", "clipboard-write"]


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def saved(page, name):
    with page.expect_download() as coming:
        press(page, name)
    return coming.value.path().read_bytes()


def copied(page, name):
    page.evaluate("navigator.clipboard.writeText('')")
    press(page, name)
    page.locator(".notice", has_text="Copied").wait_for()
    return page.evaluate("navigator.clipboard.readText()")


def drop(page, files):
    contents = {name: json.dumps(given).encode() if isinstance(given, dict) else given for name, given in files.items()}
    page.evaluate(
        """(files) => {
          const dataTransfer = new DataTransfer();
          for (const [name, text] of files)
            dataTransfer.items.add(new File([Uint8Array.from(atob(text), (c) => c.charCodeAt(0))], name));
          document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
        }""",
        [[name, b64encode(content).decode()] for name, content in contents.items()],
    )
    settle(page)


def start_as(page, name):
    page.get_by_label("Your name or student id").fill(name)
    page.keyboard.press("Enter")
    settle(page)
    expect(page.locator(".who b")).to_have_text(name)


def violations(page):
    page.evaluate(AXE.read_text("utf-8"))
    return page.evaluate("axe.run().then((found) => found.violations.map(({ id, nodes }) => [id, nodes[0].target]))")


def texts(page):
    return page.locator(".box input").evaluate_all("(boxes) => boxes.map((box) => box.value)")


def test_a_lecturer_sets_homework(new_page, problems):
    page = new_page(permissions=CLIPBOARD)
    visit(page, NETWORK, tab="check", notation="nielsen")
    press(page, "Homework")
    press(page, "Set homework on this network")
    page.locator('[data-phase="weights"]').get_by_role("button", name="Ask all").click()
    page.locator('.pick[data-key="0:b:1:grad"]').click()
    page.locator('[data-tab="trace"]').click()
    mark(page, "1:a:0,0").click()
    page.get_by_label("Title").fill("Week 2")
    page.get_by_label("A few words").fill("<b>By hand</b>")
    page.get_by_label("Allow hints").uncheck()
    page.get_by_label("Vary W, layer 1").check()
    highest = page.get_by_label("Highest W, layer 1")
    highest.fill("-5")
    highest.press("Enter")
    settle(page)
    expect(page.locator(".set-panel .caution.bad")).to_contain_text("from a lower number to a higher")
    highest.fill("1,5")

    page.reload()
    settle(page)
    expect(page.locator(".set-panel")).to_contain_text("Numbers asked: 9")
    expect(highest).to_have_value("1.5")
    assignment = json.loads(saved(page, "Save file"))
    assert [assignment[key] for key in ("title", "hints", "digits", "notation")] == ["Week 2", False, 3, "nielsen"]
    assert assignment["vary"] == [{"layer": 0, "name": "W", "low": -0.9, "high": 1.5, "step": 0.1}]
    assert [address["name"] for address in assignment["ask"]] == [*"aWWbWWWWb"]
    link = copied(page, "Copy its link")
    assert backpath.dump(backpath.variant(link, "Ada")) == backpath.dump(backpath.variant(assignment, "Ada"))

    press(page, "Try it")
    settle(page)
    expect(page.locator(".task")).to_have_text("<b>By hand</b>")
    start_as(page, "Ada")
    expect(page.locator(".box")).to_have_count(9)
    expect(page.locator(".help")).to_have_count(0)
    press(page, "Close")
    expect(page.get_by_label("Title")).to_have_value("Week 2")
    problems[:] = [problem for problem in problems if "422" not in problem]


def test_a_student_does_it_and_hands_in(new_page):
    page, name = new_page(permissions=CLIPBOARD), "Zoë 张"
    link = "/#" + RELEASED["assignment_link"].partition("#")[2]
    answers = [f"{number:#.3g}" for number in worked(RELEASED["numbers"][name])]
    page.goto(link)
    start_as(page, "ZOË张")
    page.locator(".box input").last.click()
    press(page, "Hint")
    settle(page)
    expect(page.locator(".help .rule")).to_be_visible()
    expect(page.locator(".locator .mark.computed").first).to_have_text("?")
    shown = page.locator("#page").text_content().replace("−", "-")
    assert [answer for answer in answers if answer.lstrip("-") in shown] == []
    page.locator(".box input").first.click()
    for answer in ["one half", *answers[1:5]]:
        page.keyboard.type(answer)
        page.keyboard.press("Enter")
    expect(page.locator(".said")).to_contain_text("one half")
    page.locator(".box input").first.fill("0.25")
    page.keyboard.press("Enter")
    expect(page.locator(".hand-in")).to_contain_text("1 answer has fewer than 3")
    page.locator(".box input").first.fill(answers[0])

    page.reload()
    settle(page)
    expect(page).to_have_url(re.compile(r"#homework=[\w-]+&work=[\w.]+$"))
    expect(page.locator(".hand-in")).to_contain_text("5 of 8 answered")
    state(page, "state/saving", "m.recent()")
    later = page.context.new_page()
    later.goto(link)
    settle(later)
    expect(later.locator(".hand-in")).to_contain_text("5 of 8 answered")
    later.close()

    press(page, "Change")
    start_as(page, "s1024")
    expect(page.locator(".hand-in")).to_contain_text("0 of 8 answered")
    press(page, "Change")
    start_as(page, name)
    expect(page.locator(".hand-in")).to_contain_text("5 of 8 answered")

    page.context.set_offline(True)
    for hand_in in (json.loads(saved(page, "Hand in")), copied(page, "Copy as a link")):
        (marked,) = backpath.mark(FROZEN / "assignment_1.json", hand_in).students
        assert (marked.student, marked.score) == (name, 5)
    page.context.set_offline(False)

    hand_in = json.loads((FROZEN / "hand_in_1.json").read_bytes())
    drop(page, {"mine.json": hand_in})
    page.locator(".notice", has_text="filled in from the hand-in").wait_for()
    assert texts(page) == [answer["value"] for answer in hand_in["answers"]]
    press(page, "Undo")
    expect(page.locator(".hand-in")).to_contain_text("5 of 8 answered")

    page.locator(".box input").last.click()
    drop(page, {"next.json": RELEASED["csc413_attention"]["assignment"]})
    start_as(page, name)
    expect(page.locator(".hand-in")).to_contain_text("0 of 6 answered")


def test_a_saved_assignment_is_edited_and_says_when_it_becomes_another(page, tmp_path):
    row = {"layer": 0, "name": "W", "index": [1], "low": 1, "high": 2}
    assignment = set_homework(vary=[row, *VARY[::-2]], notation="ng", digits=4, hints=False)
    (tmp_path / "old.json").write_text(json.dumps(assignment))
    visit(page, tab="check")
    press(page, "Homework")
    with page.expect_file_chooser() as chooser:
        press(page, "Edit an assignment…")
    chooser.value.set_files(tmp_path / "old.json")
    page.get_by_label("Title").fill("Next year")
    expect(page.locator(".set-panel")).to_contain_text("each student keeps their numbers")
    again = json.loads(saved(page, "Save file"))
    assert again | {"ask": assignment["ask"]} == assignment | {"title": "Next year"}
    assert backpath.mark(again, handed_in(assignment, "Ada")).students[0].score == 8
    page.get_by_label("Vary W[1], layer 1").uncheck()
    expect(page.locator(".set-panel")).to_contain_text("no longer the saved assignment")

    drop(page, {"old.json": assignment | {"notation": "nielsen"}, "Ada.json": handed_in(assignment, "Ada")})
    press(page, "Edit the assignment")
    expect(page.locator(".set-panel")).to_contain_text("each student keeps their numbers")
    assert json.loads(saved(page, "Save file"))["notation"] == "nielsen"


def test_the_next_student_at_a_browser_starts_with_an_empty_sheet(page):
    visit(page)
    drop(page, {"same for all.json": set_homework(vary=[])})
    start_as(page, "Ada")
    page.locator(".box input").first.fill("0.870")
    press(page, "Change")
    start_as(page, "Bo")
    page.locator(".notice", has_text="empty sheet").wait_for()
    assert texts(page) == [""] * 8
    press(page, "I only corrected my name")
    expect(page.locator(".box input").first).to_have_value("0.870")

    drop(page, {"another week.json": handed_in(set_homework(), "Bo")})
    expect(page.locator(".waiting")).to_contain_text("Bo")


def test_a_pile_is_marked(page):
    assignment = set_homework()
    hand_ins = {
        f"{name}.json": handed_in(assignment, name, slip) for name, slip in [("NaN", None), ("=Bo", "no_slope")]
    }
    hand_ins["NaN.json"]["answers"][7]["value"] = "Infinity"
    files = {"all.zip": zipped(hand_ins | {"mine.json": assignment | {"digits": 1}}), "scan.pdf": b"%PDF"}
    visit(page)
    drop(page, files | {"week2.json": assignment, "again.json": hand_ins["=Bo.json"]})
    page.locator(".students").wait_for()
    expect(page.locator(".students summary")).to_have_text(["=Bo7 / 8", "NaN7 / 8"])
    expect(page.locator(".gathering")).to_contain_text("week2.json · 8 numbers to 3 digits")
    expect(page.locator(".not-marked .kind")).to_have_text(["Unreadable", "Duplicate"])
    expect(page.locator(".slips li").first).to_contain_text("slope")
    page.locator(".students summary").first.click()
    expect(page.locator(".feedback tbody tr")).to_have_count(5)

    page.goto("/#" + RELEASED["hand_in_link"].partition("#")[2])
    page.locator(".students summary").nth(2).wait_for()
    page.get_by_label("A right step after").select_option("0.5")
    page.reload()
    settle(page)
    expect(page.locator(".students .score")).to_have_text(["5 / 8", "7 / 8", "5 / 8"])
    table = list(csv.DictReader(saved(page, "Save the gradebook (CSV)").decode("utf-8-sig").splitlines()))
    assert [(row["student"], row["score"]) for row in table] == [("'=Bo", "5"), ("NaN", "7"), ("Zoë 张", "5")]
    assert saved(page, "Save all feedback").startswith(b"PK")


def test_stored_homework_of_version_1_opens_and_axe_finds_nothing(page):
    visit(page, tab="check")
    shown = {"homework-draft": ".set-panel", "homework-answers": ".hand-in", "homework-pile": ".students"}
    words = ["Numbers asked: 2", "2 of 8 answered", "Zoë 张5 / 8"]
    stored = json.loads((FROZEN / "homework_1_stored.json").read_bytes())
    for (piece, place), text in zip(shown.items(), words, strict=True):
        network = stored["homework-answers"]["assignment"]["network"]
        state(
            page, "state/work", f"m.show(m.newWork({json.dumps(network)}, true, {json.dumps({piece: stored[piece]})}))"
        )
        settle(page)
        expect(page.locator(place)).to_contain_text(text)
        assert violations(page) == []


def test_answers_typed_in_two_tabs_come_back_together(page):
    link = "/#" + RELEASED["assignment_link"].partition("#")[2]
    page.goto(link)
    start_as(page, "Ada")
    page.locator(".box input").nth(0).fill("1")
    recent_count = "m.recent().then((entries) => entries.length)"
    state(page, "state/saving", recent_count)
    other = page.context.new_page()
    other.goto(link)
    other.locator(".box input").nth(1).fill("2")
    state(other, "state/saving", recent_count)
    page.locator(".box input").nth(2).fill("3")
    state(page, "state/saving", recent_count)
    later = page.context.new_page()
    later.goto(link)
    for at, text in enumerate("123"):
        expect(later.locator(".box input").nth(at)).to_have_value(text)


def test_no_given_matrix_is_cut_off(page):
    visit(page, {"layers": [{"W": [[-0.5] * 6] * 2}], "inputs": [1] * 6, "targets": [1, 0]}, tab="check")
    assert page.locator(".givens .katex").evaluate_all("(all) => Math.max(...all.map((one) => one.offsetWidth))") > 280
    assert page.locator(".givens").evaluate("(column) => column.scrollWidth - column.clientWidth") <= 1


def test_the_save_key_saves_the_assignment_that_is_being_set(page):
    visit(page, NETWORK, tab="check")
    press(page, "Homework")
    press(page, "Set homework on this network")
    page.locator('.pick[data-key="0:b:1:grad"]').click()
    settle(page)
    with page.expect_download() as coming:
        page.keyboard.press("Control+s")
    assert [of["name"] for of in json.loads(coming.value.path().read_bytes())["ask"]] == ["b"]
