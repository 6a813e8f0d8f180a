"""What results say when they are printed, or are a cell's value."""

import json
import re
from html.parser import HTMLParser
from math import exp

import numpy as np
import pytest
from typed import EVERYTHING

import backpath
from backpath.calls.table import respond
from backpath.document.printing import Symbol, plain

NEURON = {"layers": [{"activation": "sigmoid", "W": [[2, -3]], "b": [-3]}], "inputs": [-1, -2], "targets": [1]}
A = 1 / (1 + exp(-1))
DELTA = (A - 1) * A * (1 - A)
WEIGHT = {"layer": 0, "name": "W", "index": [0, 1], "grad": True}


class Reading(HTMLParser):
    def __init__(self, result):
        super().__init__()
        self.tags, self.text = set(), ""
        (self.markup,) = result._repr_mimebundle_().values()
        self.feed(self.markup)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def test_a_trace_has_each_value_beside_its_gradient():
    lines = [line.split() for line in repr(backpath.trace(backpath.load(NEURON))).splitlines()]
    assert lines[0][-1] == f"{(A - 1) ** 2 / 2:.4g}"
    assert ["a", "(1,", "1)", f"[[{A:.4g}]]", f"[[{A - 1:.4g}]]"] in lines
    assert ["b", "(1,)", "[-3]", f"[{DELTA:.4g}]"] in lines


def test_a_small_gradient_beside_a_large_one_is_not_zero():
    graph = {"equations": "f = sum(x * [1000, 1e-12])", "values": {"x": [1, 1]}}
    assert "[ 1000 1e-12]" in repr(backpath.trace(backpath.load(graph)))


def test_a_trace_says_what_went_wrong():
    found = backpath.trace(backpath.load({"equations": "f = sum(log(x))", "values": {"x": [-1] + [1] * 99}}))
    assert found.warnings[0] in repr(found)
    assert "0 to 0, 1 nan" in repr(found)


def test_a_large_result_is_still_short():
    network = backpath.load({"layers": [{"units": 100}] * 30, "inputs": [[1] * 100] * 50, "targets": [[0] * 100] * 50})
    for result in (network, backpath.trace(network), backpath.explain(network, WEIGHT)):
        assert len(repr(result)) < 5000
    assert repr(backpath.trace(network)).endswith(f"and {30 * 4 + 2 - 40} more.")


def test_an_explanation_multiplies_out():
    lines = repr(backpath.explain(backpath.load(NEURON), WEIGHT)).splitlines()
    assert [line.split(" = ")[1] for line in lines[2:4]] == [f"(-2) · ({DELTA:.4g})", f"{-2 * DELTA:.4g}"]


def test_a_long_sum_still_adds_up():
    x = np.arange(1.0, 301)
    graph = {"equations": "f = x @ w", "values": {"x": x.tolist(), "w": [2] * 300}}
    text = repr(backpath.explain(backpath.load(graph), {"layer": 0, "name": "f"}))
    terms = text.splitlines()[2].split(" = ")[1].split(" + ")
    assert sum(np.prod([float(factor) for factor in term.split(" · ")]) for term in terms) == 2 * x.sum()
    assert "294 smaller terms" in text


@pytest.mark.parametrize("name", EVERYTHING)
def test_whatever_is_typed_prints_without_tex(name):
    network = backpath.load(EVERYTHING[name])
    found = backpath.trace(network)
    assert "table" in Reading(found).tags
    for key, value in found.layers[0].values.items():
        for grad in (False, True) if network.has_loss else (False,):
            explanation = backpath.explain(network, {"layer": 0, "name": key, "index": [0] * value.ndim, "grad": grad})
            assert not re.search(r"[\\{}]|frac|math|left|right|operatorname", repr(explanation).splitlines()[1])


@pytest.mark.parametrize(
    ("tex", "text"),
    [
        (r"\frac{\partial C}{\partial w^{[2]}_{11}}", "∂C/∂w^[2]_11"),
        (r"\frac{1}{2}\left(a-y^*\right)^2", "(1/2)(a-y^*)^2"),
        (r"\frac{a+b}{c\,d}", "(a+b)/(c d)"),
        (r"h_{t-1}\,\sigma'(\mathit{my\_z})", "h_(t-1) σ'(my_z)"),
        (r"1.5\times 10^{-7}", "1.5×10^-7"),
    ],
)
def test_tex_as_plain_text(tex, text):
    assert plain(tex) == text


def test_a_symbol_in_a_table_has_its_marks_raised_and_lowered():
    symbol = Symbol(r"\frac{\partial C}{\partial h^{[2]}_{t-1}} < \$")
    assert symbol.markup == "∂C/∂h<sup>[2]</sup><sub>t-1</sub> &lt; &#36;"


def test_a_check_names_the_slip_and_sends_no_more_than_before():
    answers = [{"of": WEIGHT, "value": f"{-2 * (A - 1):.3f}"}]
    checked = backpath.check(backpath.load(NEURON), answers)
    assert "0 of 1 right" in repr(checked)
    for text in (repr(checked), Reading(checked).text):
        assert checked.answers[0].slips[0]["msg"] in text
        assert f"{-2 * DELTA:.4g}" in text
    sent = respond("/api/check", body=json.dumps({"network": NEURON, "answers": answers}).encode())
    assert not [key for key in json.loads(sent.content) if "asked" in key]


def test_a_gradient_check_gives_its_verdict():
    assert repr(backpath.gradcheck(backpath.load(NEURON))).startswith("Gradient check: ok\nOf 3 parameters, 3 were")


def test_users_text_stays_text():
    text = "<script>x</script> $a$ \\(b\\) `c`\n\n# d &amp;"
    network = backpath.load(NEURON | {"title": text + "\x1b[2J"})
    for result in (backpath.trace(network), backpath.check(network, [{"of": WEIGHT, "value": text}])):
        reading = Reading(result)
        assert text in reading.text
        assert "script" not in reading.tags
        assert not re.search(r"[$\\`\x1b]", reading.markup)
        assert "\x1b" not in repr(result)
