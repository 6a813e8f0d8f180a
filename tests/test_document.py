"""Reading and writing the document, and what is said when it is wrong."""

import json
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from networks import random_network

import backpath
from backpath import InputError, examples
from backpath.document.limits import LIMITS
from backpath.messages import LANGUAGES, say

DENSE = {"layers": [{"W": [[1, 2], [3, 4]], "b": [5, 6]}], "inputs": [[1, -1]], "targets": [[0, 1]]}
RNN = {"layers": [{"type": "rnn", "activation": "linear", "U": [[1]], "W": [[0.5]]}], "inputs": [[[1], [2], [3]]]}


def with_layer(document=DENSE, **changes):
    return document | {"layers": [document["layers"][0] | changes]}


def written(document):
    return backpath.dump(backpath.load(document))


def refusal(document):
    with pytest.raises(InputError) as caught:
        backpath.load(document)
    for language in LANGUAGES:
        assert say(caught.value.message, language)
    return caught.value


@pytest.mark.parametrize("seed", range(20))
def test_a_written_document_reads_back_exactly(seed):
    document = random_network(seed, truncation={"mode": "chunks", "steps": 2} if seed % 2 else None)
    assert written(json.loads(json.dumps(document))) == document


def test_defaults_are_written_out():
    assert written({"layers": [{"W": [[2]]}], "inputs": [3]}) == {
        "version": 1,
        "layers": [{"type": "dense", "activation": "linear", "W": [[2]], "b": [0]}],
        "inputs": [[3]],
        "loss": "half_squared_error",
        "reduction": "sum",
    }


@pytest.mark.parametrize(
    ("short", "full"),
    [
        ([[1], [2], [3]], [[[1], [2], [3]]]),
        ([None, None, [3]], [[None, None, [3]]]),
        ([[1], None, None], [[[1], None, None]]),
        ([None, None, None], [[None, None, None]]),
        ([None], [[None, None, None]]),
    ],
)
def test_a_single_sequence_may_drop_the_outer_list(short, full):
    for inputs in (RNN["inputs"], RNN["inputs"][0]):
        assert written(RNN | {"inputs": inputs, "targets": short})["targets"] == full
        assert written(RNN | {"inputs": inputs, "targets": full})["targets"] == full


@pytest.mark.parametrize("targets", [[[7]], [[[7]]]])
def test_a_single_sample_of_one_step(targets):
    assert written(RNN | {"inputs": [[1]], "targets": targets})["targets"] == [[[7]]]


def test_a_single_sample_may_drop_the_outer_list():
    assert written(DENSE | {"inputs": [1, -1], "targets": [0, 1]}) == written(DENSE)


def test_a_null_target_adds_nothing_and_does_not_count_in_a_mean():
    both = DENSE | {"inputs": [[9, 9], [1, -1]], "targets": [None, [0, 1]], "reduction": "mean"}
    traced = backpath.trace(backpath.load(both))
    assert traced.losses.tolist() == [0, 16]
    assert traced.loss == 16
    assert traced.layers[0].grads["W"].tolist() == [[4, -4], [4, -4]]


def test_no_target_at_all_gives_a_loss_of_zero():
    assert backpath.trace(backpath.load(DENSE | {"targets": [None], "reduction": "mean"})).loss == 0


def test_names_may_be_spelled_as_people_do():
    document = written(with_layer(type="Dense", activation="Leaky ReLU") | {"loss": "mean-squared-error"})
    assert (document["layers"][0]["activation"], document["loss"]) == ("leaky_relu", "mean_squared_error")


def test_arrays_tuples_and_other_numbers_from_python():
    weights = np.array([[1, 3], [2, 4]], dtype=np.float32).T
    document = with_layer(W=weights, b=(np.int64(5), Fraction(6))) | {"inputs": [np.array([1.0, -1.0])]}
    assert written(document | {"targets": np.array([0, 1])}) == written(DENSE)


def test_a_network_does_not_follow_the_array_it_was_loaded_from():
    weights = np.ones((2, 2))
    network = backpath.load(with_layer(W=weights))
    weights[:] = 5
    assert network.layers[0].parameters["W"].tolist() == [[1, 1], [1, 1]]
    with pytest.raises(ValueError, match="read-only"):
        backpath.trace(network).layers[0].values["W"][0, 0] = 2


def test_the_largest_numbers_are_accepted():
    assert written(with_layer(b=[1.7e308, 1.7e308]))["layers"][0]["b"] == [1.7e308] * 2


def test_a_seed_draws_each_layer_by_itself():
    def first_matrix(seed, later_units):
        return written({"layers": [{"units": 3}, {"units": later_units}], "inputs": [1, 2], "seed": seed})["layers"][0]

    assert first_matrix(1, 2) == first_matrix(1, 5) != first_matrix(2, 2)


WRONG = [
    ([], (), "found […] where a JSON object is needed"),
    ({"inputs": [1]}, ("layers",), "“layers” is missing"),
    ({"layers": DENSE["layers"]}, ("inputs",), "“inputs” is missing"),
    (DENSE | {"layers": []}, ("layers",), "at least 1"),
    (DENSE | {"layers": [None]}, ("layers", 0), "Layer 1: found null where a JSON object"),
    (DENSE | {"target": [1]}, ("target",), "Did you mean “targets”?"),
    (DENSE | {"version": 3, "new": 1}, ("version",), "format version 3"),
    (DENSE | {"version": "3"}, ("version",), "too large"),
    (DENSE | {"title": 3}, ("title",), "where text is needed"),
    (DENSE | {"title": "x" * 3000}, ("title",), "too long"),
    (DENSE | {"seed": -1}, ("seed",), "at least 0"),
    (DENSE | {"loss": "mse"}, ("loss",), "mean_squared_error"),
    (DENSE | {"loss": "cross_entropy"}, ("loss",), "needs softmax before it, but layer 1 gives raw scores"),
    (DENSE | {"truncation": {"mode": "window", "steps": 0}}, ("truncation", "steps"), "at least 1"),
    (DENSE | {"truncation": {"mode": "window", "step": 2}}, ("truncation", "step"), "Did you mean “steps”?"),
    (with_layer(activation="sigmod"), ("layers", 0, "activation"), "Did you mean “sigmoid”?"),
    (with_layer(w=[[1]]), ("layers", 0, "w"), "Did you mean “W”?"),
    (with_layer(reset="after"), ("layers", 0, "reset"), "type dense has no “reset”"),
    (with_layer(bias=False), ("layers", 0, "b"), "“bias” is false"),
    (with_layer(bias=[1, 2]), ("layers", 0, "bias"), "true or false"),
    (with_layer(frozen=["B"]), ("layers", 0, "frozen", 0), "Did you mean “b”?"),
    (with_layer(frozen="b"), ("layers", 0, "frozen"), "a list"),
    (with_layer(W=None), ("layers", 0, "W"), "W is missing"),
    (with_layer(W=[1, 2]), ("layers", 0, "W", 0), "row 1: found 1 where a list of numbers"),
    (with_layer(W=[[1, 2], [3]]), ("layers", 0, "W", 1), "row 2 has 1 entry, but the first has 2"),
    (with_layer(W=[[1, 2], [3, "4"]]), ("layers", 0, "W", 1, 1), "Layer 1, W, row 2, column 2: found “4”"),
    (with_layer(W=[[1, True], [3, 4]]), ("layers", 0, "W", 0, 1), "found true where a number"),
    (with_layer(W=[[1, None], [3, 4]]), ("layers", 0, "W", 0, 1), "found null where a number"),
    (with_layer(W=[[1, [2]], [3, 4]]), ("layers", 0, "W", 0, 1), "where a number"),
    (with_layer(W=[[]]), ("layers", 0, "W", 0), "is empty"),
    (with_layer(W="12"), ("layers", 0, "W"), "a list of rows"),
    (with_layer(b={1: 2, 3: 4}), ("layers", 0, "b"), "found {…}"),
    (with_layer(b=[1, float("nan")]), ("layers", 0, "b", 1), "must be finite"),
    (with_layer(b=np.array([np.inf, 1])), ("layers", 0, "b", 0), "must be finite"),
    (with_layer(b=np.array([1j, 1])), ("layers", 0, "b", 0), "where a number"),
    (with_layer(b=np.ma.array([1, 2], mask=[0, 1])), ("layers", 0, "b", 1), "found null"),
    (with_layer(b=[1, 10**400]), ("layers", 0, "b", 1), "must be finite"),
    (with_layer(b=[10**400, -(10**400)]), ("layers", 0, "b", 0), "must be finite"),
    (with_layer(b=[1]), ("layers", 0, "b"), "b has 1 entry, but the layer has 2 units"),
    (with_layer(units=3), ("layers", 0, "W"), "W has 2 rows, but the layer has 3 units"),
    (DENSE | {"inputs": [1, 2, 3]}, ("layers", 0, "W"), "W has 2 columns, but the inputs have 3 features"),
    (
        DENSE | {"layers": [*DENSE["layers"], {"W": [[1, 2, 3]]}]},
        ("layers", 1, "W"),
        "Layer 2: W has 3 columns, but layer 1 has 2 units.",
    ),
    (with_layer(RNN, W=[[1, 2]]), ("layers", 0, "W"), "2 columns, but the layer has 1 unit."),
    (with_layer(RNN, h0=[1, 2]), ("layers", 0, "h0"), "2 entries"),
    (with_layer(RNN, h0=[[1], [2]]), ("layers", 0, "h0"), "2 samples, but the inputs have 1"),
    (with_layer(RNN, c0=[1]), ("layers", 0, "c0"), "there is no key “c0”"),
    (DENSE | {"inputs": None}, ("inputs",), "found null where a list of samples"),
    (DENSE | {"inputs": []}, ("inputs",), "is empty"),
    (DENSE | {"inputs": [[1, 2], None]}, ("inputs", 1), "sample 2: found null"),
    (DENSE | {"inputs": [[[1, 2]]]}, ("inputs",), "no layer is recurrent"),
    (RNN | {"inputs": [1, 2, 3]}, ("inputs",), "steps or features"),
    (RNN | {"inputs": [[[1], [2]], [[1]]]}, ("inputs", 1), "sample 2 has 1 entry, but the first has 2"),
    (DENSE | {"targets": 1}, ("targets",), "a list of samples"),
    (DENSE | {"targets": []}, ("targets",), "is empty"),
    (DENSE | {"targets": [[1]]}, ("targets",), "1 number, but the last layer has 2 units"),
    (DENSE | {"targets": [[0, 1], [1, 0]]}, ("targets",), "2 samples, but the inputs have 1"),
    (DENSE | {"targets": [[0, None]]}, ("targets", 0, 1), "unit 2: found null"),
    (RNN | {"targets": [[[1]]]}, ("targets", 0), "1 step, but the inputs have 3"),
    (RNN | {"targets": [[1, 2, 3]]}, ("targets", 0), "1 step, but the inputs have 3"),
    (RNN | {"targets": [1, 2, 3]}, ("targets",), "a list with a number for each unit"),
    (RNN | {"targets": [[[1], [2], ["3"]]]}, ("targets", 0, 2, 0), "sample 1, step 3, unit 1"),
]


@pytest.mark.parametrize(("document", "loc", "words"), WRONG, ids=[str(at) for at in range(len(WRONG))])
def test_an_error_names_the_place_and_the_cause(document, loc, words):
    error = refusal(document)
    assert words in str(error)
    assert error.loc[: len(loc)] == loc


def seeded(sizes, rows, kind="dense", **keys):
    return {
        "layers": [{"type": kind, "units": units} for units in sizes[1:]],
        "inputs": np.ones((*rows, sizes[0])),
    } | keys


@pytest.mark.parametrize(
    "document",
    [
        seeded([784, 128, 10], [1000]),
        seeded([32] * 51, [100]),
        seeded([8, 128], [1, 1000], "lstm", truncation={"mode": "window", "steps": 20}),
        seeded([20, 64, 64, 3], [5000]),
    ],
    ids=["784-128-10", "50 layers", "1,000 steps", "5,000 rows"],
)
def test_the_limits_admit(document):
    assert len(backpath.load(document).layers) == len(document["layers"])


@pytest.mark.parametrize(
    ("limit", "document"),
    [
        ("layers", seeded([1] * (LIMITS["layers"] + 2), [1])),
        ("units", seeded([1, 10**30], [1])),
        ("units", seeded([LIMITS["units"] + 1, 1], [1])),
        ("steps", seeded([1, 1], [1, LIMITS["steps"] + 1], "rnn")),
        ("samples", seeded([1, 1], [LIMITS["samples"] + 1])),
        ("parameters", seeded([2000] * 100, [1])),
        ("numbers", seeded([1, 2000], [20_000])),
        ("work", seeded([1, 100], [1, 2000], "lstm", truncation={"mode": "window", "steps": 1000})),
    ],
)
def test_past_a_limit_the_refusal_names_it(limit, document):
    error = refusal(document)
    assert error.message["args"]["what"]["key"] == f"limit.{limit}"
    assert f"{LIMITS[limit]:,}" in str(error)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_a_file_as_editors_and_shells_save_it(tmp_path, encoding):
    document = DENSE | {"title": "两层网络 – é"}
    path = tmp_path / "网络.json"
    path.write_bytes(json.dumps(document, ensure_ascii=False, indent=2).replace("\n", "\r\n").encode(encoding))
    assert written(path) == written(str(path)) == written(document)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "not valid JSON"),
        (b'{\n"layers": [1,,]}', "line 2, column 14"),
        ('{"title": "网络", "inputs": [NaN]}'.encode(), "at “NaN]}”"),
        (b'{"layers": [{"units": 1}], "inputs": [1e999]}', "must be finite"),
        ('{"网络": 1 x}'.encode(), "line 1, column 10, at “x}”"),
        (b'{"layers": [1,\n2', "line 2, column 2: the text ends too soon"),
        (b'{"title": "\\ud800"}', "not valid JSON"),
        (b"[" * 100_000 + b"]" * 100_000, "not valid JSON"),
        ('{\n"title": "网络"}'.encode("gbk"), "Line 2 is not UTF-8"),
        (b"[" + b"[]," * 2_500_000 + b"0]", "Too many numbers, lists and keys"),
    ],
    ids=range(10),
)
def test_a_file_that_cannot_be_read(tmp_path, content, words):
    path = tmp_path / "network.json"
    path.write_bytes(content)
    assert words in str(refusal(path))


@pytest.mark.parametrize("name", examples.NAMES)
def test_every_example_traces_without_overflow(name):
    traced = backpath.trace(backpath.load(examples.example(name)))
    assert np.isfinite(traced.loss)
    assert not traced.warnings


def test_a_file_of_format_1_keeps_its_meaning():
    """Never change this file: users have saved ones like it."""
    path = Path(__file__).parent / "frozen" / "format_1.json"
    saved = json.loads(path.read_text("utf-8"))
    assert written(path).items() >= saved.items()
    assert backpath.trace(backpath.load(path)).loss == pytest.approx(1.020051288914595, rel=1e-12)


CONVOLUTION = {"type": "conv1d", "out_channels": 1, "kernel_size": 3}


def alone(layer):
    return backpath.load({"input_shape": [4], "inputs": [[[1, 2, 3, 4]]], "layers": [layer]})


@pytest.mark.parametrize(
    ("layer", "key", "word"), [(CONVOLUTION, "padding", "SAME"), ({"type": "rnn", "units": 2}, "bias", "Pair")]
)
def test_a_word_in_place_of_a_number_may_have_any_letter_case(layer, key, word):
    found, clean = (backpath.trace(alone(layer | {key: one})).layers[0].values for one in (word, word.lower()))
    np.testing.assert_equal(found, clean)


@pytest.mark.parametrize(
    ("layer", "said"),
    [
        (CONVOLUTION | {"padding": "full"}, "padding: “full” is not known. Use one of: same, valid."),
        (CONVOLUTION | {"padding": 1.5}, "found 1.5 where a whole number is needed."),
        ({"type": "rnn", "units": 2, "bias": "both"}, "bias: “both” is not known. Use one of: true, false, pair."),
        ({"units": 2, "bias": "true"}, "Layer 1, bias: found “true” where true or false is needed."),
        ({"units": 2, "bias": 0.5}, "Layer 1, bias: found 0.5 where true or false is needed."),
    ],
)
def test_where_a_word_or_a_value_may_stand_the_error_is_about_the_one_given(layer, said):
    with pytest.raises(backpath.InputError) as refused:
        alone(layer)
    assert str(refused.value).endswith(said)
