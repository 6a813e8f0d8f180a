"""A lecturer's folder of networks and lessons, and where the static site may be written."""

import json
import re
import sys

import httpx
import pytest
from browser.hosting import COURSE, write_course
from running import running

from backpath import InputError, course
from backpath.cli import main
from backpath.site.build import build

NETWORK = COURSE["Week 2.json"]


def lesson(network):
    return {"title": "A lesson", "steps": [{"title": "One", "text": "Look.", "network": network}]}


def test_every_worker_of_a_server_has_the_course(tmp_path):
    more = {"week 10.json": json.dumps(NETWORK).encode("utf-16"), "Xor.JSON": NETWORK, "._Week 2.json": b"\0\5"}
    options = ["--course", write_course(tmp_path, COURSE | more), "--port", "0", "--workers", "2", "--no-open"]
    with (
        running(sys.executable, "-m", "backpath", *options) as address,
        httpx.Client(base_url=address, timeout=60) as client,
    ):
        listed = client.get("api/examples").json()
        own = [entry["name"] for entry in listed if entry["group"] == "course"]
        assert own == ["course.week-2", "course.week-10", "course.xor", "course.第十周"]
        assert client.get("api/examples/course.第十周").json()["values"] == {"x": 3}
        assert client.get("api/examples/course.xor").json()["title"] == "Xor"
        assert len(client.get("api/examples/xor").json()["inputs"]) == 4
        assert client.get("api/lessons/course.chain").json() == COURSE["lessons/chain.json"]
        assert "Did you mean “course.chain”?" in client.get("api/lessons/course.chian").text
        assert "Our chain rule" in client.get("").text


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({}, "is not a folder with .json files"),
        ({"a.json": b"{]"}, "a.json: This is not valid JSON: line 1, column 2"),
        ({"a.json": []}, "a.json: "),
        ({"a.json": NETWORK | {"inputs": [1, 2]}}, "a.json: Layer 1: W has 1 column"),
        ({"A b.json": NETWORK, "more/a-b.json": NETWORK}, "would both have the link “course.a-b”"),
        ({"a.json": {"steps": []}}, "a.json: A lesson needs"),
        ({"a.json": lesson(None)}, "a.json: Step 1: “network” is missing"),
        ({"a.json": lesson("b"), "b.json": NETWORK}, "Step 1: There is no network “b”. Did you mean “course.b”?"),
        ({"a.json": lesson({"layers": []})}, "a.json: Step 1: "),
    ],
)
def test_a_fault_stops_the_start_and_names_its_file(tmp_path, files, words):
    with pytest.raises(SystemExit, match=re.escape(words)):
        main(["--course", str(write_course(tmp_path, files)), "--no-open"])
    assert not course.course().paths


def test_a_build_replaces_nothing_that_is_not_a_build(tmp_path):
    (tmp_path / "index.html").write_text("My home page")
    with pytest.raises(InputError, match="not from an earlier build"):
        build(tmp_path, tmp_path, tmp_path)
    assert (tmp_path / "index.html").read_text() == "My home page"
