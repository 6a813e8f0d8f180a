"""Whole arrays as answers: those of a backward pass that is coded by hand, with and without bugs."""

import numpy as np
import pytest
import student
from student import DENSE, RECURRENT
from typed import WITH_BLOCKS, graph

import backpath
from backpath.check.arrays.names import name_of
from backpath.check.worksheet import Outline
from backpath.messages import InputError

RANDOM = np.random.default_rng(1)
W1, B1, W2, B2, X = (RANDOM.uniform(-1, 1, shape) for shape in [(4, 3), 4, (2, 4), 2, (5, 3)])
Y = np.eye(2)[[0, 1, 1, 0, 1]]
LAYERS = [{"activation": "tanh", "W": W1, "b": B1}, {"activation": "softmax", "W": W2, "b": B2}]
DOCUMENT = {"layers": LAYERS, "inputs": X, "targets": Y, "loss": "cross_entropy", "reduction": "mean"}
NETWORK = backpath.load(DOCUMENT)


def coded(*bugs):
    z1 = X @ W1.T + B1
    a1 = np.tanh(z1)
    scores = np.exp(a1 @ W2.T + B2)
    a2 = scores / scores.sum(axis=1, keepdims=True)
    dz2 = (a2 - Y) / (1 if "mean_for_sum" in bugs else len(X))
    da1 = dz2 @ W2
    dz1 = da1 * 1 - a1**2 if "brackets" in bugs else da1 * (a1 * (1 - a1) if "other_slope" in bugs else 1 - a1**2)
    found = {"Z1": z1, "A1": a1, "A2": a2, "loss": -np.log(a2[Y == 1]).mean(), "dZ2": dz2, "dZ1": dz1, "dX": dz1 @ W1}
    found |= {"dW1": dz1.T @ X, "db1": dz1.sum(axis=0), "db2": dz2.sum(axis=0)}
    return found | {"dW2": dz2.T @ (z1 if "z_for_a" in bugs else a1)}


RIGHT = coded()


def one(name, value, network=NETWORK):
    [mark] = backpath.check(network, {name: value}).answers
    return mark


def slips(mark):
    return {slip["name"]: slip["certain"] for slip in mark.slips}


FORMS = {
    "exact": lambda array: array,
    "32 bits": lambda array: np.float32(array) * np.float32(1 + 2e-7),
    "lists": lambda array: np.float32(array).tolist(),
    "rounded": lambda array: np.round(array, 4),
    "printed": lambda array: repr(np.float32(array)),
    "three digits": lambda array: np.array2string(np.array(array), formatter={"float": "{:.2e}".format}),
}


@pytest.mark.parametrize("form", FORMS)
def test_right_code_is_right_and_a_bug_is_named_where_it_is_made(form):
    def checked(found):
        return backpath.check(NETWORK, {name: FORMS[form](array) for name, array in found.items()})

    assert {mark.verdict for mark in checked(RIGHT).answers} == {"right"}
    for bug, name in {"brackets": "dZ1", "other_slope": "dZ1", "z_for_a": "dW2", "mean_for_sum": "dZ2"}.items():
        result = checked(coded(bug))
        first = result.answers[result.first_wrong]
        assert (first.name, slips(first)) == (name, {bug: True})
        assert {mark.follows for mark in result.answers if not mark.correct and mark is not first} <= {
            result.first_wrong
        }


def test_the_weights_gradients_alone_show_the_bug_and_the_report_says_so():
    found = coded("other_slope")
    result = backpath.check(NETWORK, {name: found[f"d{name}"] for name in ("W1", "b1", "W2", "b2")})
    assert [mark.correct for mark in result.answers] == [False, False, True, True]
    first = result.answers[0]
    assert (result.first_wrong, slips(first)) == (0, {"other_slope": True})
    assert (first.read, first.expected) == pytest.approx((found["dW1"][0, 0], RIGHT["dW1"][0, 0]))
    assert all(
        words in repr(result) for words in ("first mistake is in W1", "Every entry is wrong", "slope of sigmoid")
    )


def test_a_second_bug_is_found_on_top_of_the_first():
    marks = {mark.name: mark for mark in backpath.check(NETWORK, coded("mean_for_sum", "other_slope")).answers}
    assert {name: slips(mark) for name, mark in marks.items() if mark.verdict == "wrong"} == {
        "dZ2": {"mean_for_sum": True},
        "dZ1": {"other_slope": True},
    }


def spoilt(name, index, value):
    array = RIGHT[name].copy()
    array[index] = value
    return array


@pytest.mark.parametrize(
    ("name", "value", "facts", "words"),
    [
        ("dW1", RIGHT["dW1"].T, {"kind": "transposed"}, "right array, transposed"),
        ("dW1", 5 * RIGHT["dW1"], {"kind": "factor", "factor": 5}, "times 5."),
        ("dW1", np.round(-RIGHT["dW1"] / 3, 5), {"kind": "factor", "factor": -1 / 3}, "times −1/3."),
        ("dW1", spoilt("dW1", 2, 0.7), {"kind": "row", "axis": 0, "at": 2, "entry": [2, 0]}, "Only row 3"),
        ("dW1", spoilt("dW1", np.s_[:, 1], 0), {"kind": "row", "axis": 1, "at": 1}, "Only column 2"),
        ("dZ1", spoilt("dZ1", 4, 0), {"kind": "row", "axis": 0, "at": 4}, "Only sample 5"),
        ("dW1", spoilt("dW1", (1, 2), 0.3), {"kind": "entry", "entry": [1, 2]}, "(2, 3)"),
        ("dW1", spoilt("dW1", (1, 2), np.nan), {"kind": "not_finite"}, "NaN"),
        ("dW1", spoilt("dW1", np.s_[:2, :2], 0.3), {"kind": "entries"}, "4 of its 12"),
        ("dW1", np.zeros((4, 3)), {"kind": "zero"}, "zeros"),
        ("dW1", RIGHT["dW1"].T.reshape(4, 3), {"kind": "order"}, "another order"),
        ("dW1", RIGHT["dW2"], {"kind": "shape", "shape": [2, 4]}, "2 × 4, where 4 × 3"),
        ("db1", RIGHT["dZ1"], {"kind": "not_summed"}, "5 parts"),
    ],
)
def test_how_an_array_differs_is_said(name, value, facts, words):
    mark = one(name, value)
    assert (mark.verdict, mark.difference) == ("wrong", mark.difference | facts)
    assert words in mark.msg


def test_a_bug_is_found_in_arrays_that_are_laid_out_the_other_way_round():
    mark = one("dW2", coded("z_for_a")["dW2"].T)
    assert (mark.difference["kind"], slips(mark)) == ("transposed", {"z_for_a": True})
    square = one("dW1", student.dense("no_slope")[0, "∂W"].T, backpath.load(DENSE))
    assert (square.difference["kind"], slips(square)) == ("transposed", {"no_slope": True})
    assert slips(one("dW1", student.dense()[0, "∂W"].T, backpath.load(DENSE))) == {"transposed": True}


def in_columns(found, *but):
    return {
        name: array.T if name.lstrip("d")[0] in "ZAX" and name not in but else array for name, array in found.items()
    }


def faults(network, arrays):
    return {mark.name: mark for mark in backpath.check(network, arrays).answers if mark.verdict == "wrong"}


def test_a_column_for_each_sample_is_a_convention_if_it_is_kept_to():
    assert not faults(NETWORK, in_columns(RIGHT))
    [(name, mark)] = faults(NETWORK, in_columns(coded("other_slope"))).items()
    assert (name, slips(mark)) == ("dZ1", {"other_slope": True})
    assert "transposed" not in mark.msg
    assert "(2, 4)" in faults(NETWORK, in_columns(RIGHT | {"dZ1": spoilt("dZ1", (3, 1), 0.3)}))["dZ1"].msg
    assert "4 × 2, where 4 × 5" in faults(NETWORK, in_columns(RIGHT | {"dZ1": RIGHT["dZ1"][:2]}))["dZ1"].msg
    assert faults(NETWORK, in_columns(RIGHT, "dX"))["Z1"].difference["kind"] == "transposed"
    assert one("dZ1", RIGHT["dZ1"].T).difference["kind"] == "transposed"
    with backpath.use_notation("ng"):
        assert [one("dZ1", array).verdict for array in (RIGHT["dZ1"].T, RIGHT["dZ1"])] == ["right", "right"]
        assert one("dW1", RIGHT["dW1"].T).difference["kind"] == "transposed"


def test_square_arrays_and_sequences_may_have_their_units_first():
    square = backpath.load(DOCUMENT | {"inputs": X[:4], "targets": Y[:4]})
    assert not faults(square, {name: RIGHT[name][:4].T for name in ("Z1", "A1")})
    inputs = np.random.default_rng(2).normal(size=(2, 5, 3))
    cell = backpath.load({"layers": [{"type": "rnn", "units": 4}], "inputs": inputs, "targets": np.zeros((2, 5, 4))})
    layer = backpath.trace(cell).layers[0]
    assert not faults(cell, {"h": np.moveaxis(layer.values["h"], 2, 0), "dh": np.moveaxis(layer.grads["h"], 2, 0)})


@pytest.mark.parametrize("gap", ["  ", "\t", ","])
def test_a_frames_numbered_rows_and_columns_are_no_entries(gap):
    rows = [["", 0, 1, 2], *([at, *row] for at, row in enumerate(RIGHT["dW1"].round(6).tolist()))]
    assert one("dW1", "\n".join(gap.join(map(str, row)) for row in rows)).verdict == "right"


def test_a_slip_at_one_unit_spoils_one_row():
    mark = one("dW3", student.dense("no_slope", (2,), 1)[2, "∂W"], backpath.load(DENSE))
    assert (mark.difference["at"], slips(mark), mark.slips[0]["place"]["unit"]) == (1, {"no_slope": True}, 1)


def test_an_array_that_no_slip_gives_gets_none_and_rounded_work_is_excused():
    assert one("dW1", RIGHT["dW1"] * RANDOM.uniform(1.1, 2, (4, 3))).slips == []
    rounded = student.dense(keep=lambda value: np.round(value, 3))
    assert one("dW3", np.round(rounded[2, "∂W"], 5), backpath.load(DENSE)).verdict == "rounding"
    assert one("A2", np.round(RIGHT["A2"], 1)).verdict == "more_digits"


def test_a_small_array_does_not_follow_within_the_rounding_of_a_large_right_one():
    network = backpath.load({"equations": "p = x / 7\nq = p * y", "values": {"x": [9e3, 8e3], "y": [1.37, 2.91]}})
    for q, verdict in [([0.169, 1.33], "follows"), ([0.411, 0.872], "wrong")]:
        assert backpath.check(network, {"p": [0.123, 0.456], "q": q}).answers[1].verdict == verdict


def test_whole_numbers_are_exact_and_one_of_them_is_no_certain_evidence():
    network = backpath.load(graph("f = sum(exp(0 * u) * u * v)", u=[2, 3], v=[5, 7.4]))
    assert one("du", [5, 7], network).verdict == "more_digits"
    assert one("du", [5, 7.4], network).correct
    assert slips(one("dv", [2, 7], network)) == {}
    assert slips(one("du", [2, 3], network))["wrong_factor"] is False


def test_through_time_the_array_with_the_earliest_wrong_step_comes_first():
    network = backpath.load(RECURRENT)
    found = backpath.trace(network).layers[0]
    z, h = found.values["z"].copy(), found.values["h"].copy()
    h[0, 1] = 0.4321
    for t in (2, 3, 4):
        z[0, t] = student.U * student.XS[t] + student.STATE * h[0, t - 1] + student.BIAS
        h[0, t] = np.tanh(z[0, t])
    result = backpath.check(network, {"z": z, "h": h})
    assert (result.first_wrong, result.answers[0].follows, result.answers[1].difference["entry"]) == (1, 1, [0, 1, 0])
    assert slips(one("dW", student.recurrent(lambda t, s: t == s)[0, "∂W"], network)) == {"no_carry": True}


SMALL = backpath.load(graph("f = sum(W * V)", W=np.zeros((2, 3)), V=[[0.5, -1, 2.25], [1e-3, 0, 12]]))


@pytest.mark.parametrize(
    "text",
    [
        "dW = [[0.5, -1, 2.25], [0.001, 0, 12]]",
        "dW [[ 5.00e-01 -1.00e+00  2.25e+00]\n [ 1.00e-03  0.00e+00  1.20e+01]]",
        "W.grad: tensor([[ 0.5000, -1.0000,  2.2500],\n [0.0010, 0.0000, 12.0000]], device='cuda:0',\n grad_fn=<Mm>)",
        "{'W': array([[ 0.5 , -1. , 2.25],\n [ 0.001, 0. , 12. ]], dtype=float32)}",
        '{"dW": [[0.5, -1, 2.25], [1e-3, 0, 12]]}',
        "dw = [0.5 −1 2.25; 0.001 0 12];",
        "grad_W\r\n0,5\t-1\t2,25\r\n0,001\t0\t12\r\n",
        "dW:\n0.5,-1,2.25\n0.001,0,12",
        "dW\n0,5 -1 2,25\n0,001 0 12",
        "dW = 1/2, -1, 9/4, 10^-3, 0, 12",
        "dW[1] = [np.float64(0.001), np.float64(0.0), np.float64(12.0)]",
        "dW[1] = [[0.5, -1, 2.25], [0.001, 0, 12]]",
        ">>> print(dW)\n[[0.5 -1. 2.25]\n [0.001 0. 12.]]",
        "In [7]: W.grad\nOut[7]: \narray([[0.5, -1., 2.25],\n [0.001, 0., 12.]])",
        "W.grad = Parameter containing:\ntensor([[0.5, -1., 2.25],\n [0.001, 0., 12.]], requires_grad=True)",
        'grads["dW"] = [[0.5, -1, 2.25], [0.001, 0, 12]]',
        "dW：[[0.5，-1，2.25]，[0.001，0，12]]",
        *(f"{name} = [[0.5, -1, 2.25], [0.001, 0, 12]]" for name in ("∂f/∂W", "dL/dW", "dL_dW", "dLdW", "nabla_w")),
        "f = tensor(0., grad_fn=<SumBackward0>)",
    ],
)
def test_arrays_are_read_as_programs_print_them(text):
    assert [mark.verdict for mark in backpath.check(SMALL, arrays=text).answers] == ["right"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[[1, 2, 3], [4, 5, 6]]", "name before it"),
        ("dQ = [1]", "No array is called “dQ”"),
        ("dW = [[1, ..., 3], [4, ..., 6]]", "left out in printing"),
        ("dW = [[1, 2, 3], [4, 5]]", "not all of one length"),
        ("dW = [[1, 2, x], [4, 5, 6]]", "“x” in it"),
        ("dW[7] = [1, 2, 3]", "7"),
    ],
)
def test_what_cannot_be_read_is_said_and_the_rest_is_marked(text, words):
    unread, other = backpath.check(SMALL, arrays=f"{text}\nf = 0").answers
    assert (unread.verdict, other.verdict) == ("unreadable", "right")
    assert words in unread.msg


def test_any_text_is_marked_without_an_error():
    pieces = [*"[[]](),;\t\n =:", "dW", "f", "1", "0.5", "-", "nan", "inf", "1e999", "1e-320", "1e308", "tensor"]
    for _ in range(400):
        text = "".join(RANDOM.choice(pieces, RANDOM.integers(1, 14)))
        assert all(mark.msg for mark in backpath.check(SMALL, arrays=f"dW = {text}").answers)
    assert "do not close" in one("dW", "[[1, 2, 3], [4", SMALL).msg
    assert "backward()" in one("dW", None, SMALL).msg


def test_a_wrong_name_from_python_is_refused_with_the_choices():
    for name, words in {
        "dW": "any of dW1, dW2",
        "dW3": "No array is called “dW3”",
        "x": "only if it is computed",
    }.items():
        with pytest.raises(InputError, match=words) as refused:
            one(name, [1])
        assert refused.value.loc == ("arrays", name)


@pytest.mark.parametrize("name", WITH_BLOCKS)
def test_every_array_has_a_name_of_its_own_and_its_entries_are_found_in_a_sweep(name):
    network = backpath.load(WITH_BLOCKS[name])
    traced, arrays = backpath.trace(network), {}
    for address in (row[0] for part in Outline(network, 400, updates=False).parts for row in part.rows):
        if address.layer is not None:
            layer = traced.loss_layer if address.layer == "loss" else traced.layers[address.layer]
            arrays[name_of(network, address)] = (layer.grads if address.grad else layer.values)[address.name]
    assert all(mark.correct for mark in backpath.check(network, arrays).answers)
    last = max((key for key in arrays if key[0] == "d"), key=lambda key: np.count_nonzero(arrays[key]))
    assert "sign" in slips(one(last, -arrays[last], network))


def test_over_http_arrays_stand_among_numbers_or_come_by_name(api):
    of, found = {"layer": 0, "name": "W", "grad": True}, student.dense("sign")
    answers = [{"of": of, "value": found[0, "∂W"].tolist()}, student.answer(found, 0, "z", 0, 0)]
    answers += [{"of": of | {"name": "z", "index": [1]}, "value": str(found[0, "∂z"][1])}]
    body = api.post("/api/check", {"network": DENSE, "answers": answers, "arrays": {"dW3": found[2, "∂W"].tolist()}})
    marks = body.json()["answers"]
    assert [(mark.get("name"), mark["correct"]) for mark in marks] == [
        ("dW1", False),
        (None, True),
        ("dz1[1]", False),
        ("dW3", False),
    ]
    assert (body.json()["first_wrong"], marks[3]["difference"]["factor"]) == (3, -1)
    for wrong in ({"arrays": [1]}, {"answers": [{"of": of | {"index": [0, 0]}, "value": None}]}):
        assert api.post("/api/check", {"network": DENSE} | wrong).status_code == 422


@pytest.mark.torch
def test_pytorchs_own_gradients_are_checked_by_its_own_names():
    import torch

    class Model(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.lstm, self.out = torch.nn.LSTM(2, 3, batch_first=True), torch.nn.Linear(3, 1)

        def forward(self, x):
            return self.out(self.lstm(x)[0])

    torch.manual_seed(0)
    model, x, y = Model(), torch.randn(2, 4, 2), torch.randn(2, 4, 1)
    network = backpath.from_torch(model, x, y, loss=torch.nn.MSELoss())
    for reduction, right in (("mean", True), ("sum", False)):
        model.zero_grad()
        loss = torch.nn.functional.mse_loss(model(x), y, reduction=reduction)
        loss.backward()
        marks = backpath.check(network, {name: p.grad for name, p in model.named_parameters()} | {"loss": loss}).answers
        assert [mark.correct for mark in marks] == [right] * 7
    assert all(slips(mark) == {"mean_for_sum": True} for mark in marks)
    assert marks[0].difference["factor"] == 8


def test_ngs_own_backward_pass_is_right_in_his_notation():
    def his(found):
        per_sample = {name: len(X) * found[name] for name in ("dZ2", "dZ1", "dX")}
        return in_columns(found | per_sample) | {"J": found["loss"], "AL": found["A2"].T}

    with backpath.use_notation("ng"):
        assert not faults(NETWORK, his(RIGHT))
        assert not faults(NETWORK, RIGHT)
        assert slips(faults(NETWORK, his(coded("other_slope")))["dZ1"]) == {"other_slope": True}
        assert list(faults(NETWORK, his(RIGHT) | {"dW2": len(X) * RIGHT["dW2"]})) == ["dW2"]


def test_a_layers_own_activations_in_its_weights_gradient_are_named():
    x, w = X[:, :2], W1[:2, :2]
    a = np.tanh(x @ w.T)
    network = backpath.load({"layers": [{"activation": "tanh", "W": w, "bias": False}], "inputs": x, "targets": Y})
    assert slips(one("dW", ((a - Y) * (1 - a**2)).T @ a, network)) == {"wrong_unit": True}


def test_a_kernels_gradient_that_is_assigned_at_each_place_is_named():
    image, upstream = X[:3], W1[:2, :2]
    network = backpath.load(
        {"equations": "Y = conv2d(X, K)", "values": {"X": image, "K": W2[:, :2]}, "upstream": upstream}
    )
    assert "missed_path" in slips(one("dK", upstream[-1, -1] * image[1:, 1:], network))
