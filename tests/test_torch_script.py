"""The exported script is run, and prints what the trace has."""

import ast
from itertools import pairwise

import numpy as np
import pytest
from networks import random_network
from typed import CELLS, ENTROPY, EVERYTHING, WITH_BLOCKS, graph, layer, network

import backpath
from backpath.engine.layers import LAYER_TYPES
from backpath.engine.losses import LOSSES
from backpath.engine.scalars import ACTIVATIONS

pytestmark = pytest.mark.torch

HOSTILE = "\"\"\" ''' \\\nraise SystemExit # coding: utf-7\r\x00 <b>&amp;</b> $\\input{x}$ {0} 反向传播 \\"
TRUNCATIONS = [None, {"mode": "chunks", "steps": 2}, {"mode": "window", "steps": 2}, {"mode": "window", "steps": 1}]
AWKWARD = """torch * loss * lambda * F * x₁ * x1 * x_1 * ﬁ * fi * ℌ * H * ① * __debug__ * __builtins__ * _ * print
    * tensor * constant * gradient * upstream * title * class * torch_ * layer * step * W_1 * x_before * h_before
    * h0_1 * inputs * targets * network * cost * range * ŷ * 损失 * ͺ"""


def close(found, expected):
    np.testing.assert_allclose(found, expected, rtol=1e-9, atol=1e-12)


def run_script(document):
    printed = {}
    names = {"print": lambda label, value: printed.update({label.removesuffix(" ="): value})}
    exec(backpath.to_pytorch(backpath.load(document)), names)
    return names, printed


def assert_script_matches(document):
    names, printed = run_script(document)
    net = backpath.load(document)
    trace = backpath.trace(net)
    close(names["loss"].item(), trace.loss)
    close(printed.pop("loss"), trace.loss)
    expected = {} if net.is_graph else {"dL/dinputs": trace.input_grads}
    for at, one in enumerate(net.layers):
        suffix = "" if net.is_graph else f"_{at + 1}"
        expected |= {f"dL/d{name}{suffix}": trace.layers[at].grads[name] for name in (*one.parameters, *one.initial)}
    assert printed.keys() == expected.keys()
    for label, gradient in expected.items():
        assert np.shape(printed[label]) == gradient.shape, label
        close(printed[label], gradient)


@pytest.mark.parametrize("truncation", TRUNCATIONS)
@pytest.mark.parametrize("kind", LAYER_TYPES)
def test_every_layer_type_and_loss(kind, truncation):
    for seed, loss in enumerate(LOSSES):
        assert_script_matches(random_network(seed, types=[kind, kind], loss=loss, truncation=truncation, steps=5))


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_mixed_stacks(activation):
    for seed, truncation in enumerate(TRUNCATIONS):
        types = ["dense", "lstm", "gru", "rnn"]
        assert_script_matches(random_network(seed, types=types, truncation=truncation, steps=4, activation=activation))


@pytest.mark.parametrize("name", WITH_BLOCKS)
def test_whatever_is_typed(name):
    assert_script_matches(WITH_BLOCKS[name])


def test_the_served_script_reads_line_for_line_and_prints_literals(api, capsys):
    script = api.post("/api/export/pytorch", EVERYTHING["network_highway"]).text
    assert "    f = torch.sigmoid(U_1 @ x + W_1 @ h_before)\n" in script
    assert "    h = f * h_before + (1 - f) * torch.tanh(V_1 @ x)\n" in script
    exec(script, {})
    printed = dict(line.split(" = ") for line in capsys.readouterr().out.splitlines())
    close(ast.literal_eval(printed["loss"]), backpath.trace(backpath.load(EVERYTHING["network_highway"])).loss)
    assert "\nq = x + y\nf = q * z\n" in backpath.to_pytorch(backpath.load(EVERYTHING["sum_product"]))


def test_where_pytorch_approximates_or_has_nothing_to_average_or_to_differentiate():
    layers = [{"W": [[20.01]], "activation": "softplus"}]
    assert_script_matches({"layers": layers, "inputs": [1], "targets": [20]})
    assert_script_matches({"layers": layers, "inputs": [[1]], "targets": [None], "reduction": "mean"})
    for text in ("f = 3", "f = detach(x)", "f = x > 0", "f = (-2)^2 * 2^-x - (x - -1) + 1 / 3", "k = 2; f = x^k + [k]"):
        assert_script_matches(graph(text, x=1.5))


@pytest.mark.parametrize("kind", ["dense", "lstm"])
def test_without_targets_it_prints_the_outputs_and_keeps_its_title_as_text(kind):
    document = random_network(1, types=[kind], loss="squared_error") | {"title": HOSTILE, "targets": None}
    names, printed = run_script(document)
    net = backpath.load(document)
    close(printed["outputs"], backpath.trace(net).layers[0].values[net.layers[0].cell.output])
    assert names["title"] == HOSTILE
    assert names["loss"] is None


def test_a_graph_without_a_loss_prints_its_output():
    names, printed = run_script(graph("y = 2 * x", x=[1, 2]))
    assert (names["loss"], printed) == (None, {"outputs": [2, 4]})


def test_no_name_breaks_it():
    names = AWKWARD.split()[::2]
    values = {name: 1 + at / 100 for at, name in enumerate(names)}
    product = " * ".join(names)
    lines = "\n".join(
        f"{name} = 1 + gelu({before}) / {at + 5}" for at, (before, name) in enumerate(pairwise(["x", *names]))
    )
    assert_script_matches(graph(f"f = gelu(max({product}, 0))", 2) | {"values": values, "title": HOSTILE})
    assert_script_matches(graph(f"{lines}\nf = log({product})", x=1))
    given = layer(f"h = tanh(h[t-1] + x * log({product}) / 9)") | {"parameters": values}
    defined = layer(
        f"h = W * h[t-1] + x\n{lines}\nlayer = layer[t-1] / 2 + h\ny = tanh(h + layer) * log({product})", W=2
    )
    loss = {"equations": f"x = y - target\nz = x\n{lines}\nC = sum(log({product}) * z)"}
    assert_script_matches(network([given, defined], loss=loss))


@pytest.mark.parametrize(
    ("last", "loss"),
    [
        (layer("p = softmax(800 * x)"), ENTROPY),
        (layer("p = softmax(800 * x)"), "cross_entropy"),
        (layer("P = softmax(800 * X)"), ENTROPY),
        (layer("P = softmax(800 * X)"), "cross_entropy"),
        (layer("P = softmax(X, axis=0)"), ENTROPY),
        (layer("p = softmax(x)[::-1]"), ENTROPY),
        (layer("h = sigmoid(800 * x + h[t-1])"), "binary_cross_entropy"),
        (layer("p = sigmoid(800 * x[0])"), "binary_cross_entropy"),
        (layer("p = sigmoid(800 * x[0])"), {"equations": LOSSES["binary_cross_entropy"].spelled}),
        (layer("p = sigmoid(x)"), {"equations": "C = sum(y * target - log(y))"}),
        (layer("p = 800 * x"), {"equations": "C = -log(softmax(y)[1])"}),
        (layer("p = log(x)"), "squared_error"),
        (layer("p = outer(x, x)"), "squared_error"),
        (layer("p = x"), {"equations": "C = sum(y * log(target))"}),
    ],
)
def test_losses_from_logits(last, loss):
    assert_script_matches(network([CELLS["tied"], {"units": 2, "activation": "sigmoid"}, last], loss=loss))


def test_chunks_on_both_sides_of_a_whole_sequence():
    layers = [CELLS["highway"], layer("Y = softmax(X @ X.T) @ X"), {"units": 2}, {"type": "gru", "units": 2}]
    assert_script_matches(network(layers, steps=4, truncation={"mode": "chunks", "steps": 2}))


def test_long_and_deep_lines_are_cut_so_that_python_compiles_them():
    assert_script_matches(graph("f = " + " + ".join(f"x * {at}" for at in range(1500)), x=1))
    assert_script_matches(graph("f = x" + ".tanh()" * 500, x=1))


STAGED = [
    "y = (x - batch_mean(x)) / sqrt(batch_var(x - batch_mean(x * x)) + 1)",
    "m = batch_mean(x, axis=0); unused = x - m; y = dropout(W, 0.3) @ x * m",
    "y = batch_var(x)",
    "z = W @ x; p = softmax(z); y = log(p) * batch_mean(p) + log(sigmoid(batch_mean(z)))",
    "Y = causal(X @ X.T - batch_mean(X, axis=(0, 1))).softmax(-1) @ dropout(X, 0.3)",
    "y = softmax(X[0] - batch_mean(X, 0))",
    "h = tanh(W @ dropout(h[t-1], 0.3) + x - batch_mean(x)); y = h[t-1] * batch_var(h)",
    "h = tanh(W.T @ dropout(h[t-1], 0.3) + dropout(x, 0.3))",
    "h = tanh(W @ x + 2 * h[t+1])",
    "f = tanh(x + W @ f[t-1]); g = tanh(f - batch_mean(f) + W @ g[t+1]); p = x; y = softmax(f[t-1] * g + p[t+1])",
    "y = dropout_mask(x, 0.3)",
    "y = dot(x, batch_mean(x))",
]


@pytest.mark.parametrize("text", STAGED)
def test_batch_statistics_dropout_and_loops_backward(text):
    cuts, tried = TRUNCATIONS[:3], 0
    for cut, loss in zip(
        cuts, [ENTROPY, {"equations": "C = sum(dropout(y - target)^2)"}, "squared_error"], strict=True
    ):
        loss = loss if "y = softmax" in text or loss != ENTROPY else "squared_error"
        layers = [CELLS["tied"], layer(text, W=(2, 2))] + [{"type": "rnn", "units": 2}] * (
            bool(cut) and "X[0]" not in text
        )
        try:
            document = network(layers, steps=4, samples=3, truncation=cut, loss=loss)
        except backpath.InputError as error:
            if error.loc != ("truncation",):
                raise
            continue
        assert_script_matches(document)
        tried += 1
    assert tried
    if "[t" not in text and "X" not in text:
        assert_script_matches(network([layer(text, W=(2, 2))], samples=3))


def test_dropout_in_a_graph():
    assert_script_matches(graph("m = dropout_mask(x); f = sum(m * F.dropout(x, p=0.2)^2)", x=[1, 2, 3, 4, 5, 6]))
