"""The manual's examples run and print what it says, its links lead somewhere, and its buttons are the page's."""

import json
import re
import shlex
from urllib.parse import parse_qsl, urlsplit

import pytest

import backpath
from backpath import examples, manual
from backpath.course import check_lesson, lessons
from backpath.messages import strings

PAGES = manual.sources() | {
    "README": manual.DOCS.parent / "README.md",
    "CHANGELOG": manual.DOCS.parent / "CHANGELOG.md",
}
TEXTS = {name: path.read_text("utf-8") for name, path in PAGES.items()}
OWN_PAGE = "http://127.0.0.1:8000/"


def blocks(name, kind):
    return re.findall(rf"^```{kind}\n(.*?)^```", TEXTS[name], re.DOTALL | re.MULTILINE)


def prose(name):
    return re.sub(r"^```.*?^```|`[^`\n]+`", "", TEXTS[name], flags=re.DOTALL | re.MULTILINE)


def with_python():
    for name in PAGES:
        if code := "".join(blocks(name, "python")):
            yield pytest.param(code, id=name, marks=[pytest.mark.torch] * ("import torch" in code))


@pytest.mark.parametrize("code", list(with_python()))
def test_a_pages_python_runs_and_prints_what_its_comments_say(code, capsys, monkeypatch, tmp_path):
    from backpath.notebook.widget import Widget

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(backpath, "show", Widget)
    exec(code, {})
    printed = capsys.readouterr().out.splitlines()
    stated = re.findall(r"^print\(.*\)  # (.*)$", code, re.MULTILINE)
    assert [line for line in stated if line not in printed] == [], printed


@pytest.mark.parametrize("name", ["document", "teaching"])
def test_documents_have_right_gradients_and_lessons_open(name):
    found = [json.loads(block) for block in blocks(name, "json")]
    assert found
    for given in found:
        if "steps" in given:
            check_lesson(given, examples.names())
        else:
            assert backpath.gradcheck(backpath.load(given)).ok


def test_the_curl_example_is_answered(api):
    _, address, _, body = shlex.split(*blocks("api", "sh"))
    assert api.post(urlsplit(address).path, content=body).json()["loss"] == 6


def leads_somewhere(address, page):
    file, _, anchor = address.partition("#")
    if file == OWN_PAGE:
        fields = dict(parse_qsl(anchor))
        return fields.get("example") in examples.NAMES or fields.get("lesson") in lessons()
    if file.startswith("https://"):
        return True
    target = page.parent / file if file else page
    headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE) if anchor and target.exists() else []
    return target.exists() and (not anchor or anchor in map(manual.anchor_of, headings))


def test_every_link_leads_somewhere():
    links = [(name, address) for name in PAGES for address in re.findall(r"\]\(([^)\s]+)\)", prose(name))]
    assert len(links) > 100
    assert [(name, address) for name, address in links if not leads_somewhere(address, PAGES[name])] == []


@pytest.mark.parametrize("name", ["tour", "tour.zh", "guide", "teaching", "python"])
def test_what_is_in_bold_is_on_the_page(name):
    words = strings(name.partition(".")[2] or "en").values()
    labels = {re.sub(r"\s*(…|[(（,].*)$", "", text) for text in words}
    assert set(re.findall(r"\*\*(.+?)\*\*", " ".join(prose(name).split()))) - labels == set()


def test_the_chinese_tour_opens_what_the_english_one_does():
    english, chinese = (re.findall(rf"\(({OWN_PAGE}.*?)\)", TEXTS[name]) for name in ("tour", "tour.zh"))
    assert english == chinese != []


def test_help_gets_pages_that_need_no_other_file(api):
    for name in manual.sources():
        page = api.get(f"/api/manual/{name}").json()
        assert f">{page['titles'][name]}</h1>" in page["html"]
        assert page["html"].count("<img") == page["html"].count('<img src="data:image/') == prose(name).count("![")
    assert api.get("/api/manual/README").status_code == 404
