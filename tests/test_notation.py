"""A course's notation changes the symbols of every answer, and none of its numbers."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from test_solution import compiled
from typed import graph, layer, network

import backpath
from backpath.calls.table import respond
from backpath.document.printing import plain
from backpath.examples import read_example
from backpath.messages import LANGUAGES, strings
from backpath.notations import NOTATIONS, Notation
from backpath.shipped import STATIC

LECTURE = read_example("lecture")
WEIGHT = {"layer": 1, "name": "W", "index": [1, 0], "grad": True}
OUTPUT = {"layer": 2, "name": "a", "index": [0, 0], "grad": True}


def spelled(document, of, name):
    with backpath.use_notation(name):
        found = backpath.explain(backpath.load(document), of)
    return f"{plain(found.tex)} = {plain(found.rule)}"


@pytest.mark.parametrize(
    ("name", "weight", "output"),
    [
        ("backpath", "∂C/∂w^[2]_21 = a^[1]_1 ∂C/∂z^[2]_2", "∂C/∂a^[3]_1 = (a^[3]_1-y^*_1)"),
        ("lee", "∂C/∂w^2_21 = a^1_1 ∂C/∂z^2_2", "∂C/∂y_1 = (y_1-y\u0302_1)"),
        ("nielsen", "∂C/∂w^2_21 = a^1_1 δ^2_2", "∂C/∂a^3_1 = (a^3_1-y_1)"),
        ("ng", "dw^[2]_21 = a^[1]_1 dz^[2]_2", "dy\u0302_1 = (y\u0302_1-y_1)"),
        ("cs231n", "∂L/∂w^[2]_21 = a^[1]_1 ∂L/∂z^[2]_2", "∂L/∂y\u0302_1 = (y\u0302_1-y_1)"),
        ("pytorch", "w^[2]_21.grad = a^[1]_1 z^[2]_2.grad", "y\u0302_1.grad = (y\u0302_1-y_1)"),
    ],
)
def test_each_course_writes_the_rules_in_its_way(name, weight, output):
    assert (spelled(LECTURE, WEIGHT, name), spelled(LECTURE, OUTPUT, name)) == (weight, output)


def test_typed_names_stay_and_are_not_given_a_second_meaning():
    own = graph("C = z * L", z=2, L=3)
    assert spelled(own, {"layer": 0, "name": "z", "index": [], "grad": True}, "nielsen").startswith("∂C/∂z = ")
    assert spelled(own, {"layer": 0, "name": "L", "index": [], "grad": True}, "ng").startswith("dL = ")
    for document in (read_example("hinge_loss"), network([layer("y = tanh(W @ x)", W=(2, 2))])):
        with backpath.use_notation("ng"):
            assert "y^{*" in backpath.to_latex(backpath.load(document))


def test_a_power_is_kept_apart_from_a_bare_layer_number():
    squared = {"layers": [{"units": 1}, layer("q = x^2")], "inputs": [1], "targets": [0]}
    assert spelled(squared, {"layer": 1, "name": "q", "index": [0, 0]}, "nielsen") == "q^2 = (a^1_1)^2"


def test_each_call_has_its_own_notation(api):
    body = json.dumps({"network": LECTURE, "of": WEIGHT}).encode()
    names = list(NOTATIONS) * 5
    with backpath.use_notation("lee"), ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda name: respond("/api/explain", f"notation={name}", body).content, names))
        unasked = respond("/api/explain", "", body).content
    assert unasked == answers[0]
    assert len({json.loads(answer)["value"] for answer in answers}) == 1
    for name, answer in zip(names, map(json.loads, answers), strict=True):
        assert f"{plain(answer['tex'])} = {plain(answer['rule'])}" == spelled(LECTURE, WEIGHT, name)
    assert "The total J is the sum" in api.post("/api/export/latex?digits=3&notation=ng", read_example("xor")).text


def test_an_unknown_notation_is_refused(api):
    refused = api.post("/api/trace?notation=nielson", LECTURE)
    assert refused.status_code == 422
    assert "nielsen" in refused.json()["detail"][0]["msg"]
    with pytest.raises(ValueError, match="nielsen"):
        backpath.use_notation("nielson")


def test_solutions_compile_and_keep_none_of_the_usual_symbols(tmp_path):
    sources = []
    for name in ("nielsen", "ng", "pytorch"):
        for example in ("softmax_classifier", "tanh_rnn"):
            with backpath.use_notation(name):
                sources.append(backpath.to_latex(backpath.load(read_example(example))))
            gone = r"y\^\{\*|" + (r"\bL\b|\^\{\[" if name == "nielsen" else r"\bC(\b|_)|\\partial [JL]\}")
            assert re.findall(gone, sources[-1]) == []
    bodies = [re.split(r"\\(?:begin|end)\{document\}", source)[1] for source in sources]
    text = compiled("pdflatex", sources[0].replace(bodies[0], "\n".join(bodies)), tmp_path)
    assert text.count("Forward pass") == len(sources)


@pytest.mark.parametrize("language", LANGUAGES)
def test_sentences_take_their_symbols_from_the_table(language):
    texts = strings(language)
    assert {name for text in texts.values() for name in re.findall(r"\{@(\w+)", text)} <= set(Notation._fields)
    spelled_out = re.compile(r"∂[CL]|∂\{letter\}|y\*|η|(loss|losses|total|损失) [CL]\b")
    assert [key for key, text in texts.items() if spelled_out.search(text)] == []


def test_so_do_lessons():
    spelled_out = re.compile(r"partial [CL]|\$[CL][$_]|\\eta|y\^\*")
    assert [
        path.name for path in (STATIC / "lessons").glob("*.json") if spelled_out.search(path.read_text("utf-8"))
    ] == []
