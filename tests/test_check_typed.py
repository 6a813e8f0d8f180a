"""Graphs, typed layers and typed losses have worksheets and solutions, and their planted slips are named."""

import re
from math import exp, log, tanh

import numpy as np
import pytest
from test_solution import evaluated
from typed import GRAPHS, NETWORKS, WITH_BLOCKS, graph

import backpath
from backpath.check.marking import CheckOptions, Marking
from backpath.check.slips.naming import describe
from backpath.check.slips.places import at_one_number, slips_reaching
from backpath.check.solution import SolutionOptions, solve
from backpath.check.varying.by_hand import Precision, Roundings, from_outputs
from backpath.check.varying.variation import Variation, VariedSweep
from backpath.check.worksheet import WorksheetOptions, worksheet
from backpath.engine.arrays import quietly

SGD = {"name": "sgd", "lr": 0.1}


def sheet_of(document, **options):
    return worksheet(backpath.load(document), WorksheetOptions.read(options))


def boxes(sheet):
    return [box for part in sheet.parts for row in part["rows"] for box in row]


def formulas(document):
    return [formula.replace(r"\allowbreak\ ", "") for given in sheet_of(document).given for formula in given.formulas]


def test_a_graphs_worksheet_lists_givens_equations_and_both_passes():
    sheet = sheet_of(GRAPHS["sum_product"])
    assert [given.formulas for given in sheet.given] == [["x = -2", "y = 5", "z = -4"], ["q = x+y", r"f = q\cdot z"]]
    listed = [(part["phase"], [row[0]["of"]["name"] for row in part["rows"]]) for part in sheet.parts]
    assert listed == [("forward", ["q", "f"]), ("backward", ["f", "q"]), ("givens", ["x", "y", "z"])]
    descending = sheet_of(GRAPHS["sum_product"] | {"frozen": ["x"], "training": {"optimizer": SGD}})
    assert [row[0]["of"]["name"] for row in descending.parts[-1]["rows"]] == ["y", "z"]
    assert [part["phase"] for part in sheet_of(graph("y = 2 * x", x=[1, 2])).parts] == ["forward"]


@pytest.mark.parametrize(
    ("text", "tex"),
    [
        ("a - (b - c)", "a-(b-c)"),
        ("(a - b) - c", "a-b-c"),
        ("(a + b) * c", r"(a+b)\cdot c"),
        ("(a * b)^2", r"{(a\cdot b)}^{2}"),
        ("-a^2", "-{a}^{2}"),
        ("(-a)^2", "{(-a)}^{2}"),
        ("-(a + b)", "-(a+b)"),
        ("(a / b)^c", r"{(\frac{a}{b})}^{c}"),
        ("a / (1 + exp(-b))", r"\frac{a}{1+e^{-b}}"),
        ("max(a + b, 0)", r"\max(a+b,0)"),
        ("W.T @ (u * v)", r"{W}^{\top}\,(u\odot v)"),
        ("(W @ u) * v", r"(W\,u)\odot v"),
        ("u @ W", r"{u}^{\top}\,W"),
        ("outer(u, v)[0, 1:]", r"(u\,{v}^{\top})[0,1{:}]"),
        ("sum(W, axis=0)", r"\sum(W,\text{axis}{=}0)"),
        ("-log(softmax(u)[1])", r"-\ln(\operatorname{softmax}(u)[1])"),
    ],
)
def test_equations_are_typeset_with_the_brackets_that_they_need(text, tex):
    assert f"f = {tex}" in formulas(graph(f"f = {text}", a=1, b=2, c=3, u=[1, 2], v=[3, 4], W=[[1, 2], [3, 4]]))


def test_names_stay_text_and_unnamed_operations_are_defined():
    found = formulas(graph("end_input = frac * 损失 + 1", frac=1, 损失=2))
    assert found[2:] == [
        r"\mathit{end}_{input} = \mathit{frac}\cdot \text{损失}+1",
        r"{\mathit{end}_{input}\mathrm{{.}1}} = \mathit{frac}\cdot \text{损失}",
    ]


def test_a_long_graph_is_cut_short_and_says_so():
    lines = ["q0 = x", *(f"q{at + 1} = tanh(q{at}) + x" for at in range(1500))]
    sheet = sheet_of(graph("\n".join(lines), x=0.1))
    assert len(boxes(sheet)) == 401
    assert [said["key"] for said in sheet.abridged] == ["sheet.cut"]


@pytest.mark.parametrize("name", WITH_BLOCKS)
def test_every_line_of_a_solution_adds_up_and_uses_only_what_came_before(name):
    network = backpath.load(WITH_BLOCKS[name])
    solution = solve(network, SolutionOptions.read({"digits": 12, "extent": "long"}))
    every = [line.split(" = ") for section in solution.sections for line in section.lines]
    lines = {line[0]: line for line in every}
    for line in every:
        for worked in filter(lambda value: value is not None, map(evaluated, line[1:-1])):
            assert worked == pytest.approx(evaluated(line[-1]), rel=1e-8, abs=1e-9), line

    listed = boxes(sheet_of(WITH_BLOCKS[name]))
    listed = [box for box in listed if box["of"]["name"] != "λ"]  # It is written as `lambda` is.
    assert len({box["tex"] for box in listed}) == len(listed)
    texts = [lines[box["tex"]][-1].replace(r"\infty", "∞") for box in listed]
    answers = [
        {"of": box["of"], "value": text if "∞" in text else f"{evaluated(text):.11e}"}
        for box, text in zip(listed, texts, strict=True)
    ]
    for one, mark in zip(answers, backpath.check(network, answers).answers, strict=True):
        # Where a gradient is 0 but for rounding, two ways of computing it share no digit.
        assert mark.correct or max(abs(mark.expected), abs(mark.read)) < 1e-15, one

    places = {repr(box["of"]): at for at, box in enumerate(listed)}
    for at in range(0, len(listed), 1 + len(listed) // 25):
        factors = [factor for term in backpath.explain(network, listed[at]["of"]).terms for factor in term.factors]
        assert all(places.get(repr(factor.of), -1) < at for factor in factors), listed[at]


@pytest.mark.parametrize("name", WITH_BLOCKS)
@quietly
def test_with_nothing_varied_the_numbers_are_the_traced_ones_and_every_slip_runs(name):
    network = backpath.load(WITH_BLOCKS[name])
    answers = [{"of": box["of"], "value": ""} for box in boxes(sheet_of(WITH_BLOCKS[name], optimizer=SGD))]
    answers += [
        {"of": of(f"∂{name}", *[0] * (1 + len(network.graph.traced[0][name].shape))), "value": ""}
        for name in network.layers[0].initial
    ]
    if network.recurrent and not network.graph.mixes_steps:
        terms = [one["of"] | {"term": (2, 1)} for one in answers if one["of"]["grad"]]
        answers += [{"of": term, "value": ""} for term in terms if term["name"] in network.layers[0].parameters][-4:]
    marking = Marking(network, CheckOptions.read({"answers": answers, "optimizer": SGD}))
    expected = [mark.expected for mark in marking.run().answers]
    sweep = VariedSweep(network, marking.spots, marking.update)
    slips = slips_reaching(network, marking.spots, marking.moved, 0.1)
    for slip in {(slip.key, *slip.place.values()): slip for slip in slips}.values():
        for one in [slip, *list(at_one_number(network, slip))[-1:]]:
            sweep.run(one.variation)
            assert not re.search(r"\{|at  |\(at \)", describe(network, one)["msg"])
    for variation in (Variation(), from_outputs(network), *Roundings(network)[Precision("digits", 13)]):
        np.testing.assert_allclose(sweep.run(variation), expected, rtol=1e-7, atol=1e-9)


def of(name, *index, layer=0):
    return {"layer": layer, "name": name.lstrip("∂"), "index": index, "grad": name.startswith("∂")}


def slips(document, address, value):
    [mark] = backpath.check(backpath.load(document), [{"of": address, "value": f"{value:#.6g}"}]).answers
    assert mark.verdict == "wrong"
    return {slip["name"]: slip["place"].get("name") for slip in mark.slips}


X, Y, B = 0.7, 1.3, 0.4
Q = X * Y + B
SCALAR = graph("q = x * y + b\ns = tanh(q)\nr = log(y) / x\nf = (s - r)^2 + exp(q)", x=X, y=Y, b=B)
S, R = tanh(Q), log(Y) / X
DS, DR = 2 * (S - R), -2 * (S - R)
DQ = DS * (1 - S**2) + exp(Q)


@pytest.mark.parametrize(
    ("name", "value", "slip", "place"),
    [
        ("∂q", DS * (1 - S**2), "missed_path", "q"),
        ("∂q", exp(Q), "missed_path", "q"),
        ("∂x", DQ * Y, "missed_path", "x"),
        ("∂b", exp(Q), "missed_path", "q"),
        ("∂x", DQ * Y + DR * log(Y) / X**2, "sign", "x"),
        ("∂r", -DR, "sign", "r"),
        ("∂q", DS + exp(Q), "no_slope", "s"),
        ("∂y", DQ * X + DR / X, "no_slope", "r.1"),
        ("∂y", DQ + DR / X / Y, "no_slope", "q.1"),
        ("∂q", DS * (1 - tanh(S) ** 2) + exp(Q), "slope_at_a", "s"),
        ("∂q", DS * (1 - Q**2) + exp(Q), "slope_formula", "s"),
        ("∂s", S - R, "half", "f.2"),
        ("s", tanh(X * Y), "no_bias", "b"),
        ("f", (S - R) ** 2, "missed_path", "f"),
    ],
)
def test_a_slip_in_a_scalar_graph_is_named_with_its_place(name, value, slip, place):
    assert slips(SCALAR, of(name), value)[slip] == place


def test_a_name_used_twice_in_one_product_has_two_branches():
    result = backpath.check(backpath.load(graph("f = 3 * (x * x)", x=1.7)), [{"of": of("∂x"), "value": "5.10"}])
    assert result.answers[0].slips[0]["msg"].endswith("x * x uses it more than once, and each use adds its own (at x).")


def test_slips_in_a_graph_of_arrays_are_named():
    w, x = np.array([[0.3, -0.7], [0.9, 0.4]]), np.array([1.2, -0.5])
    document = graph("z = W @ x\nL = mean(z^2) + sum(W * W)", W=w.tolist(), x=x.tolist())
    z = w @ x
    assert slips(document, of("∂x", 0), (w @ z)[0]) == {"transposed": "W"}
    assert slips(document, of("z", 0), (w.T @ x)[0]) == {"transposed": "W"}
    assert slips(document, of("∂W", 0, 1), z[0] * x[1]) == {"missed_path": "W"}
    assert slips(document, of("∂x", 1), z[0] * w[0, 1])["missed_path"] == "W"
    assert "mean_for_sum" in slips(document, of("∂x", 1), 2 * (w.T @ z)[1])


def test_errors_in_a_graph_follow_from_the_first_and_rounding_is_excused():
    network = backpath.load(SCALAR)
    typed = {"∂b": 0.8642, "∂q": 0.8642, "s": S}
    result = backpath.check(network, [{"of": of(name), "value": f"{value:.4f}"} for name, value in typed.items()])
    assert ([mark.verdict for mark in result.answers], result.first_wrong) == (["follows", "wrong", "right"], 1)
    rounded = 2 * (round(S, 3) - round(R, 3))
    assert backpath.check(network, [{"of": of("∂s"), "value": f"{rounded:.4f}"}]).answers[0].verdict == "rounding"


U, W, XS, TARGETS = 0.6, -0.8, [1.0, -0.5, 0.8], [0.5, -0.4, 0.1]
RESIDUAL = {
    "layers": [
        {
            "type": "equations",
            "equations": "z = u * x + w * h[t-1] + b\nh = h[t-1] + tanh(z)",
            "parameters": {"u": [U], "w": [W], "b": [B]},
        }
    ],
    "inputs": [[x] for x in XS],
    "targets": [[target] for target in TARGETS],
    "loss": {"equations": "e = y - target\nC = sum(e^2) / 2 + sum(exp(y))"},
}


def residual(slip=None):
    """∂L/∂u, worked on paper."""
    h, a = [0.0], []
    for x in XS:
        a.append(tanh(U * x + W * h[-1] + (slip != "no_bias") * B))
        h.append(h[-1] + a[-1])
    total = carried = 0
    for t in (2, 1, 0):
        error = (h[t + 1] - TARGETS[t]) * {"sign": -1, "half": 2}.get(slip, 1)
        dh = error + (slip != "loss_branch") * exp(h[t + 1]) + (slip != "no_carry") * carried
        dz = dh * (1 if slip == "no_slope" else 1 - a[t] ** 2)
        total, carried = total + (slip != "step" or t != 1) * dz * XS[t], dz * W + (slip != "skip") * dh
    return total


@pytest.mark.parametrize(
    ("planted", "slip", "place"),
    [
        ("skip", "missed_path", "h[t-1]"),
        ("no_carry", "no_carry", "h"),
        ("no_slope", "no_slope", "h.1"),
        ("no_bias", "no_bias", "b"),
        ("step", "missed_path", "u"),
        ("loss_branch", "missed_path", "y"),
        ("sign", "sign", "e"),
        ("half", "half", "C.3"),
    ],
)
def test_a_slip_in_a_typed_cell_or_loss_is_named_with_its_place(planted, slip, place):
    assert backpath.trace(backpath.load(RESIDUAL)).layers[0].grads["u"][0] == pytest.approx(residual())
    assert slips(RESIDUAL, of("∂u", 0), residual(planted))[slip] == place


@pytest.mark.parametrize("name", ["classifier", "attention", "network_highway", "network_stacked"])
def test_a_made_up_number_gets_no_slip(name):
    document = WITH_BLOCKS[name]
    address = [box["of"] for box in boxes(sheet_of(document)) if box["of"]["grad"]][-1]
    assert slips(document, address, 0.864213) == {}


def test_a_typed_loss_is_written_out_and_worked_in_the_loss_phase():
    sheet = sheet_of(NETWORKS["one_number"])
    assert sheet.given[-2].formulas == [r"m = 1-y^{*}\odot y", r"C = \sum(\max(0,m))"]
    names = [row[0]["of"]["name"] for part in sheet.parts if part["phase"] == "loss" for row in part["rows"]]
    assert names == ["m", "C"]


def test_a_graph_without_a_loss_or_without_givens_is_marked():
    assert slips(graph("y = w * x + b", w=[0.3, 0.9], x=1.7, b=0.2), of("y", 1), 0.9 * 1.7) == {"no_bias": "b"}
    assert slips(graph("k = 3.1\nf = k * k"), of("∂k"), 3.1)["missed_path"] == "k"


def test_a_block_gives_its_mask_its_running_statistics_and_its_direction():
    assert r"z_{t} = U\,x_{t}+W\,h_{t+1}+b" in formulas(WITH_BLOCKS["block_backward"])
    assert any(r"\text{batch}" in formula for formula in formulas(WITH_BLOCKS["block_normalised"]))
    assert any("1.666667" in formula for formula in formulas(WITH_BLOCKS["block_dropout"]))
    evaluating = WITH_BLOCKS["block_evaluated"]
    first, second = backpath.load(evaluating).layers[0].buffers["running_var"]
    assert rf"\mathit{{running}}^{{[1]}}_{{var}} = ({first},{second})" in formulas(evaluating)
