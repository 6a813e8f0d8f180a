"""The table of calls, used with no web framework, and the ceiling on work by which a lane is chosen."""

import json
import subprocess
import sys
import tracemalloc

import pytest

from backpath import examples
from backpath.calls.table import CALLS, respond
from backpath.document.limits import TooMuchWork
from backpath.web.lanes import LIGHT_WORK


def example_of(call):
    """The path and the body of a call's documented example."""
    body = call.body.example if call.body else ""
    name = call.query.model_fields["name"].examples[0] if "{name}" in call.path else ""
    path = call.path.replace("{name}", name)
    return path, (body if isinstance(body, str) else json.dumps(body)).encode()


def test_calls_need_no_web_framework():
    script = """
import sys
sys.modules.update(dict.fromkeys(["fastapi", "starlette", "anyio", "uvicorn", "jinja2", "threadpoolctl"]))
from backpath.calls.table import respond
print(respond("/api/trace", "echo=false", respond("/api/examples/mazur").content).content.decode())
"""
    answer = json.loads(subprocess.check_output([sys.executable, "-c", script]))
    assert answer["loss"] == pytest.approx(0.298371109)


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_http_gives_the_answer_of_the_table(api, call):
    path, body = example_of(call)
    response = api.request(call.method, path, content=body)
    assert respond(path, "", body) == (200, response.headers["content-type"].split(";")[0], response.content)


@pytest.mark.parametrize("path", ["/api/trase", "", "/api/examples/", "/api/examples/{name}", "/api/examples/a/b"])
def test_an_unknown_path(path):
    status, _, content = respond(path, "name=xor")
    assert status == 404
    assert json.loads(content)["detail"][0]["msg"]


def test_a_query_is_read_as_in_an_address():
    answer = respond("/api/exercise", "kind=%72elu&seed=3&language=zh")
    assert json.loads(answer.content)["layers"][0]["activation"] == "relu"
    assert json.loads(respond("/api/exercise", "seed=").content)["detail"][0]["loc"] == ["seed"]


@pytest.mark.parametrize("name", ["lecture", "xor", "deep_sigmoid", "lstm_memory"])
def test_a_small_network_is_light_work_however_it_is_written(name):
    for document in (examples.read_example(name), examples.example(name)):
        assert respond("/api/trace", "", json.dumps(document).encode(), LIGHT_WORK).status == 200


@pytest.mark.parametrize(
    "document",
    [
        {"layers": [{"units": 990}, {"units": 990}], "inputs": [1]},
        {"layers": [{"type": "rnn", "units": 1}], "data": {"set": "echo", "size": 900, "steps": 1000}},
    ],
    ids=["weights", "data"],
)
def test_a_short_body_is_handed_on_before_anything_is_drawn(document):
    tracemalloc.start()
    try:
        with pytest.raises(TooMuchWork):
            respond("/api/network", "", json.dumps(document).encode(), LIGHT_WORK)
        assert tracemalloc.get_traced_memory()[1] < 1_000_000
    finally:
        tracemalloc.stop()


def test_a_ceiling_ends_with_its_call():
    with pytest.raises(TooMuchWork):
        respond("/api/examples/lecture", most=0)
    assert examples.example("lecture")


def test_the_longest_numbers_are_written_within_their_buffer():
    """A vanishing gradient has 24 characters, the most that a number can have."""
    script = """
import json, numpy
from backpath.document.encoding import encode
for rows in range(1, 400, 7):
    for shape in ((rows * 97,), (rows, 1), (rows, 5), (rows, 97), (rows, 2, 1)):
        array = numpy.full(shape, -1.2345678901234567e-100)
        assert json.loads(encode({"array": array})) == {"array": array.tolist()}
"""
    # In this mode Python checks the bytes on either side of each block that it frees.
    subprocess.run([sys.executable, "-X", "dev", "-c", script], check=True)
