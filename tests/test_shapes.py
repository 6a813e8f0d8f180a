"""Shapes for the names that an editor turns into givens, and the list of functions."""

import numpy as np
import pytest
from typed import CELLS, GRAPHS, LAYERS

import backpath
from backpath.engine.language.functions import FUNCTIONS


def shapes(api, equations, **options):
    answer = api.post("/api/shapes", {"equations": equations, **options})
    assert answer.status_code == 200, answer.text
    return answer.json()["shapes"]


@pytest.mark.parametrize(
    ("equations", "options", "expected"),
    [
        ("q = x + y\nf = q * z", {}, {"x": [], "y": [], "z": []}),
        ("f = x", {}, {"x": []}),
        ("a = a + tanh(a)", {}, {"a": []}),
        ("z = W @ x + b", {}, {"W": [2, 2], "x": [2], "b": [2]}),
        ("z = W @ x + b", {"fixed": {"x": [3]}}, {"W": [2, 3], "x": [3], "b": [2]}),
        ("z = b + W @ x", {"fixed": {"W": [4, 3]}}, {"W": [4, 3], "x": [3], "b": [4]}),
        ("Z = X @ W + b", {"fixed": {"X": [5, 3]}}, {"X": [5, 3], "W": [3, 2], "b": [2]}),
        ("f = w @ x + b", {}, {"w": [2], "x": [2], "b": []}),
        ("h = tanh(x)\ny = W @ h", {"fixed": {"W": [3, 3]}}, {"x": [3], "W": [3, 3]}),
        ("S = Q @ K.T", {"fixed": {"Q": [4, 3]}}, {"Q": [4, 3], "K": [2, 3]}),
        ("a = σ(w·x + b)\nL = -ln(a)", {}, {"w": [], "x": [], "b": []}),
        ("a = np.tanh(w * x)", {}, {"w": [], "x": []}),
        ("L = x.T @ A @ x", {}, {"x": [2], "A": [2, 2]}),
        ("z = wᵀ @ x + b", {"fixed": {"x": [3]}}, {"w": [3], "x": [3], "b": []}),
        ("z = torch.matmul(W, x) + b", {"fixed": {"x": [3]}}, {"W": [2, 3], "x": [3], "b": [2]}),
        (
            "h = np.tanh(np.dot(Wxh, x) + np.dot(Whh, h[t-1]) + bh)",
            {"layer": {"input": [1], "units": 3}},
            {"Wxh": [3, 1], "Whh": [3, 3], "bh": [3]},
        ),
        ("f = v[4] * λ", {}, {"v": [5], "λ": []}),
        ("Y = conv2d(X, K)", {}, {"X": [4, 4], "K": [2, 2]}),
        ("f = λ * sum(W^2)", {"fixed": {"W": [2, 3], "unused": [7]}}, {"λ": [], "W": [2, 3]}),
        ("f = sum(x * y)", {"loose": {"x": [], "y": []}}, {"x": [], "y": []}),
        ("p = x * k\nz = W @ x", {"loose": {"x": [], "k": []}}, {"x": [2], "k": [], "W": [2, 2]}),
        ("z = W @ x + b", {"fixed": {"x": [5]}, "loose": {"W": [3, 2], "b": [3]}}, {"W": [3, 5], "x": [5], "b": [3]}),
        ("z = W @ x + b", {"fixed": {"W": [4, 2]}, "loose": {"x": [2], "b": [3]}}, {"W": [4, 2], "x": [2], "b": [4]}),
        (
            "h = tanh(U @ x + W @ h[t-1] + p * h[t-1])",
            {"layer": {"input": [3], "units": 4}},
            {"U": [4, 3], "W": [4, 4], "p": [4]},
        ),
        (
            "a = x + V @ relu(U @ x)",
            {"layer": {"input": [5]}, "loose": {"U": [3, 2], "V": [2, 3]}},
            {"U": [5, 5], "V": [5, 5]},
        ),
        ("Y = X @ V", {"layer": {"input": [3], "steps": 4}}, {"V": [3, 2]}),
    ],
)
def test_names_get_the_shapes_that_a_reader_expects(api, equations, options, expected):
    assert shapes(api, equations, **options) == expected


@pytest.mark.parametrize("name", sorted(GRAPHS.keys() - {"looked_up"}))
def test_a_graph_runs_with_the_shapes_that_are_found(api, name):
    equations = GRAPHS[name]["equations"]
    values = {given: np.ones(shape).tolist() for given, shape in shapes(api, equations).items()}
    assert backpath.trace(backpath.load({"equations": equations, "values": values})).layers[0].values


@pytest.mark.parametrize("layer", (CELLS | LAYERS).values())
def test_a_layer_keeps_its_shapes_and_would_get_them_anew(api, layer):
    own = {name: list(np.shape(value)) for name, value in layer["parameters"].items()}
    around = {"input": [2], "steps": 3}
    assert shapes(api, layer["equations"], layer=around, loose=own) == own
    assert shapes(api, layer["equations"], layer=around).keys() == own.keys()


@pytest.mark.parametrize(
    ("equations", "fixed", "cause", "text"),
    [
        ("a = 1\nz = W @ x +", {}, "unfinished", "+"),
        ("z = W @ x + b", {"W": [2, 3], "x": [2]}, "matmul", "W @ x"),
        ("z = sigmod(x)", {}, "function_like", "sigmod(x)"),
    ],
)
def test_what_no_shapes_can_mend_is_located(api, equations, fixed, cause, text):
    args = api.post("/api/shapes", {"equations": equations, "fixed": fixed}).json()["mistake"]["args"]
    assert (args["cause"]["key"], equations[args["start"] : args["end"]]) == (f"equations.{cause}", text)


def test_too_many_numbers_are_refused(api):
    answer = api.post("/api/shapes", {"equations": "z = W @ x", "layer": {"input": [2000], "units": 2000}})
    assert answer.json()["detail"][0]["message"]["key"] == "error.limit"


def test_the_functions_are_those_of_the_engine(api):
    listed = {entry["name"]: entry for entry in api.get("/api/functions").json()}
    assert listed.keys() == FUNCTIONS.keys()
    assert listed["softmax"]["usage"] == "softmax(a, axis=-1)"
