"""Reads the numbers that the diagrams and the inspector print, and does their arithmetic again."""

import re

import numpy as np
import pytest
from browser.driving import document, mark, read, settle, state, visit
from playwright.sync_api import expect
from typed import EVERYTHING, NETWORKS

import backpath


class Printed:
    """A number as it is printed, with how far the true one may be from it."""

    def __init__(self, value, slack=0.0):
        self.value, self.slack = value, slack

    @classmethod
    def of(cls, text, digits=3):
        value = float(text.strip("×, ").replace("−", "-"))
        written = len(re.sub(r"e.*|\D", "", text).lstrip("0"))
        return cls(value, value and 0.5 * 10 ** (np.floor(np.log10(abs(value))) + 1 - max(digits, written)))

    def __add__(self, other):
        return Printed(self.value + other.value, self.slack + other.slack)

    def __mul__(self, other):
        slack = abs(self.value) * other.slack + abs(other.value) * self.slack + self.slack * other.slack
        return Printed(self.value * other.value, slack)

    def __eq__(self, other):
        return abs(self.value - other.value) <= self.slack + other.slack + 1e-12

    def __repr__(self):
        return f"{self.value} ± {self.slack:.1g}"


ZERO = Printed(0)


def printed(page, kind="address"):
    """The diagram's numbers by their keys. A narrow box may have only two digits."""
    marks = page.locator(f".diagram .mark[data-{kind}]")
    found = marks.evaluate_all(f"(marks) => marks.map((mark) => [mark.dataset.{kind}, mark.textContent])")
    texts = {key: text.split()[-1] for key, text in found if re.search(r"\d", text)}
    return {key: Printed.of(text, 2 if len(text) > 4 else 3) for key, text in texts.items()}


def stack(units, truncation=None, reduction="sum", last_only=False):
    """Two RNN layers and two samples."""
    rows = [[[0.5], [-1], [0.8], [0.2]], [[-1], [2], [0.3], [1]]]
    targets = [[None if last_only and step < 3 else [0.5] * units for step in range(4)] for _ in rows]
    found = {"layers": [{"type": "rnn", "units": units}] * 2, "inputs": rows, "targets": targets, "seed": 3}
    return found | {"reduction": reduction} | ({"truncation": truncation} if truncation else {})


CHUNKS, WINDOW = {"mode": "chunks", "steps": 2}, {"mode": "window", "steps": 2}
SEQUENCES = {
    "stack": (stack(2), {}),
    "mean over the last step": (stack(1, reduction="mean", last_only=True), {}),
    "chunks": (stack(2, CHUNKS), {}),
    "window": (stack(2, WINDOW), {}),
    "one loss": (stack(1, last_only=True), {"loss": "3"}),
    "one loss in a window": (stack(1, WINDOW), {"loss": "2"}),
    "lstm": (stack(1) | {"layers": [{"type": "lstm", "units": 2}, {"units": 1}]}, {}),
    "typed": (NETWORKS["chunks"], {}),
}


@pytest.mark.parametrize("name", SEQUENCES)
def test_what_arrives_at_each_state_multiplies_out_and_adds_up(new_page, name):
    network, view = SEQUENCES[name]
    page = new_page(viewport={"width": 1920, "height": 1080})
    visit(page, network, sample="1", below="false", **view)
    numbers, above, later = printed(page), printed(page, "above"), printed(page, "later")
    assert len(above) >= 4
    assert sum(one.value != 0 for one in later.values()) >= 2
    for key, part in above.items():
        assert part + later.get(key, ZERO) == numbers[key], key
    factors = printed(page, "factor")
    assert bool(factors) == bool(view)
    for key, factor in factors.items():
        after = re.sub(r",(\d),", lambda step: f",{int(step[1]) + 1},", key)
        assert factor * numbers[after] == later[key], key
    if name in ("lstm", "typed") or "window" in name:
        return

    units = range(network["layers"][0]["units"])

    def sent_back(layer, matrix, step, unit):
        """Σₖ Mₖᵤ (1 − hₖ²) ∂L/∂hₖ"""
        total = ZERO
        for k in units:
            h, grad = (numbers[f"{layer}:h:1,{step},{k}{side}"] for side in ("", ":grad"))
            total += numbers[f"{layer}:{matrix}:{k},{unit}"] * (Printed(1) + Printed(-1) * h * h) * grad
        return total

    for step, unit in np.ndindex(4, len(units)):
        assert above[f"0:h:1,{step},{unit}:grad"] == sent_back(1, "U", step, unit)
        for layer in range(2):
            key = f"{layer}:h:1,{step},{unit}:grad"
            assert (key in later) == (step < 3 and not (name == "chunks" and step == 1))
            assert key not in later or later[key] == sent_back(layer, "W", step + 1, unit)


def test_in_playback_a_wire_has_the_whole_gradient_and_a_share_is_called_one(new_page):
    page = new_page(reduced_motion="reduce")
    visit(page, "xor", sample="1", at="6")
    whole = backpath.trace(backpath.load(document(page))).layers[1].grads["W"][0, 0]
    wire = mark(page, "1:W:0,0:grad")
    assert read(wire) == pytest.approx(whole, rel=5e-3)
    expect(page.locator(".caption")).to_contain_text("adds up the shares of all 4 samples")
    total = ZERO
    for sample in range(4):
        visit(page, "xor", sample=str(sample), labels="shares")
        numbers = printed(page)
        assert numbers["1:W:0,0:grad"] == numbers[f"0:a:{sample},0"] * numbers[f"1:z:{sample},0:grad"]
        assert wire.get_attribute("aria-label").startswith("this sample’s share")
        total += numbers["1:W:0,0:grad"]
    assert total == Printed(whole)


def test_the_reversed_softmax_multiplies_out_and_a_relu_is_no_sigmoid(page):
    visit(page, "softmax_classifier", reversed="true")
    numbers = printed(page)
    expect(page.locator(".wire.collected")).to_have_count(9)
    expect(page.locator(".legend")).to_contain_text("Every softmax output depends on every z")
    for unit in range(3):
        key = f"1:z:0,{unit}:grad"
        column = page.locator(f'.mark[data-jacobian="{key}"]').all_text_contents()
        terms = [Printed.of(text) * numbers[f"1:a:0,{k}:grad"] for k, text in enumerate(column)]
        assert sum(terms, ZERO) == numbers[key]
    symbols = page.locator(".diagram .symbol").all_text_contents()
    assert "ReLU′(z[1]1)" in symbols
    assert not any("σ" in symbol for symbol in symbols)


FUNCTIONS = {"sigmoid_slope": lambda z: np.exp(-abs(z)) / (1 + np.exp(-abs(z))) ** 2}
SPELLINGS = {"−": "-", "⋅": "*", "×10^": "e", "σ^′": "sigmoid_slope", "[": "(", "]": ")", "^": "**", "\u200b": ""}
LINES = """(lines) => lines.map((line) => {
  const copy = line.cloneNode(true);
  for (const script of copy.querySelectorAll(".msupsub")) script.prepend("^");
  return copy.textContent;
})"""


def sides_of(page):
    """The value of each side of the working's equations, where it is plain arithmetic."""
    text = "".join(page.locator(".inspector .numbers .worked .formula").evaluate_all(LINES))
    for old, new in SPELLINGS.items():
        text = text.replace(old, new)
    sides = [re.sub(r"([\d)])\s*\(", r"\1*(", side) for side in text.split("=")]
    plain = [side for side in sides if re.fullmatch(r"([\d.e+*()\s-]|sigmoid_slope)+", side)]
    return [eval(side, {"__builtins__": {}}, FUNCTIONS) for side in plain]


def choose(page, key):
    state(page, "state/view", f"m.select((await backpathModule('model/address')).fromKey('{key}'))")
    settle(page)


SATURATED = {"layers": [{"W": [[9.48]], "b": [0], "activation": "sigmoid"}], "inputs": [1], "targets": [1]}
CANCELLING = {"layers": [{"W": [[1.23456, -1.23411]], "b": [0]}], "inputs": [2.71828, 2.71801], "targets": [0]}


@pytest.mark.parametrize(
    ("network", "keys"),
    [
        (SATURATED, ["0:z:0,0:grad", "0:a:0,0:grad"]),
        (CANCELLING, ["0:z:0,0"]),
        (stack(2, CHUNKS, "mean"), ["0:h:1,2,0:grad", "0:W:0,1:grad", "1:z:1,3,1", "1:U:1,0:grad"]),
        (stack(2, WINDOW), ["0:W:0,1:grad", "0:z:1,1,0"]),
        (EVERYTHING["fan_out"], ["0:y::grad", "0:f.1:"]),
        (NETWORKS["highway"], ["0:h:1,1,0:grad", "0:W:0,0:grad"]),
    ],
)
def test_every_line_of_a_working_comes_to_its_result(page, network, keys):
    visit(page, network)
    for key in keys:
        choose(page, key)
        *sides, result = sides_of(page)
        assert sides, key
        assert sides == pytest.approx([result] * len(sides), rel=0.025), key
        assert read(page.locator(".explanation output")) == result


@pytest.mark.parametrize("name", ["stack", "mean over the last step", "chunks", "window"])
def test_the_overviews_terms_add_up_to_the_gradient_on_the_diagram(page, name):
    visit(page, SEQUENCES[name][0], labels="gradients", below="false")
    *parts, total = map(Printed.of, page.locator(".double-sum .amount").all_text_contents())
    assert len(parts) >= 2
    assert sum(parts, ZERO) == total == printed(page)["0:U:0,0:grad"]
