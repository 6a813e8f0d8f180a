"""Homework on the static site, where Python is 32-bit and runs in the browser."""

import json

import pytest
from browser.test_homework import FROZEN, RELEASED, drop, start_as
from browser.test_site import host, page, send, server, visit  # noqa: F401  Three are fixtures.
from test_marking import zipped

import backpath

pytestmark = pytest.mark.xdist_group("site")


def test_the_site_draws_the_same_numbers_and_marks_a_zip(page):  # noqa: F811
    visit(page, "#" + RELEASED["assignment_link"].partition("#")[2])
    start_as(page, "Zoë 张")
    for assignment in (case["assignment"] for case in RELEASED.values() if isinstance(case, dict) and "losses" in case):
        body = json.dumps({"assignment": assignment, "student": "ＺＯË张"}).encode()
        task = json.loads(send(page, "api/homework/task", body)["text"])
        assert task["network"] == backpath.dump(backpath.variant(assignment, "Zoë 张"))
    for name, exercise in json.loads((FROZEN / "exercises.json").read_bytes()).items():
        assert json.loads(send(page, "api/exercise?kind={}&seed={}".format(*name.split()))["text"]) == exercise
    drop(page, {"all.zip": zipped({"zoe.json": (FROZEN / "hand_in_1.json").read_bytes(), "scan.pdf": "%PDF"})})
    assert page.locator(".students summary").text_content() == "Zoë 张7 / 8"
