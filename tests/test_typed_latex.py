"""The worked solution of whatever is typed compiles, with its names as text."""

import re

import pytest
from test_solution import compiled
from typed import WITH_BLOCKS, graph, layer, network

import backpath
from backpath.engine.scalars import SCALARS
from backpath.exchange.latex import to_latex

NAMES = "θ₁ Δw αβ Λ Α ϵ x_ij xᵢ W_输入 损失 體 ŷ y\u0302₂ q\u0303r größe Ж 𝑥 _ a__b_ def input alpha end x₁y".split(" ")  # noqa: SIM905
AWKWARD = graph(f"权重 = {' + '.join(NAMES)}\n权重 *= tanh(权重 / 9)\nλ_总 = 权重^2", **dict.fromkeys(NAMES, 0.5))
STATES = network(
    [layer("状态 = tanh(Ω_1 @ 状态[t-1] + x)", Ω_1=(2, 2))], loss={"equations": "误差 = y - target; C = sum(误差^2)"}
)
CALLS = (f"{name}({', '.join('abc'[: len(entry.slopes)])})" for name, entry in SCALARS.items() if entry.typed)
EVERY_FUNCTION = graph(f"f = {' + '.join(CALLS)} + norm([a, b]) + (a >= b)", a=0.5, b=0.25, c=2)


@pytest.mark.parametrize("engine", ["pdflatex", "xelatex"])
@pytest.mark.parametrize(("document", "words"), [(AWKWARD, ["损失", "权重", "输入", "θ"]), (STATES, ["状态", "误差"])])
def test_greek_subscripted_and_chinese_names(api, tmp_path, engine, document, words):
    text = compiled(engine, api.post("/api/export/latex", document).text, tmp_path)
    assert [word for word in words if word not in text] == []
    assert "Missing character" not in (tmp_path / "solution.log").read_text("utf-8", "replace")


def test_every_structure_and_function_compiles(tmp_path):
    """All in one document, since starting LaTeX takes longer than a page does."""
    sources = [to_latex(backpath.load(document)) for document in (AWKWARD, EVERY_FUNCTION, *WITH_BLOCKS.values())]
    bodies = [re.split(r"\\(?:begin|end)\{document\}", source)[1] for source in sources]
    text = compiled("pdflatex", sources[0].replace(bodies[0], "\n".join(bodies)), tmp_path)
    assert text.count("Forward pass") == len(sources)


def test_the_equations_of_blocks_say_which_step_and_which_mean():
    backward, normalised = (
        to_latex(backpath.load(WITH_BLOCKS[f"block_{name}"])) for name in ("backward", "normalised")
    )
    assert "t+1" in backward
    assert "t-1" not in backward
    assert r"\operatorname{mean}(a^{[1]},\allowbreak\ \text{over}{=}\text{batch})" in normalised
    assert r"\operatorname{mean}(a^{[2]})" in normalised
