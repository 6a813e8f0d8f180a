"""What the first release computed and saved comes out the same: seeded weights, addresses and a run's state."""

import json
import re
from pathlib import Path

import pytest
from test_engine import assert_agrees

import backpath

SAVED = json.loads((Path(__file__).parent / "frozen" / "format_1_run.json").read_text("utf-8"))
DOCUMENTED = json.loads((Path(__file__).parent / "frozen" / "documented_examples.json").read_text("utf-8"))


def test_a_seed_draws_the_same_weights():
    written = backpath.dump(backpath.load(SAVED["network"]))
    assert written.keys() == SAVED["written"].keys()
    assert written["version"] == 1
    for layer, wanted in zip(written["layers"], SAVED["written"]["layers"], strict=True):
        assert list(layer) == list(wanted)
    assert_agrees(backpath.trace(backpath.load(written)), SAVED["trace"])


def test_the_trace_has_the_same_names():
    for layer, wanted in zip(
        backpath.trace(backpath.load(SAVED["written"])).layers, SAVED["trace"]["layers"], strict=True
    ):
        assert layer.values.keys() == layer.grads.keys() == wanted["values"].keys()


def test_a_saved_run_goes_on_with_its_optimizers_memory():
    trained = backpath.train(backpath.load(SAVED["after_two"]), steps=2, state=SAVED["state"])
    assert trained.losses == pytest.approx(SAVED["next_losses"], rel=1e-12)
    memory = backpath.train(backpath.load(SAVED["network"]), steps=2).state["memory"]
    assert memory["mean"] == pytest.approx(SAVED["state"]["memory"]["mean"], rel=1e-9, abs=1e-18)


@pytest.mark.parametrize("example", DOCUMENTED, ids=lambda example: example["page"])
def test_the_examples_of_its_docs_print_the_same_numbers(example, capsys, monkeypatch):
    def numbers(text):
        return [float(number) for number in re.findall(r"-?\d+(?:\.\d+)?", text)]

    monkeypatch.setattr(backpath, "show", backpath.load)
    exec(example["code"], {})
    assert numbers(capsys.readouterr().out) == pytest.approx(numbers(example["printed"]), rel=1e-9)
