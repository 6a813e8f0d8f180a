"""The HTTP layer: the trace call, encoding, errors, and the files of the page."""

import asyncio
import json
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest
from networks import random_network

import backpath
from backpath import examples
from backpath.document.encoding import encode
from backpath.document.limits import LIMITS
from backpath.page.files import PACKAGES
from backpath.shipped import STATIC
from backpath.web.server import app

LECTURE = examples.example("lecture")
POSTS = {path: item["post"] for path, item in app.openapi()["paths"].items() if "post" in item}


def strict_json(content):
    return json.loads(content, parse_constant=lambda name: pytest.fail(f"{name} is not JSON"))


@pytest.mark.parametrize("seed", range(10))
def test_the_answer_is_the_python_trace(api, seed):
    document = random_network(seed)
    answer, traced = api.post("/api/trace", document).json(), backpath.trace(backpath.load(document))
    assert answer == {
        "loss": traced.loss,
        "losses": traced.losses.tolist(),
        "input_grads": traced.input_grads.tolist(),
        "layers": [
            {side: {name: a.tolist() for name, a in getattr(layer, side).items()} for side in ("values", "grads")}
            for layer in traced.layers
        ],
        "warnings": [],
    }


def test_without_targets_there_is_no_loss(api):
    answer = api.post("/api/trace", {"layers": [{"W": [[2]]}], "inputs": [3]}).json()
    assert answer["loss"] is answer["losses"] is answer["input_grads"] is None
    assert answer["layers"] == [{"values": {"z": [[6]], "a": [[6]], "W": [[2]], "b": [0]}, "grads": {}}]


def test_one_sample_of_a_batch(api):
    document = random_network(3, types=["lstm", "dense"], samples=3, loss="squared_error", activation="tanh")
    whole = api.post("/api/trace", document).json()
    part = api.post("/api/trace?sample=1&echo=false&slopes=true", document).json()
    assert (part["loss"], part["losses"], part["input_grads"]) == (
        whole["loss"],
        whole["losses"],
        whole["input_grads"][1:2],
    )
    assert part["layers"][0]["grads"]["c"] == whole["layers"][0]["grads"]["c"][1:2]
    assert part["layers"][0]["grads"]["U_i"] == whole["layers"][0]["grads"]["U_i"]
    assert "U_i" not in part["layers"][0]["values"]
    assert part["slopes"][0] == {}
    np.testing.assert_allclose(part["slopes"][1]["a"], 1 - np.square(part["layers"][1]["values"]["a"]))


@pytest.mark.parametrize("query", ["sample=1", "sample=-1", "sample=x", "echo=maybe", "smaple=0"])
def test_a_wrong_query(api, query):
    response = api.post(f"/api/trace?{query}", LECTURE)
    assert (response.status_code, response.json()["detail"][0]["loc"]) == (422, [query.split("=")[0]])


def test_overflow_is_a_result(api):
    document = {"layers": [{"W": [[1e200], [-1e200]]}, {"W": [[1, 1]]}], "inputs": [1e200], "targets": [0]}
    answer = strict_json(api.post("/api/trace", document).content)
    assert answer["layers"][0]["values"]["z"] == [["Infinity", "-Infinity"]]
    assert answer["loss"] == "NaN"
    assert "z of layer 1" in answer["warnings"][0]


@pytest.mark.parametrize("query", ["", "?sample=0"])
def test_overflow_in_a_gradient_alone_is_noticed(api, query):
    layers = [{"W": [[1e200]]}, {"W": [[1e200]]}]
    answer = api.post("/api/trace" + query, {"layers": layers, "inputs": [[0], [0]], "targets": [[0], [1]]}).json()
    assert answer["loss"] == 0.5
    assert answer["overflow"]["of"] == {"name": "inputs", "index": [1, 0], "grad": True}


def test_encoding_keeps_every_number():
    largest = np.finfo(np.float64).max
    row = [largest, -largest, np.nextafter(largest, 0), np.inf, -np.inf, np.nan, 5e-324]
    spelled = [*row[:3], "Infinity", "-Infinity", "NaN", 5e-324]
    answer = {
        "columns": np.array([row, row]).T,
        "list": [float(x) for x in row],
        "null": None,
        "mask": np.array([True]),
    }
    assert strict_json(encode(answer | {"one": np.float64("inf"), "no axis": np.array(np.nan)})) == {
        "columns": [[x, x] for x in spelled],
        "list": spelled,
        "null": None,
        "mask": [True],
        "one": "Infinity",
        "no axis": "NaN",
    }


def test_an_error_has_a_place_a_sentence_and_its_parts(api):
    response = api.post("/api/trace", LECTURE | {"inputs": [[1, "x"]]})
    (error,) = response.json()["detail"]
    assert (response.status_code, error["loc"], error["message"]["key"]) == (422, ["inputs", 0, 1], "error.type")
    assert error["msg"] == "inputs, sample 1, feature 2: found “x” where a number is needed."


def test_any_content_type_will_do(api):
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    assert api.post("/api/trace", content=json.dumps(LECTURE).encode("utf-16"), headers=form).status_code == 200


def test_a_body_past_the_limit(api):
    async def without_a_length():
        for _ in range(LIMITS["body"] // 2**20 + 1):
            yield b" " * 2**20

    for content in (b" " * (LIMITS["body"] + 1), without_a_length()):
        response = api.post("/api/trace", content=content)
        assert response.status_code == 413
        assert f"{LIMITS['body']:,}" in response.json()["detail"][0]["msg"]


def test_an_answer_past_the_limit_can_be_had_a_sample_at_a_time(api):
    document = {"layers": [{"units": 250}], "inputs": [[1]] * 10_000}
    assert "numbers in the answer" in api.post("/api/trace", document).json()["detail"][0]["msg"]
    assert api.post("/api/trace?sample=5", document).status_code == 200


def test_a_sender_that_hangs_up_is_no_error(api):
    sent = []

    async def receive():
        return {"type": "http.disconnect"}

    async def send(event):
        sent.append(event)

    scope = {"type": "http", "method": "POST", "path": "/api/trace", "query_string": b"", "headers": []}
    api.thread.submit(asyncio.run, app(scope, receive, send)).result()
    assert sent[0]["status"] == 400


@pytest.mark.parametrize("path", POSTS)
def test_the_documented_example_runs(api, path):
    ((kind, body),) = list(POSTS[path]["requestBody"]["content"].items())[:1]
    content = json.dumps(body["example"]) if kind == "application/json" else body["example"]
    response = api.post(path, content=content, headers={"Content-Type": kind})
    assert response.status_code == 200, response.text
    assert response.headers["content-type"].split(";")[0] in POSTS[path]["responses"]["200"]["content"]


def test_the_description_refers_only_to_schemas_that_it_has(api):
    spec = api.get("/openapi.json")
    assert set(re.findall(r'"#/components/schemas/([^"]+)"', spec.text)) <= spec.json()["components"]["schemas"].keys()


def test_examples(api):
    listed = api.get("/api/examples").json()
    assert [entry["name"] for entry in listed] == list(examples.NAMES)
    assert api.get("/api/examples/lecture").json() == LECTURE
    missing = api.get("/api/examples/lectur")
    assert missing.status_code == 404
    assert "Did you mean “lecture”?" in missing.json()["detail"][0]["msg"]


def test_a_call_needs_the_right_method(api):
    assert api.get("/api/trace").status_code == 405


@pytest.mark.parametrize("path", ["/", "/docs"])
def test_a_page_allows_only_its_own_scripts(api, path):
    response = api.get(path)
    policy = dict(rule.split(" ", 1) for rule in response.headers["content-security-policy"].split("; "))
    assert policy["default-src"] == "'none'"
    assert re.fullmatch(r"'self'( 'sha256-\S+')?", policy["script-src"])
    for address in re.findall(r'(?:src|href)="([^"]+)"', response.text):
        assert address.startswith("data:") or api.get("/" + address).status_code == 200, address
        assert not address.startswith(("/", "http"))


@pytest.mark.parametrize("file", PACKAGES.values())
def test_a_module_is_sent_compressed_and_only_when_it_has_changed(api, file):
    path = f"/static/{file}"
    response = api.get(path)
    assert response.content == (STATIC / file).read_bytes()
    assert response.headers["content-type"].startswith("text/javascript")
    assert (response.headers["content-encoding"], response.headers["cache-control"]) == ("gzip", "no-cache")
    assert api.get(path, headers={"If-None-Match": response.headers["etag"]}).status_code == 304
    plain = api.get(path, headers={"Accept-Encoding": "identity"})
    assert "content-encoding" not in plain.headers
    assert plain.content == response.content


def test_a_file_may_be_kept_only_under_the_version_of_its_content(api):
    page = api.get("/")
    joined, *vendored = re.findall(r'rel="modulepreload" href="\.([^"]+)"', page.text)
    for address in (joined, vendored[0]):
        assert "immutable" in api.get(address).headers["cache-control"]
        assert api.get(address + "0").headers["cache-control"] == "no-cache"
    assert api.get("/", headers={"If-None-Match": page.headers["etag"]}).status_code == 304


def test_a_reload_has_what_was_edited_meanwhile(api, tmp_path, monkeypatch):
    shutil.copytree(STATIC, static := tmp_path / "static")
    for module in ("page.files", "web.assets"):
        monkeypatch.setattr(f"backpath.{module}.STATIC", static)
    for source, joined in (("js/model/json.js", "page.js"), ("css/focus.css", "page.css")):
        api.get(f"/static/{joined}")
        with (static / source).open("a") as file:
            file.write("/* edited */\n")
        assert "/* edited */" in api.get("/" + re.search(rf'static/{joined}[^"]+', api.get("/").text)[0]).text


def test_stray_files_change_nothing(tmp_path):
    shutil.copytree(STATIC, static := tmp_path / "static")
    script = f"""
import pathlib, backpath.shipped as shipped, backpath.messages as messages
shipped.STATIC = messages.STATIC = pathlib.Path({str(static)!r})
messages.strings.cache_clear()
from fastapi import Request
from backpath.web.pages import page
print(ascii(page(Request({{"type": "http", "headers": []}})).body))
"""
    clean = subprocess.check_output([sys.executable, "-c", script])
    for folder in ("locales", "locales/en", "locales/zh", "css", "js", "vendor"):
        (static / folder / ".ipynb_checkpoints").mkdir()
        for name in (".DS_Store", "Thumbs.db", "._a.json", "._a.css", "a.json~", ".ipynb_checkpoints/a.json"):
            (static / folder / name).write_bytes(b"\0\5\26\7\xff")
        (static / folder / ".#a.js").symlink_to("an editor's lock")
    assert subprocess.check_output([sys.executable, "-c", script]) == clean
