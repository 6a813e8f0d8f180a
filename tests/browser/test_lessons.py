"""Every lesson, played to the end in both languages."""

import json
import re
from importlib.resources import files
from itertools import cycle

import pytest
from browser.driving import document, mark, read, settle, state, visit
from playwright.sync_api import expect

import backpath
from backpath.course import shipped_lessons

LESSONS = {path.name[:-5]: json.loads(path.read_bytes()) for path in (files("backpath.static") / "lessons").iterdir()}


def finish_playback(page):
    """A graph starts to play only when its picture has come."""
    settle(page)
    state(page, "state/playback", "m.playing.value && m.seek(m.goal.value)")
    settle(page)


def address_of(key):
    layer, name, index, *rest = key.split(":")
    address = {"name": name, "index": json.loads(f"[{index}]"), "grad": "grad" in rest}
    return (
        address | ({"layer": int(layer)} if layer else {}) | ({"term": json.loads(f"[{rest[1]}]")} if rest[1:] else {})
    )


def test_every_step_of_every_lesson_can_be_shown_in_both_languages(page):
    visit(page)
    for lesson in LESSONS.values():
        state(page, "state/lesson-check", f"void (await m.checkLesson({json.dumps(lesson)}))")


@pytest.mark.parametrize(("name", "locale"), list(zip(sorted(LESSONS), cycle(["en-GB", "zh-CN"]))))
def test_a_lesson_plays_to_its_end_and_gives_the_network_back(new_page, name, locale):
    language = locale[:2]
    page = new_page(locale=locale)
    visit(page, "mazur")
    own = document(page)
    page.get_by_role("button", name={"en": "Lessons", "zh": "课程"}[language], exact=True).click()
    page.locator(".menu .item").nth(list(shipped_lessons()).index(name)).click()
    for step in LESSONS[name]["steps"]:
        expect(page.locator(".lesson h2")).to_have_text(step["title"][language])
        finish_playback(page)
        network = backpath.load(document(page))
        if ask := step.get("ask"):
            expect(page.locator(".lesson .answer")).to_have_count(0)
            if "number" in ask:
                address = address_of(ask["number"])
                assert state(page, "state/playback", f"m.isHidden({json.dumps(address)})")
                page.fill(".lesson input", f"{backpath.explain(network, of=address).value:.2g}")
                page.keyboard.press("Enter")
            else:
                page.locator(".lesson .choices button").nth(ask["right"] - 1).click()
            expect(page.locator(".lesson .right")).to_have_count(1)
            expect(page.locator(".lesson .wrong")).to_have_count(0)
            finish_playback(page)
        expect(page.locator(".lesson .katex-error")).to_have_count(0)
        expect(page.locator(".lesson .outdated")).to_have_count(0)
        for number in page.locator(".lesson .live").all():
            key, shown = number.get_attribute("data-address"), read(number)
            if key:
                assert shown == pytest.approx(backpath.explain(network, of=address_of(key)).value, rel=5e-3)
        page.locator(".lesson .next").click()
    expect(page.locator(".lesson")).to_have_count(0)
    assert document(page) == own


@pytest.mark.parametrize("name", LESSONS)
def test_both_languages_show_the_same_numbers(name):
    for step in LESSONS[name]["steps"]:
        ask = step.get("ask", {})
        for words in (
            step["title"],
            step["text"],
            *(ask[key] for key in ("question", "answer") if ask),
            *ask.get("choices", []),
        ):
            english, chinese = (sorted(re.findall(r"\{\{.*?\}\}", words[language])) for language in ("en", "zh"))
            assert english == chinese


def test_the_text_follows_an_edit_and_a_reload_keeps_the_lesson_and_the_own_network(page):
    visit(page, "xor")
    own = document(page)
    page.get_by_role("button", name="Lessons").click()
    page.locator(".menu").get_by_role("button", name="Backpropagation", exact=True).click()
    page.fill(".lesson input", "3")
    page.keyboard.press("Enter")
    expect(page.locator(".lesson .verdict")).to_have_text("3: not quite.")
    finish_playback(page)
    mark(page, "0:b:0").click()
    page.keyboard.type("0\n")
    expect(page.locator('.lesson .answer [data-address="0:z:0,0"]')).to_have_text("3")
    expect(page.locator(".lesson .verdict")).to_have_text("3: not quite, it was 4 before your edit.")
    page.reload()
    expect(page.locator(".lesson .verdict")).to_have_text("3: not quite, it was 4 before your edit.")
    expect(page.locator('.lesson .answer [data-address="0:z:0,0"]')).to_have_text("3")
    page.get_by_role("button", name="Leave, and go back to my network").click()
    assert document(page) == own
    expect(page.locator(".lesson-offer")).to_have_count(0)


def test_a_lecturers_own_file_runs_as_text_and_a_broken_one_is_named(page, tmp_path):
    def open_lesson(lesson):
        (tmp_path / "mine.json").write_text(json.dumps(lesson))
        page.get_by_role("button", name="Lessons").click()
        with page.expect_file_chooser() as chooser:
            page.get_by_role("button", name="Open a lesson file…").click()
        chooser.value.set_files(tmp_path / "mine.json")

    visit(page)
    step = {"title": "<img src=x>", "text": "The loss is {{:loss:}}.", "network": "mazur"}
    open_lesson({"title": "Mine", "steps": [step, {"title": "Two", "text": "x", "play": "sideways"}]})
    expect(page.locator(".notice")).to_contain_text("Step 2: “play”")
    open_lesson({"title": "Mine", "steps": [step]})
    expect(page.locator(".lesson h2")).to_have_text("<img src=x>")
    expect(page.locator(".lesson-body > p")).to_have_text("The loss is 0.298.")


def edit_number(page, key, value):
    state(page, "state/document", f"m.editNumber({json.dumps(address_of(key))}, {value})")
    settle(page)


@pytest.mark.parametrize(
    ("place", "harmless", "harmful"),
    [
        ("backpropagation,6", ("2:b:0", 1), ("0:b:0", -3)),
        ("bptt,6", ("0:W:0,0", 0.5), ("0:W:0,0", -1)),
        ("bptt,7", None, ("0:W:0,0", 0.5)),
        ("bptt,8", ("0:W:0,0", 0.5), (":inputs:0,6,0", 1)),
    ],
)
def test_words_that_an_edit_makes_untrue_offer_their_numbers_back(page, place, harmless, harmful):
    visit(page, lesson=place)
    expect(page.locator(".lesson")).to_be_visible()
    stock = document(page)
    if harmless:
        edit_number(page, *harmless)
        expect(page.locator(".lesson .outdated")).to_have_count(0)
    edit_number(page, *harmful)
    page.get_by_role("button", name="Restore the numbers").click()
    expect(page.locator(".lesson .outdated")).to_have_count(0)
    assert document(page) == stock


def test_another_network_takes_the_words_away_until_the_lessons_own_is_back(page):
    visit(page, lesson="backpropagation,3")
    expect(page.locator(".lesson .live")).to_have_count(3)
    state(page, "state/document", "m.open(await m.fetchExample('vanishing'))")
    expect(page.locator(".lesson .live")).to_have_count(0)
    page.get_by_role("button", name="Bring it back").click()
    expect(page.locator(".lesson .live")).to_have_count(3)


def drop(page, lesson):
    page.evaluate(
        """(text) => {
          const dataTransfer = new DataTransfer();
          dataTransfer.items.add(new File([text], "mine.json"));
          document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
        }""",
        json.dumps(lesson),
    )


def test_a_dropped_lesson_is_tried_whole_and_has_tex_in_titles_and_choices(page, problems):
    visit(page)
    ask = {"question": "Which?", "choices": ["$w^2$", "{{:loss:}}"], "right": 1, "answer": "That."}
    first = {"title": "About $z$", "text": "x", "network": "mazur", "ask": ask}
    for fault, said in [
        ({"text": "{{7:z:0,0}}"}, "7:z:0,0"),
        ({"text": "{{slope 0:W:0,0}}"}, "slope 0:W:0,0"),
        ({"title": {"en": "x", "zh": "$\\frac{1$"}}, "TeX"),
        ({"play": "backward 3"}, "backward 3"),
        ({"view": "select=0:W:5,5"}, "0:W:5,5"),
        ({"holds": ["z is small"]}, "holds"),
        ({"network": "nowhere"}, "nowhere"),
        ({"network": {"layers": []}}, "layers"),
    ]:
        drop(page, {"title": "Mine", "steps": [first, {"title": "Two", "text": "x"} | fault]})
        expect(page.locator(".notice")).to_contain_text(re.compile(f"Step 2: .*{said}"))
        expect(page.locator(".lesson")).to_have_count(0)
    problems[:] = [problem for problem in problems if "Failed to load resource" not in problem]
    drop(page, {"title": "On $C$", "steps": [first]})
    expect(page.locator(".lesson .katex")).to_have_count(3)
    expect(page.locator(".lesson .choices button").last).to_have_text("0.298")
    expect(page.locator(".lesson")).not_to_contain_text("$")


@pytest.mark.parametrize("name", LESSONS)
def test_a_shipped_lesson_passes_the_check_of_a_file(page, name):
    visit(page)
    drop(page, LESSONS[name])
    expect(page.locator(".lesson h2")).to_have_text(LESSONS[name]["steps"][0]["title"]["en"])


def test_no_chinese_line_begins_with_a_closing_mark(new_page):
    page = new_page(locale="zh-CN")
    visit(page, lesson="backpropagation,5")
    expect(page.locator(".lesson .live").last).not_to_have_text("…")
    faults = page.locator(".lesson-body > p").evaluate(
        """(p) => {
          const found = [];
          for (let width = 180; width < 400; width += 2) {
            p.style.width = `${width}px`;
            if (p.scrollWidth > width + 20) found.push([width, "too wide"]);
            const texts = document.createTreeWalker(p, NodeFilter.SHOW_TEXT);
            while (texts.nextNode()) {
              for (const { index } of texts.currentNode.data.matchAll(/[。，：]/g)) {
                const range = new Range();
                range.setStart(texts.currentNode, index);
                range.setEnd(texts.currentNode, index + 1);
                if (range.getBoundingClientRect().x - p.getBoundingClientRect().x < 2) found.push([width, index]);
              }
            }
          }
          return found;
        }"""
    )
    assert faults == []


def test_an_answer_has_its_number_while_playback_is_on_the_way_to_it(page):
    visit(page, lesson="convolution,2")
    page.fill("[name=guess]", "2")
    page.keyboard.press("Enter")
    expect(page.locator(".side-inspector")).to_contain_text("This entry of K is used 9 times")
    state(page, "state/playback", "m.seek(m.timeline.value.seeded + 3)")
    expect(page.locator('.graph-figure [data-address="0:K:0,0:grad"]')).to_have_text("?")
    expect(page.locator(".lesson .answer .live")).to_have_text("2")


@pytest.mark.parametrize("name", ["graphs", "convolution"])
def test_a_phone_shows_a_lessons_words_with_its_graph(new_page, name):
    page = new_page(viewport={"width": 390, "height": 800})
    visit(page, lesson=name)
    words, bar = (page.locator(part).first.bounding_box() for part in (".lesson-body > p", ".transport"))
    assert words["y"] + words["height"] <= bar["y"]
