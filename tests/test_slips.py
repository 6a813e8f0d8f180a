"""Each slip is made by hand, in NumPy that shares nothing with the engine, and must be named from its numbers."""

from math import exp, log, log2, log10, sqrt, tanh

import numpy as np
import pytest
from typed import graph

import backpath
from backpath.check.marking import CheckOptions, Marking
from backpath.check.worksheet import Outline
from backpath.examples import example


def of(name, *index, layer=0):
    return {"layer": layer, "name": name.lstrip("∂"), "index": index, "grad": name.startswith("∂")}


def marked(document, *answers, digits=6):
    typed = [{"of": address, "value": f"{value:#.{digits}g}"} for address, value in answers]
    return backpath.check(backpath.load(document), typed).answers


def named(document, address, value, digits=6):
    """Each slip's name, and whether it is certain."""
    [mark] = marked(document, (address, value), digits=digits)
    assert mark.verdict == "wrong"
    return {slip["name"]: slip["certain"] for slip in mark.slips}


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


W1, B1 = np.array([[0.3, -0.7], [0.9, 0.4], [-0.5, 0.2]]), np.array([0.2, -0.3, 0.6])
W2, B2 = np.array([[-0.6, 1.1, 0.35], [0.5, 0.8, -1.3]]), np.array([0.4, 0.1])
X, TARGET = np.array([1.3, -0.6]), np.array([0.9, 0.15])
DATA = {"inputs": X, "targets": TARGET}
LAYERS = [{"activation": "tanh", "W": W1, "b": B1}, {"activation": "sigmoid", "W": W2, "b": B2}]
TYPED_LAYERS = [
    {"type": "equations", "equations": f"a = {one['activation']}(W @ x + b)", "parameters": {k: one[k] for k in "Wb"}}
    for one in LAYERS
]


def two_layers(slip=None):
    """The gradients of both matrices."""
    z1 = W1 @ X + B1
    a1 = np.tanh(z1)
    z2 = W2 @ (z1 if slip == "z_for_a.sum" else a1) + B2
    a2 = sigmoid(z2)
    d2 = {
        "no_upstream.output": a2 * (1 - a2),
        "other_slope.tanh": (a2 - TARGET) * (1 - a2**2),
        "brackets.sigmoid": (a2 - TARGET) * a2 * 1 - a2,
        "brackets.error": a2 - TARGET * a2 * (1 - a2),
        "z_for_a.loss": (z2 - TARGET) * a2 * (1 - a2),
    }.get(slip, (a2 - TARGET) * a2 * (1 - a2))
    g = {"wrong_factor.input": a1 * d2.sum(), "no_upstream.wires": W2.sum(axis=0)}.get(slip, W2.T @ d2)
    d1 = {
        "no_upstream.hidden": 1 - a1**2,
        "other_slope.sigmoid": g * a1 * (1 - a1),
        "other_slope.of_z": g * sigmoid(z1) * (1 - sigmoid(z1)),
        "brackets.tanh": g * 1 - a1**2,
    }.get(slip, g * (1 - a1**2))
    second = {
        "no_upstream.weight": np.outer([1, 1], a1),
        "z_for_a.gradient": np.outer(d2, z1),
        "wrong_unit.receiving": np.outer(d2 * a2, [1, 1, 1]),
        "wrong_unit.index": np.outer(d2 * a1[:2], [1, 1, 1]),
        "wrong_factor.weight": d2[:, None] * W2,
    }.get(slip, np.outer(d2, a1))
    return np.outer(d1, X), second


IN_FIRST = ["no_upstream.output", "no_upstream.hidden", "no_upstream.wires", "other_slope.tanh", "other_slope.sigmoid"]
IN_FIRST += ["other_slope.of_z", "brackets.tanh", "brackets.sigmoid", "brackets.error", "z_for_a.sum", "z_for_a.loss"]
IN_FIRST += ["wrong_factor.input"]
IN_SECOND = ["no_upstream.weight", "z_for_a.gradient", "wrong_unit.receiving", "wrong_unit.index"]
IN_SECOND += ["wrong_factor.weight"]


@pytest.mark.parametrize("layers", [LAYERS, TYPED_LAYERS], ids=["built_in", "typed"])
@pytest.mark.parametrize("slip", IN_FIRST + IN_SECOND)
def test_a_slip_in_two_layers_is_named_from_one_gradient(slip, layers):
    layer, document = int(slip in IN_SECOND), {"layers": layers} | DATA
    assert marked(document, (of("∂W", 0, 1, layer=layer), two_layers()[layer][0, 1]))[0].correct
    found = named(document, of("∂W", 0, 1, layer=layer), two_layers(slip)[layer][0, 1])
    assert found == {slip.partition(".")[0]: True}


def test_the_sum_in_place_of_the_state_is_named_through_time():
    u, w, xs = 0.7, 0.9, [1.0, -0.5, 0.8]
    document = {"layers": [{"type": "rnn", "U": [[u]], "W": [[w]]}], "inputs": [[x] for x in xs]}
    z = 0.0
    for x in xs:
        z = u * x + w * z
    assert named(document, of("h", 0, 2, 0), tanh(z)) == {"z_for_a": True}


@pytest.mark.parametrize("logarithm", [log10, log2])
def test_the_base_of_a_logarithm(logarithm):
    z = W1 @ X + B1
    p = np.exp(z) / np.exp(z).sum()
    softmax = {"layers": [LAYERS[0] | {"activation": "softmax"}], "inputs": X, "targets": [0, 1, 0]}
    for loss in ("cross_entropy", {"equations": "C = -sum(target * log(y))"}):
        assert named(softmax | {"loss": loss}, {"name": "loss"}, -logarithm(p[1])) == {"log_base": True}
        assert named(softmax | {"loss": loss}, of("∂b", 0), p[0] * logarithm(exp(1))) == {"log_base": True}
    both = graph("p = sigmoid(z)\nL = -(t * log(p) + (1 - t) * log(1 - p))", z=0.8, t=0.3)
    loss = -(0.3 * logarithm(sigmoid(0.8)) + 0.7 * logarithm(sigmoid(-0.8)))
    assert named(both, of("L"), loss) == {"log_base": True}


A, B, C = 1.37, 0.62, -2.19
H = tanh(A * B + C)


@pytest.mark.parametrize(
    ("equations", "name", "value", "slip"),
    [
        ("q = a * b\nf = sin(q * c)", "∂a", B, "no_upstream"),
        ("q = a * b\nf = q * c", "∂a", C * A, "wrong_factor"),
        ("q = a * b\nf = q * c", "∂a", A * B * A, "wrong_factor"),
        ("q = exp(a * b)\nf = sin(q * c)", "∂a", exp(A * B) * B, "no_upstream"),
        ("f = c * (a - b)", "f", C * A - B, "brackets"),
        ("f = (a + b) / c", "f", A + B / C, "brackets"),
        ("f = a - (b + c)", "f", A - B + C, "brackets"),
        ("q = (1 - b) * a\nf = q * c", "∂a", C * 1 - B, "brackets"),
        ("f = (a - b)^2", "∂a", 2 * A - B, "brackets"),
        ("h = tanh(a * b + c)\nf = (h - 3)^2", "∂a", 2 * (H - 3) * (1 - H * H) * H, "wrong_unit"),
        ("h = tanh(a * b + c)\nf = exp(a * h)", "f", exp(A * (A * B + C)), "z_for_a"),
        ("h = tanh(a * b)\nf = (h - c)^2", "f", (A * B - C) ** 2, "z_for_a"),
        ("f = c * log2(a)", "∂a", C / A, "log_base"),
        ("f = c * log10(a)", "f", C * log(A), "log_base"),
        ("f = exp(c * max(a, b))", "∂b", C * exp(C * A), "both_sides"),
        ("f = exp(c * min(a, b))", "∂a", C * exp(C * B), "both_sides"),
        ("f = c * (a / b)", "∂b", C * A / B**2, "sign"),
        ("f = exp(a) + a * b + sin(a) * c", "∂a", exp(A), "missed_path"),
        ("q = a * b + exp(a)\nf = sin(q) + q * c", "∂a", np.cos(A * B + exp(A)) * B, "missed_path"),
    ],
)
def test_a_slip_in_a_graph_of_numbers(equations, name, value, slip):
    assert named(graph(equations, a=A, b=B, c=C), of(name), value).get(slip)


def test_a_program_that_assigns_every_gradient_is_told_so():
    document = graph("q = a * b + exp(a) + sin(a)\nf = sin(q) + q * c + exp(q)", a=A, b=B, c=C)
    q = A * B + exp(A) + np.sin(A)
    [mark] = marked(document, (of("∂a"), np.cos(q) * B))
    assert mark.slips[0]["msg"].startswith("Gradients were overwritten")
    assert mark.slips[0]["place"] == {}


RANDOM = np.random.default_rng(3)
IMAGE, KERNEL, UPSTREAM = (RANDOM.uniform(-1, 1, (size, size)).round(2) for size in (4, 2, 3))
CONVOLUTIONS = {
    "graph": (graph("Y = conv2d(X, K)", UPSTREAM, X=IMAGE, K=KERNEL), "Y", "∂K", "∂X"),
    "block": (
        {
            "layers": [{"type": "conv2d", "out_channels": 1, "kernel_size": 2, "W": [[KERNEL]], "b": [0]}],
            "input_shape": [1, 4, 4],
            "inputs": [[IMAGE]],
            "targets": [[UPSTREAM]],
            "loss": "weighted_sum",
        },
        "z",
        "∂W",
        "∂inputs",
    ),
}


@pytest.mark.parametrize("kind", CONVOLUTIONS)
def test_slips_in_a_convolution(kind):
    document, *names = CONVOLUTIONS[kind]
    lead = (0, 0) if kind == "block" else ()
    result, kernel, image = (of(name, *lead, 1, 1, layer=None if name == "∂inputs" else 0) for name in names)
    flipped, scattered, overwritten = KERNEL[::-1, ::-1], np.zeros((4, 4)), np.zeros((4, 4))
    for i, j in np.ndindex(3, 3):
        scattered[i : i + 2, j : j + 2] += UPSTREAM[i, j] * flipped
        overwritten[i : i + 2, j : j + 2] = UPSTREAM[i, j] * KERNEL
    assert named(document, result, (IMAGE[1:3, 1:3] * flipped).sum()) == {"flipped_kernel": True}
    assert named(document, kernel, (IMAGE[:3, :3] * UPSTREAM).sum()) == {"flipped_kernel": True}
    assert named(document, image, scattered[1, 1]) == {"flipped_kernel": True}
    assert named(document, image, overwritten[1, 1]) == {"missed_path": True}


def test_a_pool_that_sends_its_gradient_everywhere():
    document = graph("P = max_pool2d(X, 2)\nf = sum(exp(P))", X=IMAGE)
    loser = np.unravel_index(IMAGE[:2, :2].argmin(), (2, 2))
    for part in (1, 0.25):
        assert named(document, of("∂X", *map(int, loser)), part * exp(IMAGE[:2, :2].max())) == {"both_sides": True}


def test_a_token_that_comes_twice_is_overwritten():
    table, ids, upstream = IMAGE[:3], [[2, 1], [1, 0]], RANDOM.uniform(-1, 1, (2, 2, 4))
    layer = {"type": "embedding", "num_embeddings": 3, "embedding_dim": 4, "E": table}
    document = {"layers": [layer, {"type": "rnn", "activation": "linear", "U": np.eye(4), "W": np.zeros((4, 4))}]}
    document |= {"input_shape": [], "inputs": ids, "targets": upstream, "loss": "weighted_sum"}
    grad = np.zeros((3, 4))
    grad[np.array(ids)] += upstream
    [mark] = marked(document, (of("∂E", 1, 2), grad[1, 2]))
    assert "an index comes twice" in mark.slips[0]["msg"]


Q, K, V, G = (RANDOM.uniform(-1, 1, (3, 3)).round(2) for _ in range(4))


def attention(forward, backward):
    """The result and the gradient of the queries, with the scores divided by these."""
    weights = np.exp(Q @ K.T / forward)
    weights /= weights.sum(axis=1, keepdims=True)
    back = G @ V.T
    return weights @ V, weights * (back - (back * weights).sum(axis=1, keepdims=True)) @ K / backward


@pytest.mark.parametrize("scores", ["Q @ K.T / sqrt(3)", "(Q / sqrt(d)) @ K.T", "Q @ K.T * d^-0.5"])
def test_attention_without_its_scale(scores):
    document = graph(f"Y = softmax({scores}) @ V", G, Q=Q, K=K, V=V, d=3)
    assert marked(document, (of("∂Q", 1, 2), attention(sqrt(3), sqrt(3))[1][1, 2]))[0].correct
    assert named(document, of("Y", 1, 2), attention(1, 1)[0][1, 2]) == {"no_scale": True}
    for divisors in ((1, 1), (sqrt(3), 1), (3, 3)):
        assert named(document, of("∂Q", 1, 2), attention(*divisors)[1][1, 2]) == {"no_scale": True}


def test_an_attention_block_without_its_scale():
    network = backpath.load(example("block_attention"))
    found = backpath.trace(network).layers[1].values
    unscaled = found["Q"][0, 2] @ found["K"][0, 1]
    assert named(backpath.dump(network), of("S", 0, 2, 1, layer=1), unscaled) == {"no_scale": True}


DOCUMENT, BRACKETS = {"layers": LAYERS} | DATA, two_layers("brackets.tanh")[0]


def test_a_lone_match_of_three_digits_is_possible_and_a_second_makes_it_certain():
    first, second = ((of("∂W", unit, 1), BRACKETS[unit, 1]) for unit in (0, 2))
    [slip] = marked(DOCUMENT, first, digits=3)[0].slips
    assert (slip["name"], slip["certain"], slip["msg"][:8]) == ("brackets", False, "Possible")
    for mark in (*marked(DOCUMENT, first, second, digits=3), *marked(DOCUMENT, first, digits=4)):
        assert (mark.slips[0]["name"], mark.slips[0]["certain"]) == ("brackets", True)
        assert "ossible" not in mark.slips[0]["msg"]


def test_an_answer_given_twice_or_as_a_short_fraction_is_still_a_lone_match():
    once = of("∂W", 0, 1), BRACKETS[0, 1]
    assert [mark.slips[0]["certain"] for mark in marked(DOCUMENT, once, once, digits=3)] == [False, False]
    network = backpath.load(graph("f = exp(3 * (a * b))", a=0.7, b=0.5))
    [slip] = backpath.check(network, [{"of": of("∂a"), "value": "1/2"}]).answers[0].slips
    assert (slip["name"], slip["certain"]) == ("no_upstream", False)


def test_where_several_slips_fit_it_is_said_until_another_answer_tells_them_apart():
    document = graph("q = a * b\nf = q * c", a=A, b=B, c=C)
    [mark] = marked(document, (of("∂a"), B))
    assert {slip["name"]: slip["certain"] for slip in mark.slips} == {"no_upstream": False, "no_slope": False}
    assert "Several slips" in mark.msg
    mark = marked(document, (of("∂a"), B), (of("∂q"), C))[0]
    assert (mark.slips[0]["name"], mark.slips[0]["certain"], mark.msg) == ("no_upstream", True, "Not right.")


def test_at_most_one_made_up_answer_in_a_hundred_gets_a_certain_slip():
    random, marks = np.random.default_rng(0), []
    for name in ("mazur", "softmax_classifier", "cs231n_staged", "csc413_convolution"):
        network = backpath.load(example(name))
        boxes = [at.written() for part in Outline(network, 400).parts for row in part.rows for at in row]
        right = backpath.check(network, [{"of": box, "value": ""} for box in boxes]).answers
        numbers = [(box, mark.expected) for box, mark in zip(boxes, right, strict=True) if mark.expected]
        for digits, count in [(2, 20), (3, 20), (3, 20), (4, 20), (4, 20), (5, 20), *[(4, 1)] * 6]:
            chosen = [numbers[at] for at in random.permutation(len(numbers))[:count]]
            made_up = [(box, value * random.uniform(1.15, 4) ** random.choice([-1, 1])) for box, value in chosen]
            answers = [{"of": box, "value": f"{value:.{digits - 1}e}"} for box, value in made_up]
            marks += backpath.check(network, answers).answers
    assert len(marks) > 400
    assert any(mark.slips for mark in marks)
    assert sum(slip["certain"] for mark in marks for slip in mark.slips) <= len(marks) / 100


def test_a_small_budget_cuts_the_search_for_slips_but_not_the_following_of_errors():
    delta = BRACKETS[0, 1] / X[1]
    answers = [{"of": of("∂z", 0, 0), "value": delta}, {"of": of("∂W", 0, 1), "value": delta * X[1]}]
    checked = Marking(backpath.load(DOCUMENT), CheckOptions.read({"answers": answers}), slip_budget=1).run()
    assert [(mark.verdict, mark.slips) for mark in checked.answers] == [("wrong", []), ("follows", [])]
    assert not checked.complete


def test_every_slip_is_tried_on_an_lstm_sheet_that_is_wholly_wrong():
    network = backpath.load(example("gomez_lstm"))
    boxes = [of.written() for part in Outline(network, 400).parts for row in part.rows for of in row]
    made_up = np.random.default_rng(0).uniform(0.1, 1, len(boxes))
    checked = backpath.check(network, [{"of": of, "value": f"{x:.4f}"} for of, x in zip(boxes, made_up, strict=True)])
    assert checked.complete
    assert sum(mark.verdict == "wrong" for mark in checked.answers) > 70
