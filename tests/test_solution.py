"""The worked solution, the worksheet and the CSV table."""

import csv
import io
import re
import shutil
import subprocess

import numpy as np
import pytest
from networks import random_network

import backpath
from backpath.engine.losses import LOSSES
from backpath.examples import example
from backpath.exchange.latex import to_latex

HOSTILE = "\"Q\" 'q' <b>&amp;</b> $\\input{x}$ \\end{document} 50% #1 -- 反向传播"
AWKWARD = "^^41 ~ a_b\n\n\x00 體 😀 ∂σ Ж " + " ".join(map(chr, range(0xA0, 0x180)))
LARGE = {"layers": [{"units": 128}, {"units": 10}], "inputs": [0.5] * 784, "targets": [0] * 10}


def compiled(engine, source, folder):
    if not (shutil.which(engine) and shutil.which("pdftotext")):
        pytest.skip(f"needs {engine} and pdftotext")
    (folder / "solution.tex").write_text(source, encoding="utf-8")
    run = subprocess.run([engine, "-halt-on-error", "solution.tex"], cwd=folder, capture_output=True, input=b"")
    assert run.returncode == 0, run.stdout[-1500:].decode(errors="replace")
    return subprocess.check_output(["pdftotext", "solution.pdf", "-"], cwd=folder).decode()


@pytest.mark.parametrize("query", ["", "?answers=false&language=zh"])
@pytest.mark.parametrize("engine", ["pdflatex", "xelatex"])
def test_latex_compiles_and_a_title_stays_text(api, tmp_path, engine, query):
    document = example("mazur") | {"title": HOSTILE, "source": AWKWARD}
    text = compiled(engine, api.post("/api/export/latex" + query, document).text, tmp_path)
    assert HOSTILE.replace(" ", "") in re.sub(r"\s", "", text)
    assert ("0.08217" in text) == (not query)
    assert ("前向传播" if query else "Forward pass") in text


@pytest.mark.parametrize(
    "document",
    [
        random_network(1, types=["rnn", "lstm", "gru", "dense"], truncation={"mode": "window", "steps": 2}, steps=3),
        random_network(2, types=["dense"], loss="cross_entropy") | {"training": {"optimizer": {"name": "adam"}}},
        {"layers": [{"W": [[1e308]]}, {"W": [[0]]}], "inputs": [10], "targets": [1]},
        {"layers": [{"units": 12, "activation": "softmax"}], "inputs": [1] * 12},
        LARGE,
    ],
)
def test_latex_compiles_for_any_network(tmp_path, document):
    assert "Forward pass" in compiled("pdflatex", to_latex(backpath.load(document)), tmp_path)


def evaluated(tex):
    """Plain arithmetic in TeX as a number, or None if there is more to it."""
    code = tex.replace(r"\cdot", "*").replace(r"\times 10^{", "*10**{").replace(r"\tfrac{1}{2}", "0.5*")
    code = code.replace(r"\bigl[", "(").replace(r"\bigr]", ")").replace("^", "**").replace("{", "(").replace("}", ")")
    return eval(code) if re.fullmatch(r"[-+*.()\d ]+", code) else None


@pytest.mark.parametrize("seed", range(12))
def test_the_arithmetic_on_every_line_of_a_solution_adds_up(api, seed):
    document = random_network(seed, steps=2, truncation={"mode": "window", "steps": 1} if seed % 2 else None)
    sections = api.post("/api/export/solution?digits=12&extent=long", document).json()["sections"]
    parts = api.post("/api/worksheet", {"network": document}).json()["parts"]
    lines = {line.split(" = ")[0]: line.split(" = ")[1:] for section in sections for line in section["lines"]}
    worked = [(evaluated(stage), evaluated(line[-1])) for line in lines.values() for stage in line[:-1]]
    worked = [pair for pair in worked if pair[0] is not None]
    assert len(worked) > len(lines) / 3
    np.testing.assert_allclose(*zip(*worked, strict=True), rtol=1e-8, atol=1e-9)

    boxes = [box for part in parts for row in part["rows"] for box in row]
    answers = [{"of": box["of"], "value": f"{evaluated(lines[box['tex']][-1]):.8e}"} for box in boxes]
    assert all(
        mark["correct"] for mark in api.post("/api/check", {"network": document, "answers": answers}).json()["answers"]
    )


def test_a_large_network_is_abridged_and_says_so(api):
    assert "only the first" in to_latex(backpath.load(LARGE))
    far = {"layer": 0, "name": "W", "index": [100, 700], "grad": True}
    sheet = api.post("/api/worksheet", {"network": LARGE, "also": [far]}).json()
    assert sum(len(row) for part in sheet["parts"] for row in part["rows"]) < 400
    assert [box["of"] for box in sheet["parts"][-1]["rows"][0]] == [far]


def test_a_large_networks_solution_is_short_unless_more_is_asked_for(api):
    network = {"layers": [{"units": 16}, {"units": 16}, {"units": 2}], "inputs": [0.5] * 16, "targets": [1, 0]}

    def lines(query, document=network):
        body = api.post(f"/api/export/solution?{query}", document).json()
        found = [(part["place"], line) for part in body["sections"] for line in part["lines"]]
        return body["large"], len(found), {place["args"]["layer"] for place, _ in found if place}

    (large, short, layers), (_, long, _) = lines(""), lines("extent=long")
    assert (large, layers) == (True, {1, 2, 3})
    assert 50 < short < 200 < 600 < long
    assert lines("layer=1")[2] == {2}
    assert lines("", example("mazur"))[:2] == (False, lines("extent=long", example("mazur"))[1])
    assert api.post("/api/export/solution?layer=3", network).status_code == 422


def formulas(sheet):
    return [tex.replace("\\allowbreak\\ ", " ") for given in sheet["given"] for tex in given["formulas"]]


@pytest.mark.parametrize("loss", LOSSES)
def test_the_givens_state_the_loss_that_is_computed(api, loss):
    layer = {"activation": LOSSES[loss].after or "tanh", "W": [[0.4], [-0.9]], "b": [0, 0.2]}
    network = {"layers": [layer], "inputs": [1], "targets": [0.25, 0.75], "loss": loss}
    text = formulas(api.post("/api/worksheet", {"network": network}).json())[-1].removeprefix("C = ")
    for pattern, python in {
        r"a(\^\{\[1\]\})?_\{k\}": "a",
        r"y\^\{\*\}_\{k\}": "y",
        r"\\tfrac1\{?2\}?": "0.5*",
        r"\\textstyle\\sum_k(.*)": r"sum(\1)",
        r"\\lvert(.*)\\rvert": r"abs(\1)",
        r"\\ln a": "*log(a)",
        r"\\ln": "*log",
        r"\\,": "*",
        r"\^": "**",
        r"\[(.*)\]": r"\1",
    }.items():
        text = re.sub(pattern, python, text)
    traced = backpath.trace(backpath.load(network))
    names = {"a": traced.layers[0].values["a"][0], "y": np.array([0.25, 0.75]), "log": np.log}
    assert eval(text, names) == pytest.approx(traced.loss)


def test_convolutions_and_pools_are_given_by_name_and_a_transpose_gets_no_box(api):
    network = {"equations": "Y = conv2d(X.T, X, padding=1)\nP = max_pool2d(Y, 2, 1)", "values": {"X": [[1, 2], [3, 4]]}}
    sheet = api.post("/api/worksheet", {"network": network}).json()
    assert formulas(sheet)[1:3] == [
        r"Y = \operatorname{conv2d}({X}^{\top}, X, \text{padding}{=}(1, 1))",
        r"P = \operatorname{max\_pool2d}(Y, \text{size}{=}(2, 2), \text{stride}{=}(1, 1))",
    ]
    assert [said["key"] for said in sheet["conditions"]] == ["sheet.unflipped"]
    assert {box["of"]["name"] for part in sheet["parts"] for row in part["rows"] for box in row} == {"Y", "P"}


def test_a_worksheet_holds_no_answers(api):
    text = api.post("/api/worksheet", {"network": example("mazur")}).text
    assert "0.35" in text
    assert not re.search(r"0\.\d{3}", text)


@pytest.mark.parametrize("types", [["dense", "dense"], ["lstm", "dense"]])
def test_csv_holds_every_number_of_the_trace_and_no_text_of_the_users(api, types):
    document = random_network(3, types=types, samples=2, steps=4) | {"title": "=HYPERLINK(1)"}
    text, trace = api.post("/api/export/csv", document).text, backpath.trace(backpath.load(document))
    assert "HYPERLINK" not in text
    rows = list(csv.DictReader(io.StringIO(text)))
    assert sum(bool(row["layer"]) for row in rows) == sum(v.size for one in trace.layers for v in one.values.values())
    for row in rows:
        index = tuple(int(row[axis]) - 1 for axis in ("sample", "step", "unit", "from") if row[axis])
        if row["layer"]:
            layer = trace.layers[int(row["layer"]) - 1]
            assert float(row["value"]) == layer.values[row["name"]][index]
            assert float(row["gradient"]) == layer.grads[row["name"]][index]
        elif row["name"] in document and row["name"] != "loss":
            given = document[row["name"]]
            for at in index:
                given = given[at]
            assert float(row["value"]) == given
    assert float(rows[-1]["value"]) == trace.loss


def test_csv_spells_out_overflow(api):
    text = api.post("/api/export/csv", {"layers": [{"W": [[1e308]]}], "inputs": [-10]}).text
    assert "1,z,1,,1,,-Infinity,\r\n" in text
