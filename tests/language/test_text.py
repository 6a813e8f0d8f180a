"""How a text is read: as people write it, with every operation named, and with errors that say what to do."""

from math import exp, log

import pytest
from typed import graph, layer

import backpath
from backpath.messages import say

GIVENS = {"x": 3, "y": -2, "u": [1, 2, 3], "A": [[1, 2, 3], [4, 5, 6]], "θ₁": 5, "lambda": 7, "权重": 11, "ŷ": 13}


def traced(text, **values):
    return backpath.trace(backpath.load(graph(text, **values))).layers[0]


def refusal(document):
    with pytest.raises(backpath.InputError) as caught:
        backpath.load(document)
    assert "{" not in say(caught.value.message, "zh").replace("“{”", "")
    return caught.value


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("f = x + y ^ 2", 7),
        ("f = 2 * x ^ 2 + 1", 19),
        ("f = -x^2", -9),
        ("f = -2^2", -4),
        ("f = (-2)^2", 4),
        ("f = 2^3^2", 512),
        ("f = 2 ** -1 * 4", 2),
        ("f = 12 / x / 2 - 1 - 1", 0),
        ("f = x * -y + +1 - -1", 8),
        ("f = A @ u * 2 @ [1, 0]", 28),
        ("f = 1e2 + .5 + 2. + 1E-1", 102.6),
        ("f = 1_000 + １２．５ + 2×10⁻³", 1012.502),
        ("f = −x² + y³ − 2⁻¹", -17.5),
        ("f = ½ * (x − y)²", 12.5),
        ("f = σ(y) + ln(x)", 1 / (1 + exp(2)) + log(3)),
        ("f = θ₁ * lambda + 权重 - ŷ", 33),
        ("f = x × y · 2 ⋅ 3 ÷ 4", -9),
        ("f = sum(u ⊙ u) + sum(x · u) + sum(A.T × [[1, 0]])", 38),
        ("f = (Aᵀ @ [1, 1])[2]", 9),
        ("f ＝ max（x，y）＋1；", 4),
        ("f = ReLU(y) + Tanh(0)", 0),
        ("f = x; f += 1; f *= 2; f -= y; f /= 5", 2),
        ("\ufeff# Notes; f = 0\r\n\r\n\tq = x\u00a0+ y  # the sum\r\nf = q * 2\r\n# the end", 2),
        ("f = (x +  # goes on\n     y) \\\n  * 4", 4),
        ("B = [[1, 2],\n     [3, 4],]\nf = B[1][0]", 3),
        ("f = exp(-inf) + exp(-∞)", 0),
        ("f = sum(A, dim=0, keepdim=True)[0, 2]", 9),
        ("f = var(u)", 2 / 3),
        ("f = softmax(0 * A)[0, 0]", 1 / 3),
        ("f = sum(u > 1) + (x ≤ 3)", 3),
        ("t = 2; f = u[t-1] * u[t]", 6),
        ("F = A; np = u; f = (F.T @ [1, 0] * np).sum()", 14),
        ("sum = sum(u); inf = 2; f = sum * inf", 12),
        ("f = np.array([1, 0, 1]) @ torch.tensor([1.0, 2.0, 3.0])", 4),
    ],
)
def test_as_people_write_it(text, expected):
    assert traced(text, **GIVENS).values["f"] == pytest.approx(expected, rel=1e-12)


def test_every_operation_is_named_in_the_order_of_evaluation():
    found = traced("c = x * y\nc += 1\nc = 2 * (c + x)\nf = (c - x) * exp(y * 0)", x=3, y=-2)
    results = {"c#1": -6, "c#2": -5, "c.1": -2, "c": -4, "f.1": -7, "f.2": 0, "f.3": 1, "f": -7}
    assert list(found.values.items()) == [*results.items(), ("x", 3), ("y", -2)]
    assert found.grads.keys() == found.values.keys()
    assert [found.grads[name] for name in ("c#1", "c", "f.2", "x", "y")] == [2, 1, -7, -3, 6]


def test_a_given_that_is_assigned_again_is_the_first_of_its_name():
    found = traced("a = 2 * a\na = a * a", a=3)
    assert (found.values, found.grads) == ({"a#1": 3, "a#2": 6, "a": 36}, {"a#1": 24, "a#2": 12, "a": 1})


@pytest.mark.parametrize(
    ("text", "underlined", "words"),
    [
        ("f = 2x", "2x", "Write 2 * x."),
        ("f = sum(W x + b)", "W x", "W @ x for a matrix product"),
        ("f = 1 - tanh^2(x)", "2(", "Write tanh(…)^2."),
        ("f = tanh²(x)", "tanh²(", "Write tanh(…)²."),
        ("f = 1½ * x", "1½", "Write (1 + ½)."),
        ("f = x(y + 1)", "x(y + 1)", "Write x * (y + 1)."),
        ("f = 2(x + y)", "2(", "Write 2 * (…)."),
        ("f = (x + 1)(y + 1)", "(x + 1)(", "Write (x + 1) * (…)."),
        ("f = a(x + y)", "a(x + y)", "a * (…)"),
        ("f = t(1 - y)", "t(1 - y)", "t * (…)"),
        ("f = sin x", "sin x", "Write sin(x)."),
        ("f = [1 2 3]", "1 2", "Write 1, 2."),
        ("f = [[1, 2] [3, 4]]", "[1, 2] [", "comma is missing"),
        ("f = [1, 2; 3, 4]", ";", "[[1, 2], [3, 4]]"),
        ("f = sum(A axis=0)", "A axis", "Write A, axis."),
        ("f = 0,5 * x", ",", "0.5"),
        ("f = x if x > 0 else 0", "if", "where("),
        ("f = A^T", "T", "Did you mean .T?"),
        ("f = x.item()", "x.item()", "no function or method item"),
        ("f = √x", "√", "sqrt(x)"),
        ("f = |x|", "|", "abs(x)"),
        ("f = A' @ u", "'", "W.T"),
        ("f = x % 2", "%", "no meaning"),
        ("f = x\x00", "\x00", "U+0000"),
        ("f = e^x", "e", "exp(…)"),
        ("f = x\n\ng = f + zz", "zz", "zz is not defined"),
        ("f = lamda", "lamda", "Did you mean lambda?"),
        ("f = g\ng = x", "g", "before the line that defines it."),
        ("f += 1", "f", "before the line that defines it."),
        ("f = sigmod(x)", "sigmod(x)", "Did you mean sigmoid?"),
        ("mean = mean(u)\nf = mean(A)", "mean(A)", "hides the function"),
        ("f = np.relu(x)", "np.relu(x)", "Write relu(…) without a prefix"),
        ("f = F.linear(u, A)", "F.linear(u, A)", "W @ x + b"),
        ("f = exp(x, y)", "exp(x, y)", "exp(a)"),
        ("f = sum(A, axis=0, axis=1)", "axis", "given twice"),
        ("f = sum(A, axis=2)", "sum(A, axis=2)", "no axis 2 in the shape (2, 3)"),
        ("f = 1 + (A + [1, 2])", "A + [1, 2]", "(2, 3) and (2,) do not broadcast"),
        ("f = u @ A", "u @ A", "(3,) and (2, 3) do not fit @"),
        ("f = x @ u", "x @ u", "with *"),
        ("f = A · u", "A · u", "Write * for entry by entry, or @"),
        ("f = u × u", "u × u", "(3,) and (3,)"),
        ("f = concat([A, u])", "concat([A, u])", "(2, 3) and (3,)"),
        ("f = concat(u, u)", "concat(u, u)", "concat([a, b])"),
        ("f = reshape(A, 4)", "reshape(A, 4)", "(2, 3) cannot be made into (4,)"),
        ("f = [[1], [2, 3]]", "[[1], [2, 3]]", "(1,) and (2,)"),
        ("f = u[3]", "u[3]", "from 0 to 2"),
        ("f = u[[0, 3]]", "u[[0, 3]]", "from 0 to 2"),
        ("f = u[0.5]", "u[0.5]", "whole number"),
        ("f = u[2:1]", "u[2:1]", "no entries"),
        ("f = u[u > 1]", "u[u > 1]", "where("),
        ("m = A > 1; f = u[m[0]]", "u[m[0]]", "where("),
        ("f = u[[True, False, True]]", "u[[True, False, True]]", "where("),
        ("f = u[2 > 1]", "u[2 > 1]", "where("),
        ("f = A.shape[2]", "A.shape[2]", "from 0 to 1"),
        ("f = conv2d(A, A, stride=2, padding='same')", "conv2d(A, A, stride=2, padding='same')", "stride of 1"),
        ("f = (x + y", "(", "never closed"),
        ("f = (x + y\ng = f)", "(", "never closed"),
        ("f = x + y)", ")", "closes nothing"),
        ("f = x +", "+", "ends after “+”"),
        ("f = 0 < x < 1", "<", "cannot stand here"),
        ("x + y", "x +", "starts with a name"),
        ("u[0] = 1", "u[", "starts with a name"),
        ("f = 1e999", "1e999", "inf"),
        ("# nothing", "", "no equation yet"),
        ("权 = x; f = __import__('os')", "__import__('os')", "no function"),
        ("f = x.__class__", "x.__class__", "no .__class__"),
        ("f = lambda: 1", ":", "cannot stand here"),
    ],
)
def test_an_error_gives_the_place_and_what_would_do(text, underlined, words):
    error = refusal(graph(text, **GIVENS))
    at = error.message["args"]
    assert text[at["start"] : at["end"]] == underlined
    assert text.split("\n")[at["line"] - 1][at["column"] - 1 :].startswith(underlined)
    assert str(error).startswith(f"Line {at['line']}, column {at['column']}: ")
    assert words in str(error)
    assert error.loc == ("equations",)


@pytest.mark.parametrize(
    ("text", "underlined", "words"),
    [
        ("h = tanh(W @ h[t-1] + bias)", "bias", "bias is not defined"),
        ("z = W @ h[t-1]\nh = tanh(z) + U @ [1, 2]", "U @ [1, 2]", "(2, 3) and (2,)"),
        ("z = W @ h[t-1]\nh = tanhh(z + x)", "tanhh(z + x)", "Did you mean tanh?"),
        ("h = tanh(W @ h + x)", "h", "write h[t-1]"),
        ("h = W @ h_{t-1}", "{", "h[t-1]"),
        ("h = x + h[t-2]", "h[t-2", "Only the step before"),
        ("h = x - x[t-1]", "x[t-1]", "p = x"),
        ("h = concat([h[t-1][1:], x])", "h[t-1][1:]", "under “initial”"),
        ("h = concat([W @ x * s[t-1], x]); s = h", "W @ x * s[t-1]", "(2,) and (4,)"),
        ("h = x + batch_mean(h[t-1])", "batch_mean(h[t-1])", "over all steps"),
        ("z = x + h[t+1]; h = z - batch_var(z)", "batch_var(z)", "over all steps"),
        ("h = x + sum(X)", "h", "not both"),
        ("Y = X.T", "Y", "[step][unit] with 3 steps"),
        ("h0 = x; h = h0 + h[t-1]", "h[t-1]", "initial state"),
    ],
)
def test_an_error_in_a_layer(text, underlined, words):
    layers = [{"type": "rnn", "units": 2}, layer(text, W=(2, 2), U=(2, 3))]
    error = refusal({"layers": layers, "inputs": [[1], [2], [3]]})
    assert text[error.message["args"]["start"] : error.message["args"]["end"]] == underlined
    assert error.loc == ("layers", 1, "equations")
    assert str(error).startswith("Layer 2, line ")
    assert words in str(error)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("C = (y - target)^2", "Put sum(…)"),
        ("C = sum(y - t)", "A loss reads the output y"),
        ("C = C + 1", "defines it."),
    ],
)
def test_an_error_in_a_loss(text, words):
    error = refusal({"layers": [{"units": 2}], "inputs": [1], "targets": [1, 2], "loss": {"equations": text}})
    assert error.loc == ("loss", "equations")
    assert str(error).count(words) == 1
