"""Bodies and answers whose large arrays travel as bytes."""

import json
import struct

import numpy as np
import pytest

import backpath
from backpath import examples
from backpath.calls.table import respond

QUERY = "echo=false&slopes=true&sample=0"
WIDE = {"layers": [{"type": "lstm", "units": 16}, {"units": 2}], "seed": 1}
WIDE |= {"inputs": np.sin(np.arange(120)).reshape(1, 40, 3).tolist(), "targets": np.ones((1, 40, 2)).tolist()}


def packet(value, numbers):
    text = json.dumps(value).encode()
    return b"\x93BPK" + struct.pack(f"<I{len(text)}s{len(numbers)}d", len(text), text, *numbers)


def all_packed(document):
    """Even the smallest of its arrays."""
    numbers = []

    def stand_in(part):
        if isinstance(part, dict):
            return {key: stand_in(one) if key not in ("stride", "kernel_size") else one for key, one in part.items()}
        if not isinstance(part, list) or not part:
            return part
        array = np.array(part, dtype=object)
        if {type(entry) for entry in array.flat} != {float}:
            return [*map(stand_in, part)] if isinstance(part[0], dict) else part
        numbers.extend(array.flat)
        return {"$numbers": [len(numbers) - array.size, *array.shape]}

    keys = {"layers", "inputs", "targets", "test", "values", "upstream"}
    return packet({key: stand_in(part) if key in keys else part for key, part in document.items()}, numbers)


def read(content):
    (length,) = struct.unpack_from("<I", content, 4)
    numbers = np.array(struct.unpack_from(f"<{(len(content) - 8 - length) // 8}d", content, 8 + length))

    def filled(part):
        start, *shape = part.get("$numbers", [None])
        return numbers[start : start + np.prod(shape)].reshape(shape).tolist() if start is not None else part

    return json.loads(content[8 : 8 + length], object_hook=filled)


def test_a_packed_document_is_the_same_document():
    for name in examples.NAMES:
        document = examples.example(name)
        body = all_packed(document)
        assert b"$numbers" in body or "values" in document, name
        assert respond("/api/network", "", body) == respond("/api/network", "", json.dumps(document).encode()), name


@pytest.mark.parametrize(
    "change", [{"inputs": [[1.0, 2.0]]}, {"targets": [[[1.0]]]}, {"inputs": [[[[1.0]]]]}, {"targets": [[1.0], [2.0]]}]
)
def test_its_mistakes_are_told_in_the_same_words(change):
    document = backpath.dump(backpath.load(WIDE)) | change
    answer = respond("/api/trace", "", all_packed(document))
    assert answer.status == 422
    assert answer == respond("/api/trace", "", json.dumps(document).encode())


def test_a_packed_trace_has_the_numbers_of_a_plain_one_but_for_those_skipped():
    body = json.dumps(WIDE).encode()
    plain, whole = respond("/api/trace", QUERY, body), respond("/api/trace", f"{QUERY}&packed=true", body)
    assert read(whole.content) == json.loads(plain.content)
    assert len(whole.content) < len(plain.content) / 2

    lean, wanted = read(respond("/api/trace", f"{QUERY}&packed=true&skip=01", body).content), read(whole.content)
    name = [name for name, array in wanted["layers"][0]["values"].items() if np.size(array) >= 256][1]
    assert lean["layers"][0]["values"].pop(name) == {"$numbers": [None, 1, 40, 16], "at": 1}
    del wanted["layers"][0]["values"][name]
    assert lean == wanted


def test_a_small_trace_is_plain_json():
    body = json.dumps(examples.example("lecture")).encode()
    assert respond("/api/trace", f"{QUERY}&packed=true", body) == respond("/api/trace", QUERY, body)


def test_a_packet_that_does_not_add_up_is_refused():
    def with_inputs(place, numbers=(1, 2)):
        return packet({"layers": [{"units": 1}], "inputs": {"$numbers": place}}, numbers)

    good = with_inputs([0, 1, 2])
    assert respond("/api/trace", "", good).status == 200
    twice = packet({"inputs": {"$numbers": [0, 2]}, "targets": {"$numbers": [0, 2]}}, [1, 2])
    places = [[1, 1, 2], [-1, 1], [0, -1, -2], [0, 0], [0], [0, 2.0], [None, 2], "02", [0] + [1] * 70, [0, 10**30]]
    for body in (good[:-1], good[:-8], good[:20], good[:5], twice, *map(with_inputs, places)):
        answer = respond("/api/trace", "", body)
        assert (answer.status, json.loads(answer.content)["detail"][0]["message"]["key"]) == (422, "error.packed"), body
    assert b"error.not_finite" in respond("/api/trace", "", with_inputs([0, 1, 2], [1, np.nan])).content
