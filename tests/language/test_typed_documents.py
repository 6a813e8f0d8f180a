"""What graphs, typed layers and typed losses promise, with numbers that can be worked by hand."""

import json
from math import log

import numpy as np
import pytest
from typed import ENTROPY, EVERYTHING, HINGE, graph, layer, network

import backpath
from backpath.engine.layers import LAYER_TYPES
from backpath.engine.losses import LOSSES


def run(document):
    return backpath.trace(backpath.load(document))


def listed(arrays):
    return {name: array.tolist() for name, array in arrays.items()}


def assert_same(found, expected):
    np.testing.assert_allclose(found, expected, rtol=1e-12, atol=1e-14)


def test_a_graph_has_one_layer_with_no_sample_axis(api):
    answer = api.post("/api/trace", graph("q = x + y\nf = q * z", x=-2, y=5, z=-4, unused=[[1, 2]])).json()
    assert answer["layers"] == [
        {
            "values": {"q": 3, "f": -12, "x": -2, "y": 5, "z": -4, "unused": [[1, 2]]},
            "grads": {"q": -4, "f": 1, "x": -4, "y": -4, "z": 3, "unused": [[0, 0]]},
        }
    ]
    assert (answer["loss"], answer["warnings"]) == (-12, [])


def test_a_mask_is_a_constant(api):
    answer = api.post("/api/trace", graph("m = [0, -inf]\nk = -math.pi\nf = softmax(x + m)[0] * k", x=[1, 2])).json()
    assert answer["layers"][0]["values"].keys() == {"m", "k", "f.1", "f.2", "f.3", "f", "x"}
    assert (answer["layers"][0]["values"]["m"], answer["warnings"]) == ([0, "-Infinity"], [])


def test_the_loss_is_the_output_of_size_one_or_its_product_with_the_upstream():
    assert run(graph("f = 2 * x", x=[[3]])).loss == 6
    assert run(graph("f = 2 * x", 5, x=3)).loss == 30
    weighed, forward = run(graph("f = 2 * x", [1, -3], x=[3, 4])), run(graph("f = 2 * x", x=[3, 4]))
    assert (weighed.loss, listed(weighed.layers[0].grads)) == (-18, {"f": [1, -3], "x": [2, -6]})
    assert (forward.loss, forward.layers[0].grads, forward.layers[0].values["f"].tolist()) == (None, {}, [6, 8])
    with pytest.raises(backpath.InputError, match=r"\(3,\), but the output f has \(2,\)"):
        run(graph("f = 2 * x", [1, 2, 3], x=[3, 4]))


def test_training_moves_the_givens_but_neither_the_frozen_nor_a_constant():
    document = graph("k = 3\nL = (k * w - x)^2", w=1, x=1) | {"frozen": ["x"]}
    assert listed(run(document).layers[0].grads).items() >= {"k": 4, "w": 12, "x": -4}.items()
    after = backpath.dump(backpath.train(backpath.load(document), steps=1, optimizer={"lr": 0.25}).network)
    assert (after["values"], after["equations"]) == ({"w": -2, "x": 1}, document["equations"])


@pytest.mark.parametrize(
    ("text", "x", "slope"),
    [
        ("max(0, x)", 0, 0.5),
        ("relu(x)", 0, 0),
        ("abs(x)", 0, 0),
        ("max(x)", [2, 1, 2], [0.5, 0, 0.5]),
        ("max_pool2d(x, 2)", [[1, 2], [2, 2]], [[0, 1], [0, 0]]),
        ("x^3", -2, 12),
        ("x^(1 + 2)", -2, 12),
        ("x + detach(sqrt(x)) + (sqrt(x) > 1)", 0, 1),
        ("softmax((x + [0, 0, -inf]) / sqrt(4))[0]", [0, 0, 5], [0.125, -0.125, 0]),
        ("x^2", 0, 0),
        ("x^0", 0, 0),
        ("x^1", 0, 1),
        ("x^-1", -2, -0.25),
        ("pow(x, 3)", -2, 12),
        ("sum(x^[2, 3])", -2, 8),
        ("norm(x)", [0, 0], [0, 0]),
        ("softmax(x + [0, 0, -inf])[0]", [0, 0, 5], [0.25, -0.25, 0]),
        ("log_softmax(x + [0, 0, -inf])[0]", [0, 0, 5], [0.5, -0.5, 0]),
        ("log(softmax(where([1, 1, 0], x, -inf))[0])", [0, 0, 5], [0.5, -0.5, 0]),
    ],
)
def test_slopes_at_kinks_powers_and_masks(text, x, slope):
    trace = run(graph(f"f = {text}", x=x))
    assert_same(trace.layers[0].grads["x"], slope)
    assert trace.warnings == []


@pytest.mark.parametrize(
    ("text", "loss", "slopes"),
    [
        ("L = -log(softmax(z)[1])", 1600, [1, -1]),
        ("L = -log(softmax(z)[k])", 1600, [1, -1]),
        ("L = -log(softmax(z))[k]", 1600, [1, -1]),
        ("L = -log_softmax(z)[k]", 1600, [1, -1]),
        ("p = softmax(z); y = p; L = -sum([0, 1] * np.log(y))", 1600, [1, -1]),
        ("P = softmax(stack([z, -z]).T, axis=0); L = -sum(P[[1, 0], [0, 1]].log())", 3200, [2, -2]),
        ("L = -log2(softmax(z)[1])", 1600 / log(2), [1 / log(2), -1 / log(2)]),
        ("L = -sum(log(sigmoid(z)))", 800, [0, -1]),
        ("p = σ(z); t = [0, 1]; L = -sum(t * ln(p) + (1 - t) * ln(1 - p))", 1600, [1, -1]),
        ("p = sigmoid(z[0]); q = 1 - p; L = -log(q)", 800, [1, 0]),
    ],
)
def test_cross_entropy_from_logits_at_800(text, loss, slopes):
    trace = run(graph(text, z=[800, -800], k=1))
    assert_same([trace.loss, *trace.layers[0].grads["z"]], [loss, *slopes])
    assert trace.warnings == []


@pytest.mark.parametrize("typed_layer", [False, True])
@pytest.mark.parametrize("typed_loss", [False, True])
@pytest.mark.parametrize("loss", [name for name in LOSSES if LOSSES[name].after])
def test_cross_entropy_at_800_across_the_last_layer(loss, typed_loss, typed_layer):
    after = LOSSES[loss].after
    last = layer(f"p = {after}(x)") if typed_layer else {"W": np.eye(2), "activation": after}
    chosen = {"equations": LOSSES[loss].spelled} if typed_loss else loss
    trace = run({"layers": [last], "inputs": [800, -800], "targets": [0, 1], "loss": chosen})
    assert (trace.loss, trace.input_grads.tolist(), trace.warnings) == (1600, [[1, -1]], [])


@pytest.mark.parametrize(
    ("text", "name", "words"),
    [
        ("q = log(x - 2); f = 2 * q", "q", "log(−1) is not defined"),
        ("f = 1 + (x - 1) / (x - 1)", "f.3", "divides 0 by 0"),
        ("f = sqrt(-x)", "f", "sqrt(−1)"),
        ("f = (-x)^0.5", "f", "−1 to the power 0.5"),
        ("f = [1, 2][x + 1]", "f", "not a whole number within"),
        ("f = softmax(x + [-inf, -inf])[0]", "f.2", "every entry of a row is masked"),
        ("q = x - 1; f = sqrt(q)", "q", "no finite slope"),
    ],
)
def test_what_is_undefined_is_no_overflow(api, text, name, words):
    answer = api.post("/api/trace", graph(text, x=1)).json()
    assert "overflow" not in answer
    assert answer["domain_error"]["of"]["name"] == name
    assert words in answer["warnings"][0]


@pytest.mark.parametrize("text", ["q = exp(x); f = q - q", "q = clamp(x, min=0) * 1e308; f = q - q"])
def test_what_is_too_large_is_an_overflow(text):
    trace = run(graph(text, x=800))
    assert (trace.domain_error, trace.overflow["of"]["name"]) == (None, "q")


def test_a_state_starts_from_its_initial_value_or_from_zeros():
    counting = layer("s = s[t-1] + x\nh = 2 * h[t-1] + s", {"h": [1]})
    trace = run({"layers": [counting], "inputs": [[1], [2]], "targets": [None, [1]], "loss": "weighted_sum"})
    values, grads = listed(trace.layers[0].values), listed(trace.layers[0].grads)
    assert values.items() >= {"s": [[[1], [3]]], "h": [[[3], [9]]], "h0": [[1]], "s0": [[0]]}.items()
    assert (grads["h0"], grads["s0"], trace.input_grads.tolist()) == ([[4]], [[3]], [[[3], [1]]])


@pytest.mark.parametrize(
    ("text", "initial", "last"),
    [
        ("h[t] = h[t-1] + x[t]", None, [[3, 3], [7, 7]]),
        ("h = h[t-1] + x", {"h": 10}, [[13, 13], [17, 17]]),
        ("h = h[t-1] + x", {"h": [[10, 20], [30, 40]]}, [[13, 23], [37, 47]]),
        ("n = n[t-1] + 1; h = x / n", None, [[1, 1], [2, 2]]),
        ("h = concat([h[t-1][1:], x[:1]])", {"h": [7, 8, 9]}, [[9, 1, 2], [9, 3, 4]]),
        ("M = M[t-1] + outer(x, x); h = M @ [1, 0]", None, [[5, 5], [25, 25]]),
        ("p = x; q = p[t-1]; h = q[t-1] + q", {"p": 100}, [[101, 101], [103, 103]]),
        ("x = x + x[t-1]; h = x", None, [[3, 3], [7, 7]]),
    ],
)
def test_the_shape_of_a_state_is_found(text, initial, last):
    document = {"layers": [layer(text, initial)], "inputs": [[[1, 1], [2, 2]], [[3, 3], [4, 4]]]}
    for written in (document, backpath.dump(backpath.load(document))):
        assert run(written).layers[0].values["h"][:, -1].tolist() == last


def test_a_whole_sequence_gives_steps_or_one_vector():
    inputs = [[[1, 2], [3, 4], [5, 6]]]
    onward = run({"layers": [layer("Y = flip(X, 0)"), layer("h = h[t-1] + x")], "inputs": inputs})
    assert onward.layers[1].values["h"].tolist() == [[[5, 6], [8, 10], [9, 12]]]
    pooled = run({"layers": [layer("y = mean(X, axis=0)"), {"W": [[1, 1]]}], "inputs": inputs, "targets": [[4]]})
    assert (pooled.losses.tolist(), pooled.input_grads.tolist()) == ([4.5], [[[1, 1]] * 3])
    with pytest.raises(backpath.InputError, match="no more steps"):
        run({"layers": [layer("y = mean(X, axis=0)"), {"type": "rnn", "units": 1}], "inputs": inputs})


def test_parameters_are_drawn_from_the_seed():
    shapes = {
        "W": {"shape": [3, 2]},
        "V": {"shape": [3, 2]},
        "b": {"shape": [3]},
        "Z": {"shape": [3, 2], "init": "zeros"},
    }
    document = {"layers": [layer("y = (W + V + Z) @ x + b") | {"parameters": shapes}], "inputs": [1, 2]}
    first, again, other = (listed(run(document | {"seed": seed}).layers[0].values) for seed in (1, 1, 2))
    assert first == again
    assert other["W"] != first["W"] != first["V"]
    assert (first["b"], first["Z"]) == ([0] * 3, [[0, 0]] * 3)


@pytest.mark.parametrize("kind", LAYER_TYPES)
def test_a_built_in_layer_typed_out_gives_the_same_numbers(kind):
    document = network([{"type": kind, "units": 3}, {"units": 1}])
    built_in = backpath.load(document).layers[0]
    typed = {"type": "equations", "equations": built_in.cell.text, "parameters": built_in.parameters}
    expected, found = run(document), run(document | {"layers": [typed, document["layers"][1]]})
    for name, gradient in expected.layers[0].grads.items():
        assert_same(found.layers[0].values[name], expected.layers[0].values[name])
        assert_same(found.layers[0].grads[name], gradient)


@pytest.mark.parametrize("loss", LOSSES)
def test_a_built_in_loss_typed_out_gives_the_same_numbers(loss):
    document = network([{"type": "rnn", "units": 2}, {"units": 2, "activation": LOSSES[loss].after or "linear"}])
    expected, found = (run(document | {"loss": one}) for one in (loss, {"equations": LOSSES[loss].spelled}))
    assert_same(found.losses, expected.losses)
    assert_same(found.input_grads, expected.input_grads)


def test_a_typed_loss_has_its_own_results(api):
    document = {"layers": [{"W": [[1]]}], "inputs": [[0.25], [3]], "targets": [[1], [1]], "loss": HINGE}
    answer = api.post("/api/trace", document | {"reduction": "mean"}).json()
    assert (answer["loss"], answer["losses"]) == (0.375, [0.75, 0])
    assert (answer["loss_layer"]["values"]["m"], answer["loss_layer"]["grads"]["m"]) == ([[0.75], [-2]], [[0.5], [0]])


def test_penalties_apply_to_parameters_of_two_or_more_axes():
    values = {"s": 1, "v": [1], "M": [[1]], "T": [[[1]]]}
    for document in (graph("f = 0 * s", **values), network([layer("y = x") | {"parameters": values}])):
        moved = backpath.update(backpath.load(document), l1=1, l2=1).layers[0].updated
        assert {name: bool(array.item() < 1) for name, array in moved.items()} == {"s": 0, "v": 0, "M": 1, "T": 1}


def test_the_new_keys_make_a_document_format_2():
    plain = network([{"units": 2, "activation": "softmax"}])
    documents = [plain, plain | {"loss": ENTROPY}, network([layer("y = x")]), graph("f = 1")]
    assert [backpath.dump(backpath.load(document))["version"] for document in documents] == [1, 2, 2, 2]


@pytest.mark.parametrize("name", EVERYTHING)
def test_what_is_written_is_read_back_whole(api, name):
    written = api.post("/api/network", EVERYTHING[name]).json()
    assert json.loads(json.dumps(backpath.dump(backpath.load(written)))) == written
    assert api.post("/api/trace", written).json() == api.post("/api/trace", EVERYTHING[name]).json()


CLASSIFIER = [{"units": 3, "activation": "softmax"}]
RECURRENT = [{"type": "rnn", "units": 2}, *CLASSIFIER]
HOT = np.eye(3).tolist()


@pytest.mark.parametrize(
    ("layers", "inputs", "classes", "rows"),
    [
        (CLASSIFIER, [[1], [2]], [2, 0], [HOT[2], HOT[0]]),
        (CLASSIFIER, [[1], [2]], [[2], None], [HOT[2], None]),
        (CLASSIFIER, [[1], [2], [3]], [0, 1, 0], [HOT[0], HOT[1], HOT[0]]),
        (CLASSIFIER, [[1], [2]], np.array([2, 1]), [HOT[2], HOT[1]]),
        (CLASSIFIER, [1], [1], HOT[1]),
        (CLASSIFIER, [1], 1, HOT[1]),
        (RECURRENT, [[[1], [2]], [[3], [4]]], [[None, 2], [1, 0]], [[None, HOT[2]], [HOT[1], HOT[0]]]),
        (RECURRENT, [[1], [2], [3]], [0, 2, 1], [HOT[0], HOT[2], HOT[1]]),
        (RECURRENT, [[[1], [2], [3]]], [[0, 2, 1]], [[HOT[0], HOT[2], HOT[1]]]),
    ],
)
def test_class_indices_are_one_hot_rows(layers, inputs, classes, rows):
    document = {"layers": layers, "inputs": inputs, "loss": "cross_entropy"}
    expected = backpath.load(document | {"targets": rows})
    assert backpath.dump(backpath.load(document | {"targets": classes})) == backpath.dump(expected)
    typed = run(document | {"targets": classes, "loss": {"equations": "C = -log(y[target])"}})
    assert_same(typed.input_grads, backpath.trace(expected).input_grads)


@pytest.mark.parametrize("wrong", [3, -1, 0.5])
def test_what_is_no_class_is_refused(wrong):
    with pytest.raises(backpath.InputError, match=r"ample 2.* is not a class.* from 0 to 2"):
        run({"layers": CLASSIFIER, "inputs": [[1], [2]], "targets": [0, wrong], "loss": "cross_entropy"})


def test_logits_before_cross_entropy_are_told_of_the_softmax():
    for last in ({"units": 3}, layer("z = W @ x", W=(3, 1)), layer("z = W @ x; y = z + 1", W=(3, 1))):
        with pytest.raises(backpath.InputError, match=r"needs softmax .* raw scores"):
            run({"layers": [last], "inputs": [[1]], "targets": [0], "loss": "cross_entropy"})


@pytest.mark.parametrize(
    ("loss", "targets", "cause"),
    [
        ("binary_cross_entropy", [[1, 1], [1, -1]], "write 0 for −1"),
        ("binary_cross_entropy", [[0, 1], [2, 1]], "number the classes"),
        ("binary_cross_entropy", [[0, 1], [0.5, 3.5]], "squared error"),
        ("cross_entropy", [[0, 1], [-1, 1]], "write 0 for −1"),
    ],
)
def test_targets_outside_the_loss_open_but_do_not_run(api, loss, targets, cause):
    layers = [{"units": 2, "activation": LOSSES[loss].after}]
    document = {"layers": layers, "inputs": [[1], [2]], "targets": targets, "loss": loss}
    opened = backpath.load(document)
    assert api.post("/api/network", document).json()["targets"] == backpath.dump(opened)["targets"] == targets
    for call in (backpath.trace, backpath.train, backpath.update, backpath.to_csv, backpath.to_pytorch):
        with pytest.raises(backpath.InputError, match=f"ample 2.*{cause}"):
            call(opened)
    answer = api.post("/api/trace", document)
    assert (answer.status_code, answer.json()["detail"][0]["loc"]) == (422, ["targets", 1])
